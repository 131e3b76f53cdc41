"""Reads a column of cells as the kind that a rule gives."""

import unicodedata
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from clustune.errors import InvalidInputError
from clustune.schemas.tables import ColumnRule
from clustune.tables.base.cells import (
    TIMESTAMP,
    Cells,
    RawColumn,
    listed,
    nan_as_null,
    quoted,
    spell,
    without,
    without_guard,
)
from clustune.tables.typing import clocks, dates, measures, numbers, sets, vectors
from clustune.tables.typing.column import TypedColumn

_BLANKS = ("", "?")
_FEW_VERSIONS = 100


def apply_rule(raw: RawColumn, rule: ColumnRule) -> TypedColumn:
    """Read cells as the rule's kind. The result's rule adds what their spelling showed."""
    if rule.kind == "vector":
        cells = tidy(raw.cells, rule) if raw.is_text else raw.cells
        lists, dimensions = vectors.read_vectors(rule.name, cells, rule.dimensions)
        return TypedColumn(updated(rule, dimensions=dimensions, lenient=False), lists)
    if pa.types.is_list(raw.cells.type):
        raw = replace(raw, cells=spell(raw.cells))
    if raw.is_text:
        is_simple = rule.kind == "number" and raw.numbers is None and not rule.missing
        if is_simple and (plain := numbers.read_plain(raw.cells, rule.decimal)):
            return number_column(plain, raw.cells, raw.cells, rule, is_plain=True)
        raw = replace(raw, cells=tidy(raw.cells, rule))
    elif raw.cells.type == pa.float64():
        raw = _without_nan(raw)
    if rule.missing and not raw.is_text:
        marked = pc.is_in(spell(raw.cells), value_set=pa.array(rule.missing))
        marked = pc.or_(marked, _equals_a_marker(raw.cells, rule))
        raw = replace(raw, cells=pc.if_else(marked, None, raw.cells))
    if rule.kind == "number":
        return _as_numbers(raw, rule)
    if rule.kind == "date":
        return _as_dates(raw, rule)
    return _as_levels(raw, rule)


def tidy(text: Cells, rule: ColumnRule) -> Cells:
    text = pc.utf8_trim_whitespace(text)
    return without(without_guard(text) if rule.version > 1 else text, _BLANKS + rule.missing)


def _equals_a_marker(values: Cells, rule: ColumnRule) -> Cells:
    """A missing value given as -9999 is also written -9999.0, and 9999-12-31 also 31.12.9999."""
    common = TIMESTAMP if pa.types.is_temporal(values.type) else pa.float64()
    markers = []
    for marker in rule.missing if rule.version > 1 else ():
        with suppress(pa.ArrowInvalid):
            markers.append(pa.scalar(marker.replace(rule.decimal or ".", ".")).cast(common))
    return pc.is_in(values.cast(common, safe=False), value_set=pa.array(markers, common))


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
        rule = updated(rule, decimal=raw.decimal or rule.decimal, lenient=False)
        return TypedColumn(rule, numbers.narrowed(raw.cells))
    filled = numbers.without_markers(raw.cells)
    plain = numbers.read_plain(filled, rule.decimal) if raw.numbers is None else None
    read = plain or numbers_of(raw, filled, rule)
    if rule.unit and set(read.units) - {rule.unit}:
        raise InvalidInputError(
            f"Column {quoted(rule.name)} is in {rule.unit}, but these rows have "
            f"{listed(read.units)}. Convert them first."
        )
    return number_column(read, raw.cells, filled, rule, is_plain=plain is not None)


def numbers_of(raw: RawColumn, filled: Cells, rule: ColumnRule) -> numbers.Numbers:
    if raw.numbers is None:
        return _read_notation(filled, rule)
    exact = numbers.finite(raw.numbers)
    text = pc.if_else(pc.is_valid(exact), None, filled)
    read = _read_notation(text, rule)
    values = pc.if_else(pc.is_valid(filled), pc.coalesce(exact, read.values), None)
    return replace(read, values=values)


