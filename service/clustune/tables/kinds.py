"""The typing step: whole columns of cells become numbers, dates, categories or text."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from clustune.errors import AmbiguousInputError, InvalidInputError
from clustune.schemas.tables import ColumnRule, Kind, ReadOptions
from clustune.tables import dates, numbers
from clustune.tables.cells import (
    NO_TEXT,
    TIMESTAMP,
    Cells,
    RawColumn,
    RawTable,
    filled_count,
    listed,
    nan_as_null,
    quoted,
    spell,
    without,
)
from clustune.tables.column import TypedColumn
from clustune.tables.usefulness import is_mostly_unique

_BLANKS = pa.array(["", "?"])
_ODD_SHARE = 0.1
_FEW_LEVELS = 10


def type_columns(
    raw: RawTable, options: ReadOptions, known: Mapping[str, ColumnRule]
) -> list[TypedColumn]:
    """Type every column. One with a `known` rule keeps that rule's kind and spelling."""
    given = {"decimal": options.decimal, "date_order": options.date_order}
    given = {option: value for option, value in given.items() if value}

    def typed(column: RawColumn, settled: Mapping[str, Any]) -> TypedColumn:
        rule = known.get(column.name)
        override = options.columns.get(column.name)
        if override and override.kind:
            rule = ColumnRule(name=column.name, kind=override.kind, lenient=True)
        elif rule is None and column.declared:
            rule = ColumnRule(name=column.name, kind=column.declared, decimal=".", lenient=True)
        is_open = rule is None
        rule = rule or ColumnRule(name=column.name, kind="text")
        if settled or options.missing:
            missing = tuple(dict.fromkeys((*rule.missing, *options.missing)))
            rule = rule.model_copy(update={**settled, "missing": missing})
        return infer(column, rule) if is_open else apply_rule(column, rule)

    done: dict[str, TypedColumn] = {}
    for column in raw.columns:
        with suppress(AmbiguousInputError):
            done[column.name] = typed(column, given)
    if len(done) < len(raw.columns):
        shown = _shown_by([column.rule for column in done.values()]) | given
        for column in raw.columns:
            if column.name not in done:
                is_usual = raw.point_is_usual and not _has_comma(column)
                done[column.name] = typed(column, ({"decimal": "."} if is_usual else {}) | shown)
    return [done[column.name] for column in raw.columns]


def _shown_by(rules: Sequence[ColumnRule]) -> dict[str, Any]:
    """The decimal mark and date order on which a table's unambiguous columns agree."""
    shown = {
        option: {getattr(rule, option) for rule in rules} - {None}
        for option in ("decimal", "date_order")
    }
    return {option: values.pop() for option, values in shown.items() if len(values) == 1}


def _has_comma(column: RawColumn) -> bool:
    return column.is_text and bool(pc.any(pc.match_substring(column.cells, ",")).as_py())


def infer(raw: RawColumn, hints: ColumnRule) -> TypedColumn:
    """Find a column's kind. `hints` holds the spellings that the user has settled."""

    def rule(kind: Kind) -> ColumnRule:
        return hints.model_copy(update={"kind": kind, "lenient": True})

    if not raw.is_text:
        is_date = pa.types.is_temporal(raw.cells.type)
        return apply_rule(raw, rule("date" if is_date else "number"))
    text = _tidy(raw.cells, hints)
    filled = numbers.without_markers(text)
    if filled_count(filled):
        plain = numbers.read_plain(filled) if raw.numbers is None else None
        if plain:
            return _number_column(plain, text, filled, rule("number"), is_plain=True)
        if numbers.may_be_numbers(filled) and not numbers.has_codes(filled):
            read = _read_numbers(raw, filled, hints)
            column = _number_column(read, text, filled, rule("number"))
            if len(read.units) <= 1 and _fits(column, filled):
                return column
        if dates.may_be_dates(filled):
            column = _as_dates(replace(raw, cells=text), rule("date"))
            if _fits(column, filled):
                return column
    blank = {"decimal": None, "date_order": None}
    column = _as_words(text, hints.model_copy(update={"kind": "category", **blank}))
    if is_mostly_unique(column):
        return _as_words(text, column.rule.model_copy(update={"kind": "text"}))
    return column


