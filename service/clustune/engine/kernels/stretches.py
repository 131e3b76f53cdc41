"""Cuts long passes over the rows into stretches, since a kernel cannot breathe.

A driver is a loop around kernels. A small problem runs it compiled, and a large one runs the same
source in the interpreter, where it breathes. Which of the two depends on sizes alone.
"""

from collections.abc import Callable
from functools import cache
from typing import cast

from numba.extending import overload, register_jitable

from clustune.engine.base.arrays import Floats32, Ints
from clustune.engine.base.breathing import breathe
from clustune.engine.base.compiled import kernel

GATHER_COST = 8
POWER_COST = 12
STRETCH_COST = 1_000_000_000
"""In terms of a number column under p = 1: about a tenth of a second."""
PASSES_AT_ONCE = 25
"""A driver is compiled if this many of its passes fit in a stretch."""

overload(breathe)(lambda: lambda: None)
_compiled = cache(kernel)


def driver[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Compiled when a kernel calls it, and interpreted when Python does."""
    return cast("Callable[P, R]", register_jitable(error_model="numpy")(function))


def suited[**P, R](loop: Callable[P, R], cost_of_a_pass: int) -> Callable[P, R]:
    """The driver in the form that suits the size of the problem."""
    breathe()
    return _compiled(loop) if cost_of_a_pass * PASSES_AT_ONCE <= STRETCH_COST else loop


@driver
def pass_cost(numbers: Floats32, codes: Ints, centres: int, p: float) -> int:
    powers = 0 if p == 1 or p == 2 else POWER_COST * (numbers.size + codes.size)
    return (numbers.size + GATHER_COST * codes.size + powers) * centres


@driver
def stride(count: int, cost: int) -> int:
    """How many of `count` equal parts of that much work make a stretch."""
    return max(count // (cost // STRETCH_COST + 1), 1)
