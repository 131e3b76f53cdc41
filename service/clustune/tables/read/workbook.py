"""One sheet of a workbook: xlsx, xls or ods."""

import datetime
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from clustune.errors import AmbiguousInputError, InvalidInputError
from clustune.schemas.tables import ReadOptions
from clustune.tables.base.cells import (
    TIMESTAMP,
    RawColumn,
    RawTable,
    column_of_values,
    counted,
    join_columns,
    listed,
    quoted,
    spell_value,
)
from clustune.tables.base.limits import Limits
from clustune.tables.read.grid import tidy_grid
from clustune.tables.read.header import HEAD_ROWS, find_header, one_row_error
from clustune.tables.read.workbook_marks import Marks, read_marks
from clustune.tables.read.workbook_size import check_by_trial, check_size, is_xlsx

_BATCH_CELLS = 200_000


def read_workbook(file: BinaryIO, options: ReadOptions, limits: Limits) -> RawTable:
    try:
        has_marks = is_xlsx(file)
        (check_size if has_marks else check_by_trial)(file, limits)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as workbook:
            sheet = _choose_sheet(workbook, options.sheet)
        marks = read_marks(file, sheet.name) if has_marks else Marks()
    except PasswordError:
        raise InvalidInputError("The workbook has a password. Save it without one.") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InvalidInputError(
            f"The file is not a readable xlsx, xls or ods workbook ({error}). Save it again as "
            "xlsx or CSV; if it is a zip archive, upload the table inside."
        ) from None
    rows = sheet.iter_rows() if sheet.height else iter([])
    head = list(islice(rows, HEAD_ROWS + (options.header_row or 0) + _top(sheet)))
    spelled = [[_spell_name(value) for value in row] for row in head]
    if sheet.height == 1 and options.header_row != 0 and not marks.unsaved_columns:
        raise one_row_error()
    header = find_header(spelled, options)
    limits.check_shape(sheet.height - len(head), sheet.width)
    body = chain(head[header.rows :], rows)
    parts: list[list[RawColumn]] = [[] for _ in header.names]
    while batch := list(islice(body, max(_BATCH_CELLS // len(parts), 1))):
        for name, part, values in zip(header.names, parts, zip(*batch, strict=True), strict=True):
            part.append(_column(name, values))
    raw = RawTable([join_columns(part) for part in parts if part], header.notes)
    _fill_merged(raw, sheet, header.rows)
    raw.notes += _remarks(raw, sheet, marks, header.rows)
    raw = tidy_grid(raw, options)
    limits.check_shape(raw.row_count, len(raw.columns))
    return raw


def _remarks(raw: RawTable, sheet: CalamineSheet, marks: Marks, header_rows: int) -> Iterator[str]:
    if hidden := sum(0 <= row - header_rows < raw.row_count for row in marks.hidden_rows):
        yield (
            f"The sheet has {counted(hidden, 'row')} hidden by a filter or by hand, and they were "
            "read like the others. To leave them out, copy the visible rows to a new sheet."
        )
    unsaved = [
        column.name
        for at, column in enumerate(raw.columns, _first_column(raw, sheet))
        if at in marks.unsaved_columns
        or (at in marks.zeroed_columns and set(column.cells.unique().to_pylist()) <= {0, None})
    ]
    if unsaved:
        yield (
            f"{listed(unsaved)}: formulas without saved values. Open the workbook in Excel or "
            "LibreOffice, let it recalculate, save it, and upload it again."
        )


def _first_column(raw: RawTable, sheet: CalamineSheet) -> int:
    return sheet.start[1] + sheet.width - len(raw.columns) if sheet.start else 0


def _fill_merged(raw: RawTable, sheet: CalamineSheet, header_rows: int) -> None:
    """A cell merged down a column is stored in its first row alone, but speaks for them all."""
    try:
        ranges = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        return
    first_column = _first_column(raw, sheet)
    spans: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for (top, left), (bottom, _) in ranges:
        if header_rows <= top < bottom and 0 <= left - first_column < len(raw.columns):
            spans[left - first_column].append((top - header_rows, bottom - header_rows + 1))
    for position, merged in spans.items():
        rows, done = np.arange(raw.row_count), 0
        for start, end in sorted(merged):
            rows[max(start, done) : end], done = start, max(end, done)
        raw.columns[position] = raw.columns[position].take(rows)


def _top(sheet: CalamineSheet) -> int:
    return sheet.start[0] if sheet.start else 0


def _load(workbook: CalamineWorkbook, name: str) -> CalamineSheet:
    try:
        return workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False)


def _choose_sheet(workbook: CalamineWorkbook, name: str | None) -> CalamineSheet:
    grids = [meta for meta in workbook.sheets_metadata if meta.typ == SheetTypeEnum.WorkSheet]
    names = [meta.name for meta in grids]
    if name in names:
        return _load(workbook, name)
    if name is not None:
        message = (
            f"The workbook has no sheet {quoted(name)}. Set `sheet` to one of {listed(names)}."
        )
        raise AmbiguousInputError(message, "sheet", tuple(names))
    visible = [meta.name for meta in grids if meta.visible == SheetVisibleEnum.Visible]
    sheets = {name: _load(workbook, name) for name in visible}
    filled = {name: sheet for name, sheet in sheets.items() if sheet.height > 1}
    filled = filled or {name: sheet for name, sheet in sheets.items() if sheet.height}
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
