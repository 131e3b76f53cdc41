"""Each cluster's values in one column, beside all rows' values, in the user's units."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.columns import (
    CategoryColumn,
    Column,
    NumberColumn,
    TermsColumn,
    VectorColumn,
    column_kind,
)
from clustune.engine.base.compiled import kernel
from clustune.engine.base.findings import Cell, ColumnProfile, LevelShare
from clustune.engine.base.sampling import stratified_sample
from clustune.engine.base.spelling import is_whole_days, spelled
from clustune.engine.encoding.features import LARGEST, NumberFeature
from clustune.engine.explain.block_profiles import term_cells, vector_cells
from clustune.engine.measures.rewards import contingency

COUNTED_LEVELS = 200
SHOWN_LEVELS = 4
SAMPLED_ROWS = 10_000
SAMPLED_CELLS = 2_000_000
ROWS_A_CLUSTER = 500
_FIGURES = "mean", "lower_quartile", "median", "upper_quartile"


@dataclass(frozen=True, eq=False)
class Groups:
    """The clusters in the order of their ids, with the rows from which quartiles are taken."""

    assignments: Ints
    sizes: Ints
    sample: Rows
    """Some rows of every cluster."""
    samples: list[Rows]
    """Those of each cluster, then a plain sample of all rows."""

    @classmethod
    def of(cls, clustering: Clustering) -> Self:
        order = np.argsort(clustering.ids)
        assignments = np.argsort(order).astype(np.int32)[clustering.assignments]
        rng, rows = np.random.default_rng(0), len(assignments)
        size = min(SAMPLED_ROWS, max(SAMPLED_CELLS // len(clustering.weights), 1_000))
        sample = stratified_sample(assignments, size, rng, ROWS_A_CLUSTER)
        own = [sample[assignments[sample] == cluster] for cluster in range(clustering.k)]
        everyone = np.sort(rng.choice(rows, min(rows, SAMPLED_ROWS), replace=False))
        return cls(assignments, clustering.sizes[order], sample, [*own, everyone])


def profile_of(
    column: Column, groups: Groups, weight: float = 0.0, influence: float | None = None
) -> ColumnProfile:
    """Means, totals and shares are exact. On a large table, quartiles come of a sample."""
    sampled = groups.assignments[groups.sample], groups.sizes
    match column:
        case NumberColumn():
            cells, separation = _number_cells(column, groups)
        case VectorColumn():
            cells, separation = vector_cells(column.take(groups.sample), *sampled)
        case TermsColumn():
            cells, separation = term_cells(column.take(groups.sample), *sampled)
        case CategoryColumn():
            cells, separation = _category_cells(column, groups)
    return ColumnProfile(
        name=column.name,
        kind=column_kind(column),
        weight=weight,
        influence=influence,
        separation=min(separation, 1.0),
        overall=cells[-1],
        clusters=cells[:-1],
    )


def _number_cells(column: NumberColumn, groups: Groups) -> tuple[list[Cell], float]:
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
    whole_days = is_whole_days(NumberColumn(column.name, sampled[-1], column.is_date))
    # Parts of a sum that cancel each other have no shares, and an index would mislead.
    has_parts = bool(totals.min() >= 0 and totals[-1] > 0)
    cells = []
    for at, values in enumerate(sampled):
        cell: dict[str, Any] = {"effect": float(effects[at]), "missing_share": float(missing[at])}
        if not column.is_date:
            total = float(totals[at]) * len(column)
            cell["total"] = float(f"{total:.13g}") if abs(total) < LARGEST / 2 else None
            if has_parts:
                cell["total_share"] = float(totals[at] / totals[-1])
                cell["index"] = 100 * float(means[at] / means[-1]) if counts[at] else None
        if not len(ordered := np.sort(values[~np.isnan(values)])):
            cells.append(Cell(text="blank", **cell))
            continue
        spread = float(ordered[-1]) - float(ordered[0])
        figures = dict(zip(_FIGURES, [float(means[at]), *_quartiles(ordered)], strict=True))
        for name, figure in figures.items():
            cell[name] = spelled(column, figure, spread, whole_days) if column.is_date else figure
        cells.append(Cell(text=spelled(column, figures["median"], spread, whole_days), **cell))
    return cells, float(counts[:-1] @ np.square(effects[:-1]) / present[-1])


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


def _category_cells(column: CategoryColumn, groups: Groups) -> tuple[list[Cell], float]:
    codes, levels = _commonest(column)
    counts = contingency(groups.assignments, len(groups.sizes), codes, len(levels))
    counts = np.vstack([counts, counts.sum(axis=0)])
    shares = counts / np.append(groups.sizes, len(column))[:, None]
    overall = shares[-1]
    variances = overall * (1 - overall)
    excess = shares - overall
    cells = []
    for own, gains in zip(shares, excess, strict=True):
        commonest = np.lexsort((-overall, -own))[:SHOWN_LEVELS].tolist()
        lead = int(gains.argmax()) if gains.max() > 0.05 else commonest[0]
        shown = [lead, *(at for at in commonest if at != lead and own[at])][:SHOWN_LEVELS]
        cells.append(
            Cell(
                text=f"{level_name(levels[lead])} ({own[lead]:.0%})",
                effect=float(gains[lead] / np.sqrt(max(variances[lead], 1e-12))),
                missing_share=float(own[0]),
                levels=[
                    LevelShare(level=levels[i], share=own[i], overall_share=overall[i])
                    for i in shown
                ],
                index=100 * own[lead] / overall[lead] if overall[lead] else None,
            )
        )
    between = groups.sizes @ np.square(excess[:-1]).sum(axis=1) / len(column)
    return cells, float(between / max(variances.sum(), 1e-12))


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
