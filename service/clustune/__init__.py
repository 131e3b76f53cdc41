"""Adaptive clustering: learns the weights of a distance from labels or a few ratings."""

from importlib import import_module
from typing import TYPE_CHECKING

from clustune.errors import ClustuneError

if TYPE_CHECKING:
    from clustune.client import Client
    from clustune.model import Model

__all__ = ["Client", "ClustuneError", "Model"]

# Loaded on first use, since every command and every server process imports this package.
_HOMES = {"Client": "clustune.client", "Model": "clustune.model"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
