"""Gets the kernels ready in the background.

What numba's cache lacks is compiled by a child process, since the compiler holds the GIL for most
of its run and never returns its memory. A search that comes meanwhile compiles what it needs.
"""

import logging
import subprocess
import sys
import threading

from numba.core import event

from clustune.engine.warmup import warm_up
from clustune.ops.runtime.service import Service
from clustune.tables import read_table
from clustune.tables.demo import demo_rows

log = logging.getLogger(__name__)

COMMAND = (sys.executable, "-P", "-c", "from clustune.engine.warmup import warm_up; warm_up()")


class _NotCachedError(Exception):
    pass


class _OnlyLoading(event.Listener):  # type: ignore[misc]
    """Stops the thread that made it from compiling."""

    def __init__(self) -> None:
        self._thread = threading.current_thread()

    def on_start(self, _: object) -> None:
        if threading.current_thread() is self._thread:
            raise _NotCachedError

    def on_end(self, _: object) -> None:
        pass


class Compiler(threading.Thread):
    def __init__(self, service: Service) -> None:
        super().__init__(name="clustune-compile", daemon=True)
        self._service = service
        self._child: subprocess.Popen[bytes] | None = None
        self._stopping = False
        self._lock = threading.Lock()

    def run(self) -> None:
        try:
            read_table(demo_rows()).columns()  # Arrow loads much of itself on first use.
            try:
                with event.install_listener("numba:compile", _OnlyLoading()):
                    warm_up()
            except _NotCachedError:
                self._compile()
        except Exception:
            log.exception("compiling ahead failed; the first search will compile instead")
        self._service.compiled = True

    def _compile(self) -> None:
        with self._lock:
            if self._stopping:
                return
            log.info("compiling the kernels, once for this install")
            # If it fails, so does `warm_up` below, and that is logged.
            quiet = subprocess.DEVNULL
            self._child = subprocess.Popen(COMMAND, stdin=quiet, stdout=quiet, stderr=quiet)
        self._child.wait()
        if not self._stopping:
            warm_up()

    def stop(self) -> None:
        """The kernels that are finished stay in the cache."""
        with self._lock:
            self._stopping = True
            if self._child is not None:
                self._child.terminate()
