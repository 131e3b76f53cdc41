"""A label's reward: the paper's information gain or, for a number, the variance explained."""

from collections.abc import Callable

import numpy as np

from clustune.engine.base.arrays import Floats, Ints, Rows
from clustune.engine.base.compiled import kernel

type Reward = Callable[[Ints, int], float]
"""The worth of a partition, given as its assignments and its number of clusters."""


class InformationGain:
    """The share of the label's entropy that the clusters remove, over the rows that have a label.

    With `fair_k`, a partition that has more clusters than that is scaled by log k ratio, since
    splitting alone always raises the gain.
    """

    def __init__(self, labels: Ints, fair_k: int | None = None) -> None:
        self._labels = labels
        self._classes = int(labels.max()) + 1
        self._fair_k = fair_k

    def __call__(self, assignments: Ints, k: int) -> float:
        gain = gain_of_counts(contingency(assignments, k, self._labels, self._classes))
        return gain * _fairness(k, self._fair_k)


class VarianceExplained:
    """The share of the values' variance that lies between the clusters. NaN is no value."""

    def __init__(self, values: Floats, fair_k: int | None = None) -> None:
        known = ~np.isnan(values)
        self._rows: Rows | slice = slice(None) if known.all() else np.flatnonzero(known)
        self._centred = values[known] - values[known].mean() if known.any() else values[known]
        self._total, self._fair_k = float(np.square(self._centred).sum()), fair_k

    def __call__(self, assignments: Ints, k: int) -> float:
        groups = assignments[self._rows]
        sums, sizes = np.bincount(groups, self._centred), np.bincount(groups)
        between = float((sums * sums / sizes.clip(1)).sum())
        return min(between / self._total, 1.0) * _fairness(k, self._fair_k) if self._total else 0.0


def _fairness(k: int, fair_k: int | None) -> float:
    return float(np.log(fair_k) / np.log(k)) if fair_k is not None and k > fair_k else 1.0


def label_reward(label: Ints | Floats, fair_k: int | None = None) -> Reward:
    """For classes, or for a number's values."""
    if np.issubdtype(label.dtype, np.integer):
        return InformationGain(label.astype(np.int32, copy=False), fair_k)
    return VarianceExplained(label.astype(np.float64, copy=False), fair_k)


@kernel
def contingency(first: Ints, first_count: int, second: Ints, second_count: int) -> Floats:
    """Rows counted by their group in two partitions. Rows at -1 in `second` are left out."""
    counts = np.zeros((first_count, second_count + 1), np.int64)
    for row in range(len(first)):
        counts[np.uint64(first[row]), np.uint64(second[row] + 1)] += 1
    return counts[:, 1:].astype(np.float64)


@kernel
def total_entropy(counts: Floats) -> float:
    """The entropy of a class distribution, times its number of rows."""
    rows = counts.sum()
    total = 0.0
    for count in counts:
        if 0 < count < rows:
            total -= count * np.log(count / rows)
    return total


@kernel
def gain_of_counts(counts: Floats) -> float:
    k, classes = len(counts), counts.shape[1]
    overall, left = np.zeros(classes), 0.0
    for cluster in range(k):
        left += total_entropy(counts[cluster])
        for label in range(classes):
            overall[label] += counts[cluster, label]
    before = total_entropy(overall)
    return max(1 - left / before, 0.0) if before else 0.0
