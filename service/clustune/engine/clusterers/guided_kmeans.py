"""Lloyd's iterations with the weights guided by a label between them.

A good partition is of no use to the search if k-means slides away from it. Here the weights answer
each move of the centres, so the two come to rest together, at a partition that suits the label and
that plain k-means then keeps.

To give the reward a slope, a row belongs to every centre with odds exp(−Σ rate × gap ** p). The
rates are the weights times a scale, which is learned with them.
"""

from typing import Any, NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.breathing import breathe
from clustune.engine.base.compiled import inlined, kernel
from clustune.engine.kernels import simd as v
from clustune.engine.kernels.assignment import reassign, sums_shape
from clustune.engine.kernels.distance import column_gaps, gap_table
from clustune.engine.kernels.kmeans import divide_sums
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.simd import LANES
from clustune.engine.kernels.stretches import driver, pass_cost, stride, suited
from clustune.engine.measures.rewards import contingency, gain_of_counts

ITERATIONS = 20
COOLING = 1.1
"""Caution grows by this factor with each iteration, so that the run comes to rest."""
RIDGE = 0.003
SOLVER_SWEEPS = 3
COLLAPSE = 0.7
"""A step that keeps less than this share of the gain is halved, and the odds are softened."""


class Guidance(NamedTuple):
    """No one setting suits every table, so the search draws them."""

    hardness: float
    """The first log-odds of a typical row's nearest centre against its second."""
    caution: float
    """Damps the steps."""
    by_likelihood: float
    """1 to climb the labels' likelihood, in which far-off rows pull too; 0 to climb the gain."""

    @classmethod
    def draw(cls, rng: np.random.Generator, softest: float = 1, hardest: float = 8) -> Guidance:
        hard, cautious, kind = rng.random(3).tolist()
        return cls(softest * (hardest / softest) ** hard, 0.03**cautious, float(kind < 0.4))


def guide(
    points: Points, labels: Ints, weights: Floats, start: Floats32, p: float, how: Guidance
) -> tuple[Floats, Floats32]:
    """The weights and centres that the guided iterations end on."""
    if len(start) < 2:
        return weights, start
    centres = start.copy()
    run = suited(_guide, 3 * pass_cost(*points.tiles, len(centres), p))
    return run(*points.tiles, points.offsets, labels, weights, centres, float(p), *how), centres


@driver
def _guide(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    labels: Ints,
    weights: Floats,
    centres: Floats32,
    p: float,
    hardness: float,
    caution: float,
    by_likelihood: float,
) -> Floats:
    rows, k, classes, width = len(labels), len(centres), int(labels.max()) + 1, len(numbers) * LANES
    assignments, sums = np.full(width, -1, np.int32), np.zeros(sums_shape(k, offsets))
    slots, counted = np.zeros(width, np.int32), np.zeros(width, np.float32)
    _fill_slots(labels, slots, counted)
    reassign(numbers, codes, offsets, rows, weights, centres, p, assignments, sums)
    counts, table = (
        contingency(assignments[:rows], k, labels, classes),
        gap_table(centres, offsets, p),
    )
    margin, sizes = _scales(numbers, codes, offsets, weights, table, p, counted)
    rates, scores = weights * (hardness / margin), np.empty((len(weights), width), np.float32)
    for iteration in range(ITERATIONS):
        score_rows(
            numbers, codes, offsets, rates, table, p, slots, counted, counts, by_likelihood, scores
        )
        stepped = newton_step(scores, rates, sizes, caution * COOLING**iteration)
        weights = stepped / stepped.sum()
        moved = reassign(numbers, codes, offsets, rows, weights, centres, p, assignments, sums)
        reached = contingency(assignments[:rows], k, labels, classes)
        if gain_of_counts(reached) < COLLAPSE * gain_of_counts(counts):
            rates = (rates + stepped) / 4
            continue
        if moved == 0 and iteration > 1:
            break
        divide_sums(sums, centres)
        rates, counts, table = stepped, reached, gap_table(centres, offsets, p)
    return weights


@kernel
def _fill_slots(labels: Ints, slots: Ints, counted: Floats32) -> None:
    for row in range(len(labels)):
        slots[row], counted[row] = max(labels[row], 0), labels[row] >= 0


@inlined
def _terms(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    table: Floats32,
    p: float,
    tile: int,
    centre: int,
    j: int,
) -> Any:
    gaps = column_gaps(numbers, codes, offsets, table, tile, centre, j)
    if p == 1:
        return gaps
    if p == 2:
        return v.multiply(gaps, gaps)
    return v.power(v.where_less(gaps, v.splat(1), gaps, v.splat(1)), v.splat(p))


@driver
def _scales(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    weights: Floats,
    table: Floats32,
    p: float,
    counted: Floats32,
) -> tuple[float, Floats]:
    """How much farther rows are from their second centre than from their first, in the mean, and
    each column's mean squared term."""
    squares, margin = np.zeros((len(weights), LANES), np.float32), 0.0
    step = stride(len(numbers), 2 * pass_cost(numbers, codes, len(table), p))
    for tile in range(0, len(numbers), step):
        breathe()
        own, mask = slice(tile, tile + step), counted[tile * LANES :]
        margin += _add_scales(numbers[own], codes[own], offsets, weights, table, p, mask, squares)
    return _mean_scales(margin, squares, counted, len(table))


