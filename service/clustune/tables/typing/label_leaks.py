"""Columns that all but state the label."""

from collections.abc import Sequence

import numpy as np

from clustune.engine.base.arrays import Ints
from clustune.engine.base.columns import CategoryColumn, Column, Scalars, VectorColumn
from clustune.tables.base.cells import quoted

_SAMPLE_ROWS = 5000
_FEWEST_ROWS = 20
_ERRORS_SPARED = 0.95


def label_leak_notes(columns: Sequence[Column], label: CategoryColumn) -> list[str]:
    """A note for each column that alone spares 95% of the errors of guessing the commonest class.

    Each row's class is guessed from another row with the same or the next value, so a column
    gains nothing from merely being different in every row.
    """
    rows = np.flatnonzero(label.codes >= 0)
    rows = np.random.default_rng(0).permutation(rows)[:_SAMPLE_ROWS]
    classes = label.codes[rows]
    if len(rows) < _FEWEST_ROWS:
        return []
    shares = np.bincount(classes) / len(rows)
    allowed = (1 - _ERRORS_SPARED) * (1 - shares.max()) * len(rows)
    return [
        f"{quoted(column.name)} all but gives away the label {quoted(label.name)}. If it is "
        "derived from the label, or known only afterwards, leave it out."
        for column in columns
        if column.name != label.name and not isinstance(column, VectorColumn)
        if _errors(column.take(rows), classes) < allowed
    ]


def _errors(column: Scalars, classes: Ints) -> float:
    is_category = isinstance(column, CategoryColumn)
    cells = column.codes if isinstance(column, CategoryColumn) else column.values
    values = np.where(np.isnan(cells), np.inf, cells)
    order = np.argsort(values, kind="stable")
    values, classes = values[order], classes[order]
    differs = classes[1:] != classes[:-1]
    same_value = values[1:] == values[:-1]
    # A stray row differs from both its neighbours, and a border between classes is no error.
    if is_category:
        alone = ~(np.append(same_value, False) | np.insert(same_value, 0, False))
        return float(np.sum(differs & same_value) / 2 + np.sum(alone))
    borders = min(len(np.unique(classes)) - 1, int(np.sum(differs & ~same_value)))
    return float(np.sum(differs) - borders) / 2
