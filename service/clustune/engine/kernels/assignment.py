"""Each row's nearest centre: the loop in which a search spends its time.

Only the order of the centres' distances matters here, so terms that all centres share are dropped:
  p = 1:  w |x − c|  = 2w max(x, c) − w c − w x     one maximum and one multiply-add a term
  p = 2:  w (x − c)² = −2w c x + w c² + w x²        one multiply-add a term
"""

from typing import Any

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.breathing import breathe
from clustune.engine.base.compiled import inlined, kernel
from clustune.engine.kernels import simd as v
from clustune.engine.kernels.distance import category_gaps, gap_table, tile_distances
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.simd import LANES
from clustune.engine.kernels.stretches import driver, pass_cost, stride


def assign(points: Points, weights: Floats, centres: Floats32, p: float) -> Ints:
    """The position of each row's nearest centre; of equally near ones, the first."""
    numbers, codes = points.tiles
    assignments = np.full(len(numbers) * LANES, -1, np.int32)
    no_sums = np.empty((0, 0))
    offsets, rows = points.offsets, len(points)
    reassign(numbers, codes, offsets, rows, weights, centres, float(p), assignments, no_sums)
    return assignments[:rows]


@driver
def reassign(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    rows: int,
    weights: Floats,
    centres: Floats32,
    p: float,
    assignments: Ints,
    sums: Floats,
) -> int:
    """Update `assignments`, padded to whole tiles, and `sums`; return how many rows moved."""
    moved, step = 0, stride(len(numbers), pass_cost(numbers, codes, len(centres), p))
    for tile in range(0, len(numbers), step):
        breathe()
        own, first = slice(tile, tile + step), tile * LANES
        left, places = rows - first, assignments[first:]
        moved += _reassign(
            numbers[own], codes[own], offsets, left, weights, centres, p, places, sums
        )
    return moved


@kernel
def _reassign(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    rows: int,
    weights: Floats,
    centres: Floats32,
    p: float,
    assignments: Ints,
    sums: Floats,
) -> int:
    table = gap_table(centres, offsets, p)
    constants = np.zeros(len(centres), np.float32)
    if p == 1 or p == 2:
        _fold_weights(table, offsets, weights, p, constants)
    doubled = (2 * weights).astype(np.float32)
    nearest = np.empty(LANES, np.float32)
    moved = 0
    for tile in range(len(numbers)):
        if p == 1 or p == 2:
            winners = _nearest_by_shortcut(
                numbers, codes, offsets, doubled, table, constants, p, tile
            )
        else:
            winners = _nearest(numbers, codes, offsets, weights, table, p, tile)
        first = tile * LANES
        changed = v.differing(assignments, first, winners)
        if rows - first < LANES:
            changed &= np.uint64((1 << (rows - first)) - 1)
        v.store(nearest, 0, winners)
        while changed:
            lane = v.lowest_bit(changed)
            changed &= changed - np.uint64(1)
            row, cluster = np.uint64(first + lane), int(nearest[np.uint64(lane)])
            if len(sums):
                move_row(numbers, codes, offsets, tile, lane, assignments[row], cluster, sums)
            assignments[row] = cluster
            moved += 1
    return moved


@driver
def sums_shape(k: int, offsets: Ints) -> tuple[int, int]:
    """The shape of `sums`: for each cluster, its rows' total in each place of a centre, then its
    size. Cluster c is at c + 1, so that rows not yet assigned (-1) have somewhere to leave."""
    return k + 1, offsets[-1] + 1


@inlined
def move_row(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    tile: int,
    lane: int,
    former: int,
    cluster: int,
    sums: Floats,
) -> None:
    count, width = numbers.shape[1], sums.shape[1]
    gains, loses = (cluster + 1) * width, (former + 1) * width
    start = tile * count * LANES + lane
    for j in range(0, count - 3, 4):
        v.move_four(numbers, start + j * LANES, sums, gains + j, loses + j)
    for j in range(count & ~3, count):
        _move_value(numbers.flat[start + j * LANES], sums, gains + j, loses + j)
    for j in range(codes.shape[1]):
        slot = offsets[j] + codes.flat[(tile * codes.shape[1] + j) * LANES + lane]
        _move_value(1.0, sums, gains + slot, loses + slot)
    _move_value(1.0, sums, gains + width - 1, loses + width - 1)


@inlined
def _move_value(value: float, sums: Floats, gains: int, loses: int) -> None:
    sums.flat[gains] += value
    sums.flat[loses] -= value


@inlined
def _fold_weights(
    table: Floats32, offsets: Ints, weights: Floats, p: float, constants: Floats32
) -> None:
    count = offsets[0]
    for centre in range(len(table)):
        constant = 0.0
        for j in range(count):
            weighted = weights[j] * table[centre, j]
            if p == 1:
                constant -= weighted
            else:
                constant += weighted * table[centre, j]
                table[centre, j] = -2 * weighted
        constants[centre] = constant
        for category in range(len(offsets) - 1):
            for slot in range(offsets[category], offsets[category + 1]):
                gap = table[centre, slot]
                table[centre, slot] = weights[count + category] * (gap if p == 1 else gap * gap)


@inlined
def _nearest_by_shortcut(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    doubled: Floats32,
    table: Floats32,
    constants: Floats32,
    p: float,
    tile: int,
) -> Any:
    count = numbers.shape[1]
    start = tile * count * LANES
    ahead, stop = start + 2 * count * LANES, start + 3 * count * LANES
    least, winners = v.splat(np.inf), v.splat(0)
    # Two centres at a time share each load of the rows and keep both multiply-add units busy.
    for a in range(0, len(table), 2):
        b = min(a + 1, len(table) - 1)
        first, second = v.splat(constants[a]), v.splat(constants[b])
        if p == 1:
            for j in range(count):
                v.prefetch(numbers, min(ahead + j * 16, stop))
                x, weight = v.load(numbers, start + j * LANES), v.splat(doubled[j])
                first = v.multiply_add(weight, v.larger(x, v.splat(table[a, j])), first)
                second = v.multiply_add(weight, v.larger(x, v.splat(table[b, j])), second)
        else:
            for j in range(count):
                v.prefetch(numbers, min(ahead + j * 16, stop))
                x = v.load(numbers, start + j * LANES)
                first = v.multiply_add(x, v.splat(table[a, j]), first)
                second = v.multiply_add(x, v.splat(table[b, j]), second)
        ahead += count * 16
        for j in range(codes.shape[1]):
            first = v.add(first, category_gaps(codes, offsets, table, tile, a, j))
            second = v.add(second, category_gaps(codes, offsets, table, tile, b, j))
        least, winners = _keep_nearer(first, a, least, winners)
        least, winners = _keep_nearer(second, b, least, winners)
    return winners


@inlined
def _nearest(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    weights: Floats,
    table: Floats32,
    p: float,
    tile: int,
) -> Any:
    least, winners = v.splat(np.inf), v.splat(0)
    for centre in range(len(table)):
        lanes = tile_distances(numbers, codes, offsets, weights, table, p, tile, centre)
        least, winners = _keep_nearer(lanes, centre, least, winners)
    return winners


@inlined
def _keep_nearer(lanes: Any, centre: int, least: Any, winners: Any) -> tuple[Any, Any]:
    return (
        v.where_less(lanes, least, lanes, least),
        v.where_less(lanes, least, v.splat(centre), winners),
    )