@kernel
def _add_scales(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    weights: Floats,
    table: Floats32,
    p: float,
    counted: Floats32,
    squares: Floats32,
) -> Any:
    margins = v.splat(0)
    for tile in range(len(numbers)):
        nearest, second, mask = v.splat(np.inf), v.splat(np.inf), v.load(counted, tile * LANES)
        for c in range(len(table)):
            apart = v.splat(0)
            for j in range(len(weights)):
                terms = v.multiply(mask, _terms(numbers, codes, offsets, table, p, tile, c, j))
                apart = v.multiply_add(v.splat(weights[j]), terms, apart)
                so_far = v.load(squares, j * LANES)
                v.store(squares, j * LANES, v.multiply_add(terms, terms, so_far))
            farther = v.larger(apart, nearest)
            second = v.where_less(farther, second, farther, second)
            nearest = v.where_less(apart, nearest, apart, nearest)
        margins = v.add(margins, v.gap(second, nearest))
    return v.total(margins)


@kernel
def _mean_scales(margin: float, squares: Floats32, counted: Floats32, k: int) -> tuple[Any, Floats]:
    rows, sizes = counted.sum(), np.empty(len(squares))
    for j in range(len(squares)):
        sizes[j] = v.total(v.load(squares, j * LANES)) / (rows * k) + 1e-6
    return np.float32(margin) / rows + 1e-9, sizes


@driver
def score_rows(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    rates: Floats,
    table: Floats32,
    p: float,
    slots: Ints,
    counted: Floats32,
    counts: Floats,
    by_likelihood: float,
    scores: Floats32,
) -> None:
    """Fill [column, row] with the slope of the row's fit to its label along the column's rate."""
    step = stride(len(numbers), 3 * pass_cost(numbers, codes, len(table), p))
    fit_table = _fit_table(counts, by_likelihood)
    for tile in range(0, len(numbers), step):
        breathe()
        tiles = tile, min(tile + step, len(numbers))
        labelled = slots, counted, fit_table, by_likelihood
        _score_tiles(numbers, codes, offsets, rates, table, p, tiles, labelled, scores)


@kernel
def _fit_table(counts: Floats, by_likelihood: float) -> Floats32:
    k, classes = len(counts), counts.shape[1]
    fit_table = np.empty((k, classes), np.float32)
    for c in range(k):
        size = counts[c].sum() + classes / 2
        for label in range(classes):
            chance = (counts[c, label] + 0.5) / size
            fit_table[c, label] = chance if by_likelihood else np.log(chance)
    return fit_table


@kernel
def _score_tiles(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    rates: Floats,
    table: Floats32,
    p: float,
    tiles: tuple[int, int],
    labelled: tuple[Ints, Floats32, Floats32, float],
    scores: Floats32,
) -> None:
    slots, counted, fit_table, by_likelihood = labelled
    k, classes = len(fit_table), fit_table.shape[1]
    by_centre, fits = np.empty((k, LANES), np.float32), np.empty((k, LANES), np.float32)
    for tile in range(tiles[0], tiles[1]):
        first, nearest = tile * LANES, v.splat(np.inf)
        for c in range(k):
            apart = v.splat(0)
            for j in range(len(rates)):
                terms = _terms(numbers, codes, offsets, table, p, tile, c, j)
                apart = v.multiply_add(v.splat(rates[j]), terms, apart)
            v.store(by_centre, c * LANES, apart)
            nearest = v.where_less(apart, nearest, apart, nearest)
        total, expected = v.splat(0), v.splat(0)
        for c in range(k):
            odds = v.power(v.splat(1 / np.e), v.gap(v.load(by_centre, c * LANES), nearest))
            odds = v.where_less(odds, v.splat(1e-6), v.splat(0), odds)  # subnormals are slow
            fit = v.look_up(fit_table, c * classes, slots, first)
            v.store(by_centre, c * LANES, odds)
            v.store(fits, c * LANES, fit)
            total, expected = v.add(total, odds), v.multiply_add(odds, fit, expected)
        share = v.divide(v.load(counted, first), expected if by_likelihood else total)
        expected = v.divide(expected, total)
        for c in range(k):
            # Positive where the cluster suits the row's label less than its others do.
            misfit = v.multiply_add(v.splat(-1), v.load(fits, c * LANES), expected)
            belongs = v.multiply(v.load(by_centre, c * LANES), share)
            v.store(by_centre, c * LANES, v.multiply(belongs, misfit))
        for j in range(len(rates)):
            score = v.splat(0)
            for c in range(k):
                terms = _terms(numbers, codes, offsets, table, p, tile, c, j)
                score = v.multiply_add(v.load(by_centre, c * LANES), terms, score)
            v.store(scores, j * len(slots) + first, score)


@kernel
def newton_step(scores: Floats32, rates: Floats, sizes: Floats, caution: float) -> Floats:
    """The next rates, all positive. With the scores' outer product for the curvature, the step is
    a least-squares fit of the scores to 1, which coordinate descent finds in time linear in the
    columns."""
    count, width = scores.shape
    residual, stepped, floor = np.ones(width, np.float32), rates.copy(), 1e-4 * rates.sum() / count
    for _ in range(SOLVER_SWEEPS):
        for j in range(count):
            slope, curvature = v.splat(0), v.splat(0)
            for first in range(0, width, LANES):
                score = v.load(scores, j * width + first)
                slope = v.multiply_add(score, v.load(residual, first), slope)
                curvature = v.multiply_add(score, score, curvature)
            pull = sizes[j] * (RIDGE * stepped[j] + caution * (stepped[j] - rates[j]))
            step = (v.total(slope) - pull) / (v.total(curvature) + sizes[j] * (RIDGE + caution))
            step = max(step, floor - stepped[j])
            stepped[j] += step
            for first in range(0, width if step else 0, LANES):
                score, left = v.load(scores, j * width + first), v.load(residual, first)
                v.store(residual, first, v.multiply_add(v.splat(-step), score, left))
    return stepped
