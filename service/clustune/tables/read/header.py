"""Column names: where they are in a grid, and how they are made unique."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from clustune.errors import AmbiguousInputError, InvalidInputError
from clustune.tables.base.cells import RawTable, listed

HEAD_ROWS = 60
NUMBER = re.compile(r"[-+]?[$€£]?(\d[\d.,]*|\.\d+)([eE][-+]?\d+)? ?[%€]?")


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
        is_apart = below > i + 1 and counts[i] < widest and (is_short or counts[i] <= 2)
        if usual_length == 1 or not (is_sparse or is_apart or (is_short and counts[i] <= 2)):
            return i if _is_words(rows[i]) or counts[filled[0]] == 1 else filled[0]
    return filled[-1] if _is_words(rows[filled[-1]]) and len(filled) > 2 else filled[0]


def _is_words(row: Sequence[str]) -> bool:
    numbers = [cell for cell in row if NUMBER.fullmatch(cell)]
    return not numbers or _is_series(numbers)


def _is_series(cells: Sequence[str]) -> bool:
    """Years or positions as column names: 2021, 2022, 2023."""
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    values = list(map(int, cells))
    steps = {b - a for a, b in pairwise(values)}
    are_years = all(1900 <= value <= 2100 for value in values) and 0 not in steps
    are_positions = len(values) > 2 and steps == {1} and values[0] == 0
    return are_positions or (are_years and len(values) > 1)


def _check_is_header(names: Sequence[str], body: Sequence[Sequence[str]], at: int) -> None:
    over_numbers = [
        name
        for i, name in enumerate(names[:200])
        if name and any(i < len(row) and NUMBER.fullmatch(row[i]) for row in body[:3])
    ]
    numbers = [name for name in over_numbers if NUMBER.fullmatch(name)]
    if len(numbers) > 0.75 * len(over_numbers) and not _is_series(
        list(filter(NUMBER.fullmatch, names))
    ):
        raise AmbiguousInputError(
            f"Row {at + 1} looks like data, not column names: {listed(names[:4])}. Set "
            f"`header_row` to 0 if the file has no header, or to {at + 1} if these are names.",
            "header_row",
            ("0", str(at + 1)),
        )


def unique_names(names: Sequence[str]) -> list[str]:
    """Empty names become `column_3`, and repeats `name_2`."""
    given = [unicodedata.normalize("NFC", " ".join(name.split())) for name in names]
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
    made = [
        new
        for old, new in zip(given, names, strict=True)
        if new != unique_names([old])[0] or not old.strip()
    ]
    note = [f"Columns with an empty or repeated name are called {listed(made)}."] if made else []
    columns = [replace(c, name=name) for c, name in zip(raw.columns, names, strict=True)]
    return replace(raw, columns=columns, notes=[*raw.notes, *note])
