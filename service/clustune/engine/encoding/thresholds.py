"""The conditions that a person might put on a column, and how likely each is."""

from collections.abc import Sequence
from math import ceil, log10
from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats, Mask
from clustune.engine.base.breathing import breathe
from clustune.engine.base.nodes import BELOW, Node, Tree, relabelled
from clustune.engine.encoding.conditions import level_node, over_node
from clustune.engine.encoding.shaping import Shaping
from clustune.engine.encoding.space import Space
from clustune.engine.kernels.points import Points

GRIDS = 5
_DAY = 86_400


class Cut(NamedTuple):
    feature: int
    value: float
    """A threshold in the user's units, or the slot of a category's level."""
    under: bool = False
    """Whether the threshold itself goes with the values over it."""

    def node(self, space: Space) -> Node:
        if self.feature < len(space.numbers):
            return over_node(space, *self)
        return level_node(space, self.feature, [int(self.value)])


def tree_of(space: Space, splits: Sequence[tuple[int, Cut]]) -> Tree:
    """Each split sends the rows of a leaf that meet its cut to a new leaf."""
    tree: Tree = ()
    for new, (leaf, cut) in enumerate(splits, 1):
        halves = relabelled((cut.node(space),), [leaf, new])
        tree = relabelled(tree, np.where(np.arange(new) == leaf, BELOW, np.arange(new)), halves)
    return tree


def roundest(shaping: Shaping, feature: int, below: float, above: float) -> Cut:
    """The threshold with the fewest digits that parts two scaled values."""
    if (shape := shaping.fixed.get(feature)) and shape.threshold is not None:
        return Cut(feature, shape.threshold)
    number = shaping.space.numbers[feature]
    low, high = number.unscale(np.array([below, above])).tolist()
    if number.is_date and abs(high) < 1e15:
        for period in "YMDhms":  # The start of one is what is round in a date.
            start = np.datetime64(round(high), "s").astype(f"M8[{period}]").astype("M8[s]")
            if below < number.scale(np.array([start], "M8[s]").astype(np.float64))[0] <= above:
                return Cut(feature, float(start.astype(np.int64)), under=True)
    unit, middle = _DAY if number.is_date else 1, low / 2 + high / 2
    coarsest = ceil(log10(max(abs(low), abs(high), 1e-300) / unit))
    steps = (
        unit
        * np.outer(
            10.0 ** np.arange(min(coarsest, 300), min(coarsest, 300) - 9, -1), [1, 0.5]
        ).ravel()
    )
    ticks = np.array(
        [float(f"{tick:.12g}") for tick in (np.round(middle / steps) * steps).tolist()]
    )
    for tick, at in zip(ticks.tolist(), number.scale(ticks), strict=True):
        if below <= at <= above:
            return Cut(feature, tick, under=bool(at == above))
    return Cut(feature, middle)


class Cuts(NamedTuple):
    """Of one column, in the order of their thresholds."""

    each: list[Cut]
    odds: Floats
    met: Mask
    """[cut, row]"""


def round_cuts(
    shaping: Shaping, points: Points, feature: int, least_side: float, roundness: float
) -> Cuts:
    """Each finer grid of round numbers has `roundness` times the odds of the one before."""
    breathe()
    count = points.offsets[0]
    if feature >= count:
        codes = points.codes[:, feature - count]
        slots = np.flatnonzero(np.bincount(codes) >= least_side * len(codes))
        found = [Cut(feature, slot) for slot in slots.tolist()]
        odds, met = np.ones(len(slots)), codes == slots[:, None]
    else:
        found, odds = _thresholds(shaping, feature, least_side, roundness)
        at = shaping.space.numbers[feature].scale(
            np.array([cut.value for cut in found], np.float64)
        )
        at = np.where([cut.under for cut in found], np.nextafter(at, -np.inf), at)
        met = points.numbers[:, feature] > at[:, None]
    shares = met.mean(axis=1)
    sides = np.minimum(shares, 1 - shares)
    odds = odds * np.sqrt(sides) * (sides >= least_side)
    # Of thresholds that part the same rows, the likeliest stands for all.
    same = np.arange(len(met)) if feature >= count else np.unique(-shares, return_inverse=True)[1]
    order = np.lexsort((-odds, same))
    first, totals = order[np.unique(same[order], return_index=True)[1]], np.bincount(same, odds)
    first = first[totals > 0]
    return Cuts([found[at] for at in first], totals[totals > 0], met[first])


def _thresholds(
    shaping: Shaping, feature: int, least_side: float, roundness: float
) -> tuple[list[Cut], Floats]:
    if feature in shaping.fixed:
        shape = shaping.fixed[feature]
        fixed = [] if not shape or shape.threshold is None else [Cut(feature, shape.threshold)]
        return fixed, np.ones(len(fixed))
    unit = _DAY if shaping.space.numbers[feature].is_date else 1
    values = shaping.values(feature) / unit
    low, middle, high = values[
        (np.array([least_side, 0.5, 1 - least_side]) * len(values)).astype(int)
    ]
    if not 0 < high - low < 1e15:
        return [], np.zeros(0)
    power = int(np.floor(np.log10(high - low)))
    steps = [
        digit * 10.0**exponent for exponent in range(power, power - 3, -1) for digit in (5, 2, 1)
    ]
    grids = [(step, np.arange(np.floor(low / step), high / step + 1)) for step in steps]
    grids = [(step, ticks) for step, ticks in grids if (high - low) / step >= 1][:GRIDS]
    odds: dict[float, float] = {float(f"{middle:.6g}"): roundness**3}
    for fineness, (step, ticks) in enumerate(grids):
        for tick in (float(f"{each:.12g}") for each in (ticks * step).tolist()):
            odds[tick] = odds.get(tick, 0) + roundness ** abs(fineness - 1) * step / (high - low)
    cuts = [Cut(feature, tick * unit, under) for tick in odds for under in (False, True)]
    return cuts, np.outer(list(odds.values()), [0.65, 0.35]).ravel()
