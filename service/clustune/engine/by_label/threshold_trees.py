"""A tree of conditions on single columns, grown to tell rows' values apart."""

import heapq
from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints, Mask, Rows
from clustune.engine.base.breathing import breathe
from clustune.engine.base.compiled import inlined, kernel
from clustune.engine.encoding.shaping import Shaping
from clustune.engine.encoding.thresholds import Cut, roundest
from clustune.engine.kernels.points import Points


class Split(NamedTuple):
    """The rows of `leaf` that meet the cut go to a new leaf."""

    leaf: int
    cut: Cut
    rows: Rows


def grow(
    shaping: Shaping, points: Points, values: Floats, allowed: Mask, leaves: int, fewest: int
) -> list[Split]:
    """Each split is the one that takes most from the squared error of `values`, [row, value]."""
    numbers, count = np.ascontiguousarray(points.numbers.T), points.offsets[0]
    for feature, shape in shaping.fixed.items():
        numbers[feature] = shape(numbers[feature]) if shape else numbers[feature]
    order = np.argsort(numbers, axis=1).astype(np.int32)
    groups, splits = np.zeros(len(points), np.int32), list[Split]()
    waiting: list[tuple[float, int, int, float]] = []

    def consider(leaf: int) -> None:
        breathe()
        inside = groups == leaf
        centred = values - values[inside].mean(axis=0)
        gain, feature, below = _best_cut(
            numbers, order, points.codes, points.offsets, allowed, inside, centred, fewest
        )
        if gain > 1e-9:
            heapq.heappush(waiting, (-gain, leaf, feature, below))

    consider(0)
    while waiting and len(splits) + 1 < leaves:
        _, leaf, feature, below = heapq.heappop(waiting)
        if feature >= count:
            cut, met = Cut(feature, below), points.codes[:, feature - count] == below
        else:
            met = numbers[feature] > below
            ends = (
                points.numbers[(groups == leaf) & ~met, feature].max(),
                points.numbers[(groups == leaf) & met, feature].min(),
            )
            cut = roundest(shaping, feature, *ends)
        splits.append(Split(leaf, cut, np.flatnonzero((groups == leaf) & met)))
        groups[splits[-1].rows] = len(splits)
        consider(leaf)
        consider(len(splits))
    return splits


def leaves_of(splits: list[Split], rows: int) -> Ints:
    leaves = np.zeros(rows, np.int32)
    for new, split in enumerate(splits, 1):
        leaves[split.rows] = new
    return leaves


@kernel
def _best_cut(
    numbers: Floats32,
    order: Ints,
    codes: Ints,
    offsets: Ints,
    allowed: Mask,
    inside: Mask,
    centred: Floats,
    fewest: int,
) -> tuple[float, int, float]:
    """Its gain and its feature, then the highest value below it, or the level's slot."""
    rows, width, count = int(inside.sum()), centred.shape[1], len(numbers)
    best = 0.0, 0, 0.0
    for feature in range(count):
        sums, left, last = np.zeros(width), 0, 0.0
        for row in order[feature]:
            if not (inside[row] and allowed[feature]):
                continue
            value = float(numbers[feature, row])
            if fewest <= left <= rows - fewest and value > last:
                gain = _gain(sums, left, rows)
                if gain > best[0]:
                    best = gain, feature, last
            for j in range(width):
                sums[j] += centred[row, j]
            left, last = left + 1, value
    for category in range(codes.shape[1]):
        slots = offsets[category + 1] - offsets[category]
        totals, sizes = np.zeros((slots, width)), np.zeros(slots, np.int64)
        for row in range(len(inside)):
            if inside[row] and allowed[count + category]:
                sizes[codes[row, category]] += 1
                for j in range(width):
                    totals[codes[row, category], j] += centred[row, j]
        for slot in range(slots):
            if fewest <= sizes[slot] <= rows - fewest:
                gain = _gain(totals[slot], sizes[slot], rows)
                if gain > best[0]:
                    best = gain, count + category, float(slot)
    return best


@inlined
def _gain(sums: Floats, size: int, rows: int) -> float:
    squares = 0.0
    for total in sums:
        squares += total * total
    return squares * rows / (size * (rows - size))
