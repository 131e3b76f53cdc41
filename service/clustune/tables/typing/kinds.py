"""The typing step: whole columns of cells become numbers, dates, categories and so on."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pyarrow.compute as pc

from clustune.errors import AmbiguousInputError
from clustune.schemas.tables import ColumnRule, Kind, ReadOptions
from clustune.tables.base.cells import RawColumn, RawTable, filled_count, listed, spell
from clustune.tables.typing.changes import check_no_loss, check_readable, with_kind
from clustune.tables.typing.column import TypedColumn
from clustune.tables.typing.inference import as_chosen, infer
from clustune.tables.typing.rules import apply_rule, updated

# 2 takes off a guarding apostrophe, matches `missing` by value, and knows notations and centuries.
_RULE_VERSION = 2
_TICKS = {"1", "x", "y", "yes", "true", "on", "checked", "selected", "✓", "✔"}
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
    columns = [done[column.name] for column in raw.columns]
    chosen = {name for name, override in options.columns.items() if override.kind}
    if not options.accept_loss:
        # A chosen kind costs nothing if the column would have had it anyway.
        check_no_loss(
            column
            for column, cells in zip(columns, raw.columns, strict=True)
            if column.name in chosen and _differs_from_inferred(column, cells)
        )
    settled = chosen | known.keys() | {column.name for column in raw.columns if column.declared}
    return [
        _as_tick_box(column) if column.name not in settled and _is_tick_box(columns, i) else column
        for i, column in enumerate(columns)
    ]


def _differs_from_inferred(column: TypedColumn, raw: RawColumn) -> bool:
    check_readable(column)
    hints = updated(column.rule, notation=None, unit=None)
    return column.rule.lenient and infer(raw, hints).rule.kind != column.rule.kind


def _is_tick_box(columns: Sequence[TypedColumn], at: int) -> bool:
    """One value or blank, where the value is a tick, or an option that the name or a neighbour of
    the same sort shows to be one."""

    def only_value(column: TypedColumn) -> str:
        if column.rule.kind in ("vector", "set"):
            return ""
        has_both = column.values.null_count and filled_count(column.values) > 1
        if not has_both or column.distinct != 1 or column.rule.lenient:
            return ""
        return str(spell(column.values.drop_null()[:1])[0].as_py()).lower()

    column = columns[at]
    if not (value := only_value(column)):
        return False
    if column.rule.kind != "category":
        return value in _TICKS
    words = [c for c in columns[max(at - 1, 0) : at + 2] if c.rule.kind == "category"]
    options = set(map(only_value, words)) - {""}
    return value in _TICKS or value in column.name.lower() or len(options) > 1


def _as_tick_box(column: TypedColumn) -> TypedColumn:
    column = with_kind(column, "category")
    return replace(column, rule=updated(column.rule, tick_box=True))


def _type_column(
    column: RawColumn, rule: ColumnRule | None, options: ReadOptions, settled: Mapping[str, Any]
) -> TypedColumn:
    override = options.columns.get(column.name)
    read: Callable[[RawColumn, ColumnRule], TypedColumn] = apply_rule
    if override and override.kind:
        read, rule = as_chosen, _new_rule(column.name, override.kind)
    elif rule is None and column.declared:
        rule = updated(column.declared, name=column.name, version=_RULE_VERSION)
    elif rule is None:
        read, rule = infer, _new_rule(column.name, "number")
    missing = tuple(dict.fromkeys((*rule.missing, *options.missing)))
    return read(column, updated(rule, missing=missing, **settled))


def _new_rule(name: str, kind: Kind) -> ColumnRule:
    return ColumnRule(name=name, kind=kind, version=_RULE_VERSION, lenient=True)


def _departs(rule: ColumnRule, known: ColumnRule | None) -> bool:
    return any(getattr(known, name, None) not in (None, getattr(rule, name)) for name in _SPELLINGS)


def _shown_by(rules: Sequence[ColumnRule]) -> dict[str, Any]:
    """The decimal mark and date order on which a table's unambiguous columns agree."""
    shown = {option: {getattr(rule, option) for rule in rules} - {None} for option in _SPELLINGS}
    return {option: values.pop() for option, values in shown.items() if len(values) == 1}


def _has_comma(column: RawColumn) -> bool:
    return column.is_text and bool(pc.any(pc.match_substring(column.cells, ",")).as_py())
