"""Which columns depend on each other, and which of them a partition explains."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.sparse.csgraph import connected_components

from clustune.engine.base.arrays import Floats, Floats32, Ints, Mask, Rows
from clustune.engine.base.breathing import breathe
from clustune.engine.base.compiled import kernel
from clustune.engine.by_feedback.similarity import Groups
from clustune.engine.kernels.points import Points

MOST_LEVELS = 12
"""A category's rarer levels count as one."""
MOST_WHITENED = 128
RIDGE = 0.05
"""Keeps a column that is a sum of others from being blown up by whitening."""
LEAST_WORTH = 0.1
MOST_COLUMN_GROUPS = 8
MOST_COMPARED = 1_200
"""Columns compared with each other. The rest gain weight from the partitions that explain them."""


class Dependence:
    """Each column becomes a few orthonormal vectors over the rows: a number's rank and its square,
    or contrasts between a category's levels. Their squared correlations sum to Pearson's φ²."""

    def __init__(self, points: Points) -> None:
        self.rows, self._pooled = len(points), points.pooled
        self.ranks = _standard(np.array([_ranks(values) for values in points.numbers.T]), self.rows)
        """[number column, row]"""
        self._values = _standard(points.numbers.T.astype(np.float64), self.rows)
        self.levels = [_common_levels(codes) for codes in points.codes.T]
        breathe()
        squares = self.ranks**2
        bends = squares - self.ranks * (squares * self.ranks).mean(axis=1, keepdims=True)
        blocks = [*np.stack([self.ranks, _standard(bends, self.rows)], axis=1)]
        blocks += [_contrasts(codes) for codes in self.levels]
        breathe()
        self._basis = np.ascontiguousarray(np.concatenate(blocks).T, np.float32)
        self._widths = np.array([len(block) for block in blocks])
        self._starts = np.cumsum(self._widths) - self._widths
        self._freedom = np.add.reduceat(self._basis.any(axis=0), self._starts, dtype=np.int64)
        self.varies: Mask = self._freedom > 0
        self.is_graded: Mask = self._freedom > 1
        """Whether a column has more than two values."""

    def explained(self, partitions: Groups, columns: Mask | None = None) -> Floats:
        """[partition, column]: the squared correlation beyond chance, from 0 to about 1."""
        basis, widths, freedom = self._basis, self._widths, self._freedom
        if columns is not None:
            basis = np.ascontiguousarray(basis[:, np.repeat(columns, widths)])
            widths, freedom = widths[columns], freedom[columns]
        between, groups = _between_groups(partitions, basis)
        squares = np.add.reduceat(between, np.cumsum(widths) - widths, axis=1)
        chance = (groups[:, None] - 1) * freedom / self.rows
        most = np.minimum(groups[:, None] - 1, freedom).clip(1)
        shares: Floats = np.maximum(squares - chance, 0) / np.sqrt(most)
        return shares

    def separation(self, partitions: Groups) -> Floats:
        """−log of Wilks's Λ: how far apart the groups lie, copies of a column counting once."""
        logs = np.zeros(len(partitions))
        for at, groups in enumerate(partitions):
            breathe()
            means = _scaled_means(groups, self._white)
            # The determinant is the same either way round, and the smaller one is quicker.
            means = means.T if len(means) > max(means.shape[1], MOST_WHITENED) else means
            logs[at] = -np.linalg.slogdet(np.eye(len(means)) - means @ means.T)[1]
        return logs

    @cached_property
    def _white(self) -> Floats32:
        """[row, vector]: the most tied columns, decorrelated."""
        blocks = [*self._values[:, None], *map(_contrasts, self.levels)]
        tied_first = np.argsort(-self.ties(), kind="stable")[:MOST_WHITENED]
        vectors = np.concatenate([blocks[column] for column in tied_first])[:MOST_WHITENED]
        root = np.linalg.cholesky(vectors @ vectors.T / self.rows + RIDGE * np.eye(len(vectors)))
        return np.ascontiguousarray(np.linalg.solve(root, vectors).T, np.float32)

    def valleys(self) -> Floats:
        """For each number column, the share of rows that it would take to fill the dips in its
        histogram, beyond chance. A column with deep ones holds groups by itself."""
        depths = np.zeros(len(self._widths))
        depths[: len(self._values)] = [_valley(values) for values in self._values]
        return depths

    def related(self, groups: Ints) -> Mask:
        """The columns that differ between the groups by more than chance allows."""
        between, count = _between_groups(groups.astype(np.int16)[None], self._basis)
        squares = np.add.reduceat(between[0], self._starts)
        differ = self._significant(squares, (count[0] - 1) * self._freedom, len(squares))
        return self._pooled(differ) > 0

    @cached_property
    def _compared(self) -> tuple[Rows, Floats, Mask]:
        """The columns compared, their association from 0 to 1, and where it is significant."""
        count = len(self._widths)
        columns = np.arange(min(count, MOST_COMPARED)) * count // min(count, MOST_COMPARED)
        basis = self._basis[:, np.repeat(np.isin(np.arange(count), columns), self._widths)]
        starts = np.cumsum(self._widths[columns]) - self._widths[columns]
        breathe()
        squares = np.square(basis.T @ basis / self.rows)
        squares = np.add.reduceat(np.add.reduceat(squares, starts, axis=1), starts)
        freedom = np.outer(self._freedom[columns], self._freedom[columns])
        association = np.sqrt(np.clip(squares - freedom / self.rows, 0, 1))
        np.fill_diagonal(association, 0)
        return columns, association, self._significant(squares, freedom, squares.size)

    def association(self, column: int) -> Floats:
        """How strongly each other column depends on this one."""
        columns, association, significant = self._compared
        strengths = np.zeros(len(self._widths))
        for at in np.flatnonzero(columns == column):
            strengths[columns] = association[at] * significant[at]
        return strengths

    def ties(self) -> Floats:
        """Each column's total association with the others."""
        columns, association, significant = self._compared
        totals = np.zeros(len(self._widths))
        totals[columns] = (association * significant).sum(axis=1)
        return totals

    @cached_property
    def column_groups(self) -> list[tuple[Rows, float]]:
        """Sets of mutually dependent columns, the most distinct first, each with its worth up to 1:
        those with no tie to the rest, then the most lasting branches of a dendrogram."""
        columns, association, significant = self._compared
        if len(columns) < 2:
            return []
        worth: dict[tuple[int, ...], float] = {}
        members: list[tuple[int, ...]] = [(column,) for column in range(len(columns))]
        strengths = [0.0] * len(columns)
        noise = 2 / np.sqrt(self.rows)
        apart = 1 - association[np.triu_indices(len(columns), 1)]
        for left, right, height, _ in linkage(apart, "average"):
            strength = np.log(1 - height + noise)
            for child in (int(left), int(right)):
                lasts = (strengths[child] - strength) * np.log2(len(members[child]))
                worth[members[child]] = min(lasts / 2, 0.9)
            members.append(tuple(sorted(members[int(left)] + members[int(right)])))
            strengths.append(strength)
        count, component = connected_components(significant, directed=False)
        for at in range(count):
            inside = tuple(np.flatnonzero(component == at).tolist())
            worth[inside] = min(np.log2(len(inside)) / 2, 1.0)
        chosen: list[tuple[Rows, float]] = []
        worth = {group: value for group, value in worth.items() if value > LEAST_WORTH}
        while worth and len(chosen) < MOST_COLUMN_GROUPS:
            best = max(worth, key=lambda group: (worth[group], len(group)))
            chosen.append((columns[list(best)], worth[best]))
            left = {group: worth[group] * (1 - _overlap(group, best) ** 2) for group in worth}
            worth = {group: value for group, value in left.items() if value > LEAST_WORTH}
        return chosen

    def _significant(self, squares: Floats, freedom: Rows, tests: int) -> Mask:
        """Laurent and Massart's bound on the tail of χ², for that many tests."""
        surprise = np.log(5 * tests)
        limit = freedom + 2 * np.sqrt(freedom * surprise) + 2 * surprise
        passed: Mask = squares * self.rows > limit
        return passed


