"""CSV, TSV and their kin, read a block at a time."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from clustune.errors import AmbiguousInputError
from clustune.schemas.tables import DecimalMark, ReadOptions
from clustune.tables.base.cells import Cells, RawColumn, RawTable, filled_count, quoted, stacked
from clustune.tables.base.limits import Limits
from clustune.tables.read.csv_parser import Dialect, Parser, is_well_quoted, split_records, squeezed
from clustune.tables.read.grid import tidy_grid
from clustune.tables.read.header import HEAD_ROWS, NUMBER, ROW_NAMES, find_header, unique_names
from clustune.tables.read.text import open_text, read_lines
from clustune.tables.typing import numbers

_DELIMITERS = "\t;,|"
_ONE_COLUMN_OF_DECIMAL_COMMAS = re.compile(r"[^,;\t|\n]+(\n++-?[\d.]++(,\d++)?+)++\n*")
_SPACED_THOUSANDS = re.compile(r"-?\d{1,3}( \d{3})+([.,]\d+)?")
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
    columns = _read_compactly(parser, names, as_text)
    raw = RawTable(
        columns,
        [*dialect.header.notes, *parser.notes()],
        point_is_usual=dialect.delimiter != ";",
    )
    footer_rows = options.footer_rows and max(options.footer_rows - len(parser.remarks), 0)
    return tidy_grid(raw, options.model_copy(update={"footer_rows": footer_rows}))


def _find_dialect(head: str, options: ReadOptions, limits: Limits) -> Dialect:
    delimiter = "\t" if options.delimiter == "tab" else options.delimiter
    if hint := re.match(r'"?sep=([\t -~])"?\n', head):  # Excel's own way to name the delimiter.
        delimiter, head = delimiter or hint[1], head[hint.end() - 1 :]
    if not delimiter and "," in head and _ONE_COLUMN_OF_DECIMAL_COMMAS.fullmatch(head):
        delimiter = ";"
    delimiter = delimiter or _find_delimiter(head)
    is_aligned = delimiter == " " and _fit(squeezed(head), " ") >= _fit(head, " ")
    is_aligned = is_aligned and squeezed(head) != head
    head = squeezed(head) if is_aligned else head
    records = list(islice(split_records(head, delimiter), HEAD_ROWS + (options.header_row or 0)))
    limits.check_shape(0, max((len(record) for record, _ in records), default=0))
    grid = [record for record, _ in records]
    if _has_row_names(grid, head, delimiter) and options.header_row in (None, 1):
        grid[0].insert(0, ROW_NAMES)
    header = find_header(grid, options)
    body = [record for record in grid[header.rows :] if "".join(record).strip()]
    header = replace(header, names=_fitted(header.names, body))
    return Dialect(delimiter, header, records[header.rows - 1][1] if header.rows else 0, is_aligned)


def _find_delimiter(head: str) -> str:
    """Spaces part columns only if no other delimiter does, and they leave columns of numbers."""
    usual = max(_DELIMITERS, key=lambda candidate: _fit(head, candidate))
    lines = [line for line in head.split("\n", HEAD_ROWS)[:HEAD_ROWS] if line[:1] not in ("", "#")]
    if len(lines) < 3 or (usual in lines[0] and _fit(head, usual)[0] > 0.5):
        return usual
    names, *rows = (record for record, _ in split_records(squeezed("\n".join(lines)), " "))
    widths = set(map(len, rows))
    if len(names) < 2 or widths not in ({len(names)}, {len(names) + 1}):
        return usual
    if all(_SPACED_THOUSANDS.fullmatch(" ".join(row)) for row in rows):
        return usual
    of_numbers = sum(
        all(NUMBER.fullmatch(cell) or cell in numbers.MISSING_MARKERS for cell in cells)
        for cells in zip(*rows, strict=True)
    )
    if of_numbers and '"' in lines[1] and usual not in lines[1]:
        return " "
    if of_numbers == 1 and widths == {len(names)} and usual not in lines[1]:
        raise AmbiguousInputError(
            f"{quoted(lines[1])} may be one cell, or several with spaces between them. Set "
            "`delimiter` to a space for several, or to a comma for one.",
            "delimiter",
            (" ", ","),
        )
    return " " if of_numbers > 1 else usual


def _has_row_names(grid: list[list[str]], head: str, delimiter: str) -> bool:
    """R writes a name of its own before each row, and none for them in the header."""
    rows = [row for row in grid[1:] if row]
    if len(rows) < 2 or len(grid[0]) < 2 or {len(row) for row in rows} != {len(grid[0]) + 1}:
        return False
    # Under commas, one cell too many may as well come of a decimal comma.
    is_plausible = delimiter != "," or head.startswith('"', head.index("\n") + 1)
    are_names = len({row[0] for row in rows}) == len(rows) and any(row[-1].strip() for row in rows)
    return is_plausible and are_names and any(map(NUMBER.fullmatch, rows[0]))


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
    numbered = list(islice(split_records(head, delimiter), HEAD_ROWS))
    records = [record for record, _ in numbered if record]
    widths = Counter(len(record) for record in records if len(record) > 1)
    if not widths:
        return 0.0, delimiter == ","
    width, count = widths.most_common(1)[0]
    if len(records[0]) == 1 and 2 * count < len(records) and delimiter != ",":
        return 0.0, False
    # Under the wrong delimiter, the end of a quoted cell can open one that swallows lines.
    lines = numbered[-1][1]
    swallowed = lines - len(numbered)
    if swallowed and is_well_quoted("\n".join(head.split("\n")[:lines]), delimiter):
        swallowed = 0
    share = count / (len(records) + swallowed)
    return share, any(len(r) == width for r in records[:1]) and delimiter != ","


def _read_compactly(parser: Parser, names: list[str], as_text: Collection[int]) -> list[RawColumn]:
    """Columns of plain numbers become numbers block by block, as their text takes far more room.

    One that turns out otherwise further down is read again as text, for the typing step to judge.
    """
    parts: list[list[Cells]] = [[] for _ in names]
    marks: dict[int, DecimalMark | None] = {}  # Of the columns kept as numbers; None for integers.
    read_again: set[int] = set()
    for count, block in enumerate(parser.blocks()):
        for i, cells in enumerate(block.columns):
            if count == 1 and i not in as_text and (first := _first_numbers(parts[i][0])):
                parts[i], marks[i] = [first.values], first.decimal
            if i in marks and (cells := _later_numbers(cells, marks[i])) is None:
                del marks[i]
                read_again.add(i)
                parts[i] = []
            if i not in read_again:
                parts[i].append(cells)
    for block in parser.blocks() if read_again else ():
        for i in read_again:
            parts[i].append(block.column(i))
    return [
        RawColumn(name, stacked(parts[i]), decimal=marks.get(i))
        for i, name in enumerate(names)
        if parts[i]
    ]


def _first_numbers(text: Cells) -> numbers.Numbers | None:
    read = numbers.read_plain(text) or numbers.read_plain(_filled(text))
    return read if read and filled_count(read.values) else None


def _later_numbers(text: Cells, mark: DecimalMark | None) -> Cells | None:
    def parse(cells: Cells) -> Cells | None:
        cells = numbers.with_marks_swapped(cells) if mark == "," else cells
        return numbers.plain_numbers(cells, pa.float64() if mark else pa.int64())

    values = parse(text)
    return parse(_filled(text)) if values is None else values


def _filled(text: Cells) -> Cells:
    return numbers.without_markers(pc.utf8_trim_whitespace(text))
