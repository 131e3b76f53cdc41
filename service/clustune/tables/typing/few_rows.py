"""A shortcut for a handful of rows, where setting up arrays is most of the cost."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from clustune.engine.base.columns import CategoryColumn, Column, NumberColumn
from clustune.schemas.tables import ColumnRule
from clustune.tables.base.cells import RawTable

_MOST_ROWS = 16
_ABSENT = object()
_PLAIN = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,30})?")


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
    # A number that needs reading may take its spelling from the other number columns.
    if any(r.name not in columns and "number" in (r.kind, r.levels_from) for r in rules):
        return {name: c for name, c in columns.items() if isinstance(c, CategoryColumn)}
    return columns


def read_few_numbers(rules: Sequence[ColumnRule], raw: RawTable) -> dict[str, Column]:
    """A file's number columns, if every one is plainly written. It is all or none, since an odd
    spelling in one column bears on how the others are read."""
    if raw.row_count > _MOST_ROWS or any(rule.levels_from for rule in rules):
        return {}
    by_name = {column.name: column for column in raw.columns}
    columns: dict[str, Column] = {}
    for rule in (rule for rule in rules if rule.kind == "number"):
        if rule.missing or not by_name[rule.name].is_text:
            return {}
        cells = by_name[rule.name].cells.to_pylist()
        for cell in filter(None, cells):
            if not _PLAIN.fullmatch(cell) or ("." in cell and rule.decimal != "."):
                return {}
        values = [float(cell) if cell else np.nan for cell in cells]
        columns[rule.name] = NumberColumn(rule.name, np.array(values))
    return columns


def _is_number(value: Any) -> bool:
    return value is None or (type(value) in (int, float) and abs(value) < 2**53)


def _is_word(value: Any) -> bool:
    is_ascii = type(value) is str and value.isascii()
    return is_ascii and value == value.strip() and value not in ("", "?")