def _read_notation(text: Cells, rule: ColumnRule) -> numbers.Numbers:
    if rule.version > 1 and pc.any(pc.ends_with(text, "-")).as_py():
        text = pc.replace_substring_regex(text, r"(\d)[.,]-$", r"\1")  # 199,- is a round price.
    match rule.notation:
        case None:
            return numbers.read_numbers(rule.name, text, rule.decimal)
        case "measure":
            return measures.read_measures(text, rule)
        case "clock":
            return clocks.read_clocks(text, rule)


def number_column(
    read: numbers.Numbers, text: Cells, filled: Cells, rule: ColumnRule, is_plain: bool = False
) -> TypedColumn:
    unit = read.units[0] if len(read.units) == 1 else rule.unit
    is_odd = _check_odd(read.values, filled, rule)
    rule = updated(rule, decimal=read.decimal or rule.decimal, unit=unit, lenient=is_odd)
    values = read.values
    if rule.missing:
        marked = _equals_a_marker(values, rule)
        values, text, filled = (pc.if_else(marked, None, each) for each in (values, text, filled))
    column = TypedColumn(rule, numbers.narrowed(values))
    if is_odd or rule.notation or (not is_plain and numbers.has_codes(filled)):
        return replace(column, written=text)
    if column.values.type == pa.float64() and len(text) > 1 and column.distinct <= _FEW_VERSIONS:
        is_merged = pc.count_distinct(filled).as_py() > column.distinct  # 1.1 and 1.10
        return replace(column, written=text) if is_merged else column
    return column


def _as_dates(raw: RawColumn, rule: ColumnRule) -> TypedColumn:
    if pa.types.is_temporal(raw.cells.type):
        moments = dates.within_calendar(raw.cells.cast(TIMESTAMP))
        return TypedColumn(updated(rule, lenient=False), dates.as_days_if_whole(moments))
    text = spell(raw.cells)
    filled = numbers.without_markers(text)
    read = dates.read_dates(filled, rule)
    is_odd = _check_odd(read.values, filled, rule)
    order, last_year = read.order or rule.date_order, read.last_year or rule.last_year
    rule = updated(rule, date_order=order, last_year=last_year, lenient=is_odd)
    moments = read.values
    if rule.missing:
        marked = _equals_a_marker(moments, rule)
        moments, text = (pc.if_else(marked, None, each) for each in (moments, text))
    return TypedColumn(rule, dates.as_days_if_whole(moments), None if read.is_iso else text)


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
        rule = updated(rule, levels_from=origin)
    text = raw.cells
    if rule.levels_from:
        typed = apply_rule(raw, updated(rule, kind=rule.levels_from, lenient=True))
        text, odd = _spell_levels(typed.values), typed.odd_cells()
        text = text if odd is None else pc.coalesce(text, odd)
    return as_words(text, updated(rule, lenient=False))


def _spell_levels(values: Cells) -> Cells:
    encoded = pc.dictionary_encode(values.combine_chunks())
    levels = spell(pa.chunked_array([encoded.dictionary]))
    if pa.types.is_timestamp(values.type):  # A day has one name, whatever its neighbours are.
        levels = pc.replace_substring_regex(levels, "T00:00:00$", "")
    return levels.take(encoded.indices)


def as_words(text: Cells, rule: ColumnRule) -> TypedColumn:
    if rule.kind == "set":
        return TypedColumn(
            updated(rule, separator=rule.separator or sets.likeliest_separator(text)), text
        )
    if rule.kind == "text":
        return TypedColumn(rule, text)
    encoded = pc.dictionary_encode(text.combine_chunks())
    levels = encoded.dictionary
    if not pc.all(pc.string_is_ascii(levels), min_count=0).as_py():
        # An accented letter is one level, whether it was typed as one character or as two.
        levels = pa.array([unicodedata.normalize("NFC", level) for level in levels.to_pylist()])
    for spelling in rule.truth or ():
        levels = pc.if_else(pc.equal(pc.utf8_lower(levels), spelling.lower()), spelling, levels)
    if not levels.equals(encoded.dictionary):
        encoded = pc.dictionary_encode(levels.take(encoded.indices))
    return TypedColumn(rule, pa.chunked_array([encoded]))


def updated(rule: ColumnRule, **changes: Any) -> ColumnRule:
    if all(getattr(rule, field) == value for field, value in changes.items()):
        return rule
    return rule.model_copy(update=changes)
