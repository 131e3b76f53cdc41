"""What every reader hands to the typing step: named columns of cells."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc

from clustune.engine.base.arrays import Rows
from clustune.errors import InvalidInputError
from clustune.schemas.tables import ColumnRule, DecimalMark

type Cells = pa.ChunkedArray

TIMESTAMP = pa.timestamp("us")
FORMULA_START = "'*\\s*[-+=@\uff1d\uff0b\uff0d\uff20]"


@dataclass(frozen=True)
class RawColumn:
    """Text, or int64, float64, date32, timestamp or lists of numbers if the file has those."""

    name: str
    cells: Cells
    declared: ColumnRule | None = None
    # Among text, the cells that the file held as numbers: no decimal mark applies to them.
    numbers: Cells | None = None
    # Of numbers that a reader has parsed already: the decimal mark that their text showed.
    decimal: DecimalMark | None = None
    description: str | None = None

    @property
    def is_text(self) -> bool:
        return bool(pa.types.is_string(self.cells.type))

    def take(self, rows: Rows) -> Self:
        numbers = None if self.numbers is None else self.numbers.take(rows)
        return replace(self, cells=self.cells.take(rows), numbers=numbers)


@dataclass
class RawTable:
    columns: list[RawColumn]
    notes: list[str] = field(default_factory=list)
    # False for a file whose delimiter suggests that 1.234 may be a thousand and more.
    point_is_usual: bool = True

    @property
    def row_count(self) -> int:
        return len(self.columns[0].cells) if self.columns else 0


def column_of_values(name: str, values: Sequence[Any]) -> RawColumn:
    """A column from Python values, as JSON and workbooks give them."""
    types = set(map(type, values)) - {type(None)}
    try:
        if types <= {str}:
            return RawColumn(name, _cells(values, pa.string()))
        if types == {int}:
            return RawColumn(name, _cells(values, pa.int64()))
        if types <= {int, float}:
            return RawColumn(name, _cells(values, pa.float64()))
    except OverflowError, pa.ArrowInvalid:
        pass  # Integers too long for a number are codes.
    except UnicodeEncodeError:
        raise InvalidInputError(
            f"Column {quoted(name)} holds half of a Unicode surrogate pair. Remove it."
        ) from None
    text = column_of_values(name, [spell_value(value) for value in values])
    if float not in types:
        return text
    numbers = [value if type(value) is float else None for value in values]
    return replace(text, numbers=_cells(numbers, pa.float64()))


def _cells(values: Sequence[Any], arrow_type: pa.DataType) -> Cells:
    return pa.chunked_array([pa.array(values, arrow_type, from_pandas=False)], arrow_type)


def spell_value(value: Any) -> str | None:
    if value is None or type(value) is str:
        return value
    if isinstance(value, float):
        return None if value != value else repr(float(value)).removesuffix(".0")
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.hex() if isinstance(value, bytes) else str(value)


def spell(values: Cells) -> Cells:
    """One spelling for each value: 1 and 1.0 are both `1`, and dates follow ISO 8601."""
    if pa.types.is_list(values.type):
        return _cells([spell_value(value) for value in values.to_pylist()], pa.string())
    if pa.types.is_timestamp(values.type):
        text = pc.replace_substring(values.cast(pa.string()), " ", "T")
        return pc.replace_substring_regex(text, r"\.0+$", "")
    if pa.types.is_floating(values.type):
        whole = pc.and_(pc.equal(pc.floor(values), values), pc.less(pc.abs(values), 2.0**53))
        integers = pc.if_else(whole, values, None).cast(pa.int64())
        return pc.coalesce(integers.cast(pa.string()), values.cast(pa.string()))
    return values.cast(pa.string())


@lru_cache(maxsize=32)
def text_array(words: tuple[str, ...]) -> pa.Array:
    """Made on first use: Arrow's first array imports pandas, if installed, which slows a start."""
    return pa.array(words, pa.string())


def without(text: Cells, markers: tuple[str, ...]) -> Cells:
    """The text with null in place of each marker."""
    found = pc.is_in(text, value_set=text_array(markers))
    return pc.if_else(found, None, text) if pc.any(found).as_py() else text


def filled_count(cells: Cells) -> int:
    return int(len(cells) - cells.null_count)


def share_matching(text: Cells, pattern: str) -> float:
    """Of the filled cells."""
    return float(pc.mean(pc.match_substring_regex(text, pattern)).as_py() or 0)


def without_guard(text: Cells) -> Cells:
    """The text without the apostrophe that keeps a spreadsheet from running it as a formula."""
    if not pc.any(pc.starts_with(text, "'")).as_py():
        return text
    return pc.replace_substring_regex(text, f"^'({FORMULA_START})", r"\1")


def sample(cells: Cells, size: int = 64) -> Cells:
    """Filled cells from the start, the middle and the end."""
    filled = cells.drop_null() if cells.null_count else cells
    if len(filled) <= 3 * size:
        return filled
    starts = (0, len(filled) // 2, len(filled) - size)
    return pa.chunked_array([filled.slice(start, size).combine_chunks() for start in starts])


def quoted(text: object) -> str:
    """A user's text as it appears in a message."""
    shown = str(text)
    return repr(shown if len(shown) <= 60 else shown[:57] + "...")


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - 8:,} more" if len(names) > 8 else ""
    return ", ".join(map(quoted, names[:8])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def join_columns(parts: Sequence[RawColumn]) -> RawColumn:
    """The parts one below the other, as text unless all are numbers or all of one type."""
    if len(parts) == 1:
        return parts[0]
    types = {part.cells.type for part in parts if filled_count(part.cells)}
    if all(part.numbers is None for part in parts) and (
        len(types) == 1 or types == {pa.int64(), pa.float64()}
    ):
        common = types.pop() if len(types) == 1 else pa.float64()
        return replace(parts[0], cells=stacked([p.cells.cast(common, safe=False) for p in parts]))
    text = stacked([spell(nan_as_null(part.cells)) for part in parts])
    if pa.float64() not in types and all(part.numbers is None for part in parts):
        return replace(parts[0], cells=text)
    return replace(parts[0], cells=text, numbers=stacked([_exact_numbers(p) for p in parts]))


def nan_as_null(values: Cells) -> Cells:
    """Null in place of NaN."""
    return pc.if_else(pc.is_nan(values), None, values) if values.type == pa.float64() else values


def _exact_numbers(column: RawColumn) -> Cells:
    if column.cells.type == pa.float64():
        return column.cells
    if column.numbers is None:
        return pa.chunked_array([pa.nulls(len(column.cells), pa.float64())])
    return column.numbers


def stacked(parts: Sequence[Cells]) -> Cells:
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)
