"""Which kind a column of cells is: the table of readings, and how well each must fit."""

import re
from collections.abc import Callable, Collection

import pyarrow as pa
import pyarrow.compute as pc

from clustune.schemas.tables import ColumnRule, Kind, Notation
from clustune.tables.base.cells import Cells, RawColumn, filled_count, sample, share_matching, spell
from clustune.tables.typing import clocks, dates, measures, numbers, sets, vectors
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

# Each is tried if a quick look at the cells still unread suggests it. The first to read the most
# cells wins, and a column that none fits is words.
_READINGS: tuple[tuple[Kind, Notation | None, Callable[[Cells], bool]], ...] = (
    ("number", None, numbers.may_be_numbers),  # 1,234.5   (4.10)   $3   12%
    ("date", None, dates.may_be_dates),  # 2024-03-25   25 March 2024, 2:05 pm
    ("number", "clock", clocks.may_be_clocks),  # 14:05   1 day, 2:03:04   1h 30m
    ("number", "measure", measures.may_be_measures),  # 72.4 kg   PLN 1413.54   €79.9M
)

_ODD_SHARE = 0.1
_FEW_LEVELS = 10
_MANY_LEVELS = 50
_FEW_STAND_INS = 5
_PLACEHOLDER = r"(?i)^([-+]?(inf|infinity|∞)|t\.?b\.?[acd]\.?|n[./]?[ad]\.?|#.*|0000-00-00.*)$"
_DATE_NAME = re.compile(r"(?i)date|datum|day|dob|_(at|on|dt)$")  # Tells 20240325 from an amount.


def infer(raw: RawColumn, hints: ColumnRule) -> TypedColumn:
    """Find a column's kind. `hints` holds the spellings that the user has settled."""
    column = _infer_from_cells(raw, hints)
    if column.values.type == pa.int64() and _DATE_NAME.search(raw.name):
        low, high = (bound.as_py() or 0 for bound in pc.min_max(column.values).values())
        if low > 1900_00_00 and high < 2100_00_00:
            days = apply_rule(raw, updated(hints, kind="date"))
            return days if days.values.null_count == column.values.null_count else column
    return column


def as_chosen(raw: RawColumn, rule: ColumnRule) -> TypedColumn:
    """Read cells as a kind that the user chose, in whichever notation reads the most of them."""
    if rule.kind == "number" and raw.is_text and rule.version > 1:
        text = tidy(raw.cells, rule)
        if best := _best_reading(raw, text, numbers.without_markers(text), rule, ["number"]):
            return best
    return apply_rule(raw, rule)


def _infer_from_cells(raw: RawColumn, hints: ColumnRule) -> TypedColumn:
    if pa.types.is_list(raw.cells.type):
        if vectors.are_vectors(raw.cells):
            return apply_rule(raw, updated(hints, kind="vector"))
        raw = RawColumn(raw.name, spell(raw.cells))
    if not raw.is_text:
        is_date = pa.types.is_temporal(raw.cells.type)
        return apply_rule(raw, updated(hints, kind="date" if is_date else "number"))
    text = tidy(raw.cells, hints)
    filled = numbers.without_markers(text)
    if filled_count(filled) and raw.numbers is None and (plain := numbers.read_plain(filled)):
        return number_column(plain, text, filled, updated(hints, kind="number"), is_plain=True)
    if vectors.are_vectors(text):
        return apply_rule(raw, updated(hints, kind="vector"))
    start = sample(filled)
    if share_matching(start, r"\p{Nd}"):
        are_codes = numbers.may_be_numbers(start) and numbers.are_codes(filled)
        best = _best_reading(
            raw, text, filled, hints, ["date"] if are_codes else ["number", "date"]
        )
        if best and _fits(best):
            return best
    rule = ColumnRule(name=raw.name, kind="category", version=hints.version, missing=hints.missing)
    if sets.are_sets(text):
        return as_words(text, updated(rule, kind="set"))
    column = as_words(text, rule)
    if is_mostly_unique(column):
        return as_words(text, updated(rule, kind="text"))
    truth = _truth(column)
    return as_words(text, updated(rule, truth=truth)) if truth else column


def _best_reading(
    raw: RawColumn, text: Cells, filled: Cells, hints: ColumnRule, kinds: Collection[Kind]
) -> TypedColumn | None:
    best, unread = None, sample(filled)
    for kind, notation, is_suggested in _READINGS:
        is_settled = best is not None and best.rule.kind != kind and _fits(best)
        if kind not in kinds or is_settled or not (len(unread) and is_suggested(unread)):
            continue
        rule = updated(hints, kind=kind, notation=notation)
        if kind == "date":
            column = apply_rule(raw, rule)
        elif len((read := numbers_of(raw, filled, rule)).units) <= 1:
            column = number_column(read, text, filled, rule)
        else:
            continue
        if filled_count(column.values) > (filled_count(best.values) if best else 0):
            best, odd = column, column.odd_cells()
            unread = unread[:0] if odd is None else sample(odd)
    return best


def _fits(column: TypedColumn) -> bool:
    """A few odd cells leave measurements numbers, but 1, 2, 3 and `4+` are categories."""
    odd = column.odd_cells()
    if odd is None:
        return True
    odd = odd.filter(pc.invert(pc.match_substring_regex(odd, _PLACEHOLDER)))
    read = filled_count(column.values)
    if not len(odd):
        return True
    if column.distinct <= min(_FEW_LEVELS, max(3, 0.8 * read)):
        return False
    # A word that stands in for a value, such as `pending`, may do so often.
    stand_ins = pc.unique(odd)
    are_words = not share_matching(stand_ins, "[1-9]")
    if len(stand_ins) <= _FEW_STAND_INS and (are_words or column.distinct > _MANY_LEVELS):
        return len(odd) <= read
    return len(odd) <= max(1, _ODD_SHARE * (read + len(odd)))


def _truth(column: TypedColumn) -> tuple[str, str] | None:
    """How a column of nothing but false and true first spells each."""
    if not 0 < column.distinct <= 6:
        return None
    first = {level.lower(): level for level in column.values.chunk(0).dictionary.to_pylist()[::-1]}
    if first.keys() - {"false", "true"}:
        return None
    return first.get("false", "false"), first.get("true", "true")
