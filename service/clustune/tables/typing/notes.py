"""What the user is told about the typed columns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from clustune.schemas.tables import ColumnInfo
from clustune.tables.base.cells import (
    Cells,
    counted,
    filled_count,
    listed,
    quoted,
    sample,
    text_array,
)
from clustune.tables.typing.column import TypedColumn
from clustune.tables.typing.numbers import has_codes, may_be_numbers

_LIKELY_MARKERS = ("NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan")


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
    if rule.kind == "number" and rule.unit:
        yield f"read as written, without the sign {rule.unit}"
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
