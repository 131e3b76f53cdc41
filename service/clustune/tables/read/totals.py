"""Rows that add up other rows. A name makes a row a suspect, and arithmetic decides."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustune.engine.base.arrays import Floats, Mask
from clustune.tables.base.cells import Cells, RawColumn, RawTable, share_matching, spell
from clustune.tables.read.header import HEAD_ROWS, NUMBER
from clustune.tables.typing.numbers import may_be_numbers, read_numbers, without_markers

_WORD = (
    r"(grand |sub[- ]?|sous-)?totals?|sum|(zwischen|gesamt)?summe|gesamt|(gesamt)?ergebnis|"
    r"totale|totaal|total général|average|[合小総总][計计]"
)
_ONLY_THE_WORD = rf"(?i)^\s*({_WORD})\s*(:|\(.*\))?\s*$"
_WITH_THE_WORD = rf"(?i)^\s*({_WORD})([\s:(]|$)|\s({_WORD})\s*:?\s*$"  # Also `North Total`.
_NEVER_A_NAME = r"(?i)^\s*(grand |sub[- ]?)totals?\b"
_MOST_COLUMNS = 50
_TOLERANCE = 1e-3  # A total may have been rounded.


def find_totals(raw: RawTable) -> Mask:
    totals = np.zeros(raw.row_count, bool)
    if raw.row_count < 3:
        return totals
    columns = raw.columns[:_MOST_COLUMNS]
    # A table with totals has one at an end, which spares other tables a search of every row.
    labels = [
        column.cells
        for column in columns
        if column.is_text
        and (
            share_matching(column.cells[-1:], _WITH_THE_WORD)
            or share_matching(column.cells[:1], _ONLY_THE_WORD)
        )
    ]
    if labels:
        totals = _named_totals(labels, columns)
    totals[-1] = totals[-1] or _last_row_is_sum(raw)
    return totals


def _matching(labels: list[Cells], pattern: str) -> Mask:
    found = [pc.fill_null(pc.match_substring_regex(cells, pattern), False) for cells in labels]
    return np.any([np.asarray(each) for each in found], axis=0)


def _named_totals(labels: list[Cells], columns: list[RawColumn]) -> Mask:
    suspects, is_bare = _matching(labels, _WITH_THE_WORD), _matching(labels, _ONLY_THE_WORD)
    amounts = [values for column in columns if (values := _amounts(column)) is not None]
    totals = _matching(labels, _NEVER_A_NAME)
    if amounts:
        totals = _adding_up(np.column_stack(amounts), suspects, is_bare, totals)
    # A last row that alone has its name is a total even if it holds averages or no numbers.
    for cells in labels:
        names = Counter(cells.filter(~totals & is_bare).to_pylist())
        is_last_bare = share_matching(cells[-1:], _ONLY_THE_WORD)
        totals[-1] |= bool(is_last_bare) and names[cells[-1].as_py()] == 1
    return totals


def _adding_up(amounts: Floats, suspects: Mask, is_bare: Mask, known: Mask) -> Mask:
    """Suspects that hold the sums, or the means, of the rows since the top or an earlier total."""
    totals, width = known.copy(), amounts.shape[1]
    # The last column counts the rows.
    cells = np.column_stack([np.nan_to_num(amounts), np.ones(len(amounts))])
    running, left_out = np.cumsum(cells, axis=0), np.zeros(width + 1)
    starts = [left_out]
    for row in np.flatnonzero(suspects | known).tolist():
        above = running[row] - cells[row] - left_out
        runs = above - np.array(starts[:1] + starts[-HEAD_ROWS:])
        if row == 0:
            runs = (running[-1] - cells[0])[None]
        sums, lengths, stated = runs[:, :width], runs[:, width], amounts[row]
        filled = int(np.count_nonzero(np.nan_to_num(stated)))
        is_sum = _count_equal(sums, stated) >= (2 if filled > 2 else 1)
        is_mean = _count_equal(sums / np.maximum(lengths, 1)[:, None], stated) >= max(filled, 2)
        if known[row] or np.any((is_sum | is_mean) & (lengths > is_bare[row])):
            totals[row], left_out = True, left_out + cells[row]
            starts.append(above)
    return totals


def _count_equal(computed: Floats, stated: Floats) -> Floats:
    is_equal = np.abs(computed - stated) < _TOLERANCE * np.abs(stated)
    return np.asarray(is_equal.sum(axis=1), np.float64)


def _amounts(column: RawColumn) -> Floats | None:
    cells = column.cells
    if column.is_text:
        cells = without_markers(pc.utf8_trim_whitespace(cells))
        if not may_be_numbers(cells):
            return None
        cells = read_numbers(column.name, cells, ".").values
    return None if pa.types.is_temporal(cells.type) else np.asarray(cells.to_numpy(), np.float64)


def _last_row_is_sum(raw: RawTable) -> bool:
    """Whether the last row adds up two columns, or one while another is blank or says total."""
    sums = others = blanks = 0
    for column in raw.columns[:_MOST_COLUMNS]:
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
        if (amounts := _amounts(RawColumn(column.name, cells))) is None:
            return False
        values = np.nan_to_num(amounts)
        above = values[:-1]
        with np.errstate(over="ignore", invalid="ignore"):
            if not whole:
                return bool(above.min() < 0 or above.sum() <= (1 + _TOLERANCE) * values[-1])
            is_sum = np.isclose(above.sum(), values[-1], _TOLERANCE)
            return bool(np.count_nonzero(above) > 2 and is_sum)

    # The last few rows rule out nearly every table, without a parse of the whole column.
    tail = column.cells.slice(max(len(column.cells) - HEAD_ROWS, 0))
    return is_near_sum(tail, whole=False) and is_near_sum(column.cells, whole=True)
