"""The rows of a hand-made grid that are not data: blanks, units, remarks and totals."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustune.engine.base.arrays import Mask
from clustune.errors import AmbiguousInputError
from clustune.schemas.tables import ReadOptions
from clustune.tables.base.cells import Cells, RawTable, counted, listed, quoted, spell
from clustune.tables.read.header import HEAD_ROWS, NUMBER
from clustune.tables.read.totals import find_totals
from clustune.tables.typing.numbers import MISSING_MARKERS

_IMPORT_ID = '{"ImportId"'


def tidy_grid(raw: RawTable, options: ReadOptions) -> RawTable:
    """Take out blank rows, nameless blank columns, units, remarks at the end and totals."""
    columns = [c for c in raw.columns if c.name.strip() or not _is_blank(c.cells).all()]
    raw = replace(raw, columns=columns)
    if not raw.row_count:
        return raw
    blank = np.ones(raw.row_count, bool)
    for column in columns:
        blank &= _is_blank(column.cells)
        if not blank.any():
            break
    raw = _without(raw, blank, f"Skipped {counted(int(blank.sum()), 'blank row')}.")
    raw = _without_repeated_header(raw)
    if options.units_row != "keep" and raw.row_count:
        raw = _without_units(raw, options)
    if options.footer_rows:
        footer = np.arange(raw.row_count) >= raw.row_count - options.footer_rows
        raw = _without(raw, footer, f"Skipped {counted(options.footer_rows, 'row')} at the end.")
    elif options.footer_rows is None:
        _check_no_footer(raw)
    return raw if options.totals_row == "keep" else _without_totals(raw, options)


def _is_blank(cells: Cells) -> Mask:
    if pa.types.is_string(cells.type):
        empty = pc.or_(pc.utf8_is_space(cells), pc.equal(cells, ""))
        return np.asarray(pc.fill_null(empty, True))
    return np.asarray(pc.is_null(cells))


def _without(raw: RawTable, dropped: Mask, note: str) -> RawTable:
    if not dropped.any():
        return raw
    keep = np.flatnonzero(~dropped)
    for i, column in enumerate(raw.columns):  # In place, so that only one column is held twice.
        raw.columns[i] = column.take(keep)
    return replace(raw, notes=[*raw.notes, note])


def _without_repeated_header(raw: RawTable) -> RawTable:
    """Files that were joined end to end have their header again further down."""
    named = [column for column in raw.columns if column.name]
    if len(named) < 2 or not all(column.is_text for column in named):
        return raw
    repeats = np.ones(raw.row_count, bool)
    for column in named:
        cells = pc.utf8_trim(column.cells, " \ufeff")
        repeats &= np.asarray(pc.fill_null(pc.equal(cells, column.name), False))
        if not repeats.any():
            return raw
    for column in raw.columns:
        repeats &= bool(column.name) | _is_blank(column.cells)
    if all(len(column.cells.drop_null().unique()) == 1 for column in named):
        return raw  # Tick boxes that hold their own names, in a row with all of them ticked.
    return _without(raw, repeats, f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header.")


def _without_units(raw: RawTable, options: ReadOptions) -> RawTable:
    """The row below the header may describe the columns: their units, or a survey's questions."""
    first, *below = zip(
        *(spell(column.cells[:2]).to_pylist() for column in raw.columns), strict=True
    )
    is_coded = [any((cell or "").startswith(_IMPORT_ID) for cell in row) for row in (first, *below)]
    # Qualtrics repeats its own columns' names above their values, and may add a row of codes.
    echoes = sum(
        bool(top and value) and _letters(top) == _letters(column.name) != _letters(value)
        for column, top, value in zip(raw.columns, first, (below or [first])[0], strict=True)
    )
    is_survey = echoes > 1 and all(first) and not any(map(NUMBER.fullmatch, first))
    if not (options.units_row == "drop" or is_survey or any(is_coded)):
        _check_no_units(raw)
        return raw
    if not is_coded[0]:
        for i, description in enumerate(first):
            raw.columns[i] = replace(raw.columns[i], description=description)
    count = 2 if is_coded[-1] and below else 1
    note = f"Took {counted(count, 'row')} below the header as describing the columns (`units_row`)."
    return _without(raw, np.arange(raw.row_count) < count, note)


def _letters(text: str) -> str:
    return "".join(text.lower().split())


def _check_no_units(raw: RawTable) -> None:
    """A first row with words above columns of numbers, and no number, holds their units."""
    units, other_words = [], 0
    tops = {spell(column.cells[:1])[0].as_py() or "-" for column in raw.columns[:50]}
    is_only_dashes = tops == {"-"} and len(raw.columns) > 2
    for column in raw.columns[:50] if raw.row_count > 3 else ():
        top, *below = (
            cell or "" for cell in pc.utf8_trim_whitespace(spell(column.cells[:8])).to_pylist()
        )
        if NUMBER.fullmatch(top):
            return
        if top and (top not in MISSING_MARKERS or is_only_dashes):
            if any(below) and all(map(NUMBER.fullmatch, filter(None, below))):
                units.append(top)
            else:
                other_words += 1
    if len(units) > 1 or (units and not other_words and len(raw.columns) > 1):
        raise AmbiguousInputError(
            f"The row below the header looks like units, not data: {listed(units)}. Set "
            "`units_row` to drop or keep, or `header_row` if it holds the names.",
            "units_row",
            ("drop", "keep"),
        )


def footer_question(remarks: Sequence[str], where: str) -> AmbiguousInputError:
    return AmbiguousInputError(
        f"{where} {quoted(remarks[0])}, which looks like a remark below the table. Set "
        f"`footer_rows` to {len(remarks)} to skip it, or to 0 if it is data.",
        "footer_rows",
        (str(len(remarks)), "0"),
    )


def _check_no_footer(raw: RawTable) -> None:
    """Remarks are phrases, alone in their rows, and unlike the cells above them."""
    if len(raw.columns) < 2 or not raw.columns[0].is_text:
        return
    start = max(raw.row_count - HEAD_ROWS, 0)
    first = [cell or "" for cell in raw.columns[0].cells.slice(start).to_pylist()]
    comments = [cell for cell in first if cell.startswith("# ")]
    if comments and comments == first[-len(comments) :] != first:
        raise footer_question(comments, "The table ends with")
    alone = np.ones(raw.row_count - start, bool)
    for column in raw.columns[1:]:
        alone &= _is_blank(column.cells.slice(start))
        if not alone[-1:].any():
            return
    count = int(np.argmin(alone[::-1]))
    if count and len(first[-count].split()) > max(len(cell.split()) for cell in first[:-count]):
        raise footer_question(first[-count:], "The table ends with")


def _without_totals(raw: RawTable, options: ReadOptions) -> RawTable:
    totals = find_totals(raw)
    if not totals.any():
        return raw
    count = counted(int(totals.sum()), "row")
    rows = ", ".join(str(row + 1) for row in np.flatnonzero(totals))
    if options.totals_row is None:
        raise AmbiguousInputError(
            f"The table seems to have {count} of totals, at data row {rows}. Set `totals_row` to "
            "drop or keep.",
            "totals_row",
            ("drop", "keep"),
        )
    return _without(raw, totals, f"Dropped {count} of totals: {rows}.")
