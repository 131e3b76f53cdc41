"""Each cluster's values in one column, beside all rows' values, in the user's units."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints, Rows
from clustune.engine.base.columns import CategoryColumn, NumberColumn
from clustune.engine.base.compiled import kernel
from clustune.engine.encoding.features import LARGEST, NumberFeature
from clustune.engine.encoding.space import Kind
from clustune.engine.measures.rewards import contingency

COUNTED_LEVELS = 200
SHOWN_LEVELS = 4
_EPOCH = datetime(1970, 1, 1)
_DAY = 86_400
_FIRST_SECOND, _LAST_SECOND = -62_135_596_800, 253_402_300_799


@dataclass(frozen=True)
class LevelShare:
    level: str | None
    """None stands for a missing value."""
    share: float
    overall_share: float


@dataclass(frozen=True)
class Cell:
    """One group of rows in one column. Dates are ISO 8601 text; a category has only `levels`."""

    text: str
    """The median, or the leading level with its share."""
    effect: float
    """How far the group lies above or below all rows, in standard deviations of all rows."""
    missing_share: float
    mean: float | str | None = None
    lower_quartile: float | str | None = None
    median: float | str | None = None
    upper_quartile: float | str | None = None
    levels: tuple[LevelShare, ...] = ()
    """The level that is most typical of the group, then the commonest."""


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    kind: Kind
    weight: float
    separation: float
    """The share of the column's variance that lies between the clusters."""
    overall: Cell
    clusters: list[Cell]


@dataclass(frozen=True, eq=False)
class Groups:
    """The clusters, with the rows from which quartiles are taken."""

    assignments: Ints
    sizes: Ints
    samples: list[Rows]
    """One for each cluster, then one for all rows."""


def number_profile(column: NumberColumn, weight: float, groups: Groups) -> ColumnProfile:
    sampled = [column.values[rows] for rows in groups.samples]
    # Effects are measured as the distance sees values, so that an outlier cannot swamp them.
    scaled = NumberFeature.fit(NumberColumn(column.name, sampled[-1])).scale(column.values)
    moments = _moments(column.values, scaled, groups.assignments, len(groups.sizes))
    counts, totals, scaled_totals, squares = np.vstack([moments, moments.sum(axis=0)]).T
    present = np.maximum(counts, 1)
    middle = scaled_totals[-1] / present[-1]
    deviation = np.sqrt(max(squares[-1] / present[-1] - middle**2, 1e-12))
    effects = np.where(counts > 0, (scaled_totals / present - middle) / deviation, 0.0)
    means = np.clip(totals / present * len(column), -LARGEST, LARGEST)
    missing = 1 - counts / np.append(groups.sizes, len(column))
    whole_days = column.is_date and not np.any(sampled[-1] % _DAY > 0)
    cells = []
    for values, mean, effect, share in zip(sampled, means, effects, missing, strict=True):
        ordered = np.sort(values[~np.isnan(values)])
        if not len(ordered):
            cells.append(Cell("blank", 0.0, float(share)))
            continue
        figures: list[Any] = [float(mean), *_quartiles(ordered)]
        if column.is_date:
            figures = [_date(seconds, whole_days) for seconds in figures]
        spread = float(ordered[-1]) - float(ordered[0])
        text = figures[2] if column.is_date else _rounded(figures[2], spread)
        cells.append(Cell(text, float(effect), float(share), *figures))
    separation = min(float(counts[:-1] @ np.square(effects[:-1]) / present[-1]), 1.0)
    kind: Kind = "date" if column.is_date else "number"
    return ColumnProfile(column.name, kind, weight, separation, cells[-1], cells[:-1])


@kernel
def _moments(values: Floats, scaled: Floats32, assignments: Ints, k: int) -> Floats:
    """For each cluster: its values' count, their sum over the number of rows (which cannot
    overflow), and the sum and the sum of squares of the scaled values."""
    moments = np.zeros((k, 4))
    per_row = 1 / len(values)
    for row, value in enumerate(values):
        if not np.isnan(value):
            cluster, wide = np.uint64(assignments[row]), np.float64(scaled[row])
            moments[cluster, 0] += 1
            moments[cluster, 1] += value * per_row
            moments[cluster, 2] += wide
            moments[cluster, 3] += wide * wide
    return moments


def _quartiles(ordered: Floats) -> list[float]:
    places = [divmod(quarter * (len(ordered) - 1), 4) for quarter in (1, 2, 3)]
    return [
        float(ordered[at] * (1 - rest / 4) + ordered[at + (rest > 0)] * (rest / 4))
        for at, rest in places
    ]


def _date(seconds: float, whole_days: bool) -> str:
    # Databases use the last second of 9999 for "never", and a mean of those can round past it.
    moment = _EPOCH + timedelta(seconds=min(max(round(seconds), _FIRST_SECOND), _LAST_SECOND))
    return moment.date().isoformat() if whole_days else moment.isoformat()


def _rounded(value: float, spread: float) -> str:
    """Three digits, and more if the values differ only after those."""
    if not 1e-4 <= abs(value) < 1e15:
        return f"{value:.3g}"
    decimals = 2 - int(np.floor(np.log10(min(abs(value), spread or abs(value)))))
    return (
        f"{value:,.{max(decimals, 1)}f}".rstrip("0").rstrip(".")
        if decimals > 0
        else f"{value:,.0f}"
    )


def category_profile(column: CategoryColumn, weight: float, groups: Groups) -> ColumnProfile:
    codes, levels = _commonest(column)
    counts = contingency(groups.assignments, len(groups.sizes), codes, len(levels))
    counts = np.vstack([counts, counts.sum(axis=0)])
    shares = counts / np.append(groups.sizes, len(column))[:, None]
    overall = shares[-1]
    variances = overall * (1 - overall)
    excess = shares - overall
    cells = []
    for own, gains in zip(shares, excess, strict=True):
        commonest = np.argsort(-own, kind="stable")[:SHOWN_LEVELS].tolist()
        lead = int(gains.argmax()) if gains.max() > 0.05 else commonest[0]
        shown = [lead, *(at for at in commonest if at != lead and own[at])][:SHOWN_LEVELS]
        cells.append(
            Cell(
                text=f"{level_name(levels[lead])} ({own[lead]:.0%})",
                effect=float(gains[lead] / np.sqrt(max(variances[lead], 1e-12))),
                missing_share=float(own[0]),
                levels=tuple(
                    LevelShare(levels[i], float(own[i]), float(overall[i])) for i in shown
                ),
            )
        )
    between = groups.sizes @ np.square(excess[:-1]).sum(axis=1) / len(column)
    separation = min(float(between / max(variances.sum(), 1e-12)), 1.0)
    return ColumnProfile(column.name, "category", weight, separation, cells[-1], cells[:-1])


def level_name(level: str | None) -> str:
    return "blank" if level is None else level


def _commonest(column: CategoryColumn) -> tuple[Ints, list[str | None]]:
    """Codes from 0, which is a missing value, with -1 for a level too rare to be counted."""
    if len(column.levels) <= COUNTED_LEVELS:
        return column.codes + 1, [None, *column.levels]
    counts = np.bincount(column.codes + 1, minlength=len(column.levels) + 1)[1:]
    kept = np.argsort(-counts, kind="stable")[:COUNTED_LEVELS]
    recoded = np.full(len(counts) + 1, -1, np.int32)
    recoded[kept], recoded[-1] = np.arange(1, len(kept) + 1), 0
    return recoded[column.codes], [None, *(column.levels[level] for level in kept)]
