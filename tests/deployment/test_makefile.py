"""`make run` in a clone whose .venv is from an older Python, with a script in place of Python."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.servers import program

TOO_OLD = "#!/bin/sh\nexit 1\n"
NEW_ENOUGH = """#!/bin/sh
case "$*" in
*"-m venv --clear .venv")
    rm -r .venv; mkdir -p .venv/bin; cp "$0" .venv/bin/python; : > .venv/bin/pip;;
*"-m pip install"*) printf '#!/bin/sh\\necho serving' > .venv/bin/clustune; chmod +x .venv/bin/*;;
esac
"""


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)


@pytest.fixture
def clone(tmp_path):
    shutil.copy(Path(__file__).parents[2] / "Makefile", tmp_path)
    (tmp_path / ".venv/bin").mkdir(parents=True)
    for name in ("pyproject.toml", ".venv/bin/pip", ".venv/.installed-run"):
        (tmp_path / name).touch()
    for name in ("python", "clustune"):
        script(tmp_path / ".venv/bin" / name, TOO_OLD)
    return tmp_path


def make_run(clone, python):
    script(clone / "python", python)
    command = [program("make"), "run", "PYTHON=./python"]
    return subprocess.run(command, cwd=clone, capture_output=True, text=True)


def test_an_older_venv_is_made_anew_once(clone):
    first, second = (make_run(clone, NEW_ENOUGH).stdout for _ in range(2))
    assert ("Installing" in first, "serving" in first) == (True, True)
    assert ("Installing" in second, "serving" in second) == (False, True)


def test_without_a_new_python_the_venv_is_left_alone(clone):
    assert "needs Python 3.15" in make_run(clone, TOO_OLD).stderr
    assert (clone / ".venv/.installed-run").exists()
