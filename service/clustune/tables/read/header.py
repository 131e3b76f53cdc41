"""Column names: where they are in a grid, and how they are made unique."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from clustune.errors import AmbiguousInputError, InvalidInputError
from clustune.schemas.tables import ReadOptions
from clustune.tables.base.cells import FORMULA_START, RawTable, listed
from clustune.tables.typing.numbers import MISSING_MARKERS

HEAD_ROWS = 60
ROW_NAMES = "row_name"
NUMBER = re.compile(r"[-+]?[$€£]?(\d[\d.,]*|\.\d+)([eE][-+]?\d+)? ?[%€]?")
# What survey tools write below a question that has no options to name.
_NO_SUBHEADING = {"Response", "Open-Ended Response"}
_COMMENT_MARKS = ("#", "//", "%")

type Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    names: list[str]
    # How many rows of the grid come before the data.
    rows: int
    notes: list[str]


def find_header(head: Sequence[Row], options: ReadOptions) -> Header:
    """Find the column names among a grid's first rows."""
    rows = [[cell.strip() for cell in row] for row in head]
    filled = [i for i, row in enumerate(rows) if any(row)]
    if not filled:
        raise InvalidInputError("The file is empty. Upload a table with a header and rows.")
    if options.header_row == 0:
        return Header([""] * len(rows[filled[0]]), 0, [])
    if options.header_row is None:
        if len(filled) == 1 and not _is_words(rows[filled[0]]):
            raise one_row_error()
        numeric = _number_columns([rows[i] for i in filled])
        at = _below_preamble(rows, filled, _first_full_row(rows, filled), numeric)
        for top in (at, at - 1) if options.units_row is None else ():
            if top in filled and top + 1 in filled and _is_two_rows(rows[top:], numeric, top < at):
                note = f"Joined rows {top + 1} and {top + 2} into the names (`header_row`)."
                notes = [note, *_titles_note(rows, top)]
                names, third = _joined(rows[top], rows[top + 1]), rows[top + 2]
                if not names[0] and any(third[:1]) and not any(third[1:]):
                    # pandas gives the index's name a row of its own.
                    return Header([third[0], *names[1:]], top + 3, notes)
                return Header(names, top + 2, notes)
        _check_is_header(rows[at], [rows[i] for i in filled if i > at], at)
    elif (at := options.header_row - 1) not in filled:
        raise InvalidInputError(f"Row {at + 1} is empty. Set `header_row` to another row.")
    names = [re.sub(f"^'(?={FORMULA_START})", "", name) for name in rows[at]]
    return Header(names, at + 1, _titles_note(rows, at))


def one_row_error() -> InvalidInputError:
    return InvalidInputError(
        "The table has only one row. Upload one with a row of column names and rows of data "
        "below it, or set `header_row` to 0 if that row is data."
    )


def _titles_note(rows: Sequence[Row], at: int) -> list[str]:
    titles = [next(filter(None, row)) for row in rows[:at] if any(row)]
    note = f"Took row {at + 1} as the header (`header_row`), and skipped {listed(titles)} above it."
    return [note] if titles else []


def _cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def _number_columns(rows: Sequence[Row]) -> list[int]:
    """The columns that hold numbers in the later half of these rows, where the data surely is."""
    body = rows[len(rows) // 2 :]

    def holds_numbers(column: int) -> bool:
        cells = [cell for row in body if (cell := _cell(row, column)) not in MISSING_MARKERS]
        return 2 * sum(bool(NUMBER.fullmatch(cell)) for cell in cells) > len(cells)

    return list(filter(holds_numbers, range(min(max(map(len, body)), 200))))


def _heads_numbers(row: Row, numeric: Sequence[int]) -> bool:
    """Whether a row has names, and no values, where the rows below have numbers."""
    cells = [cell for column in numeric if (cell := _cell(row, column))]
    return bool(cells) and _is_words(cells) and not any(c in MISSING_MARKERS for c in cells)


def _below_preamble(rows: Sequence[Row], filled: Sequence[int], at: int, numeric: list[int]) -> int:
    """A preamble may be as wide as the table. The header is then the last full row of names above
    the data that follows a gap, a comment, a `Label:` or a row with holes."""
    width = sum(map(bool, rows[filled[-1]]))
    first = at
    for above, i in pairwise(i for i in filled if i >= first):
        before, row = rows[above], rows[i]
        is_remark = before[0].startswith(_COMMENT_MARKS) and before[0] not in _COMMENT_MARKS
        is_remark = is_remark or any(cell.endswith(":") for cell in before[:1])
        if not is_remark and numeric and all(NUMBER.fullmatch(_cell(before, c)) for c in numeric):
            break
        names = [cell for cell in row if cell]
        is_full = len(set(names)) == len(names) >= width and all(_cell(row, c) for c in numeric)
        is_apart = i > above + 1 or len(before) != len(row)
        has_holes = above > first and sum(map(bool, before)) < len(names)
        recurs = any(a == b != "" for r in rows[i + 1 :] for a, b in zip(r, row, strict=False))
        is_named = _heads_numbers(row, numeric) if numeric else is_remark
        if is_full and is_named and (is_remark or is_apart or has_holes) and not recurs:
            at = i
        elif above == at and not (is_remark or is_apart) and not _is_words(row):
            break
    return at


def _is_two_rows(rows: Sequence[Row], numeric: Sequence[int], is_title: bool) -> bool:
    """Whether the first row names groups of columns, and the second the columns in them."""
    upper, lower, *body = rows
    if len(upper) != len(lower) or not any(map(any, body)):
        return False
    if is_title:
        names = [cell for cell in lower if cell]
        fills_a_gap = not lower[0] and 0 in numeric and _heads_numbers(upper, [0])
        return sum(map(bool, upper)) > 1 and (len(set(names)) < len(names) or fills_a_gap)
    if not lower[0] and _NO_SUBHEADING.intersection(lower).difference(*body):
        return True
    has_groups = any(
        below and name in ("", left) and any(upper[:i])
        for i, (left, name, below) in enumerate(zip(upper, upper[1:], lower[1:], strict=False), 1)
    )
    has_third = _heads_numbers(body[0], [column for column in numeric if column])
    return has_groups and _heads_numbers(lower, numeric) and not has_third


def _joined(upper: Row, lower: Row) -> list[str]:
    names, group = [], ""
    for above, below in zip(upper, lower, strict=True):
        group = above or (group if below else "")
        names.append(group if below in _NO_SUBHEADING else f"{group} {below}".strip())
    return names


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
