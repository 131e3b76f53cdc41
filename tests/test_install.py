"""The package installs, and runs away from the checkout, with its migrations and its page.

Only Clustune itself is installed. Its dependencies and its build backend are this environment's.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from clustune import Client
from tests.servers import Server, environment, program

ROOT = Path(__file__).parents[1]
WEB = ROOT / "service/clustune/web"


def run(*command, **options):
    ran = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy of what a build reads."""
    copy = tmp_path_factory.mktemp("project")
    for name in ("service", "migrations"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    return copy


def wheel(project, folder):
    """Built from the sdist, which shows that this is complete too."""
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, project)
    return next(folder.glob("*.whl"))


def git_url(project, _):
    git = [program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for words in ("init", "add .", "commit --no-gpg-sign --no-verify --message Copy"):
        run(*git, *words.split(), cwd=project)
    return f"git+{project.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_it_installs_and_serves(source, project, tmp_path):
    site = tmp_path / "site"
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile", "--no-cache-dir"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", site]
    run(*install, source(project, tmp_path / "dist"))

    where = "from clustune.store.migrate import MIGRATIONS; print(MIGRATIONS)"
    installed = {"PYTHONPATH": str(site)}
    found = run(sys.executable, "-c", where, env=environment() | installed, cwd=tmp_path)
    assert Path(found.strip()).samefile(site / "clustune/migrations")

    server = Server()
    server.command[:3] = [site / "bin/clustune"]
    server.options["env"] |= installed
    with server, Client(server.url) as client:
        assert client.demo().row_count == 1200
        with httpx.Client(base_url=server.url, trust_env=False) as browser:
            assert "<html" in browser.get("/").text
        # Its kernels are still compiling, and a gentle stop would wait for them.
        server.kill()
    assert page_files(site / "clustune/web") == page_files(WEB)
    assert (site / "clustune/py.typed").exists()


def page_files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*.*") if path.suffix != ".pyc"}
