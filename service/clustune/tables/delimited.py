"""CSV, TSV and their kin, read a block at a time."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO, TextIO

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from clustune.errors import InvalidInputError
from clustune.schemas.tables import ReadOptions
from clustune.tables import layout, numbers
from clustune.tables.cells import Cells, RawColumn, RawTable, counted, quoted
from clustune.tables.limits import Limits
from clustune.tables.text import LONGEST_LINE, open_text, read_lines

_DELIMITERS = "\t;,|"
_HEAD_SIZE = 2**18
_BLOCK_SIZE = 2**22
_BLOCK_SIZE_PER_COLUMN = 2**14
_LARGEST_BLOCK = 2**25

csv.field_size_limit(max(csv.field_size_limit(), 2 * LONGEST_LINE))


def read_delimited(
    file: BinaryIO, options: ReadOptions, limits: Limits, verbatim: Collection[str]
) -> RawTable:
    with open_text(file, options.encoding) as text:
        head = read_lines(text, _HEAD_SIZE + 1000 * (options.header_row or 0))
    dialect = _find_dialect(head, options, limits)
    names = dialect.header.names
    as_text = {i for i, name in enumerate(layout.unique_names(names)) if name in verbatim}
    if options.missing:
        as_text = set(range(len(names)))
    parser = _Parser(file, options, limits, dialect)
    cells = _read_compactly(parser, as_text)
    raw = RawTable(
        [RawColumn(name, column) for name, column in zip(names, cells, strict=True)],
        [*dialect.header.notes, *parser.notes()],
        point_is_usual=dialect.delimiter != ";",
    )
    footer_rows = options.footer_rows and max(options.footer_rows - len(parser.remarks), 0)
    return layout.tidy_grid(raw, options.model_copy(update={"footer_rows": footer_rows}))


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    header: layout.Header
    lines_before_data: int


def _records(text: str, delimiter: str) -> Iterator[tuple[list[str], int]]:
    """Each record, with the number of its last line."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != " ")
    return ((record, reader.line_num) for record in reader)


def _find_dialect(head: str, options: ReadOptions, limits: Limits) -> _Dialect:
    delimiter = "\t" if options.delimiter == "tab" else options.delimiter
    if hint := re.match(r'"?sep=([\t -~])"?\n', head):  # Excel's own way to name the delimiter.
        delimiter, head = delimiter or hint[1], head[hint.end() - 1 :]
    delimiter = delimiter or max(_DELIMITERS, key=lambda candidate: _fit(head, candidate))
    records = list(islice(_records(head, delimiter), layout.HEAD_ROWS + (options.header_row or 0)))
    limits.check_shape(0, max((len(record) for record, _ in records), default=0))
    header = layout.find_header([record for record, _ in records], options.header_row)
    return _Dialect(delimiter, header, records[header.rows - 1][1] if header.rows else 0)


def _fit(head: str, delimiter: str) -> tuple[float, bool]:
    """The share of rows that a delimiter splits alike. Commas lose a tie: they occur in cells."""
    records = [r for r, _ in islice(_records(head, delimiter), layout.HEAD_ROWS) if r]
    widths = Counter(len(record) for record in records if len(record) > 1)
    if not widths:
        return 0.0, delimiter == ","
    width, count = widths.most_common(1)[0]
    if len(records[0]) == 1 and 2 * count < len(records) and delimiter != ",":
        return 0.0, False
    return count / len(records), any(len(r) == width for r in records[:1]) and delimiter != ","


