"""How much a column drives a clustering: the share of rows that move when it alone is shuffled."""

from collections.abc import Callable, Sequence

import numpy as np

from clustune.engine.base.arrays import Floats, Ints, Mask
from clustune.engine.kernels.points import Points

ROWS = 4_096


class Shuffles:
    """`rows` rows of a table, each with a partner whose values it can take. A small table's rows
    come several times, so that the figures don't rest on one shuffle."""

    def __init__(self, points: Points, rows: int = ROWS) -> None:
        rng, count = np.random.default_rng(0), len(points)
        own = np.resize(rng.choice(count, min(rows, count), replace=False), rows)
        self.points, self._partners = points.take(own), points.take(rng.permutation(own))

    def shuffled(self, features: Mask) -> Points:
        own, others, count = self.points, self._partners, self.points.offsets[0]
        numbers = np.where(features[:count], others.numbers, own.numbers)
        return Points(numbers, np.where(features[count:], others.codes, own.codes), own.offsets)

    def influence(self, assign: Callable[[Points], Ints], columns: Sequence[Mask]) -> Floats:
        """For each column, given as the mask of its features."""
        before = assign(self.points)
        return np.array([np.mean(assign(self.shuffled(each)) != before) for each in columns])
