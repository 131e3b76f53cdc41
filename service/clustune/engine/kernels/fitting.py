"""Fits weights and centres to labelled rows, by soft learning vector quantisation.

A row belongs to each centre with odds exp(−rate × distance). Centres and log-weights climb the
likelihood of the rows' labels together, so a centre need not be a mean.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.compiled import inlined, kernel
from clustune.engine.kernels.distance import distances, feature_totals, slot_weights
from clustune.engine.kernels.points import Points

CLOSE_ENOUGH = 0.002
"""The share of rows that an exact fit may leave astray."""
SOFT_GAP = 0.05
USUAL_LEVELS = 8


class Manner(NamedTuple):
    hardness: float
    """How fast a centre's claim on a row fades, in mean distances to the nearest centre."""
    hardening: float
    """The factor by which that grows over the whole fit."""
    noise: float
    """Added to the chance of a row's label, so that a hopeless row pulls at nothing."""
    weight_step: float
    centre_step: float
    standardised: bool
    """Whether a centre steps in standard deviations of each column, and not in its scaled unit."""


LOOSELY = Manner(8, 1, noise=0.3, weight_step=0.02, centre_step=0.01, standardised=False)
"""For a classifier. Stored clusterings give their labels through it, so it must not change."""
EXACTLY = Manner(8, 8, noise=0.05, weight_step=0.12, centre_step=0.08, standardised=True)
"""For labels that are a function of the columns."""


def fit_centres(
    points: Points,
    labels: Ints,
    start: tuple[Floats, Floats32],
    p: float,
    chances: Floats | Callable[[Floats32, Ints], Floats],
    steps: int,
    manner: Manner = EXACTLY,
    batch: int = 4_096,
) -> tuple[Floats, Floats32]:
    """`chances` gives [centre, label] the chance of the label at the centre, or works that out from
    [centre, row] how far each row belongs there. Weights of 0 stay 0, and rows labelled −1 say
    nothing."""
    start = points.tied(start[0]), start[1]
    used = start[0] > 0 if manner.standardised else np.ones(len(start[0]), bool)
    known, rng, places = np.flatnonzero(labels >= 0), np.random.default_rng(0), points.places(used)
    weights, centres = start[0][used], np.ascontiguousarray(start[1][:, places])
    for step in range(steps):
        if step == 0 or len(known) > batch:
            rows = rng.choice(known, batch, replace=False) if len(known) > batch else known
            cells, suits = points.select(used, (), rows), None
        offsets, away = cells.offsets, distances(cells, weights, centres, p)
        nearest = away.min(axis=0)
        if not step:
            first_rate = manner.hardness / max(float(nearest.mean()), 1e-6)
            strides = np.ones(cells.centre_width, np.float32)
            if manner.standardised:
                strides[: offsets[0]], strides[offsets[0] :] = cells.numbers.std(axis=0), 0.5
            # Most places of a category with many levels have no slope, and are not calm ones.
            usual = int(offsets[0] + np.minimum(np.diff(offsets), USUAL_LEVELS).sum())
            centre_steps = _Adam(manner.centre_step, len(centres) * usual, steps)
            weight_steps = _Adam(manner.weight_step, len(weights), steps)
        rate = first_rate * manner.hardening ** (step / steps)
        belongs = np.exp(np.maximum((nearest - away) * rate, -40))
        belongs /= belongs.sum(axis=0)
        if callable(chances):
            suits = chances(belongs, labels[rows]).astype(np.float32)[:, labels[rows]]
        elif suits is None:
            suits = chances.astype(np.float32)[:, labels[rows]]
        if (
            manner is EXACTLY
            and np.mean(((away == nearest) * suits).max(axis=0) < 1) <= CLOSE_ENOUGH
        ):
            break
        chance = (belongs * suits).sum(axis=0)
        pulls = belongs * (suits - chance) / (chance + manner.noise)
        slots = cells.codes + offsets[:-1]
        centre_slope, slot_slope = slopes(cells.numbers, slots, centres, away, pulls, float(p))
        by_slot = (slot_weights(offsets, weights) * rate).astype(np.float32)
        weight_slope = feature_totals(offsets, slot_slope * by_slot)
        weight_slope = (
            cells.pooled(weight_slope) / cells.pooled(np.ones(len(weights)))
            if cells.blocks
            else weight_slope
        )
        centres -= strides * centre_steps(centre_slope * by_slot * strides)
        centres[:, offsets[0] :] = centres[:, offsets[0] :].clip(0, 1)
        weights = weights * np.exp(-weight_steps(weight_slope - weights * weight_slope.sum()))
        weights /= weights.sum()
    all_weights, all_centres = np.zeros(len(used)), start[1].copy()
    all_weights[used], all_centres[:, places] = weights, centres
    return points.tied(all_weights), all_centres


