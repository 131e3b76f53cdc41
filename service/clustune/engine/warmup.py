"""Compiles the kernels, or loads them from numba's cache, before a user has to wait for them."""

import numpy as np

from clustune.engine.columns import CategoryColumn, Column, NumberColumn
from clustune.engine.options import Options
from clustune.engine.problem import Problem
from clustune.engine.run import Run


def warm_up() -> None:
    rng = np.random.default_rng(0)
    codes = rng.integers(2, size=(2, 40), dtype=np.int32)
    columns: list[Column] = [
        NumberColumn("x", rng.random(40)),
        NumberColumn("y", rng.random(40)),
        CategoryColumn("kind", codes[0], ("a", "b")),
    ]
    label = CategoryColumn("label", codes[1], ("a", "b"))
    Run(Problem.define(columns, label, Options())).advance(200)