class _Parser:
    """Parses the rows below the header into blocks of text columns."""

    def __init__(
        self, file: BinaryIO, options: ReadOptions, limits: Limits, dialect: _Dialect
    ) -> None:
        self._file, self._options, self._limits, self._dialect = file, options, limits, dialect
        self.width = len(dialect.header.names)
        self.remarks: list[str] = []
        mark = re.escape(dialect.delimiter)
        padding = "" if dialect.delimiter == " " else " *+"
        cell = rf'"(?:[^"]++|"")*+"(?= *+(?:{mark}|\n|\Z))'
        opening = rf"(?<![^{mark}\n])"
        self._padded_cell = re.compile(f"{opening}{padding}({cell})")
        self._quotes = re.compile(rf'(?:[^"]++|{opening}{cell}|(?<=[^{mark}\n])")*+')
        self._open_cell = re.compile(r'"(?:[^"]++|"")*+\Z')

    def notes(self) -> list[str]:
        return [f"Skipped {counted(len(self.remarks), 'line')} at the end."] * bool(self.remarks)

    def blocks(self) -> Iterator[pa.Table]:
        size = min(max(_BLOCK_SIZE, _BLOCK_SIZE_PER_COLUMN * self.width), _LARGEST_BLOCK)
        line, rows = self._dialect.lines_before_data, 0
        with open_text(self._file, self._options.encoding) as text:
            for _ in range(line):
                text.readline()
            block = self._whole_records(text, size, line)
            while block:
                lines = block.count("\n")
                following = self._whole_records(text, size, line + lines)
                parsed = self._parse(block, line, is_last=not following)
                rows += len(parsed)
                self._limits.check_shape(rows, self.width)
                yield parsed
                block, line = following, line + lines

    def _whole_records(self, text: TextIO, size: int, line: int) -> str:
        """Lines up to a record's end. Arrow alone lets an unclosed quote swallow later rows."""
        block = read_lines(text, size)
        if '"' not in block:
            return block
        checked, more = 0, 0
        while True:
            if f'{self._dialect.delimiter} "' in block or '  "' in block:
                block = block[:checked] + self._padded_cell.sub(r"\1", block[checked:])
            match = self._quotes.match(block, checked)
            checked = match.end() if match else checked
            if checked == len(block):
                return block
            # Single lines find a record's end soonest; growing steps keep the time linear.
            more += 1
            is_open = self._open_cell.match(block, checked) and len(block) - checked < LONGEST_LINE
            rest = read_lines(text, 0 if more < 50 else len(block) - checked) if is_open else ""
            if not rest:
                number = line + block.count("\n", 0, checked) + 1
                raise InvalidInputError(
                    f"Line {number:,} opens a quote that does not close at the end of a cell. "
                    'Close it, and write any quote within the cell twice ("").'
                )
            block += rest

    def _parse(self, block: str, line: int, is_last: bool) -> pa.Table:
        try:
            return self._parse_even(block)
        except pa.ArrowInvalid:
            return self._parse_even(self._evened(block, line, is_last))

    def _parse_even(self, block: str) -> pa.Table:
        content = block.encode() or b"\n"
        names = list(map(str, range(self.width)))
        return arrow_csv.read_csv(
            pa.py_buffer(content),
            arrow_csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(content) + 1
            ),
            arrow_csv.ParseOptions(delimiter=self._dialect.delimiter, newlines_in_values=True),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )

    def _evened(self, block: str, line: int, is_last: bool) -> str:
        """The block without blank lines, stray delimiters at line ends and the file's footer."""
        delimiter = self._dialect.delimiter
        records = [(r, n) for r, n in _records(block, delimiter) if "".join(r).strip(" \t\x1a")]
        short = 0
        while is_last and short < len(records) and len(records[-short - 1][0]) < self.width:
            short += 1
        footer_rows = self._options.footer_rows
        if short and footer_rows is None and all(len(r) == 1 for r, _ in records[-short:]):
            first, number = records[-short]
            if " " in first[0].strip() and short <= 100:
                remarks = [record[0] for record, _ in records[-short:]]
                raise layout.footer_question(remarks, f"Line {line + number:,} has only")
        if is_last and footer_rows:
            self.remarks = [record[0] for record, _ in records[-footer_rows:]]
            del records[-footer_rows:]
        for record, number in records:
            if len(record) < self.width or "".join(record[self.width :]).strip():
                raise InvalidInputError(
                    f"Line {line + number:,} has {counted(len(record), 'cell')}, but the header "
                    f"has {self.width:,}: {quoted(delimiter.join(record))}. Correct the line, put "
                    f"quotes around cells that hold {delimiter!r}, or set `delimiter`."
                )
        even = io.StringIO()
        writer = csv.writer(even, delimiter=delimiter, lineterminator="\n")
        writer.writerows(record[: self.width] for record, _ in records)
        return even.getvalue()


def _read_compactly(parser: _Parser, as_text: Collection[int]) -> list[Cells]:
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
    return values if numbers.shows_decimal_point(pc.utf8_trim_whitespace(text)) else None


def _plain(text: Cells, number_type: pa.DataType | None) -> Cells | None:
    values = numbers.plain_numbers(text, number_type)
    if values is not None:
        return values
    filled = numbers.without_markers(pc.utf8_trim_whitespace(text))
    return numbers.plain_numbers(filled, number_type)
