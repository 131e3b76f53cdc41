"""The rows of a hand-made grid that are not data: blanks, units, remarks and totals."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustune.engine.base.arrays import Mask
from clustune.errors import AmbiguousInputError
from clustune.schemas.tables import ReadOptions
from clustune.tables.base.cells import Cells, RawColumn, RawTable, counted, listed, quoted, spell
from clustune.tables.read.header import HEAD_ROWS, NUMBER
from clustune.tables.typing.numbers import MISSING_MARKERS, read_numbers

_TOTAL = (
    r"(?i)^\s*((grand |sub-?)?totals?|sum|summe|gesamt(summe)?|totale|totaal|average|合計|合计)"
    r"\s*(:|\(.*\))?\s*$"
)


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
    if options.units_row != "keep":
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
    return _without(raw, repeats, f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header.")


def _without_units(raw: RawTable, options: ReadOptions) -> RawTable:
    """A first row with words above columns of numbers, and no number, holds their units."""
    first = np.arange(raw.row_count) == 0
    if options.units_row == "drop":
        return _without(raw, first, "Dropped the row of units below the header.")
    units, other_words = [], 0
    for column in raw.columns[:50] if raw.row_count > 3 else ():
        top, *below = (
            cell or "" for cell in pc.utf8_trim_whitespace(spell(column.cells[:8])).to_pylist()
        )
        if NUMBER.fullmatch(top):
            return raw
        if top and top not in MISSING_MARKERS:
            if any(below) and all(map(NUMBER.fullmatch, filter(None, below))):
                units.append(top)
            else:
                other_words += 1
    if len(units) > 1 or (units and not other_words and len(raw.columns) > 1):
        raise AmbiguousInputError(
            f"The row below the header looks like units, not data: {listed(units)}. Set "
            "`units_row` to drop or keep.",
            "units_row",
            ("drop", "keep"),
        )
    return raw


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
    alone = np.ones(raw.row_count - start, bool)
    for column in raw.columns[1:]:
        alone &= _is_blank(column.cells.slice(start))
        if not alone[-1:].any():
            return
    first = [cell or "" for cell in raw.columns[0].cells.slice(start).to_pylist()]
    count = int(np.argmin(alone[::-1]))
    if count and len(first[-count].split()) > max(len(cell.split()) for cell in first[:-count]):
        raise footer_question(first[-count:], "The table ends with")


def _without_totals(raw: RawTable, options: ReadOptions) -> RawTable:
    if raw.row_count < 3:
        return raw
    totals = _named_totals(raw)
    if not totals.any() and _last_row_is_sum(raw):
        totals[-1] = True
    if not totals.any():
        return raw
    rows = ", ".join(f"{row + 1:,}" for row in np.flatnonzero(totals)[:8])
    if options.totals_row is None:
        raise AmbiguousInputError(
            f"Data row {rows} looks like a total of other rows. Set `totals_row` to drop or keep.",
            "totals_row",
            ("drop", "keep"),
        )
    return _without(raw, totals, f"Dropped {counted(int(totals.sum()), 'row')} of totals: {rows}.")


def _named_totals(raw: RawTable) -> Mask:
    """Rows called `Total` or the like, if the table ends with one. Elsewhere it is a category."""
    totals = np.zeros(raw.row_count, bool)
    labels = [column.cells for column in raw.columns[:50] if column.is_text]
    for cells in labels:
        if pc.any(pc.match_substring_regex(cells.slice(len(cells) - 1), _TOTAL)).as_py():
            named = np.asarray(pc.fill_null(pc.match_substring_regex(cells, _TOTAL), False))
            spellings = pc.utf8_lower(pc.utf8_trim_whitespace(cells.filter(named))).to_pylist()
            is_level = spellings.count(spellings[-1]) > 1 and "total" not in spellings[-1]
            if not is_level and (spellings[-1] != "average" or named.sum() == 1):
                totals |= named
    return totals


def _last_row_is_sum(raw: RawTable) -> bool:
    """Whether the last row adds up two columns, or one while another is blank or says total."""
    sums = others = blanks = 0
    for column in raw.columns[:50]:
        last = spell(column.cells.slice(raw.row_count - 1))[0].as_py()
        if not (last and last.strip()) or "total" in last.lower():
            blanks += 1
        elif NUMBER.fullmatch(last.strip()):
            is_sum = _ends_with_sum(column)
            sums, others = sums + is_sum, others + (not is_sum)
        if others > sums + 1:
            return False
    return raw.row_count > 3 and sums > others and sums + bool(blanks) >= 2


def _ends_with_sum(column: RawColumn) -> bool:
    def is_near_sum(cells: Cells, whole: bool) -> bool:
        if column.is_text:
            cells = read_numbers(column.name, pc.utf8_trim_whitespace(cells), ".").values
        values = np.nan_to_num(np.asarray(cells.to_numpy(), np.float64))
        above = values[:-1]
        with np.errstate(over="ignore", invalid="ignore"):
            if not whole:
                return bool(above.min() < 0 or above.sum() <= 1.001 * values[-1])
            return bool(np.count_nonzero(above) > 2 and np.isclose(above.sum(), values[-1], 1e-3))

    # The last few rows rule out nearly every table, without a parse of the whole column.
    tail = column.cells.slice(max(len(column.cells) - HEAD_ROWS, 0))
    return is_near_sum(tail, whole=False) and is_near_sum(column.cells, whole=True)
