"""A shortcut for a handful of JSON rows, where setting up arrays is most of the cost."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clustune.engine.columns import CategoryColumn, Column, NumberColumn
from clustune.schemas.tables import ColumnRule

_MOST_ROWS = 16
_ABSENT = object()


def read_few_rows(rules: Sequence[ColumnRule], rows: object) -> dict[str, Column]:
    """The columns whose values need no reading: finite numbers, and tidy ASCII words."""
    if not isinstance(rows, list) or not 0 < len(rows) <= _MOST_ROWS:
        return {}
    if any(type(row) is not dict for row in rows):
        return {}
    columns: dict[str, Column] = {}
    for rule in rules:
        if rule.missing or rule.levels_from or rule.truth:
            continue
        values = [row.get(rule.name, _ABSENT) for row in rows]
        if rule.kind == "number" and all(map(_is_number, values)):
            columns[rule.name] = NumberColumn(rule.name, np.array(values, np.float64))
        elif rule.kind == "category" and all(map(_is_word, values)):
            levels = tuple(sorted(set(values)))
            codes = np.array(list(map(levels.index, values)), np.int32)
            columns[rule.name] = CategoryColumn(rule.name, codes, levels)
    return columns


def _is_number(value: Any) -> bool:
    return value is None or (type(value) in (int, float) and abs(value) < 2**53)


def _is_word(value: Any) -> bool:
    is_ascii = type(value) is str and value.isascii()
    return is_ascii and value == value.strip() and value not in ("", "?")
