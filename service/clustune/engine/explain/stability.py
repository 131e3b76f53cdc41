"""How well each cluster comes back on resampled rows.

Hennig, "Cluster-wise assessment of cluster stability", 2007: draw rows with replacement, cluster
them again, and take each cluster's Jaccard index with the most similar new one. The learned
distance is held fixed, so this asks whether the rows form these groups under it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from clustune.engine.base.arrays import Floats, Ints, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import Node
from clustune.engine.clusterers import clusterer_for
from clustune.engine.kernels.distance import own_distances
from clustune.engine.kernels.kmeans import Fit, kmeans, seed_centres
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.tree import nearest, visits, walk
from clustune.engine.measures.overlap import jaccards
from clustune.engine.measures.rewards import contingency
from clustune.engine.problem import Problem

RESAMPLES = 20
FRESH_STARTS = 2
MOST_ROWS = 10_000
FEWEST_ROWS = 1_000
TERMS = 2_000_000
"""Rows × features × clusters in one resample."""


class Resampled(NamedTuple):
    jaccards: Floats
    """By position. NaN for a cluster so small that none of its rows was ever drawn."""
    rows: int


def resampled(problem: Problem, clustering: Clustering) -> Resampled:
    rng, points, k = np.random.default_rng(0), problem.points, clustering.k
    size = int(np.clip(TERMS // (points.feature_count * k), FEWEST_ROWS, MOST_ROWS))
    size = len(points) if problem.by_members else min(size, len(points))
    totals, counts = np.zeros(k), np.zeros(k)
    for _ in range(RESAMPLES):
        drawn = rng.integers(len(points), size=size)
        rows = np.unique(drawn)
        again = _clustered_again(problem, clustering, drawn, rows, rng)
        shared = contingency(clustering.assignments[rows], k, again, int(again.max()) + 1)
        totals += jaccards(shared).max(axis=1)
        counts += shared.any(axis=1)
    return Resampled(np.divide(totals, counts, out=np.full(k, np.nan), where=counts > 0), size)


def _clustered_again(
    problem: Problem, clustering: Clustering, drawn: Rows, rows: Rows, rng: np.random.Generator
) -> Ints:
    """The clusters of `rows`, which are those `drawn` without their repeats."""
    distinct = problem.points.take(rows)
    if problem.options.clusterer != "kmeans" and not clustering.nodes:
        # A repeat would be its row's nearest neighbour, so these clusterers get none.
        cluster, shaped = clusterer_for(problem.options), distinct.shaped(clustering.shapes)
        return cluster(shaped, clustering.weights, clustering.centres[: len(rows)]).assignments
    tree, sample = list(clustering.tree), problem.points.take(drawn)
    for at, reached, _ in visits(clustering.tree, sample):
        tree[at] = _refitted(tree[at], sample.take(reached), rng)
    return walk(tuple(tree), distinct)


def _refitted(node: Node, points: Points, rng: np.random.Generator) -> Node:
    """The tightest of a few k-means runs. Each new centre leads where its rows mostly went."""
    shaped, weights, p, k = points.shaped(node.shapes), node.weights, node.p, len(node.centres)
    starts = [node.centres]
    if shaped.select(weights > 0).distinct_rows(k) >= k:
        starts += [seed_centres(shaped, weights, k, p, rng) for _ in range(FRESH_STARTS)]

    def spread(fit: Fit) -> float:
        away = own_distances(shaped, weights, fit.centres, fit.assignments, p)
        return float(np.sum(away.astype(np.float64) ** p))

    fit = min((kmeans(shaped, weights, start, p) for start in starts), key=spread)
    shared = contingency(fit.assignments, len(fit.centres), nearest(node, points), k)
    _, were = linear_sum_assignment(shared, maximize=True)
    return replace(node, centres=fit.centres, targets=node.targets[were])
