"""Where the table is in a grid that people made: titles, header, blank rows, totals."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustune.engine.arrays import Mask
from clustune.errors import AmbiguousInputError, InvalidInputError
from clustune.schemas.tables import ReadOptions
from clustune.tables.cells import Cells, RawColumn, RawTable, counted, listed, quoted, spell
from clustune.tables.numbers import read_numbers

HEAD_ROWS = 60
_NUMBER = re.compile(r"[-+]?[$€£]?(\d[\d.,]*|\.\d+)([eE][-+]?\d+)? ?[%€]?")
_TOTAL = (
    r"(?i)^\s*((grand |sub-?)?totals?|sum|summe|gesamt(summe)?|totale|totaal|average|合計|合计)"
    r"\s*(:|\(.*\))?\s*$"
)


@dataclass(frozen=True)
class Header:
    names: list[str]
    # How many rows of the grid come before the data.
    rows: int
    notes: list[str]


def find_header(head: Sequence[Sequence[str]], header_row: int | None) -> Header:
    """Find the column names among a grid's first rows."""
    rows = [[cell.strip() for cell in row] for row in head]
    filled = [i for i, row in enumerate(rows) if any(row)]
    if not filled:
        raise InvalidInputError("The file is empty. Upload a table with a header and rows.")
    if header_row == 0:
        return Header([""] * len(rows[filled[0]]), 0, [])
    if header_row is None:
        at = _first_full_row(rows, filled)
        _check_is_header(rows[at], [rows[i] for i in filled if i > at], at)
    elif (at := header_row - 1) not in filled:
        raise InvalidInputError(f"Row {header_row} is empty. Set `header_row` to another row.")
    titles = [next(filter(None, rows[i])) for i in filled if i < at]
    note = f"Took row {at + 1} as the header (`header_row`), and skipped {listed(titles)} above it."
    return Header(rows[at], at + 1, [note] if titles else [])


def _first_full_row(rows: Sequence[Sequence[str]], filled: Sequence[int]) -> int:
    """A title has a cell or two where the header spans the table."""
    counts = {i: sum(map(bool, rows[i])) for i in filled}
    widest = max(counts.values())
    usual_length = Counter(len(rows[i]) for i in reversed(filled)).most_common(1)[0][0]
    for i, below in pairwise(filled):
        is_short = len(rows[i]) < usual_length
        is_sparse = 2 * counts[i] <= widest and (is_short or widest > 2 or bool(rows[i][0]))
        is_apart = below > i + 1 and counts[i] < widest and counts[i] <= 2
        if usual_length == 1 or not (is_sparse or is_apart or (is_short and counts[i] <= 2)):
            return i if _is_words(rows[i]) or counts[filled[0]] == 1 else filled[0]
    return filled[-1] if _is_words(rows[filled[-1]]) and len(filled) > 2 else filled[0]


def _is_words(row: Sequence[str]) -> bool:
    numbers = [cell for cell in row if _NUMBER.fullmatch(cell)]
    return not numbers or _is_series(numbers)


def _is_series(cells: Sequence[str]) -> bool:
    """Years or positions as column names: 2021, 2022, 2023."""
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    values = list(map(int, cells))
    steps = {b - a for a, b in pairwise(values)}
    are_years = all(1900 <= value <= 2100 for value in values) and 0 not in steps
    return len(values) > 1 and (are_years or (steps == {1} and values[0] == 0))


def _check_is_header(names: Sequence[str], body: Sequence[Sequence[str]], at: int) -> None:
    over_numbers = [
        name
        for i, name in enumerate(names[:200])
        if name and any(i < len(row) and _NUMBER.fullmatch(row[i]) for row in body[:3])
    ]
    numbers = [name for name in over_numbers if _NUMBER.fullmatch(name)]
    if len(numbers) > 0.75 * len(over_numbers) and not _is_series(numbers):
        raise AmbiguousInputError(
            f"Row {at + 1} looks like data, not column names: {listed(names[:4])}. Set "
            f"`header_row` to 0 if the file has no header, or to {at + 1} if these are names.",
            "header_row",
            ("0", str(at + 1)),
        )


def unique_names(names: Sequence[str]) -> list[str]:
    """Empty names become `column_3`, and repeats `name_2`."""
    given = [" ".join(name.split()) for name in names]
    taken, seen, unique = set(given), Counter[str](), []
    for position, name in enumerate(given, 1):
        base = candidate = name or f"column_{position}"
        if not name or seen[name]:
            while candidate in taken:
                seen[base] = max(seen[base], 1) + 1
                candidate = f"{base}_{seen[base]}"
        seen[base] = max(seen[base], 1)
        taken.add(candidate)
        unique.append(candidate)
    return unique


def name_columns(raw: RawTable) -> RawTable:
    given = [column.name for column in raw.columns]
    names = unique_names(given)
    if names == given:
        return raw
    made = [new for old, new in zip(given, names, strict=True) if old.split() != new.split()]
    note = [f"Columns with an empty or repeated name are called {listed(made)}."] if made else []
    columns = [replace(c, name=name) for c, name in zip(raw.columns, names, strict=True)]
    return replace(raw, columns=columns, notes=[*raw.notes, *note])


def tidy_grid(raw: RawTable, options: ReadOptions) -> RawTable:
    """Take out blank rows, nameless blank columns, remarks at the end and totals."""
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
    keep = pa.array(~dropped)
    for i, column in enumerate(raw.columns):  # In place, so that only one column is held twice.
        raw.columns[i] = column.filter(keep)
    return replace(raw, notes=[*raw.notes, note])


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
    """Whether the last row adds up two columns, or one while it leaves another blank."""
    sums = others = blanks = 0
    for column in raw.columns[:50]:
        last = spell(column.cells.slice(raw.row_count - 1))[0].as_py()
        if not (last and last.strip()):
            blanks += 1
        elif _NUMBER.fullmatch(last.strip()):
            is_sum = _ends_with_sum(column)
            sums, others = sums + is_sum, others + (not is_sum)
        if others > sums + 1:
            return False
    return raw.row_count > 4 and sums > others and sums + bool(blanks) >= 2


def _ends_with_sum(column: RawColumn) -> bool:
    def is_near_sum(cells: Cells, whole: bool) -> bool:
        if column.is_text:
            cells = read_numbers(column.name, pc.utf8_trim_whitespace(cells), ".").values
        values = np.nan_to_num(np.asarray(cells.to_numpy(), np.float64))
        above = values[:-1]
        with np.errstate(over="ignore", invalid="ignore"):
            if not whole:
                return bool(above.min() < 0 or above.sum() <= 1.001 * values[-1])
            return np.count_nonzero(above) > 2 and bool(np.isclose(above.sum(), values[-1], 1e-3))

    # The last few rows rule out nearly every table, without a parse of the whole column.
    tail = column.cells.slice(max(len(column.cells) - HEAD_ROWS, 0))
    return is_near_sum(tail, whole=False) and is_near_sum(column.cells, whole=True)
