"""Clusterings that are fitted to the label outright.

The search returns only what k-means comes to rest on, and most groupings that people want are not
that. So it has two rivals: centres that need not be means, and a tree of thresholds.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats, Ints, Mask
from clustune.engine.base.nodes import Tree, relabelled
from clustune.engine.base.sampling import labelled_sample
from clustune.engine.by_label.large_tables import MOST_ROWS as MOST_SEARCHED
from clustune.engine.by_label.nearest_means import nearest_means
from clustune.engine.by_label.segments import best_segments
from clustune.engine.by_label.threshold_trees import grow, leaves_of
from clustune.engine.encoding.thresholds import tree_of
from clustune.engine.kernels.fitting import EXACTLY, fit_centres
from clustune.engine.measures.rewards import contingency, gain_of_counts, total_entropy
from clustune.engine.problem import Problem

MOST_CLUSTERS = 32
MOST_ROWS = 8_000
MOST_CELLS = 400_000
CHOOSING_ROWS = 2_000
STEPS = 60
LEAVES_A_CLUSTER = 4
FEWEST_IN_A_LEAF = 5

# What a fit must explain of the label, in nats, for each thing that it was free to choose.
PRICE_OF_A_CUT = 7.0
PRICE_OF_A_COLUMN = 2.0
PRICE_OF_A_COORDINATE = 0.5
LUCK_OF_A_COLUMN = 6.0
"""The degrees of freedom that a search is taken to spend on each."""
FEWEST_FOR_SEGMENTS = 60


class Rival(NamedTuple):
    tree: Tree
    price: float
    """The reward that it may owe to chance, less what the search's best may owe to it."""


def direct_fits(problem: Problem, k: int, allowed: Mask) -> Iterator[Rival]:
    assert problem.labels is not None
    if k > MOST_CLUSTERS or len(problem.definition.classes) > MOST_CLUSTERS:
        return
    rng, most = (
        np.random.default_rng(problem.options.seed),
        MOST_CELLS // problem.points.feature_count,
    )
    known = np.flatnonzero(problem.labels >= 0)
    rows = known[labelled_sample(problem.labels[known], int(np.clip(most, 1_000, MOST_ROWS)), rng)]
    points, labels = (
        problem.points.take(rows),
        np.unique(problem.labels[rows], return_inverse=True)[1].astype(np.int32),
    )
    classes, entropy = int(labels.max()) + 1, total_entropy(np.bincount(labels).astype(np.float64))
    shaping, p = problem.shaping, problem.options.fitted_p

    is_number, single = not problem.definition.classes, allowed & points.alone
    if is_number or (classes == 2 and k > 2):
        values = problem.wanted[rows].astype(np.float64) if is_number else labels.astype(np.float64)
        if len(rows) >= FEWEST_FOR_SEGMENTS and single.any():
            tree, explained = best_segments(shaping, points, values, k, single, p == 2)
            searched = min(len(known), MOST_SEARCHED)
            luck = LUCK_OF_A_COLUMN * (np.count_nonzero(allowed) + k) / searched * (1 - explained)
            if tree and explained > 0:
                yield Rival(tree, -luck * (1 if is_number else len(rows) / 2 / entropy))
        return

    if k == classes:
        few = labelled_sample(labels, CHOOSING_ROWS, rng)
        node = nearest_means(shaping, points.take(few), labels[few], allowed, p)
        used = np.count_nonzero(node.weights[points.leads])
        yield Rival((node,), used * PRICE_OF_A_COLUMN / entropy)
        start = node.weights, node.centres
        fitted = fit_centres(
            points.shaped(node.shapes), labels, start, p, np.eye(k), STEPS, EXACTLY
        )
        price = used * (PRICE_OF_A_COLUMN + (k - 1) * PRICE_OF_A_COORDINATE)
        yield Rival((replace(node, weights=fitted[0], centres=fitted[1]),), price / entropy)

    splits = grow(
        shaping, points, np.eye(classes)[labels], single, LEAVES_A_CLUSTER * k, FEWEST_IN_A_LEAF
    )

    def worth(count: int) -> float:
        counts = contingency(leaves_of(splits[:count], len(rows)), count + 1, labels, classes)
        return gain_of_counts(counts) - count * PRICE_OF_A_CUT / entropy

    if len(splits) + 1 >= k:
        count = max(range(k - 1, len(splits) + 1), key=worth)
        counts = contingency(leaves_of(splits[:count], len(rows)), count + 1, labels, classes)
        tree = tree_of(problem.space, [split[:2] for split in splits[:count]])
        yield Rival(relabelled(tree, _pooled(counts, k)), count * PRICE_OF_A_CUT / entropy)


def _pooled(counts: Floats, k: int) -> Ints:
    """Each leaf's cluster, from joining the two that lose least until k are left."""
    counts, clusters = counts.copy(), np.arange(len(counts), dtype=np.int32)

    def loss(pair: tuple[int, int]) -> float:
        one, other = counts[list(pair)]
        return total_entropy(one + other) - total_entropy(one) - total_entropy(other)

    losses = {pair: loss(pair) for pair in combinations(range(len(counts)), 2)}
    for _ in range(len(counts) - k):
        into, gone = min(losses, key=losses.__getitem__)
        counts[into] += counts[gone]
        clusters[clusters == gone] = into
        losses = {
            pair: loss(pair) if into in pair else each
            for pair, each in losses.items()
            if gone not in pair
        }
    return clusters
