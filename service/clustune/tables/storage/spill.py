"""Number columns that wait in a temporary file.

A search reads only the scaled points. The numbers in the user's units take as much room again, and
are read a column at a time when a clustering is explained.
"""

import tempfile
import weakref
from collections.abc import Iterable

import numpy as np

from clustune.engine.base.arrays import Floats, Rows
from clustune.engine.base.columns import Column, NumberColumn


def spilled(columns: Iterable[Column]) -> list[Column]:
    file = _File()
    return [_Spilled(each, file) if isinstance(each, NumberColumn) else each for each in columns]


class _File:
    """It has no name, and goes with the last column that uses it."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._latest: tuple[int, Floats] = -1, np.empty(0)
        weakref.finalize(self, self._file.close)

    def append(self, values: Floats) -> int:
        offset = self._file.tell()
        self._file.write(values.data)
        self._file.flush()
        return offset

    def read(self, offset: int, count: int) -> Floats:
        """Only the latest column stays mapped, since a reader comes back to it several times."""
        latest, values = self._latest
        if latest != offset:
            values = np.asarray(np.memmap(self._file, np.float64, "r", offset, (count,)))
            self._latest = offset, values
        return values


class _Spilled(NumberColumn):
    def __init__(self, column: NumberColumn, file: _File) -> None:
        vars(self).update(name=column.name, is_date=column.is_date)
        self._file, self._offset, self._count = file, file.append(column.values), len(column)

    @property
    def values(self) -> Floats:
        return self._file.read(self._offset, self._count)

    def __len__(self) -> int:
        return self._count

    def take(self, rows: Rows) -> NumberColumn:  # type: ignore[override]
        return NumberColumn(self.name, self.values[rows], self.is_date)