def _valley(values: Floats) -> float:
    bins = int(np.clip(np.sqrt(len(values)), 4, 24))
    # Interpolating between repeated values keeps whole numbers from looking like a comb.
    distinct, counts = np.unique(values, return_counts=True)
    below = (np.cumsum(counts) - counts / 2) / len(values)
    low, high = np.interp([0.01, 0.99], below, distinct)
    edges = np.linspace(low, high, bins + 1)
    heights = np.convolve(np.diff(np.interp(edges, distinct, below)), [0.25, 0.5, 0.25])
    rim = np.minimum(np.maximum.accumulate(heights), np.maximum.accumulate(heights[::-1])[::-1])
    return max(float((rim - heights).sum() - np.sqrt(bins / len(values))), 0.0)


def _overlap(first: tuple[int, ...], second: tuple[int, ...]) -> float:
    return len(set(first) & set(second)) / len({*first, *second})


def _ranks(values: Floats32) -> Floats:
    breathe()
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - counts / 2)[which]
    return ranks


def _standard(vectors: Floats, rows: int) -> Floats:
    """Mean 0 and variance 1 for each vector, or all zeros if it is constant."""
    centred = vectors.reshape(-1, rows) - vectors.reshape(-1, rows).mean(axis=1, keepdims=True)
    spread = centred.std(axis=1, keepdims=True)
    standard: Floats = centred / np.where(spread > 1e-6, spread, np.inf)
    return standard


def _common_levels(codes: Ints) -> Ints:
    """Levels renumbered from the most frequent."""
    places = np.argsort(np.argsort(-np.bincount(codes), kind="stable"))
    return np.minimum(places, MOST_LEVELS - 1).astype(np.int32)[codes]


def _contrasts(levels: Ints) -> Floats:
    """Helmert's: each level against all those after it."""
    level = np.arange(max(int(levels.max()), 1))[:, None]
    own, later = levels == level, levels > level
    balance = own.sum(axis=1, keepdims=True) / later.sum(axis=1, keepdims=True).clip(1)
    return _standard(own - later * balance, len(levels))


@kernel
def _scaled_means(groups: NDArray[np.int16], basis: Floats32) -> Floats:
    """[group, vector]: each group's mean, times the root of its share of the rows."""
    rows, width = basis.shape
    sums = np.zeros((groups.max() + 1, width), np.float32)
    sizes = np.zeros((len(sums), 1))
    for row in range(rows):
        total, values = sums[groups[row]], basis[row]
        sizes[groups[row], 0] += 1
        for j in range(width):
            total[j] += values[j]
    means: Floats = sums / np.sqrt(np.maximum(sizes, 1) * rows)
    return means


@kernel
def _between_groups(partitions: Groups, basis: Floats32) -> tuple[Floats, Rows]:
    """The variance of each basis vector between each partition's groups, and their number."""
    between = np.zeros((len(partitions), basis.shape[1]))
    counts = np.zeros(len(partitions), np.intp)
    for at, groups in enumerate(partitions):
        for means in _scaled_means(groups, basis):
            counts[at] += 1
            for j in range(len(means)):
                between[at, j] += means[j] ** 2
    return between, counts
