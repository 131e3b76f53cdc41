"""How every kernel is compiled.

Kernels are serial and release the GIL, so a thread pool runs several at once and no sum's order
depends on the thread count. No fast-math flag is set: the hot loops use explicit vectors, and the
same centres must give the same clusters on every machine.
"""

from collections.abc import Callable
from typing import cast

import numba


def kernel[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    return cast("Callable[P, R]", numba.njit(nogil=True, cache=True, error_model="numpy")(function))


def inlined[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """A step of a kernel, whose vectors must stay in registers."""
    compile_ = numba.njit(forceinline=True, error_model="numpy", _nrt=False)
    return cast("Callable[P, R]", compile_(function))
