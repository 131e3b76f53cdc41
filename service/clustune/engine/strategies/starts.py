"""The first beam of the adaptive strategy."""

from collections.abc import Sequence

import numpy as np

from clustune.engine.arrays import Floats, Floats32, Ints
from clustune.engine.assignment import assign
from clustune.engine.clustering import Clustering
from clustune.engine.kmeans import cluster_means, seed_centres
from clustune.engine.states import Move
from clustune.engine.steering import column_variances, explaining_weights
from clustune.engine.task import Task

SHARPNESS = (0.5, 1.0, 2.0, 4.0)
HARDNESS = (4.0, 12.0)
CLIMBING_STEPS = 8
LEADING_COLUMNS = 3


def first_beam(task: Task, rng: np.random.Generator) -> list[Move]:
    equal = task.random_start(task.equal_weights, rng)
    if task.labels is not None:
        return [*_informed_starts(task, task.labels, rng), equal]
    drawn = rng.dirichlet(np.full(task.points.feature_count, 0.5), size=7)
    return [equal, *(task.random_start(weights, rng) for weights in drawn)]


def inherited_starts(
    task: Task, states: Sequence[Clustering], rng: np.random.Generator
) -> list[Move]:
    """One start for each earlier state, brought to k centres; then their weights from new centres,
    since k-means can slide away from centres that suited other rows."""
    moves = []
    for state in states:
        largest = np.sort(np.argsort(-state.sizes, kind="stable")[: task.k])
        given = state.centres[largest]
        centres = seed_centres(task.points, state.weights, task.k, task.p, rng, given)
        moves.append(Move(state.weights, centres))
    if task.labels is not None:
        for state in states[:2]:
            moves.append(Move(state.weights, class_centres(task, task.labels, state.weights, rng)))
    return moves


def _informed_starts(task: Task, labels: Ints, rng: np.random.Generator) -> list[Move]:
    def by_class(weights: Floats) -> Move:
        return Move(weights, class_centres(task, labels, weights, rng))

    between, total = column_variances(task.points, labels)
    explaining = [explaining_weights(between, total, each, task.p) for each in SHARPNESS]
    moves = [by_class(weights) for weights in (*explaining, task.equal_weights)]
    for hardness in HARDNESS:
        moves.append(_climb(task, moves[0], hardness))
        moves.append(_climb(task, moves[-1], hardness))
    for column in np.argsort(-between / (total + 1e-9), kind="stable")[:LEADING_COLUMNS]:
        weights = 0.1 * explaining[1]
        weights[column] += 0.9
        moves.append(by_class(weights))
    return [*moves, task.random_start(explaining[1], rng)]


def _climb(task: Task, start: Move, hardness: float) -> Move:
    """The same centres, with weights under which they tell the classes apart better."""
    weights, centres = start.weights, start.centres
    for _ in range(CLIMBING_STEPS):
        counts = task.class_counts(assign(task.points, weights, centres, task.p), len(centres))
        weights = weights * np.exp(0.4 * task.label_slope(weights, centres, counts, hardness))
        weights /= weights.sum()
    return Move(weights, centres)


def class_centres(task: Task, labels: Ints, weights: Floats, rng: np.random.Generator) -> Floats32:
    """k centres, shared among the classes. A class's only centre is its mean."""
    sizes = np.bincount(labels + 1)[1:]
    # Every class gets one centre, the largest first; the rest go by rows per centre.
    claims = sizes[:, None] / np.maximum(np.arange(task.k), 1e-9)
    quotas = np.bincount(np.argsort(-claims.ravel(), kind="stable")[: task.k] // task.k)
    centres = [cluster_means(task.points, labels, len(sizes))[np.flatnonzero(quotas == 1)]]
    for group in np.flatnonzero(quotas > 1):
        members = task.points.take(np.flatnonzero(labels == group))
        centres.append(seed_centres(members, weights, quotas[group], task.p, rng))
    return np.concatenate(centres)
