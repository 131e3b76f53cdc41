"""How the interpreter is set up for a command, most of whose time goes into imports."""

import gc
import os
import signal
import sys

_USUAL_THRESHOLDS = gc.get_threshold()


class _Unwanted:
    """An import finder that refuses what pyarrow and httpx load whenever they can. No command
    uses either module, and they cost up to half a second."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in ("pandas", "httpx._main"):
            raise ModuleNotFoundError(name=name)


def prepare() -> None:
    sys.meta_path.insert(0, _Unwanted())
    # The engine has threads of its own, and those of BLAS spin while they wait for a core.
    for library in ("OPENBLAS", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    # Scanning modules for garbage as they load would take a quarter of the start.
    gc.set_threshold(500_000)
    # As an exception, so that drafts of files and temporary databases are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))


def settle() -> None:
    """What has been loaded lives as long as the process. From here on the collector runs as
    usual, and passes that by, also at the exit."""
    gc.freeze()
    gc.set_threshold(*_USUAL_THRESHOLDS)