@kernel
def slopes(
    numbers: Floats32, slots: Ints, centres: Floats32, away: Floats32, pulls: Floats32, p: float
) -> tuple[Floats32, Floats32]:
    """Of Σ pull × distance, by each centre's places and by each place's log-weight, both still to
    be multiplied by that weight. `slots` are the places of the rows' levels."""
    by_centre = np.zeros(centres.shape, np.float32)
    by_slot = np.zeros(centres.shape[1], np.float32)
    count = numbers.shape[1]
    for at, centre in enumerate(centres):
        # Rows without a level all have the same gap in its place, so they are taken together,
        # as if they lay where the nearest does and pulled that much less.
        nearest, every, having = away[at].min() + 1e-9, 0.0, np.zeros(len(centre))
        for row in range(len(numbers)):
            pull, length = pulls[at, row], away[at, row] + 1e-9
            if abs(pull) < 1e-3:
                continue
            for j in range(count):
                _add(by_centre, by_slot, at, j, centre[j] - numbers[row, j], pull, length, p)
            faded = pull if p == 1 else pull * (nearest / length) ** (p - 1)
            every += faded
            for slot in slots[row]:
                having[slot] += faded
                _add(by_centre, by_slot, at, slot, centre[slot] - np.float32(1), pull, length, p)
        for slot in range(count, len(centre)):
            lacking = np.float32(every - having[slot])
            _add(by_centre, by_slot, at, slot, centre[slot], lacking, nearest, p)
    return by_centre, by_slot


@inlined
def _add(
    by_centre: Floats32,
    by_slot: Floats32,
    centre: int,
    place: int,
    gap: Any,
    pull: Any,
    length: float,
    p: float,
) -> None:
    if p == 1:
        one = np.float32(1)
        by_centre[centre, place] += pull * min(max(gap * np.float32(1 / SOFT_GAP), -one), one)
        by_slot[place] += pull * abs(gap)
    else:
        ratio = abs(gap) / length
        share = pull * (ratio if p == 2 else min(ratio ** (p - 1), 1e6))
        by_centre[centre, place] += share * np.sign(gap)
        by_slot[place] += share * abs(gap) / p


class _Adam:
    """Adam's steps, shrinking to nothing, with one scale for all so that noise stays small."""

    def __init__(self, rate: float, places: int, steps: int) -> None:
        self.rate, self.places, self.steps, self.square = rate, places, 0, 0.0
        self.mean: Floats | float = 0.0
        self.last = steps

    def __call__(self, slope: Floats) -> Floats:
        self.steps += 1
        self.mean = 0.8 * self.mean + 0.2 * slope
        self.square = 0.95 * self.square + 0.05 * float(np.square(slope).sum()) / self.places
        scale = (1 - 0.8**self.steps) * (self.square / (1 - 0.95**self.steps) + 1e-8) ** 0.5
        return self.mean * float(self.rate * (1 - self.steps / (self.last + 1)) / scale)
