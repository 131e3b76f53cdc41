"""From any grouping to weights and centres whose nearest-centre clusters come closest to it.

The groups' means often do. Otherwise weights and centres descend together on a softened count of
the rows that land elsewhere, as in learning vector quantisation.
"""

from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints, Mask
from clustune.engine.base.compiled import kernel
from clustune.engine.by_feedback.sample import Sample
from clustune.engine.kernels.assignment import assign
from clustune.engine.kernels.distance import distances, gap_table

CLOSE_ENOUGH = 0.003
"""The share of rows that may land elsewhere."""
WEIGHT_STEP = 0.3
CENTRE_STEP = 0.25
"""In standard deviations of the column."""


class Shape(NamedTuple):
    """A clustering of the sample."""

    weights: Floats
    centres: Floats32
    assignments: Ints


def nearest_centres(sample: Sample, weights: Floats, centres: Floats32) -> Shape:
    """Centres that no row is nearest to are dropped."""
    assignments = assign(sample.points, weights, centres, sample.p)
    if (filled := np.bincount(assignments, minlength=len(centres)) > 0).all():
        return Shape(weights, centres, assignments)
    return nearest_centres(sample, weights, centres[filled])


def fit_shape(sample: Sample, groups: Ints, weights: Floats, steps: int) -> Shape:
    """Start from `weights`, whose zeros stay zero, and the groups' means."""
    points, centres = sample.points, sample.means(groups)
    count, power = points.numbers.shape[1], min(sample.p, 2.0)
    best, fewest = (weights, centres), np.inf
    strides = np.full(points.centre_width, CENTRE_STEP / 2)
    strides[:count] = CENTRE_STEP * np.nan_to_num(sample.spreads[:count], posinf=0)
    weight_steps, centre_steps, hardness = _Adam(), _Adam(), 0.0
    for step in range(steps):
        apart = distances(points, weights, centres, sample.p) ** np.float32(power)
        if not step:
            two = np.partition(apart, min(1, len(apart) - 1), axis=0)[:2]
            hardness = 4 / (float((two[-1] - two[0]).mean()) + 1e-9)
        table = gap_table(centres, points.offsets, sample.p)
        astray, by_weight, by_centre = _gradient(
            points.numbers, points.codes, points.offsets, table, power, apart * hardness, groups
        )
        if astray < fewest:
            best, fewest = (weights, centres), astray
        if astray <= CLOSE_ENOUGH * len(groups):
            break
        pace = 1 - step / steps
        weights = weights * np.exp(-pace * WEIGHT_STEP * weight_steps.along(by_weight))
        hardness *= 1.03 * weights.sum()
        weights /= weights.sum()
        moves = pace * strides * centre_steps.along(by_centre) * _per_slot(weights > 0, sample)
        centres = _valid_centres(centres - moves, points.offsets)
    return nearest_centres(sample, *best)


class _Adam:
    """Kingma and Ba's steps, of about unit length in each coordinate."""

    def __init__(self) -> None:
        self._mean, self._square, self._steps = np.zeros(1), np.zeros(1), 0

    def along(self, gradient: Floats) -> Floats:
        self._mean = 0.7 * self._mean + 0.3 * gradient
        self._square = 0.9 * self._square + 0.1 * gradient**2
        self._steps += 1
        size = np.sqrt(self._square / (1 - 0.9**self._steps))
        step: Floats = self._mean / (1 - 0.7**self._steps) / (size + 1e-3)
        return step


def _per_slot(by_column: Mask, sample: Sample) -> Mask:
    offsets = sample.points.offsets
    return np.append(by_column[: offsets[0]], np.repeat(by_column[offsets[0] :], np.diff(offsets)))


@kernel
def _valid_centres(centres: Floats, offsets: Ints) -> Floats32:
    """Each category's shares are made non-negative, and to sum to 1."""
    for centre in centres:
        for category in range(len(offsets) - 1):
            shares = centre[offsets[category] : offsets[category + 1] - 1]
            for slot in range(len(shares)):
                shares[slot] = max(shares[slot], 1e-6)
            shares /= shares.sum()
    return centres.astype(np.float32)


@kernel
def _gradient(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    table: Floats32,
    power: float,
    apart: Floats32,
    groups: Ints,
) -> tuple[int, Floats, Floats]:
    """The rows astray, and the loss's slope in the weights and centres, each up to a factor.

    The loss of a row is 1 − √(softmax of its own group), so that hopeless rows are given up.
    """
    k, count = len(apart), numbers.shape[1]
    by_weight, by_centre = np.zeros(count + codes.shape[1]), np.zeros((k, offsets[-1]))
    chances, astray = np.empty(k), 0
    for row, own in enumerate(groups):
        nearest = 0
        for c in range(k):
            if apart[c, row] < apart[nearest, row]:
                nearest = c
        astray += nearest != own
        total = 0.0
        for c in range(k):
            excess = apart[c, row] - apart[nearest, row]
            chances[c] = 1.0 if c == nearest else np.exp(-excess) if excess < 6 else 0.0
            total += chances[c]
        say = np.sqrt(chances[own] / total)
        for c in range(k):
            pull = say * ((c == own) - chances[c] / total)
            if abs(pull) < 0.005:
                continue
            values, centre, slopes = numbers[row], table[c], by_centre[c]
            for j in range(count):
                gap = centre[j] - values[j]
                slope = np.sign(gap) if power < 1.5 else gap
                by_weight[j] += pull * gap * slope
                slopes[j] += pull * slope
            for j in range(codes.shape[1]):
                slot = offsets[j] + codes[row, j]
                by_weight[count + j] += pull * (centre[slot] if power < 1.5 else centre[slot] ** 2)
                slopes[slot] -= pull
    return astray, by_weight, by_centre
