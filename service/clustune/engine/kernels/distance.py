"""The one distance: (Σ weight × gap ** p) ** (1 / p) over the columns.

A number's gap is its absolute difference. A category's gap is 0 for a match and 1 for a mismatch;
against a centre it is that same distance between the row's indicator vector and the centre's
shares, which for p = 1 is one minus the share of the row's level.
"""

from typing import Any

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.breathing import breathe
from clustune.engine.base.compiled import inlined, kernel
from clustune.engine.kernels import simd as v
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.simd import LANES, SHORT_TABLE
from clustune.engine.kernels.stretches import driver, pass_cost, stride


def distances(points: Points, weights: Floats, centres: Floats32, p: float) -> Floats32:
    """[centre, row]. Rows serve as centres through `Points.as_centres`."""
    table = gap_table(centres, points.offsets, float(p))
    padded = all_distances(*points.tiles, points.offsets, weights, table, float(p))
    return padded[:, : len(points)]


def own_distances(
    points: Points, weights: Floats, centres: Floats32, assignments: Ints, p: float
) -> Floats32:
    """Each row's distance to the centre that it is assigned to."""
    table = gap_table(centres, points.offsets, float(p))
    return tile_own_distances(*points.tiles, points.offsets, weights, table, assignments, float(p))


@kernel
def gap_table(centres: Floats32, offsets: Ints, p: float) -> Floats32:
    """The centres, with each level's share replaced by the gap of a row that has that level."""
    table = np.zeros((len(centres), centres.shape[1] + SHORT_TABLE), np.float32)
    fill_gap_table(centres, offsets, p, table)
    return table


@inlined
def fill_gap_table(centres: Floats32, offsets: Ints, p: float, table: Floats32) -> None:
    for centre in range(len(centres)):
        for column in range(offsets[0]):
            table[centre, column] = centres[centre, column]
        for category in range(len(offsets) - 1):
            first, unseen = offsets[category], offsets[category + 1] - 1
            total = 0.0
            for slot in range(first, unseen):
                total += _raised(centres[centre, slot], p)
            for slot in range(first, unseen):
                share = np.float64(centres[centre, slot])
                apart = max(total - _raised(share, p), 0.0) + _raised(1 - share, p)
                table[centre, slot] = _root(apart / 2, p)
            table[centre, unseen] = 1  # equally far from every centre, so the other columns decide


@inlined
def _raised(gap: Any, p: float) -> Any:
    wide = np.float64(gap)
    return wide if p == 1 else wide * wide if p == 2 else wide**p


@inlined
def _root(total: Any, p: float) -> Any:
    return total if p == 1 else np.sqrt(total) if p == 2 else total ** (1 / p)


@inlined
def category_gaps(
    codes: Ints, offsets: Ints, table: Floats32, tile: int, centre: int, category: int
) -> Any:
    start = centre * table.shape[1] + offsets[category]
    at = (tile * codes.shape[1] + category) * LANES
    if offsets[category + 1] - offsets[category] <= SHORT_TABLE:
        return v.look_up_short(table, start, codes, at)
    return v.look_up(table, start, codes, at)


@inlined
def column_gaps(
    numbers: Floats32, codes: Ints, offsets: Ints, table: Floats32, tile: int, centre: int, j: int
) -> Any:
    count = numbers.shape[1]
    if j < count:
        return v.gap(v.load(numbers, (tile * count + j) * LANES), v.splat(table[centre, j]))
    return category_gaps(codes, offsets, table, tile, centre, j - count)


@inlined
def tile_distances(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    weights: Floats,
    table: Floats32,
    p: float,
    tile: int,
    centre: int,
) -> Any:
    """The distance from each of a tile's rows to one centre."""
    total, widest = v.splat(0), v.splat(1e-30)
    for j in range(len(weights)):
        if weights[j] == 0:
            continue
        gaps, weight = (
            column_gaps(numbers, codes, offsets, table, tile, centre, j),
            v.splat(weights[j]),
        )
        if p == 1:
            total = v.multiply_add(weight, gaps, total)
        elif p == 2:
            total = v.multiply_add(v.multiply(weight, gaps), gaps, total)
        else:
            # Terms are kept relative to the widest gap so far, so that a large p cannot underflow.
            narrower = v.where_less(gaps, widest, gaps, widest)
            ratio = v.power(v.divide(narrower, v.larger(gaps, widest)), v.splat(p))
            rescaled = v.multiply_add(total, ratio, weight)
            total = v.where_less(widest, gaps, rescaled, v.multiply_add(weight, ratio, total))
            widest = v.larger(gaps, widest)
    if p == 1:
        return total
    if p == 2:
        return v.square_root(total)
    return v.where_less(
        v.splat(0), total, v.multiply(widest, v.power(total, v.splat(1 / p))), total
    )


@driver
def all_distances(
    numbers: Floats32, codes: Ints, offsets: Ints, weights: Floats, table: Floats32, p: float
) -> Floats32:
    result = np.empty((len(table), len(numbers) * LANES), np.float32)
    step = stride(len(table), pass_cost(numbers, codes, len(table), p))
    for first in range(0, len(table), step):
        breathe()
        own = slice(first, first + step)
        _fill_distances(numbers, codes, offsets, weights, table[own], p, result[own])
    return result


@kernel
def _fill_distances(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    weights: Floats,
    table: Floats32,
    p: float,
    result: Floats32,
) -> None:
    for tile in range(len(numbers)):
        for centre in range(len(table)):
            lanes = tile_distances(numbers, codes, offsets, weights, table, p, tile, centre)
            v.store(result, centre * result.shape[1] + tile * LANES, lanes)


@driver
def tile_own_distances(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    weights: Floats,
    table: Floats32,
    assignments: Ints,
    p: float,
) -> Floats32:
    result = np.empty(len(assignments), np.float32)
    step = stride(len(numbers), pass_cost(numbers, codes, min(len(table), LANES), p))
    for tile in range(0, len(numbers), step):
        breathe()
        own, rows = slice(tile, tile + step), slice(tile * LANES, (tile + step) * LANES)
        result[rows] = _own_distances(
            numbers[own], codes[own], offsets, weights, table, assignments[rows], p
        )
    return result


@kernel
def _own_distances(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    weights: Floats,
    table: Floats32,
    assignments: Ints,
    p: float,
) -> Floats32:
    result = np.empty(len(assignments), np.float32)
    lanes = np.empty((len(table), LANES), np.float32)
    measured_in = np.full(len(table), -1)
    for row in range(len(assignments)):
        tile, centre = row // LANES, assignments[row]
        if measured_in[centre] != tile:
            measured_in[centre] = tile
            measured = tile_distances(numbers, codes, offsets, weights, table, p, tile, centre)
            v.store(lanes, centre * LANES, measured)
        result[row] = lanes[centre, row % LANES]
    return result


def slot_weights(offsets: Ints, weights: Floats) -> Floats:
    """Weights for the places of a centre. Two levels differ in two slots, so each gets half."""
    count = offsets[0]
    return np.concatenate([weights[:count], np.repeat(weights[count:] / 2, np.diff(offsets))])


def feature_totals(offsets: Ints, by_slot: Floats) -> Floats:
    """Sum values [..., place of a centre] over each feature's places."""
    starts = np.concatenate([np.arange(offsets[0]), offsets[:-1]])
    return np.add.reduceat(by_slot, starts, axis=-1)
