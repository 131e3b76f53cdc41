"""The typing step: whole columns of cells become numbers, dates, categories or text."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from clustune.errors import AmbiguousInputError
from clustune.schemas.tables import ColumnRule, Kind, ReadOptions
from clustune.tables.base.cells import (
    Cells,
    RawColumn,
    RawTable,
    filled_count,
    listed,
)
from clustune.tables.typing import dates, numbers
from clustune.tables.typing.column import TypedColumn
from clustune.tables.typing.rules import (
    apply_rule,
    as_words,
    number_column,
    numbers_of,
    tidy,
    updated,
)
from clustune.tables.typing.usefulness import is_mostly_unique

_ODD_SHARE = 0.1
_FEW_LEVELS = 10
_DATE_NAME = re.compile(r"(?i)date|datum|day|dob|_(at|on|dt)$")  # Tells 20240325 from an amount.
_SPELLINGS = ("decimal", "date_order")


def type_columns(
    raw: RawTable, options: ReadOptions, known: Mapping[str, ColumnRule]
) -> list[TypedColumn]:
    """Type every column. One with a `known` rule keeps that rule's kind and spelling.

    A spelling that one column leaves open is taken from the others, with a note in `raw`.
    """
    given = {option: value for option in _SPELLINGS if (value := getattr(options, option))}

    def typed(column: RawColumn, settled: Mapping[str, Any]) -> TypedColumn:
        return _type_column(column, known.get(column.name), options, settled)

    done: dict[str, TypedColumn] = {}
    for column in raw.columns:
        with suppress(AmbiguousInputError):
            done[column.name] = typed(column, given)
    # New rows that plainly depart from the known spelling do so in their other columns too.
    departures = _shown_by([c.rule for c in done.values() if _departs(c.rule, known.get(c.name))])
    if departures.keys() - given.keys():
        return type_columns(raw, options.model_copy(update=departures | given), known)
    if left_open := [column for column in raw.columns if column.name not in done]:
        shown = _shown_by([column.rule for column in done.values()]) | given
        borrowed = []
        for column in left_open:
            is_usual = raw.point_is_usual and not _has_comma(column)
            done[column.name] = typed(column, ({"decimal": "."} if is_usual else {}) | shown)
            rule = done[column.name].rule
            if not (is_usual and rule.kind == "number" and rule.decimal == "."):
                borrowed.append(column.name)
        if borrowed:
            raw.notes.append(
                f"{listed(borrowed)}: could be read in two ways, and read as the other columns "
                "are written. Set `decimal` or `date_order` if that is wrong."
            )
    return [done[column.name] for column in raw.columns]


def _type_column(
    column: RawColumn, rule: ColumnRule | None, options: ReadOptions, settled: Mapping[str, Any]
) -> TypedColumn:
    override = options.columns.get(column.name)
    if override and override.kind:
        rule = ColumnRule(name=column.name, kind=override.kind, lenient=True)
    elif rule is None and column.declared:
        rule = updated(column.declared, name=column.name)
    start = rule or ColumnRule(name=column.name, kind="number", lenient=True)
    missing = tuple(dict.fromkeys((*start.missing, *options.missing)))
    start = updated(start, missing=missing, **settled)
    return apply_rule(column, start) if rule else infer(column, start)


def _departs(rule: ColumnRule, known: ColumnRule | None) -> bool:
    return any(getattr(known, name, None) not in (None, getattr(rule, name)) for name in _SPELLINGS)


def _shown_by(rules: Sequence[ColumnRule]) -> dict[str, Any]:
    """The decimal mark and date order on which a table's unambiguous columns agree."""
    shown = {option: {getattr(rule, option) for rule in rules} - {None} for option in _SPELLINGS}
    return {option: values.pop() for option, values in shown.items() if len(values) == 1}


def _has_comma(column: RawColumn) -> bool:
    return column.is_text and bool(pc.any(pc.match_substring(column.cells, ",")).as_py())


def infer(raw: RawColumn, hints: ColumnRule) -> TypedColumn:
    """Find a column's kind. `hints` holds the spellings that the user has settled."""
    column = _infer_from_cells(raw, hints)
    if column.values.type == pa.int64() and _DATE_NAME.search(raw.name):
        low, high = (bound.as_py() or 0 for bound in pc.min_max(column.values).values())
        if low > 1900_00_00 and high < 2100_00_00:
            days = apply_rule(raw, updated(hints, kind="date"))
            return days if days.values.null_count == column.values.null_count else column
    return column


def _infer_from_cells(raw: RawColumn, hints: ColumnRule) -> TypedColumn:

    def rule(kind: Kind) -> ColumnRule:
        return updated(hints, kind=kind)

    if not raw.is_text:
        is_date = pa.types.is_temporal(raw.cells.type)
        return apply_rule(raw, rule("date" if is_date else "number"))
    text = tidy(raw.cells, hints)
    filled = numbers.without_markers(text)
    if filled_count(filled):
        plain = numbers.read_plain(filled) if raw.numbers is None else None
        if plain:
            return number_column(plain, text, filled, rule("number"), is_plain=True)
        if numbers.may_be_numbers(filled) and not numbers.has_codes(filled):
            read = numbers_of(raw, filled, hints)
            column = number_column(read, text, filled, rule("number"))
            if len(read.units) <= 1 and _fits(column, filled):
                return column
        if dates.may_be_dates(filled):
            column = apply_rule(raw, rule("date"))
            if _fits(column, filled):
                return column
    column = as_words(text, ColumnRule(name=raw.name, kind="category", missing=hints.missing))
    if is_mostly_unique(column):
        return as_words(text, updated(column.rule, kind="text"))
    truth = _truth(column)
    return as_words(text, updated(column.rule, truth=truth)) if truth else column


def _truth(column: TypedColumn) -> tuple[str, str] | None:
    """How a column of nothing but false and true first spells each."""
    if not 0 < column.distinct <= 6:
        return None
    first = {level.lower(): level for level in column.values.chunk(0).dictionary.to_pylist()[::-1]}
    if first.keys() - {"false", "true"}:
        return None
    return first.get("false", "false"), first.get("true", "true")


def _fits(column: TypedColumn, filled: Cells) -> bool:
    """A few odd cells leave measurements numbers, but 1, 2, 3 and `4+` are categories."""
    odd = column.values.null_count - filled.null_count
    if not odd:
        return True
    is_varied = column.distinct > min(_FEW_LEVELS, max(3, 0.8 * filled_count(column.values)))
    return is_varied and odd <= max(1, _ODD_SHARE * filled_count(filled))
