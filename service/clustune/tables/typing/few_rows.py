"""A shortcut for a handful of JSON rows, as a program sends them to be assigned one by one.

It is kept for a measured reason: a row of 20 columns takes 0.04 ms this way and 1 ms through
Arrow, which would add two thirds to the whole request, and more for each further column.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clustune.engine.base.columns import CategoryColumn, Column, NumberColumn
from clustune.schemas.tables import ColumnRule

_MOST_ROWS = 16


def read_few_rows(rules: Sequence[ColumnRule], rows: object) -> dict[str, Column]:
    """The columns whose values need no reading: finite numbers, and tidy ASCII words."""
    if not isinstance(rows, list) or not 0 < len(rows) <= _MOST_ROWS:
        return {}
    columns: dict[str, Column] = {}
    for rule in rules:
        if rule.missing or rule.levels_from or rule.truth:
            continue
        values = [row.get(rule.name, "") if type(row) is dict else "" for row in rows]
        if rule.kind == "number" and all(map(_is_number, values)):
            columns[rule.name] = NumberColumn(rule.name, np.array(values, np.float64))
        elif rule.kind == "category" and all(map(_is_word, values)):
            levels = tuple(sorted(set(values)))
            codes = np.array(list(map(levels.index, values)), np.int32)
            columns[rule.name] = CategoryColumn(rule.name, codes, levels)
    # A number that needs reading may take its spelling from the other number columns.
    if any(r.name not in columns and "number" in (r.kind, r.levels_from) for r in rules):
        return {name: c for name, c in columns.items() if isinstance(c, CategoryColumn)}
    return columns


def _is_number(value: Any) -> bool:
    return value is None or (type(value) in (int, float) and abs(value) < 2**53)


def _is_word(value: Any) -> bool:
    is_ascii = type(value) is str and value.isascii()
    return is_ascii and value == value.strip() and value[:1] not in ("", "?", "'")
