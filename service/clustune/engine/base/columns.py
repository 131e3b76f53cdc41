"""A table's columns in the user's units: what the engine takes as input."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from clustune.engine.base.arrays import Floats, Ints, Mask, Rows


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


FEW_WHOLE_NUMBERS = 12


def reads_as_classes(values: Floats) -> bool:
    """Whether a label of numbers is only codes, such as 0 and 1."""
    distinct = np.unique(values[~np.isnan(values)])
    return len(distinct) <= 2 or (len(distinct) <= FEW_WHOLE_NUMBERS and not (distinct % 1).any())


type Column = NumberColumn | CategoryColumn
