"""A table's columns in the user's units: what the engine takes as input."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints, Mask, Rows
from clustune.engine.base.findings import ColumnKind


@dataclass(frozen=True, eq=False)
class NumberColumn:
    """Finite values, with NaN where one is missing. Dates are seconds since 1970, UTC."""

    name: str
    values: Floats
    is_date: bool = False

    def __len__(self) -> int:
        return len(self.values)

    @property
    def blank(self) -> Mask:
        return np.isnan(self.values)

    def take(self, rows: Rows) -> Self:
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class CategoryColumn:
    """Indices into `levels`, with -1 where a value is missing."""

    name: str
    codes: Ints
    levels: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def blank(self) -> Mask:
        return self.codes < 0

    def take(self, rows: Rows) -> Self:
        return replace(self, codes=self.codes[rows])


@dataclass(frozen=True, eq=False)
class TermsColumn(CategoryColumn):
    """Each level holds several terms: a text's words, or with a `separator` a set's options."""

    separator: str | None = None

    @property
    def kind(self) -> Literal["text", "set"]:
        return "set" if self.separator else "text"


@dataclass(frozen=True, eq=False)
class VectorColumn:
    """[row, dimension]: vectors of length 1, and zeros where one is missing."""

    name: str
    directions: Floats32

    def __len__(self) -> int:
        return len(self.directions)

    @property
    def blank(self) -> Mask:
        return ~self.directions.any(axis=1)

    def take(self, rows: Rows) -> Self:
        return replace(self, directions=self.directions[rows])


FEW_WHOLE_NUMBERS = 12


def reads_as_classes(values: Floats) -> bool:
    """Whether a label of numbers is only codes, such as 0 and 1."""
    distinct = np.unique(values[~np.isnan(values)])
    return len(distinct) <= 2 or (len(distinct) <= FEW_WHOLE_NUMBERS and not (distinct % 1).any())


type Scalars = NumberColumn | CategoryColumn
"""A column of one value a row."""
type Column = Scalars | VectorColumn


def blank_column(name: str, kind: ColumnKind, rows: int) -> Column:
    if kind in ("number", "date"):
        return NumberColumn(name, np.full(rows, np.nan), kind == "date")
    if kind == "vector":
        return VectorColumn(name, np.zeros((rows, 0), np.float32))
    return CategoryColumn(name, np.full(rows, -1, np.int32), ())


def column_kind(column: Column) -> ColumnKind:
    match column:
        case TermsColumn():
            return column.kind
        case CategoryColumn():
            return "category"
        case VectorColumn():
            return "vector"
        case NumberColumn():
            return "date" if column.is_date else "number"
