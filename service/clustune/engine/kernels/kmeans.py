"""Weighted k-means: Lloyd's iterations with mean centres, and k-means++ seeding."""

from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.breathing import breathe
from clustune.engine.base.compiled import inlined, kernel
from clustune.engine.kernels.assignment import move_row, reassign, sums_shape
from clustune.engine.kernels.distance import all_distances, distances, gap_table, tile_own_distances
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.simd import LANES
from clustune.engine.kernels.stretches import driver, pass_cost, suited

MAX_ITERATIONS = 100
SETTLED_SHARE = 0.001
"""A run has settled once an iteration moves no more than this share of the rows."""


class Fit(NamedTuple):
    """What one run of a clusterer found. No cluster is empty."""

    centres: Floats32
    assignments: Ints
    settled: bool
    """False if the run was cut off or lost a cluster. A search must not profit from such a run."""


def kmeans(
    points: Points,
    weights: Floats,
    start: Floats32,
    p: float,
    iterations: int = MAX_ITERATIONS,
    settled_share: float = SETTLED_SHARE,
) -> Fit:
    """Run from the centres `start`. It ends on an assignment, so the centres reproduce the fit."""
    centres = start.copy()
    numbers, codes = points.tiles
    lloyd = suited(_lloyd, pass_cost(numbers, codes, len(centres), p))
    assignments, settled, all_filled = lloyd(
        numbers,
        codes,
        points.offsets,
        len(points),
        weights,
        centres,
        float(p),
        iterations,
        int(settled_share * len(points)),
    )
    if all_filled:
        return Fit(centres, assignments, settled)
    filled, positions = np.unique(assignments, return_inverse=True)
    return Fit(centres[filled], positions.astype(np.int32), False)


def seed_centres(
    points: Points,
    weights: Floats,
    k: int,
    p: float,
    rng: np.random.Generator,
    given: Floats32 | None = None,
) -> Floats32:
    """Greedy k-means++: of a few rows drawn by squared distance, keep the one that helps most.

    The centres begin with `given`, or else with a random row.
    """
    tries = 2 + int(np.log(k))
    chosen = [points.as_centres(rng.integers(len(points), size=1)) if given is None else given]
    cost = np.square(distances(points, weights, chosen[0], p).min(axis=0))
    for _ in range(k - len(chosen[0])):
        cumulative = np.cumsum(cost, dtype=np.float64)
        drawn = points.as_centres(cumulative.searchsorted(rng.random(tries) * cumulative[-1]))
        costs = np.minimum(np.square(distances(points, weights, drawn, p)), cost)
        best = costs.sum(axis=1).argmin()
        chosen.append(drawn[best : best + 1])
        cost = costs[best]
    return np.concatenate(chosen)


def best_centres(
    points: Points, weights: Floats, k: int, p: float, rng: np.random.Generator, starts: int
) -> Floats32:
    """Of several runs from k-means++ seeds, the centres with the least squared error."""
    draws = rng.random((starts, k))
    return tightest_run(*points.tiles, points.offsets, len(points), weights, float(p), draws, 0)


def tightest_run(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    rows: int,
    weights: Floats,
    p: float,
    draws: Floats,
    tolerated: int,
) -> Floats32:
    """`draws` holds a random number for each run and centre."""
    run = suited(_tightest_run, pass_cost(numbers, codes, draws.size, p))
    return run(numbers, codes, offsets, rows, weights, p, draws, tolerated)


@driver
def _tightest_run(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    rows: int,
    weights: Floats,
    p: float,
    draws: Floats,
    tolerated: int,
) -> Floats32:
    best, least = np.zeros((draws.shape[1], offsets[-1]), np.float32), np.inf
    for run in draws:
        centres = np.zeros(best.shape, np.float32)
        costs, total = np.ones(rows, np.float32), float(rows)
        for at, draw in enumerate(run):
            total = _seed(numbers, codes, offsets, weights, p, draw * total, costs, centres, at)
            breathe()
        groups, _, _ = _lloyd(
            numbers, codes, offsets, rows, weights, centres, p, MAX_ITERATIONS, tolerated
        )
        error = 0.0
        if len(draws) > 1:
            table = gap_table(centres, offsets, p)
            away = tile_own_distances(numbers, codes, offsets, weights, table, groups, p)
            error = np.square(away).astype(np.float64).sum()
        if error < least:
            best, least = centres, error
    return best


