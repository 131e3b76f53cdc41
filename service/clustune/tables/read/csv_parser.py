"""Delimited text to blocks of text columns, with each fault named by its line."""

import csv
import io
import re
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO, TextIO

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from clustune.errors import InvalidInputError
from clustune.schemas.tables import ReadOptions
from clustune.tables.base.ahead import one_ahead
from clustune.tables.base.cells import counted, quoted
from clustune.tables.base.limits import Limits
from clustune.tables.read.grid import footer_question
from clustune.tables.read.header import Header
from clustune.tables.read.text import LONGEST_LINE, open_text, read_lines

_BLOCK_SIZE = 2**22
_BLOCK_SIZE_PER_COLUMN = 2**14
_LARGEST_BLOCK = 2**25
_MOST_REMARKS = 100

csv.field_size_limit(max(csv.field_size_limit(), 2 * LONGEST_LINE))


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    header: Header
    lines_before_data: int
    # Columns are lined up with runs of spaces, each of which is one delimiter.
    is_aligned: bool = False


def split_records(text: str, delimiter: str) -> Iterator[tuple[list[str], int]]:
    """Each record, with the number of its last line."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != " ")
    return ((record, reader.line_num) for record in reader)


def squeezed(text: str) -> str:
    """Single spaces between the cells of aligned columns, and none around them."""
    single = re.sub(r'("[^"]*+")|[ \t]++', lambda match: match[1] or " ", text)
    return re.sub(r"(?m)^ | $", "", single)


class Parser:
    """Parses the rows below the header into blocks of text columns."""

    def __init__(
        self, file: BinaryIO, options: ReadOptions, limits: Limits, dialect: Dialect
    ) -> None:
        self._file, self._options, self._limits, self._dialect = file, options, limits, dialect
        self.width = len(dialect.header.names)
        self.remarks: list[str] = []
        self._blank_lines = 0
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
        return one_ahead(self._blocks())

    def _blocks(self) -> Generator[pa.Table]:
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
        if '"' not in block or is_well_quoted(block, self._dialect.delimiter):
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
        block = squeezed(block) if self._dialect.is_aligned else block
        ragged: list[arrow_csv.InvalidRow] = []

        def on_uneven(row: arrow_csv.InvalidRow) -> str:
            if row.text.strip(f' \t\x1a"{self._dialect.delimiter}'):
                ragged.append(row)
                return "error"
            self._blank_lines += 1
            return "skip" if self._blank_lines <= 2 * self._limits.rows else "error"

        try:
            return self._to_table(block, on_uneven)
        except pa.ArrowInvalid:
            self._limits.check_shape(-(-self._blank_lines // 2), 0)
            if not ragged:
                raise
        start = f"\n{block}\n".find(f"\n{ragged[0].text}\n")
        line += block.count("\n", 0, start) + 1
        if not (is_last and self._is_footer(block[start:], line)):
            raise InvalidInputError(
                f"Line {line:,} has {counted(ragged[0].actual_columns, 'cell')}, but the header "
                f"has {self.width:,}: {quoted(ragged[0].text)}. Correct the line, put quotes "
                f"around cells that hold {self._dialect.delimiter!r}, or set `delimiter` or "
                "`footer_rows`."
            )
        return self._to_table(block[:start], on_uneven)

    def _is_footer(self, rest: str, line: int) -> bool:
        """Whether the file's end, from its first ragged line on, is to be skipped as remarks."""
        records = (r for r, _ in split_records(rest, self._dialect.delimiter) if "".join(r).strip())
        last = list(islice(records, _MOST_REMARKS + 1))
        self.remarks = [record[0] for record in last]
        if self._options.footer_rows is not None:
            return len(last) <= self._options.footer_rows
        are_phrases = all(len(record) == 1 for record in last) and " " in last[0][0].strip()
        if are_phrases and len(last) <= _MOST_REMARKS:
            raise footer_question(self.remarks, f"Line {line:,} has only")
        return False

    def _to_table(self, block: str, on_uneven: Callable[[arrow_csv.InvalidRow], str]) -> pa.Table:
        content = block.encode() or b"\n"
        names = list(map(str, range(self.width)))
        return arrow_csv.read_csv(
            pa.py_buffer(content),
            arrow_csv.ReadOptions(
                column_names=names, use_threads=False, block_size=len(content) + 1
            ),
            arrow_csv.ParseOptions(
                delimiter=self._dialect.delimiter,
                newlines_in_values='"' in block,
                ignore_empty_lines=self.width > 1,
                invalid_row_handler=on_uneven,
            ),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                check_utf8=False,
            ),
        )


def is_well_quoted(block: str, delimiter: str) -> bool:
    """Whether quotes pair up at the edges of cells, as they do in nearly every file."""
    content = np.frombuffer(f"\n{block}\n".encode(), np.uint8)
    quotes = np.flatnonzero(content == ord('"'))
    is_edge = np.zeros(256, bool)
    is_edge[list(f'{delimiter}\n"'.encode())] = True
    outside = np.concatenate([content[quotes[0::2] - 1], content[quotes[1::2] + 1]])
    return len(quotes) % 2 == 0 and bool(is_edge[outside].all())
