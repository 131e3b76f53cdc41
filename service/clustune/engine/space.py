"""From columns in the user's units to points, by rules fitted once and replayed on new rows."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict

from clustune.engine.arrays import Floats, Floats32, Ints, Mask
from clustune.engine.columns import CategoryColumn, Column, NumberColumn
from clustune.engine.points import Points
from clustune.errors import InvalidInputError

MARGIN = 0.5
"""How far past its usual range, in spans, a number still counts in full."""
OUTLIER_SLOPE = 0.01
QUANTILE_ROWS = 50_000


class NumberFeature(BaseModel, frozen=True):
    """Maps the usual range, `low` to `low + span`, onto 0 to 1. A missing value is `median`."""

    name: str
    low: float
    span: float
    median: float
    is_date: bool = False

    @classmethod
    def fit(cls, column: NumberColumn) -> Self:
        values = column.values[~np.isnan(column.values)]
        if not len(values):
            values = np.zeros(1)
        draws = np.random.default_rng(0).integers(len(values), size=min(len(values), QUANTILE_ROWS))
        sample = np.sort(values if len(values) <= QUANTILE_ROWS else values[draws])
        bottom, top = _bulk(sample)
        if bottom == top:  # mostly one value: judge outliers among the distinct ones
            bottom, top = _bulk(np.unique(values))
        reach = (top - bottom) or np.inf
        usual = values[(values >= bottom - reach) & (values <= top + reach)]
        low, median = float(usual.min()), float(np.median(sample))
        span = min(float(usual.max()) - low, np.finfo(np.float64).max) or 1.0
        return cls(name=column.name, low=low, span=span, median=median, is_date=column.is_date)

    def scale(self, values: Floats) -> Floats:
        """Outliers keep their order, but past the margin only their logarithm counts."""
        with np.errstate(over="ignore"):
            scaled = (np.where(np.isnan(values), self.median, values) - self.low) / self.span
        edge = np.clip(scaled, -MARGIN, 1 + MARGIN)
        if (outside := np.flatnonzero(edge != scaled)).size:
            excess = np.nan_to_num(scaled[outside] - edge[outside])
            edge[outside] += OUTLIER_SLOPE * np.sign(excess) * np.log1p(np.abs(excess))
        return edge

    def unscale(self, scaled: Floats | Floats32) -> Floats:
        """A centre's coordinate in the user's units, an outlier counting as on the margin."""
        return self.low + scaled.astype(np.float64) * self.span


def _bulk(ordered: Floats) -> tuple[float, float]:
    """The range that is left without the outer hundredth, and at least one value, at each end."""
    trim = max(len(ordered) // 100, int(len(ordered) > 4))
    return float(ordered[trim]), float(ordered[-1 - trim])


class CategoryFeature(BaseModel, frozen=True):
    """One slot for each of `levels`, where None stands for missing, then one for unseen levels."""

    name: str
    levels: tuple[str | None, ...]

    @classmethod
    def fit(cls, column: CategoryColumn) -> Self:
        counts = np.bincount(column.codes + 1, minlength=len(column.levels) + 1)
        present = sorted(level for level, n in zip(column.levels, counts[1:], strict=True) if n)
        return cls(name=column.name, levels=(*present, None) if counts[0] else tuple(present))

    @cached_property
    def slot_of(self) -> dict[str | None, int]:
        return {level: slot for slot, level in enumerate(self.levels)}

    def slots(self, column: CategoryColumn) -> Ints:
        slots = [self.slot_of.get(level, len(self.levels)) for level in (*column.levels, None)]
        return np.array(slots, np.int32)[column.codes]


class Space(BaseModel):
    model_config = ConfigDict(frozen=True)

    numbers: tuple[NumberFeature, ...]
    categories: tuple[CategoryFeature, ...]

    @classmethod
    def fit(cls, columns: Sequence[Column]) -> Self:
        return cls(
            numbers=tuple(NumberFeature.fit(c) for c in columns if isinstance(c, NumberColumn)),
            categories=tuple(
                CategoryFeature.fit(c) for c in columns if isinstance(c, CategoryColumn)
            ),
        )

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The column that each weight belongs to."""
        return tuple(f.name for f in self.numbers) + tuple(f.name for f in self.categories)

    @property
    def offsets(self) -> Ints:
        widths = [len(self.numbers), *(len(f.levels) + 1 for f in self.categories)]
        return np.cumsum(widths, dtype=np.int32)

    def encode(self, columns: Sequence[Column]) -> Points:
        numbers, categories = self._match(columns)
        rows = len(columns[0])
        scaled = np.empty((len(numbers), rows), np.float32)
        codes = np.empty((len(categories), rows), np.int32)
        for target, feature, column in zip(scaled, self.numbers, numbers, strict=True):
            target[:] = feature.scale(column.values)
        for slots, category, levels in zip(codes, self.categories, categories, strict=True):
            slots[:] = category.slots(levels)
        return Points(np.ascontiguousarray(scaled.T), np.ascontiguousarray(codes.T), self.offsets)

    def unseen(self, points: Points) -> dict[str, Mask]:
        """For each category column that has any, the rows whose level the fit never met."""
        masks = {f.name: points.codes[:, j] == len(f.levels) for j, f in enumerate(self.categories)}
        return {name: mask for name, mask in masks.items() if mask.any()}

    def _match(self, columns: Sequence[Column]) -> tuple[list[NumberColumn], list[CategoryColumn]]:
        numbers = {c.name: c for c in columns if isinstance(c, NumberColumn)}
        categories = {c.name: c for c in columns if isinstance(c, CategoryColumn)}
        lacking = [f"{f.name!r} (numbers)" for f in self.numbers if f.name not in numbers]
        lacking += [f"{f.name!r} (categories)" for f in self.categories if f.name not in categories]
        if lacking:
            raise InvalidInputError(
                f"The rows lack columns that the clustering uses: {', '.join(lacking)}. Add them."
            )
        return (
            [numbers[f.name] for f in self.numbers],
            [categories[f.name] for f in self.categories],
        )
