"""CSV, TSV and their kin, read a block at a time."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from clustune.schemas.tables import ReadOptions
from clustune.tables import numbers
from clustune.tables.cells import Cells, RawColumn, RawTable
from clustune.tables.csv_parser import Dialect, Parser, split_records
from clustune.tables.grid import tidy_grid
from clustune.tables.header import HEAD_ROWS, find_header, unique_names
from clustune.tables.limits import Limits
from clustune.tables.text import open_text, read_lines

_DELIMITERS = "\t;,|"
_HEAD_SIZE = 2**18


def read_delimited(
    file: BinaryIO, options: ReadOptions, limits: Limits, verbatim: Collection[str]
) -> RawTable:
    with open_text(file, options.encoding) as text:
        head = read_lines(text, _HEAD_SIZE + 1000 * (options.header_row or 0))
    dialect = _find_dialect(head, options, limits)
    names = dialect.header.names
    as_text = {i for i, name in enumerate(unique_names(names)) if name in verbatim}
    if options.missing:
        as_text = set(range(len(names)))
    parser = Parser(file, options, limits, dialect)
    cells = _read_compactly(parser, as_text)
    raw = RawTable(
        [
            RawColumn(name, column, decimal="." if column.type == pa.float64() else None)
            for name, column in zip(names, cells, strict=True)
        ],
        [*dialect.header.notes, *parser.notes()],
        point_is_usual=dialect.delimiter != ";",
    )
    footer_rows = options.footer_rows and max(options.footer_rows - len(parser.remarks), 0)
    return tidy_grid(raw, options.model_copy(update={"footer_rows": footer_rows}))


def _find_dialect(head: str, options: ReadOptions, limits: Limits) -> Dialect:
    delimiter = "\t" if options.delimiter == "tab" else options.delimiter
    if hint := re.match(r'"?sep=([\t -~])"?\n', head):  # Excel's own way to name the delimiter.
        delimiter, head = delimiter or hint[1], head[hint.end() - 1 :]
    delimiter = delimiter or max(_DELIMITERS, key=lambda candidate: _fit(head, candidate))
    records = list(islice(split_records(head, delimiter), HEAD_ROWS + (options.header_row or 0)))
    limits.check_shape(0, max((len(record) for record, _ in records), default=0))
    header = find_header([record for record, _ in records], options.header_row)
    body = [record for record, _ in records[header.rows :] if "".join(record).strip()]
    header = replace(header, names=_fitted(header.names, body))
    return Dialect(delimiter, header, records[header.rows - 1][1] if header.rows else 0)


def _fitted(names: list[str], body: list[list[str]]) -> list[str]:
    """Allows for a delimiter at the end of the header alone, or of every row but the header."""
    widths = {len(record) for record in body}
    if len(widths) != 1:
        return names
    width = widths.pop()
    if any(names[width:]) or any("".join(record[len(names) :]).strip() for record in body):
        return names
    return (names + [""] * width)[:width]


def _fit(head: str, delimiter: str) -> tuple[float, bool]:
    """The share of rows that a delimiter splits alike. Commas lose a tie: they occur in cells."""
    records = [r for r, _ in islice(split_records(head, delimiter), HEAD_ROWS) if r]
    widths = Counter(len(record) for record in records if len(record) > 1)
    if not widths:
        return 0.0, delimiter == ","
    width, count = widths.most_common(1)[0]
    if len(records[0]) == 1 and 2 * count < len(records) and delimiter != ",":
        return 0.0, False
    return count / len(records), any(len(r) == width for r in records[:1]) and delimiter != ","


def _read_compactly(parser: Parser, as_text: Collection[int]) -> list[Cells]:
    """Columns of plain numbers become numbers block by block, as their text takes far more room.

    One that turns out otherwise further down is read again as text, for the typing step to judge.
    """
    parts: list[list[pa.Array]] = [[] for _ in range(parser.width)]
    number_types: dict[int, pa.DataType] = {}
    read_again: set[int] = set()
    for count, block in enumerate(parser.blocks()):
        if count == 1:
            first = {i: pa.chunked_array(part, pa.string()) for i, part in enumerate(parts)}
            for i, text in first.items():
                if i not in as_text and (values := _first_numbers(text)) is not None:
                    parts[i], number_types[i] = values.chunks, values.type
        for i, cells in enumerate(block.columns):
            if i in number_types:
                cells = _plain(cells, number_types[i])
                if cells is None:
                    del number_types[i]
                    read_again.add(i)
                    parts[i] = []
            if i not in read_again:
                parts[i] += cells.chunks
    if read_again:
        for block in parser.blocks():
            for i in read_again:
                parts[i] += block.column(i).chunks
    return [
        pa.chunked_array(part, number_types.get(i, pa.string())) for i, part in enumerate(parts)
    ]


def _first_numbers(text: Cells) -> Cells | None:
    values = _plain(text, None)
    if values is None or values.null_count == len(values):
        return None
    if values.type == pa.int64():
        return values
    return values if numbers.shows_decimal_point(text) else None


def _plain(text: Cells, number_type: pa.DataType | None) -> Cells | None:
    values = numbers.plain_numbers(text, number_type)
    if values is not None:
        return values
    filled = numbers.without_markers(pc.utf8_trim_whitespace(text))
    return numbers.plain_numbers(filled, number_type)
