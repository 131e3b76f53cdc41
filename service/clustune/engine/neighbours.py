"""The one distance between rows, rather than between rows and centres."""

import numpy as np

from clustune.engine import lanes as v
from clustune.engine.arrays import Floats, Floats32, Ints
from clustune.engine.compiled import inlined, kernel
from clustune.engine.distance import tile_distances
from clustune.engine.lanes import LANES, SHORT_TABLE
from clustune.engine.points import Points
from clustune.engine.threads import run_all

QUERIES_PER_JOB = 2048
CELLS_IN_CACHE = 64_000


def row_distances(points: Points, weights: Floats, queries: Points, p: float) -> Floats32:
    """[query, row]."""
    padded = _row_distances(
        *points.tiles, points.offsets, weights, queries.numbers, queries.codes, float(p)
    )
    return padded[:, : len(points)]


def nearest_rows(points: Points, weights: Floats, queries: Points, p: float) -> Ints:
    """For each query, the nearest of `points`; of equally near ones, the first."""
    tiles = points.tiles

    def search(start: int) -> Ints:
        job = slice(start, start + QUERIES_PER_JOB)
        numbers, codes = queries.numbers[job], queries.codes[job]
        return _nearest_rows(*tiles, points.offsets, len(points), weights, numbers, codes, float(p))

    starts = range(0, max(len(queries), 1), QUERIES_PER_JOB)
    terms = QUERIES_PER_JOB * len(points) * points.feature_count
    return np.concatenate(run_all(search, starts, terms))


@inlined
def _aim(
    table: Floats32, offsets: Ints, numbers: Floats32, codes: Ints, query: int, own_gap: float
) -> None:
    """Make a table of ones the gap table of one row, or with `own_gap` 1 undo that."""
    for j in range(numbers.shape[1]):
        table[0, j] = numbers[query, j]
    for j in range(codes.shape[1]):
        table[0, offsets[j] + codes[query, j]] = own_gap


@kernel
def _row_distances(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    weights: Floats,
    query_numbers: Floats32,
    query_codes: Ints,
    p: float,
) -> Floats32:
    result = np.empty((len(query_numbers), len(numbers) * LANES), np.float32)
    table = np.ones((1, offsets[-1] + SHORT_TABLE), np.float32)
    for query in range(len(result)):
        _aim(table, offsets, query_numbers, query_codes, query, 0.0)
        for tile in range(len(numbers)):
            lanes = tile_distances(numbers, codes, offsets, weights, table, p, tile, 0)
            v.store(result, query * result.shape[1] + tile * LANES, lanes)
        _aim(table, offsets, query_numbers, query_codes, query, 1.0)
    return result


@kernel
def _nearest_rows(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    rows: int,
    weights: Floats,
    query_numbers: Floats32,
    query_codes: Ints,
    p: float,
) -> Ints:
    nearest = np.zeros(len(query_numbers), np.int32)
    nearest_distance = np.full(len(nearest), np.inf, np.float32)
    table = np.ones((1, offsets[-1] + SHORT_TABLE), np.float32)
    padding = np.zeros(2 * LANES, np.float32)
    padding[LANES + rows - (len(numbers) - 1) * LANES :] = np.inf
    best = np.empty((2, LANES), np.float32)
    # All queries pass over one block of rows while it is in the cache.
    block = max(CELLS_IN_CACHE // (LANES * len(weights)), 8)
    for first in range(0, len(numbers), block):
        for query in range(len(nearest)):
            _aim(table, offsets, query_numbers, query_codes, query, 0.0)
            least, winners = v.splat(np.inf), v.splat(0)
            for tile in range(first, min(first + block, len(numbers))):
                lanes = tile_distances(numbers, codes, offsets, weights, table, p, tile, 0)
                lanes = v.add(lanes, v.load(padding, LANES if tile == len(numbers) - 1 else 0))
                winners = v.where_less(lanes, least, v.splat(tile), winners)
                least = v.where_less(lanes, least, lanes, least)
            _aim(table, offsets, query_numbers, query_codes, query, 1.0)
            v.store(best, 0, least)
            v.store(best, LANES, winners)
            for lane in range(LANES):
                if best[0, lane] <= nearest_distance[query]:
                    row = int(best[1, lane]) * LANES + lane
                    if best[0, lane] < nearest_distance[query] or row < nearest[query]:
                        nearest[query], nearest_distance[query] = row, best[0, lane]
    return nearest
