"""The stored form of engine data: named arrays in a versioned .npz archive, never a pickle."""

import io
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clustune.errors import ConflictError

FORMAT = 1

Saved: TypeAlias = Mapping[str, NDArray[Any]]


def pack(arrays: Mapping[str, ArrayLike]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, format=FORMAT, **arrays)
    return buffer.getvalue()


def unpack(packed: bytes) -> Saved:
    with np.load(io.BytesIO(packed), allow_pickle=False) as archive:
        arrays = dict(archive)
    if (found := int(arrays.pop("format"))) > FORMAT:
        raise ConflictError(
            f"This was saved in format {found}, and this Clustune reads up to format {FORMAT}. "
            "Upgrade Clustune."
        )
    return arrays


def nest(prefix: str, arrays: Mapping[str, ArrayLike]) -> dict[str, ArrayLike]:
    """Name one part's arrays so that several parts can share an archive."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part(prefix: str, saved: Saved) -> Saved:
    """The arrays that `nest` put under `prefix`."""
    start = f"{prefix}."
    return {name.removeprefix(start): saved[name] for name in saved if name.startswith(start)}
