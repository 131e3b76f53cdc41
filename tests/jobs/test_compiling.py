"""With a kernel of the test's own in place of the engine's, which take long to compile."""

import importlib
import sys

import pytest

from clustune.jobs import compiling
from tests.servers import eventually

KERNEL = """
import numba

@numba.njit(cache=True)
def kernel():
    return 1
"""


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    (tmp_path / "own_kernel.py").write_text(KERNEL)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(compiling, "warm_up", importlib.import_module("own_kernel").kernel)
    yield compiling.warm_up
    del sys.modules["own_kernel"]


def child_runs(monkeypatch, code):
    monkeypatch.setattr(compiling, "COMMAND", (sys.executable, "-c", code))


def test_a_child_compiles_once_and_the_server_only_loads(service, kernel, monkeypatch, caplog):
    caplog.set_level("INFO", compiling.log.name)
    child_runs(monkeypatch, "import own_kernel; own_kernel.kernel()")
    for _ in range(2):
        compiling.Compiler(service).run()
    assert service.compiled
    assert kernel.stats.cache_hits.total() == 1
    assert caplog.messages == ["compiling the kernels, once for this install"]


def test_the_server_compiles_if_the_child_fails(service, kernel, monkeypatch):
    child_runs(monkeypatch, "raise SystemExit(1)")
    compiling.Compiler(service).run()
    assert kernel.signatures


def test_stopping_ends_the_child(service, kernel, monkeypatch, tmp_path):
    begun = tmp_path / "begun"
    child_runs(monkeypatch, f"import time; open({str(begun)!r}, 'w'); time.sleep(100)")
    compiler = compiling.Compiler(service)
    compiler.start()
    eventually(begun.exists)
    compiler.stop()
    eventually(lambda: not compiler.is_alive())
    assert not kernel.signatures
