"""The first beam of the adaptive strategy."""

from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.clusterers.guided_kmeans import Guidance
from clustune.engine.kernels.kmeans import cluster_means, seed_centres
from clustune.engine.measures.variances import column_variances, explaining_weights
from clustune.engine.search.states import Move
from clustune.engine.search.task import Task

SHARPNESS = (0.5, 1.0, 2.0, 4.0)
GUIDED_STARTS = 8
LEADING_COLUMNS = 3
SHAPED_COLUMNS = 32


def first_beam(task: Task, rng: np.random.Generator) -> list[Move]:
    equal = task.random_start(task.equal_weights, rng)
    if task.labels is not None:
        return [
            *_informed_starts(task, task.labels, rng),
            equal,
            *_shaped_starts(task, task.labels, rng),
        ]
    drawn = rng.dirichlet(np.full(task.points.feature_count, 0.5), size=7)
    return [equal, *(task.random_start(weights, rng) for weights in drawn)]


def reused_starts(task: Task, starts: Sequence[Move], rng: np.random.Generator) -> list[Move]:
    """Each earlier state, in order and brought to k centres, and then more.

    k-means slides away from centres that suited other rows, so all but the first are guided:
    hard, which holds their partitions, and then softly, with room for other columns.
    """
    moves = [
        start._replace(
            centres=seed_centres(
                task.on(start.shapes).points, start.weights, task.k, task.p, rng, start.centres
            )
        )
        for start in starts
    ]
    held = [
        move._replace(guidance=Guidance.draw(rng, 5, 30)) for move in (*moves[1:], *moves[:1] * 3)
    ]
    loosened = [
        move._replace(
            weights=0.8 * move.weights + 0.2 * task.equal_weights, guidance=Guidance.draw(rng)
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


def _shaped_starts(task: Task, labels: Ints, rng: np.random.Generator) -> list[Move]:
    """All numbers by ratio, and all by rank."""
    if task.shaping is None:
        return []
    free = ~np.isin(np.arange(task.points.feature_count), list(task.shaping.fixed))
    between, total = column_variances(task.points, labels)
    free[np.argsort(-between / (total + 1e-9), kind="stable")[SHAPED_COLUMNS:]] = False
    moves = []
    for shapes in filter(
        None, (task.shaping.all_as("log", free), task.shaping.all_as("rank", free))
    ):
        own = task.on(shapes)
        weights = explaining_weights(*column_variances(own.points, labels), 1, task.p)
        centres = class_centres(own, labels, weights, rng)
        moves.append(Move(weights, centres, guidance=Guidance.draw(rng), shapes=shapes))
    return moves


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
