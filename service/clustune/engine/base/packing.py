"""The stored form of engine data: named arrays, versioned and never a pickle.

One line of JSON gives each array's name, type and shape, and their bytes follow in that order.
numpy's own .npz would take several milliseconds for a checkpoint's many small arrays.
"""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clustune.errors import ConflictError

FORMAT = 2

type Saved = Mapping[str, NDArray[Any]]


def pack(arrays: Mapping[str, ArrayLike]) -> bytes:
    plain = {name: np.asarray(array) for name, array in arrays.items()}
    if objects := [name for name, array in plain.items() if array.dtype.hasobject]:
        raise TypeError(f"{objects} hold Python objects")
    layout = [(name, array.dtype.str, array.shape) for name, array in plain.items()]
    header = json.dumps({"format": FORMAT, "arrays": layout}).encode()
    return b"".join([header, b"\n", *(array.tobytes() for array in plain.values())])


def unpack(packed: bytes) -> Saved:
    start = packed.index(b"\n") + 1
    header = json.loads(packed[:start])
    if (found := header["format"]) > FORMAT:
        raise ConflictError(
            f"This was saved in format {found}, and this Clustune reads up to format {FORMAT}. "
            "Upgrade Clustune."
        )
    arrays = {}
    for name, dtype, shape in header["arrays"]:
        # A copy is aligned and writable, as the kernels were compiled for.
        arrays[name] = np.frombuffer(packed, dtype, math.prod(shape), start).reshape(shape).copy()
        start += arrays[name].nbytes
    return arrays


def nest(prefix: str, arrays: Mapping[str, ArrayLike]) -> dict[str, ArrayLike]:
    """Name one part's arrays so that several parts can be packed together."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part(prefix: str, saved: Saved) -> Saved:
    """The arrays that `nest` put under `prefix`."""
    start = f"{prefix}."
    return {name.removeprefix(start): saved[name] for name in saved if name.startswith(start)}
