"""Adaptive clustering: learns the weights of a distance from labels or a few ratings."""

lazy from importlib import metadata

from clustune.errors import ClustuneError
lazy from clustune.client import Client
lazy from clustune.model import Model

__all__ = ["Client", "ClustuneError", "Model"]


def __getattr__(name: str) -> str:
    if name != "__version__":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return metadata.version(__name__)
