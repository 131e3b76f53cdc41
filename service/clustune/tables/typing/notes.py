"""What the user is told about the typed columns."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from clustune.schemas.tables import ColumnInfo, ColumnRule
from clustune.tables.base.cells import (
    Cells,
    counted,
    filled_count,
    listed,
    quoted,
    sample,
    text_array,
)
from clustune.tables.typing.column import NOT_TICKED, TypedColumn
from clustune.tables.typing.numbers import has_codes, may_be_numbers

_LIKELY_MARKERS = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "\\N")
_NINES = re.compile(r"-99+(\.9+)?|999+(\.9+)?")
_END_OF_TIME = ("0001-01-01", "1753-01-01", "1899-12-30", "1900-01-01", "2999-12-31", "9999-")
_ORDERED = "the `ordered` representation makes neighbouring steps count as closer"


def column_notes(columns: Sequence[TypedColumn], infos: Sequence[ColumnInfo]) -> list[str]:
    """One note for each remark, with all the columns that it concerns."""
    concerned = defaultdict(list)
    for column, info in zip(columns, infos, strict=True):
        for remark in _remarks(column, info):
            concerned[remark].append(column.name)
    return [f"{listed(names)}: {remark}." for remark, names in concerned.items()]


def _remarks(column: TypedColumn, info: ColumnInfo) -> Iterator[str]:
    rule = column.rule
    if info.reason:
        yield f"left out of the distance, because {info.reason}"
    if rule.kind == "number" and rule.decimal == "," and column.values.type == pa.float64():
        yield "read with a decimal comma"
    if rule.kind == "number" and rule.notation:
        yield _notation(rule)
    elif rule.kind == "number" and rule.unit:
        yield f"read as written, without the sign {rule.unit}"
    if rule.kind == "date" and rule.last_year:
        yield f"two-digit years read as {rule.last_year - 99} to {rule.last_year}"
    if rule.tick_box:
        yield f"read as a tick box, in which a blank means {NOT_TICKED}"
    if rule.kind == "vector" and rule.dimensions:
        yield f"read as vectors of {rule.dimensions:,} numbers, which are compared by cosine"
    if rule.kind == "set":
        yield f"read as sets of options, parted by {quoted(rule.separator)}"
    if info.longitude:
        yield f"with {quoted(info.longitude)}, the `place` representation makes one distance of it"
    if info.order:
        yield f"steps from {quoted(info.order[0])} to {quoted(info.order[-1])}; {_ORDERED}"
    if info.used and (marker := _likely_placeholder(column)):
        yield f"{quoted(marker)} is kept as a value; list it in `missing` if it means none"
    if rule.kind == "date" and rule.date_order:
        yield f"dates read with the {rule.date_order.replace('_', ' ')}"
    if (odd := column.odd_cells()) is not None and filled_count(odd):
        row = pc.index(pc.is_valid(odd), True).as_py()
        yield (
            f"{counted(filled_count(odd), 'cell')} without a {rule.kind}, first "
            f"{quoted(odd[row])} in row {row + 1:,}; kept in the rows, missing in the distance"
        )
    if rule.kind in ("category", "text") and not rule.levels_from and info.distinct:
        yield from _remarks_on_words(column)


def _notation(rule: ColumnRule) -> str:
    if rule.notation == "clock":
        return f"times read as {rule.unit}, so that 1:30 is {1.5 if rule.unit == 'hours' else 90}"
    return f"read as numbers in {rule.unit}" if rule.unit else "read as numbers, with 2K as 2,000"


def _likely_placeholder(column: TypedColumn) -> str | None:
    """An extreme such as -9999 or 9999-12-31, which databases and instruments write for none."""
    if column.rule.kind not in ("number", "date") or column.distinct < 3:
        return None
    lowest, low, high, highest = column.extremes
    for bound, neighbour, far_end in ((lowest, low, highest), (highest, high, lowest)):
        text = str(bound).removesuffix(".0")
        if column.rule.kind == "date":
            if text.startswith(_END_OF_TIME):
                return text
        elif _NINES.fullmatch(text) and 2 * abs(bound - neighbour) > abs(neighbour - far_end):
            return text
    return None


def _differing_in_case(levels: Cells) -> list[str] | None:
    lowered = pc.utf8_lower(levels)
    counts = pc.value_counts(lowered)
    repeated = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
    return levels.filter(pc.equal(lowered, repeated[0])).to_pylist() if len(repeated) else None


def _remarks_on_words(column: TypedColumn) -> Iterator[str]:
    words = column.values
    if column.rule.kind == "category":
        words = pa.chunked_array([words.combine_chunks().dictionary])
        for marker in words.filter(pc.is_in(words, text_array(_LIKELY_MARKERS))).to_pylist():
            yield f"{quoted(marker)} is kept as a category; list it in `missing` if it means none"
        if (twins := _differing_in_case(words)) is not None:
            yield f"{listed(twins)} differ only in case, and are kept apart"
    if column.distinct > 2 and may_be_numbers(words):
        if has_codes(sample(words)):
            yield "kept as written, since leading zeros or very long digits make them codes"
        elif pc.any(pc.match_substring_regex(words, r"[^-+.\d]")).as_py():
            yield "not all numbers of one unit, so kept as written; set `kind` to number if need be"
