"""How every kernel is compiled, and where the compiled code is kept.

Kernels are serial and release the GIL, so a thread pool runs several at once and no sum's order
depends on the thread count. No fast-math flag is set: the hot loops use explicit vectors, and the
same centres must give the same clusters on every machine.
"""

import hashlib
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, cast

import numba
from numba.core import caching
from platformdirs import user_cache_path

_ENGINE = Path(__file__).parents[1]


def cache_key() -> str:
    """numba looks only at a kernel's own file, and would keep what it took in from others."""
    digest = hashlib.sha256()
    for source in sorted(_ENGINE.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def _cache_folder() -> Path | None:
    """The first that can be written to or, on a read-only file system, one that is filled."""
    install = hashlib.sha256(bytes(_ENGINE)).hexdigest()[:16]
    homes = (numba.config.CACHE_DIR, _ENGINE / "__pycache__", user_cache_path("clustune", False))
    key = cache_key()
    folders = [Path(home, f"kernels-{install}", key) for home in homes if home]
    for folder in folders:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                for stale in set(folder.parent.iterdir()) - {folder}:
                    shutil.rmtree(stale, ignore_errors=True)
                return folder
    return next((folder for folder in folders if os.access(folder, os.R_OK)), None)


CACHE_FOLDER = _cache_folder()


class _Locator(caching.InTreeCacheLocator):  # type: ignore[misc]
    def __init__(self, function: Callable[..., object], file: str) -> None:
        super().__init__(function, file)
        self._module = function.__module__

    @classmethod
    def from_function(cls, function: Callable[..., object], file: str) -> Self:
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(CACHE_FOLDER)

    def get_disambiguator(self) -> str:
        return self._module


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    class _impl_class(caching.CompileResultCacheImpl):  # type: ignore[misc]
        _locator_classes = (_Locator,)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # A full or read-only disk only costs compiling again.
            super().save_overload(signature, compiled)


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    if CACHE_FOLDER is not None:
        dispatcher._cache = _Cache(function)
    return cast("Callable[P, R]", dispatcher)


def inlined[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """A step of a kernel, whose vectors must stay in registers."""
    compile_ = numba.njit(forceinline=True, error_model="numpy", _nrt=False)
    return cast("Callable[P, R]", compile_(function))
