"""Every `python` and `sh` block of the README and docs/ runs, against a real server.

A page has a server and a folder of its own, with customers.csv and table.csv. Its blocks run in
order, in one shell and one Python namespace. `<!-- Not run: reason -->` on the line before a block
leaves it out.
"""

import os
import re
import signal
import subprocess
import sysconfig
import textwrap
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pandas as pd
import pytest

from clustune.settings import Settings
from clustune.tables.demo import demo_rows
from tests.servers import eventually, program, server_thread

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
DOCUMENTED_URL = "http://127.0.0.1:8000"

_FENCE = re.compile(r"^( *<!-- Not run: [^\n]+ -->\n)? *```(\w*)\n(.*?)^ *```$", re.M | re.S)
_ADDRESS = re.compile(r"://|localhost|\d+\.\d+\.\d+\.\d+")
_STRICT = 'set -euo pipefail; curl() { command curl --fail --show-error "$@"; }\n'


@dataclass
class Block:
    language: str
    line: int
    code: str


def blocks(page):
    """Those that must run."""
    text = page.read_text("utf-8")
    return [
        Block(found[2], text.count("\n", 0, found.start(3)), textwrap.dedent(found[3]))
        for found in _FENCE.finditer(text)
        if not found[1] and found[2] in ("python", "sh")
    ]


@contextmanager
def shell(folder):
    """Gives a function that runs a block in it."""
    for name in ("curl", "jq"):
        program(name)
    script, log, done = folder / "block.sh", folder / "log", folder / "done"

    def run(code, place):
        script.write_text(code, "utf-8")
        bash.stdin.write(f"source '{script}' </dev/null >'{log}' 2>&1; : >'{done}'\n")
        eventually(lambda: done.exists() or bash.poll() is not None, seconds=300)
        assert done.exists(), f"{place} failed:\n{code}\n{log.read_text()[-3000:]}"
        done.unlink()

    options = {"stdin": subprocess.PIPE, "text": True, "bufsize": 1, "start_new_session": True}
    with subprocess.Popen([program("bash")], **options) as bash:
        bash.stdin.write(_STRICT)
        try:
            yield run
        finally:
            with suppress(ProcessLookupError):
                os.killpg(bash.pid, signal.SIGKILL)


@pytest.fixture
def url(tmp_path, monkeypatch):
    """Of a new server, to which every default now leads."""
    (folder := tmp_path / "work").mkdir()
    monkeypatch.chdir(folder)
    table = pd.DataFrame(demo_rows())
    table.to_csv("customers.csv", index=False)
    table["churned"] = (table.days_since_last_order > 60).map({True: "yes", False: "no"})
    table.to_csv("table.csv", index=False)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("CLUSTUNE_DATA_DIR", str(tmp_path / "data"))
    with server_thread(Settings()) as server:
        monkeypatch.setenv("CLUSTUNE_PORT", str(urlsplit(server.url).port))
        yield server.url


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_the_examples_run(page, url, tmp_path):
    for block in blocks(page):
        elsewhere = _ADDRESS.search(block.code.replace(DOCUMENTED_URL, ""))
        assert not elsewhere, f"{page.name}:{block.line} names another server: mark it as not run"
    with ExitStack() as stack:
        namespace, run_in_shell = {}, None
        for block in blocks(page):
            code = block.code.replace(DOCUMENTED_URL, url)
            if block.language == "python":
                exec(compile("\n" * block.line + code, page, "exec"), namespace)
            else:
                run_in_shell = run_in_shell or stack.enter_context(shell(tmp_path))
                run_in_shell(code, f"{page.name}:{block.line}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_escapes_under_another_name_and_links_lead_somewhere(page):
    text = page.read_text("utf-8")
    assert not re.findall(r"```(bash|shell|console|py)\b", text)
    linked = re.findall(r"\]\((?!\w+:)([^)#]+)", text)
    assert [target for target in linked if not (page.parent / target).exists()] == []
