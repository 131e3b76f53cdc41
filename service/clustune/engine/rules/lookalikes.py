"""Synthetic rows that lie among the real ones. A clustering can label any number of them, so rules
that imitate it need not guess where its borders run between a small table's rows."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.spatial import KDTree

from clustune.engine.base.columns import Column, NumberColumn, Scalars, VectorColumn

NEIGHBOURS = 12
STRAY = 0.35
"""The spread of a number around its row's, as a share of the way to a neighbour's."""
SWAPPED = 0.25
"""How often a category is the neighbour's."""


def with_lookalikes(
    columns: Sequence[Column], varied: Collection[str], rows: int, rng: np.random.Generator
) -> list[Column]:
    """The columns, lengthened to `rows`. Every new cell is some real row's."""
    count = len(columns[0])
    if rows <= count or count < 2:
        return list(columns)
    own_varied = [c for c in columns if c.name in varied and not isinstance(c, VectorColumn)]
    orders = {each.name: _order(each) for each in own_varied}
    places = np.column_stack([_places(each) for each in own_varied])
    nearest = KDTree(places).query(places, min(NEIGHBOURS + 1, count))[1][:, 1:]
    own = np.resize(rng.permutation(count), rows - count)
    longer = []
    for column in columns:
        donors, other = own, nearest[own, rng.integers(nearest.shape[1], size=len(own))]
        if (order := orders.get(column.name)) is not None:
            donors = np.where(rng.random(len(own)) < SWAPPED, other, own)
            if isinstance(column, NumberColumn):
                ranks, filled = np.argsort(order), np.count_nonzero(~column.blank)
                strayed = ranks[own] + rng.normal(0, STRAY, len(own)) * (ranks[other] - ranks[own])
                near = order[strayed.round().astype(int).clip(0, max(filled - 1, 0))]
                donors = np.where(column.blank[own] | column.blank[other], donors, near)
        longer.append(column.take(np.append(np.arange(count), donors)))
    return longer


def _order(column: Scalars) -> np.ndarray:
    """Blank numbers come last."""
    cells = column.values if isinstance(column, NumberColumn) else column.codes
    return np.argsort(cells, kind="stable")


def _places(column: Scalars) -> np.ndarray:
    """From 0 to 1 by rank. Equal cells have one place."""
    cells = column.values if isinstance(column, NumberColumn) else column.codes
    ordered = np.sort(cells)
    return (ordered.searchsorted(cells) + ordered.searchsorted(cells, "right")) / (2 * len(cells))
