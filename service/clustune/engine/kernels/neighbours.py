"""The one distance between rows, rather than between rows and centres."""

from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints, Rows
from clustune.engine.base.breathing import breathe
from clustune.engine.base.compiled import inlined, kernel
from clustune.engine.base.threads import run_all
from clustune.engine.kernels import simd as v
from clustune.engine.kernels.distance import tile_distances
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.simd import LANES, SHORT_TABLE
from clustune.engine.kernels.stretches import GATHER_COST, POWER_COST, pass_cost, stride

QUERIES_PER_JOB = 2048
CELLS_IN_CACHE = 64_000


def pair_cost(points: Points, p: float) -> int:
    """The work of one distance, in terms of a number column under p = 1."""
    widths = np.diff(points.offsets)
    terms = points.feature_count + (GATHER_COST - 1) * int(np.sum(widths > SHORT_TABLE))
    return terms if p in (1, 2) else terms + POWER_COST * points.feature_count


def row_distances(points: Points, weights: Floats, queries: Points, p: float) -> Floats32:
    """[query, row]."""
    padded = _row_distances(
        *points.tiles, points.offsets, weights, queries.numbers, queries.codes, float(p)
    )
    return padded[:, : len(points)]


def nearest_rows(
    points: Points, weights: Floats, queries: Points, p: float, excluded: Rows | None = None
) -> Ints:
    """For each query, the nearest of `points` but its `excluded` ones; of equals, the first."""
    (numbers, codes), offsets = points.tiles, points.offsets
    skipped: Rows = np.empty((len(queries), 0), np.intp) if excluded is None else excluded

    def search(start: int) -> Ints:
        job = slice(start, start + QUERIES_PER_JOB)
        asked = queries.numbers[job], queries.codes[job], skipped[job]
        return _nearest_rows(numbers, codes, offsets, len(points), weights, *asked, float(p))

    starts = range(0, max(len(queries), 1), QUERIES_PER_JOB)
    terms = QUERIES_PER_JOB * len(points) * points.feature_count
    return np.concatenate(run_all(search, starts, terms))


class Neighbourhood(NamedTuple):
    rows: Ints
    """[row, place]: each row's nearest other rows, nearest first."""
    lengths: Floats32
    ranks: Ints
    """From 1. Equally near rows share a rank."""
    tree: Ints
    """[link, end]: a minimum spanning tree, shortest link first."""
    tree_lengths: Floats32


def neighbourhood(points: Points, weights: Floats, p: float, count: int) -> Neighbourhood:
    """Every pair of rows is measured, but only one row's distances are held at a time."""
    count = min(count, len(points) - 1)
    size, cells = len(points), (points.numbers, points.codes)
    rows = np.zeros((size, count), np.int32)
    lengths = np.full((size, count), np.inf, np.float32)
    parents, reach = np.zeros(size, np.int32), np.zeros(size, np.float32)
    found = rows, lengths, parents, reach
    queue = np.arange(1, size), np.full(size - 1, np.inf, np.float32)
    row, step = 0, stride(size, pass_cost(*points.tiles, size, p))
    for left in range(size - 1, -1, -step):
        breathe()
        turns = left, max(left - step, -1)
        row = _grow_tree(
            *points.tiles, points.offsets, weights, *cells, float(p), found, queue, row, turns
        )
    is_farther = np.diff(lengths, axis=1, prepend=-1) > 0
    ranks = np.maximum.accumulate(is_farther * np.arange(1, count + 1, dtype=np.int32), axis=1)
    children = 1 + np.argsort(reach[1:], kind="stable")
    tree = np.column_stack([parents[children], children]).astype(np.int32)
    return Neighbourhood(rows, lengths, ranks, tree, reach[children])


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
    skipped: Rows,
    p: float,
) -> Ints:
    nearest = np.zeros(len(query_numbers), np.int32)
    nearest_distance = np.full(len(nearest), np.inf, np.float32)
    table = np.ones((1, offsets[-1] + SHORT_TABLE), np.float32)
    padding = np.zeros(2 * LANES, np.float32)
    padding[LANES + rows - (len(numbers) - 1) * LANES :] = np.inf
    one_lane = np.zeros(2 * LANES, np.float32)
    one_lane[LANES] = np.inf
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
                for at in range(skipped.shape[1]):
                    if tile == skipped[query, at] // LANES:
                        lanes = v.add(lanes, v.load(one_lane, LANES - skipped[query, at] % LANES))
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


@kernel
def _grow_tree(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    weights: Floats,
    row_numbers: Floats32,
    row_codes: Ints,
    p: float,
    found: tuple[Ints, Floats32, Ints, Floats32],
    queue: tuple[Rows, Floats32],
    row: int,
    turns: tuple[int, int],
) -> int:
    """Some turns of Prim's algorithm, noting each row's nearest as it enters the tree. They are
    counted down by the rows that still wait. `row` enters first, and the next one is returned."""
    (nearest, lengths, parents, reach), (waiting, waiting_reach) = found, queue
    rows, count = len(nearest), nearest.shape[1]
    away = np.empty(len(numbers) * LANES, np.float32)
    table = np.ones((1, offsets[-1] + SHORT_TABLE), np.float32)
    for left in range(turns[0], turns[1], -1):
        _aim(table, offsets, row_numbers, row_codes, row, 0.0)
        for tile in range(len(numbers)):
            lanes = tile_distances(numbers, codes, offsets, weights, table, p, tile, 0)
            v.store(away, tile * LANES, lanes)
        _aim(table, offsets, row_numbers, row_codes, row, 1.0)
        away[row] = np.inf
        if count:
            _keep_least(away[:rows], nearest[row], lengths[row])
        next_at, shortest = 0, np.float32(np.inf)
        for at in range(left):
            other = np.uint64(waiting[at])
            if away[other] < waiting_reach[at]:
                waiting_reach[at], parents[other] = away[other], row
            if waiting_reach[at] < shortest:
                next_at, shortest = at, waiting_reach[at]
        if left:
            row = waiting[next_at]
            reach[row] = shortest
            waiting[next_at], waiting_reach[next_at] = waiting[left - 1], waiting_reach[left - 1]
    return row


@inlined
def _keep_least(values: Floats32, places: Ints, least: Floats32) -> None:
    bar = least[-1]
    for place in range(len(values)):
        value = values[place]
        if value < bar:
            at = len(least) - 1
            while at > 0 and least[at - 1] > value:
                places[at], least[at] = places[at - 1], least[at - 1]
                at -= 1
            places[at], least[at] = place, value
            bar = least[-1]
