"""How one column becomes one term of the distance."""

from functools import cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.columns import CategoryColumn, NumberColumn
from clustune.engine.base.compiled import kernel

MARGIN = 0.5
"""How far past its usual range, in spans, a number still counts in full."""
OUTLIER_SLOPE = 0.01
WILDEST = 1e12
QUANTILE_ROWS = 50_000
LARGEST = float(np.finfo(np.float64).max)


class NumberFeature(BaseModel, frozen=True):
    """Maps the usual range, `low` to `low + span`, onto 0 to 1. A missing value is `median`."""

    name: str
    low: float
    span: float
    median: float
    is_date: bool = False
    block: str | None = Field(None, exclude_if=lambda name: name is None)
    """If it is one of several coordinates that share a weight: the name of that weight."""

    @classmethod
    def fit(cls, column: NumberColumn) -> Self:
        values = column.values[~np.isnan(column.values)]
        if not len(values):
            values = np.zeros(1)
        sample = values
        if len(values) > QUANTILE_ROWS:
            sample = values[np.random.default_rng(0).integers(len(values), size=QUANTILE_ROWS)]
        sample = np.sort(sample)
        bottom, top = _bulk(sample)
        if bottom == top:  # mostly one value: judge outliers among the distinct ones
            bottom, top = _bulk(np.unique(values))
        reach = (top - bottom) or np.inf
        usual = values[(values >= bottom - reach) & (values <= top + reach)]
        low = float(usual.min())
        span = min(float(usual.max()) - low, LARGEST) or 1.0
        median = float(sample[len(sample) // 2] / 2 + sample[(len(sample) - 1) // 2] / 2)
        return cls(name=column.name, low=low, span=span, median=median, is_date=column.is_date)

    def scale(self, values: Floats) -> Floats32:
        """Outliers keep their order, but past the margin only their logarithm counts."""
        return _scale(values, self.low, self.span, self.median)

    def unscale(self, scaled: Floats32 | Floats) -> Floats:
        wide = np.asarray(scaled, np.float64)
        edge = wide.clip(-MARGIN, 1 + MARGIN)
        excess = np.expm1(np.minimum(np.abs(wide - edge) / OUTLIER_SLOPE, np.log(WILDEST)))
        with np.errstate(over="ignore"):
            values: Floats = self.low + self.span * (edge + np.sign(wide) * excess)
        return values.clip(-LARGEST, LARGEST)

    def fill(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), self.median, values)


@kernel
def _scale(values: Floats, low: float, span: float, median: float) -> Floats32:
    result = np.empty(len(values), np.float32)
    for row, value in enumerate(values):
        scaled = ((median if np.isnan(value) else value) - low) / span
        edge = min(max(scaled, -MARGIN), 1 + MARGIN)
        if edge != scaled:
            excess = np.log1p(min(abs(scaled - edge), WILDEST))
            edge += OUTLIER_SLOPE * np.sign(scaled) * excess
        result[row] = edge
    return result


def _bulk(ordered: Floats) -> tuple[float, float]:
    """The range that is left without the outer hundredth, and at least one value, at each end."""
    trim = max(len(ordered) // 100, int(len(ordered) > 4))
    return float(ordered[trim]), float(ordered[-1 - trim])


class CategoryFeature(BaseModel, frozen=True):
    """One slot for each of `levels`, where None stands for missing, then one for unseen levels.

    If `pooled`, the column had too many levels: all but the commonest share a slot between those.
    """

    name: str
    levels: tuple[str | None, ...]
    pooled: bool = False

    @classmethod
    def fit(cls, column: CategoryColumn, most_levels: int | None = None) -> Self:
        counts = np.bincount(column.codes + 1, minlength=len(column.levels) + 1)
        present = np.flatnonzero(counts[1:])
        kept = present[np.argsort(-counts[1:][present], kind="stable")[:most_levels]]
        levels = sorted(column.levels[level] for level in kept.tolist())
        return cls(
            name=column.name,
            levels=(*levels, None) if counts[0] else tuple(levels),
            pooled=len(kept) < len(present),
        )

    @property
    def unseen_slot(self) -> int:
        return len(self.levels) + self.pooled

    @cached_property
    def slot_of(self) -> dict[str | None, int]:
        return {level: slot for slot, level in enumerate(self.levels)}

    def slots(self, column: CategoryColumn) -> Ints:
        slot_of, other = self.slot_of, len(self.levels)
        slots = [slot_of.get(level, other) for level in (*column.levels, None)]
        return np.array(slots, np.int32)[column.codes]