@kernel
def _seed(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    weights: Floats,
    p: float,
    drawn: float,
    costs: Floats32,
    centres: Floats32,
    at: int,
) -> float:
    """Put centre `at` on the row where the costs add up to `drawn`. Returns their new total."""
    row, left = 0, drawn - costs[0]
    while left > 0 and row < len(costs) - 1:
        row += 1
        left -= costs[row]
    _put_on_row(numbers, codes, offsets, row, centres, at)
    table, total = gap_table(centres[at : at + 1], offsets, p), 0.0
    away = all_distances(numbers, codes, offsets, weights, table, p)[0]
    for row in range(len(costs)):
        square = away[row] * away[row]
        costs[row] = min(costs[row], square) if at else square
        total += costs[row]
    return total


def cluster_means(points: Points, assignments: Ints, k: int) -> Floats32:
    """The centre of each cluster. Rows assigned to -1 are left out; an empty cluster gets zeros."""
    return _means(*points.tiles, points.offsets, assignments, k)


@kernel
def _means(numbers: Floats32, codes: Ints, offsets: Ints, assignments: Ints, k: int) -> Floats32:
    sums = np.zeros(sums_shape(k, offsets))
    for row in range(len(assignments)):
        move_row(numbers, codes, offsets, row // LANES, row % LANES, -1, assignments[row], sums)
    centres = np.zeros((k, offsets[-1]), np.float32)
    divide_sums(sums, centres)
    return centres


@kernel
def divide_sums(sums: Floats, centres: Floats32) -> None:
    for cluster in range(len(centres)):
        size = sums[cluster + 1, -1]
        if size > 0:
            for j in range(centres.shape[1]):
                centres[cluster, j] = sums[cluster + 1, j] / size


@driver
def _lloyd(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    rows: int,
    weights: Floats,
    centres: Floats32,
    p: float,
    iterations: int,
    tolerated: int,
) -> tuple[Ints, bool, bool]:
    padded = np.full(len(numbers) * LANES, -1, np.int32)
    assignments = padded[:rows]
    sums = np.zeros(sums_shape(len(centres), offsets))
    sizes = sums[1:, -1]
    for iteration in range(iterations + 1):
        moved = reassign(numbers, codes, offsets, rows, weights, centres, p, padded, sums)
        all_filled = bool(sizes.min() > 0)
        settled = moved <= tolerated and all_filled
        # When nothing moves after a repair, the weighted columns hold fewer than k distinct rows.
        if settled or moved == 0 or iteration == iterations:
            break
        divide_sums(sums, centres)
        if not all_filled:
            table = gap_table(centres, offsets, p)
            away = tile_own_distances(numbers, codes, offsets, weights, table, assignments, p)
            _refill(numbers, codes, offsets, away, sizes, centres)
    return assignments, settled, all_filled


@kernel
def _refill(
    numbers: Floats32, codes: Ints, offsets: Ints, away: Floats32, sizes: Floats, centres: Floats32
) -> None:
    """Put each empty cluster's centre on a row that lies far from its own centre."""
    for cluster in range(len(sizes)):
        if sizes[cluster] > 0:
            continue
        row = 0
        for other in range(len(away)):
            if away[other] > away[row]:
                row = other
        farthest = away[row]
        for other in range(len(away)):
            if away[other] == farthest:  # its duplicates could not fill a second cluster
                away[other] = -1
        _put_on_row(numbers, codes, offsets, row, centres, cluster)


@inlined
def _put_on_row(
    numbers: Floats32, codes: Ints, offsets: Ints, row: int, centres: Floats32, cluster: int
) -> None:
    tile, lane = divmod(row, LANES)
    for j in range(centres.shape[1]):
        centres[cluster, j] = numbers[tile, j, lane] if j < offsets[0] else 0
    for j in range(codes.shape[1]):
        centres[cluster, offsets[j] + codes[tile, j, lane]] = 1
