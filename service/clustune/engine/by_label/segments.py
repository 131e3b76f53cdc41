"""Segments for an outcome: a number, or one of two classes.

Outcomes are noisy, so a fit's score on its own rows says little. Bands, and trees of every size,
are compared by cross-validation.
"""

from collections.abc import Iterator

import numpy as np

from clustune.engine.base.arrays import Floats, Ints, Mask
from clustune.engine.base.nodes import Tree, relabelled
from clustune.engine.by_label.bands import band_middles, band_node, fit_line, ways_in
from clustune.engine.by_label.threshold_trees import Split, grow, leaves_of
from clustune.engine.encoding.shaping import Shaping
from clustune.engine.encoding.thresholds import tree_of
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.tree import nearest

FOLDS = 4
LEAVES_A_CLUSTER = (1, 1.5, 2, 3, 4)
FEWEST_IN_A_LEAF = 10
PRIOR_ROWS = 5
"""Added to each leaf at the overall mean, so that a few lucky rows don't make a segment."""


def best_segments(
    shaping: Shaping, points: Points, values: Floats, k: int, allowed: Mask, with_bands: bool
) -> tuple[Tree, float]:
    """With the share of the variance that they explain on held-out rows."""
    folds = np.empty(len(values), np.intp)
    folds[np.argsort(values, kind="stable")] = np.arange(len(values)) % FOLDS
    ways = ways_in(shaping, points, values, allowed) if with_bands else []
    sizes = [round(share * k) for share in LEAVES_A_CLUSTER]
    errors = np.zeros(len(sizes) + 1)

    def grown(rows: Mask) -> list[Split]:
        own = points.take(np.flatnonzero(rows))
        return grow(shaping, own, values[rows, None], allowed, sizes[-1], FEWEST_IN_A_LEAF)

    def segments(given: Mask) -> Iterator[Ints]:
        """Of all rows, by each size of tree and then by bands."""
        splits = grown(given)
        everywhere = _replayed(splits, shaping, points)
        for size in sizes:
            leaves = leaves_of(everywhere[: size - 1], len(values))
            yield _pooled(leaves[given], values[given], k)[leaves]
        if ways:
            scores = fit_line(ways, values, given).scores()
            middles = band_middles(scores[given], k)
            yield ((middles[1:] + middles[:-1]) / 2).searchsorted(scores).astype(np.int32)

    for given in (folds != fold for fold in range(FOLDS)):
        for at, groups in enumerate(segments(given)):
            means = _means(groups[given], values[given], k)[0]
            errors[at] += np.square(values - means[groups])[~given].sum()

    everyone = np.ones(len(values), bool)
    splits = grown(everyone)
    possible = np.array([*[len(splits) + 1 >= k] * len(sizes), bool(ways)])
    if not possible.any():
        return (), 0.0
    best = int(np.where(possible, errors, np.inf).argmin())
    explained = 1 - errors[best] / (len(values) * values.var() + 1e-12)
    if best == len(sizes):
        line = fit_line(ways, values, everyone)
        return (band_node(line, band_middles(line.scores(), k), points),), explained
    splits = splits[: sizes[best] - 1]
    tree = tree_of(shaping.space, [split[:2] for split in splits])
    return relabelled(tree, _pooled(leaves_of(splits, len(values)), values, k)), explained


def _replayed(splits: list[Split], shaping: Shaping, points: Points) -> list[Split]:
    """The same splits, with their rows among `points`."""
    leaves, replayed = np.zeros(len(points), np.int32), []
    for new, split in enumerate(splits, 1):
        rows = np.flatnonzero(leaves == split.leaf)
        rows = rows[nearest(split.cut.node(shaping.space), points, rows) == 1]
        leaves[rows] = new
        replayed.append(split._replace(rows=rows))
    return replayed


def _means(groups: Ints, values: Floats, count: int) -> tuple[Floats, Floats]:
    sizes = np.bincount(groups, minlength=count).astype(np.float64) + PRIOR_ROWS
    return (np.bincount(groups, values, count) + PRIOR_ROWS * values.mean()) / sizes, sizes


def _pooled(leaves: Ints, values: Floats, k: int) -> Ints:
    """Each leaf's segment. Of leaves in the order of their means, the two neighbours that lose
    least are joined until k are left."""
    means, sizes = _means(leaves, values, int(leaves.max()) + 1)
    order = np.argsort(means, kind="stable")
    means, sizes, starts = means[order], sizes[order], np.arange(len(order))
    while len(means) > k:
        at = int((np.diff(means) ** 2 / (1 / sizes[1:] + 1 / sizes[:-1])).argmin())
        means[at] = np.average(means[at : at + 2], weights=sizes[at : at + 2])
        sizes[at] += sizes[at + 1]
        means, sizes = np.delete(means, at + 1), np.delete(sizes, at + 1)
        starts = np.delete(starts, at + 1)
    return (starts.searchsorted(np.argsort(order), "right") - 1).astype(np.int32)