def _fits(column: TypedColumn, filled: Cells) -> bool:
    """A few odd cells leave numbers numbers, but 1, 2, 3 and `4+` are categories."""
    odd = column.values.null_count - filled.null_count
    return not odd or (odd <= _ODD_SHARE * filled_count(filled) and column.distinct > _FEW_LEVELS)


def apply_rule(raw: RawColumn, rule: ColumnRule) -> TypedColumn:
    """Read cells as the rule's kind. The result's rule adds what their spelling showed."""
    if raw.is_text:
        raw = replace(raw, cells=_tidy(raw.cells, rule))
    elif raw.cells.type == pa.float64():
        raw = _without_nan(raw)
    if rule.missing and not raw.is_text:
        marked = pc.is_in(spell(raw.cells), value_set=pa.array(rule.missing))
        raw = replace(raw, cells=pc.if_else(marked, None, raw.cells))
    if rule.kind == "number":
        return _as_numbers(raw, rule)
    if rule.kind == "date":
        return _as_dates(raw, rule)
    return _as_levels(raw, rule)


def _tidy(text: Cells, rule: ColumnRule) -> Cells:
    blanks = pa.array(["", "?", *rule.missing]) if rule.missing else _BLANKS
    return without(pc.utf8_trim_whitespace(text), blanks)


def _without_nan(raw: RawColumn) -> RawColumn:
    """NaN is missing. Infinity is an odd cell, and so needs text."""
    values = numbers.finite(raw.cells)
    if values is raw.cells or not pc.any(pc.is_inf(raw.cells)).as_py():
        return replace(raw, cells=values)
    text = spell(nan_as_null(raw.cells))
    return replace(raw, cells=text, numbers=values)


def _as_numbers(raw: RawColumn, rule: ColumnRule) -> TypedColumn:
    if pa.types.is_temporal(raw.cells.type):
        raw = replace(raw, cells=spell(raw.cells))
    if not raw.is_text:
        values = numbers.narrowed(raw.cells)
        decimal = rule.decimal or ("." if values.type == pa.float64() else None)
        return TypedColumn(_updated(rule, decimal=decimal, lenient=False), values)
    filled = numbers.without_markers(raw.cells)
    plain = numbers.read_plain(filled) if raw.numbers is None else None
    read = plain or _read_numbers(raw, filled, rule)
    if rule.unit and set(read.units) - {rule.unit}:
        raise InvalidInputError(
            f"Column {quoted(rule.name)} is in {rule.unit}, but these rows have "
            f"{listed(read.units)}. Convert them first."
        )
    return _number_column(read, raw.cells, filled, rule, is_plain=plain is not None)


def _read_numbers(raw: RawColumn, filled: Cells, rule: ColumnRule) -> numbers.Numbers:
    if raw.numbers is None:
        return numbers.read_numbers(raw.name, filled, rule.decimal)
    exact = numbers.finite(raw.numbers)
    text = pc.if_else(pc.is_valid(exact), NO_TEXT, filled)
    read = numbers.read_numbers(raw.name, text, rule.decimal)
    values = pc.if_else(pc.is_valid(filled), pc.coalesce(exact, read.values), None)
    return replace(read, values=values)


