"""The real cache, around a tiny engine: a kernel, and its callee in another file."""

import os
import shutil
import subprocess
import sys

import pytest

from clustune.engine.base import compiled

CALLEE = "from engine.base.compiled import inlined\n@inlined\ndef step():\n    return {}\n"
CALLER = """
from engine.base.compiled import kernel
from engine.callee import step

@kernel
def answer():
    return step()
"""
# Root may write anywhere, so it gives up that right.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


@pytest.fixture
def install(tmp_path):
    (tmp_path / "engine/base").mkdir(parents=True)
    shutil.copy(compiled.__file__, tmp_path / "engine/base")
    (tmp_path / "engine/caller.py").write_text(CALLER)
    (tmp_path / "engine/callee.py").write_text(CALLEE.format(1))
    yield tmp_path
    subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)


def call(install):
    """The kernel's answer in a new process, and whether it came from the cache."""
    code = "from engine.caller import answer; print(answer(), answer.stats.cache_hits.total())"
    ran = subprocess.run(
        [*AS_A_USER, sys.executable, "-B", "-c", code],
        cwd=install,
        env={"HOME": str(install), "PATH": os.environ["PATH"]},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    return tuple(map(int, ran.stdout.split()))


def test_a_change_in_another_file_is_compiled_and_replaces_the_old_code(install):
    assert [call(install), call(install)] == [(1, 0), (1, 1)]
    (old,) = install.rglob("*.nbc")
    (install / "engine/callee.py").write_text(CALLEE.format(2))
    assert call(install) == (2, 0)
    (new,) = install.rglob("*.nbc")
    assert new != old


@pytest.mark.parametrize("filled", [False, True])
def test_a_read_only_install_runs_and_uses_what_it_has(install, filled):
    if filled:
        call(install)
    subprocess.run(["chmod", "-R", "a-w", install], check=True)
    assert call(install) == (1, filled)
    assert len(list(install.rglob("*.nbc"))) == filled
