"""One sheet of an xlsx workbook."""

import datetime
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from clustune.errors import AmbiguousInputError, InvalidInputError, TooLargeError
from clustune.schemas.tables import ReadOptions
from clustune.tables.cells import (
    TIMESTAMP,
    RawColumn,
    RawTable,
    column_of_values,
    join_columns,
    listed,
    quoted,
    spell_value,
)
from clustune.tables.grid import tidy_grid
from clustune.tables.header import HEAD_ROWS, find_header
from clustune.tables.limits import Limits

_BATCH_CELLS = 200_000
_SHEET_CELL_BYTES = 32  # What the reader allocates for each cell of a sheet's bounding box.
_FILLED_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
_ROW = re.compile(rb"""row\s[^<>]*?\br\s*=\s*["'](\d+)["'][^<>]*(?<!/)>""")
_SHARED_TEXT = re.compile(rb"""t\s*=\s*["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})""")
_SHARED_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si\s*/>")


def read_workbook(file: BinaryIO, options: ReadOptions, limits: Limits) -> RawTable:
    try:
        _check_size(file, limits)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as workbook:
            sheet = _choose_sheet(workbook, options.sheet)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InvalidInputError(
            f"The file is not a readable xlsx workbook ({error}). Save it again as xlsx or CSV; "
            "if it is a zip archive, upload the table inside."
        ) from None
    rows = sheet.iter_rows() if sheet.height else iter([])
    head = list(islice(rows, HEAD_ROWS + (options.header_row or 0) + _top(sheet)))
    spelled = [[_spell_name(value) for value in row] for row in head]
    header = find_header(spelled, options.header_row)
    limits.check_shape(sheet.height - HEAD_ROWS, len(header.names))
    body = chain(head[header.rows :], rows)
    parts: list[list[RawColumn]] = [[] for _ in header.names]
    while batch := list(islice(body, max(_BATCH_CELLS // len(parts), 1))):
        for name, part, values in zip(header.names, parts, zip(*batch, strict=True), strict=True):
            part.append(_column(name, values))
    raw = RawTable([join_columns(part) for part in parts if part], header.notes)
    raw = tidy_grid(raw, options)
    limits.check_shape(raw.row_count, len(raw.columns))
    return raw


def _top(sheet: CalamineSheet) -> int:
    return sheet.start[0] if sheet.start else 0


def _choose_sheet(workbook: CalamineWorkbook, name: str | None) -> CalamineSheet:
    grids = [meta for meta in workbook.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
    names = [meta.name for meta in grids]
    if name in names:
        return workbook.get_sheet_by_name(name)
    if name is not None:
        message = (
            f"The workbook has no sheet {quoted(name)}. Set `sheet` to one of {listed(names)}."
        )
        raise AmbiguousInputError(message, "sheet", tuple(names))
    visible = [meta.name for meta in grids if meta.visible == SheetVisibleEnum.Visible]
    filled = {}
    for candidate in visible:
        if (sheet := workbook.get_sheet_by_name(candidate)).height > 1:
            filled[candidate] = sheet
    if len(filled) > 1:
        message = f"The workbook has several sheets. Set `sheet` to one of {listed(list(filled))}."
        raise AmbiguousInputError(message, "sheet", tuple(filled))
    if not filled:
        raise InvalidInputError("The workbook is empty. Upload one with a header and rows.")
    return filled.popitem()[1]


def _spell_name(value: Any) -> str:
    return spell_value(value) or ""


def _column(name: str, values: tuple[Any, ...]) -> RawColumn:
    cells = [None if value == "" else value for value in values] if "" in values else values
    types = set(map(type, cells)) - {type(None)}
    if types == {datetime.date}:
        return RawColumn(name, pa.chunked_array([pa.array(cells, pa.date32()).cast(TIMESTAMP)]))
    if types and types <= {datetime.date, datetime.datetime}:
        moments = pa.array(np.array(cells, "datetime64[us]"), from_pandas=True)
        return RawColumn(name, pa.chunked_array([moments]))
    return column_of_values(name, cells)


def _check_size(file: BinaryIO, limits: Limits) -> None:
    """The reader allocates every cell up to the farthest one, each with its own copy of its text.

    It cannot be stopped midway, so both are measured first.
    """
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        limits.check_bytes(sum(member.file_size for member in members))
        if not any(member.filename.lower().endswith("workbook.xml") for member in members):
            raise zipfile.BadZipFile("it has no workbook part")
        shared = [m for m in members if "sharedstrings" in m.filename.lower()]
        lengths = _text_lengths(b"".join(map(archive.read, shared)))
        size = 0
        for member in members:
            last_row = last_column = 0
            for block in _blocks(archive, member):
                row, column = _farthest(block)
                last_row, last_column = max(last_row, row), max(last_column, column)
                if lengths.max() > 2 * _SHEET_CELL_BYTES:
                    used = np.array(_SHARED_TEXT.findall(block), "S9").astype(np.int64)
                    size += int(lengths.take(used, mode="clip").sum())
            limits.check_bytes(size)
            size += last_row * last_column * _SHEET_CELL_BYTES
            if size > limits.unpacked_bytes:
                raise TooLargeError(
                    f"A sheet reaches to row {last_row:,} and column {last_column:,}, too far for "
                    "a file of this size. Clear stray cells outside the table, or save it as CSV."
                )


def _text_lengths(shared_strings: bytes) -> Any:
    ends = np.fromiter((match.end() for match in _SHARED_END.finditer(shared_strings)), np.int64)
    return np.append(np.diff(ends, prepend=0), 0)


def _blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """Pieces of a part that overlap, so that none cuts a cell's tag in two."""
    with archive.open(member) as part:
        tail = b""
        while block := part.read(2**20):
            yield tail + block
            tail = block[-1024:]


def _farthest(block: bytes) -> tuple[int, int]:
    cells = _FILLED_CELL.findall(block)
    letters, digits = map(set, zip(*cells, strict=True)) if cells else (set(), set())
    row = max((int(text[:12]) for text in digits.union(_ROW.findall(block))), default=0)
    last = max((text.upper() for text in letters), key=lambda t: (len(t), t), default=b"A")
    return row, sum((letter - 64) * 26**place for place, letter in enumerate(last[::-1][:8]))