def _number_column(
    read: numbers.Numbers, text: Cells, filled: Cells, rule: ColumnRule, is_plain: bool = False
) -> TypedColumn:
    unit = read.units[0] if len(read.units) == 1 else rule.unit
    is_odd = _check_odd(read.values, filled, rule)
    rule = _updated(rule, decimal=read.decimal or rule.decimal, unit=unit, lenient=is_odd)
    column = TypedColumn(rule, numbers.narrowed(read.values))
    # The text is kept if it may yet be wanted as categories: 1.1 and 1.10, 007, or NA among 1, 2.
    if is_odd or (
        not (is_plain and read.decimal is None)
        and (column.distinct <= 1000 or not is_plain)
        and (pc.count_distinct(filled).as_py() > column.distinct or numbers.has_codes(filled))
    ):
        return replace(column, written=text)
    return column


def _as_dates(raw: RawColumn, rule: ColumnRule) -> TypedColumn:
    if pa.types.is_temporal(raw.cells.type):
        moments = dates.within_calendar(raw.cells.cast(TIMESTAMP))
        return TypedColumn(_updated(rule, lenient=False), dates.as_days_if_whole(moments))
    text = spell(raw.cells)
    filled = numbers.without_markers(text)
    read = dates.read_dates(raw.name, filled, rule.date_order)
    is_odd = _check_odd(read.values, filled, rule)
    rule = _updated(rule, date_order=read.order or rule.date_order, lenient=is_odd)
    written = text if is_odd or read.order else None
    return TypedColumn(rule, dates.as_days_if_whole(read.values), written)


def _check_odd(values: Cells, filled: Cells, rule: ColumnRule) -> bool:
    """Whether some filled cell gave no value, which only a lenient rule allows."""
    if values.null_count == filled.null_count:
        return False
    if rule.lenient:
        return True
    row = pc.index(pc.and_(pc.is_null(values), pc.is_valid(filled)), True).as_py()
    raise InvalidInputError(
        f"Column {quoted(rule.name)} holds {rule.kind}s, but row {row + 1:,} has "
        f"{quoted(filled[row])}. Correct that cell, or leave it blank."
    )


def _as_levels(raw: RawColumn, rule: ColumnRule) -> TypedColumn:
    if not raw.is_text:
        origin = "date" if pa.types.is_temporal(raw.cells.type) else "number"
        rule = _updated(rule, levels_from=origin)
    text = raw.cells
    if rule.levels_from:
        typed = apply_rule(raw, _updated(rule, kind=rule.levels_from, lenient=True))
        text, odd = _spell_levels(typed.values), typed.odd_cells()
        text = text if odd is None else pc.coalesce(text, odd)
    return _as_words(text, _updated(rule, lenient=False))


def _spell_levels(values: Cells) -> Cells:
    encoded = pc.dictionary_encode(values.combine_chunks())
    levels = spell(pa.chunked_array([encoded.dictionary]))
    if pa.types.is_timestamp(values.type):  # A day has one name, whatever its neighbours are.
        levels = pc.replace_substring_regex(levels, "T00:00:00$", "")
    return levels.take(encoded.indices)


def _as_words(text: Cells, rule: ColumnRule) -> TypedColumn:
    if rule.kind == "text":
        return TypedColumn(rule, text)
    return TypedColumn(rule, pa.chunked_array([pc.dictionary_encode(text.combine_chunks())]))


def _updated(rule: ColumnRule, **changes: Any) -> ColumnRule:
    if all(getattr(rule, field) == value for field, value in changes.items()):
        return rule
    return rule.model_copy(update=changes)


def with_kind(column: TypedColumn, kind: Kind | None) -> TypedColumn:
    """The column read again as another kind."""
    if kind is None or kind == column.rule.kind:
        return column
    changed = apply_rule(column.raw(), _updated(column.rule, kind=kind, lenient=True))
    check_readable(changed)
    return changed


def check_readable(column: TypedColumn) -> None:
    odd = column.odd_cells()
    if odd is not None and not filled_count(column.values):
        raise InvalidInputError(
            f"Column {quoted(column.name)} has no {column.rule.kind} in it: it starts with "
            f"{quoted(odd.drop_null()[0])}. Choose another kind."
        )
