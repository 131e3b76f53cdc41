"""The first beam of the adaptive strategy."""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.clustering import Clustering
from clustune.engine.clusterers.guided_kmeans import Guidance
from clustune.engine.kernels.kmeans import cluster_means, seed_centres
from clustune.engine.measures.variances import column_variances, explaining_weights
from clustune.engine.search.states import Move
from clustune.engine.search.task import Task

SHARPNESS = (0.5, 1.0, 2.0, 4.0)
GUIDED_STARTS = 8
LEADING_COLUMNS = 3


def first_beam(task: Task, rng: np.random.Generator) -> list[Move]:
    equal = task.random_start(task.equal_weights, rng)
    if task.labels is not None:
        return [*_informed_starts(task, task.labels, rng), equal]
    drawn = rng.dirichlet(np.full(task.points.feature_count, 0.5), size=7)
    return [equal, *(task.random_start(weights, rng) for weights in drawn)]


def reused_starts(task: Task, states: Sequence[Clustering], rng: np.random.Generator) -> list[Move]:
    """One start for each earlier state, in order and brought to k centres, and then more.

    k-means slides away from centres that suited other rows, so all but the first are guided:
    hard, which holds their partitions, and then softly, with room for other columns.
    """
    moves = []
    for state in states:
        largest = np.sort(np.argsort(-state.sizes, kind="stable")[: task.k])
        given = state.centres[largest]
        centres = seed_centres(task.points, state.weights, task.k, task.p, rng, given)
        moves.append(Move(state.weights, centres))
    held = [
        move._replace(guidance=Guidance.draw(rng, 5, 30)) for move in (*moves[1:], *moves[:1] * 3)
    ]
    loosened = [
        Move(
            0.8 * move.weights + 0.2 * task.equal_weights, move.centres, guidance=Guidance.draw(rng)
        )
        for move in moves
    ]
    return [*moves[:1], *held, *loosened]


def _informed_starts(task: Task, labels: Ints, rng: np.random.Generator) -> list[Move]:
    def by_class(weights: Floats) -> Move:
        return Move(weights, class_centres(task, labels, weights, rng))

    between, total = column_variances(task.points, labels)
    explaining = [explaining_weights(between, total, each, task.p) for each in SHARPNESS]
    moves = [by_class(weights) for weights in (*explaining, task.equal_weights)]
    guided = islice(cycle(moves), GUIDED_STARTS)
    moves[1:1] = [move._replace(guidance=Guidance.draw(rng)) for move in guided]
    for column in np.argsort(-between / (total + 1e-9), kind="stable")[:LEADING_COLUMNS]:
        weights = 0.1 * explaining[1]
        weights[column] += 0.9
        moves.append(by_class(weights))
    return [*moves, task.random_start(explaining[1], rng)]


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
