"""Rows as the kernels read them: scaled numbers and category slots."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustune.engine.base.arrays import Floats, Floats32, Ints, Mask, Rows
from clustune.engine.base.compiled import kernel
from clustune.engine.base.shapes import Shapes
from clustune.engine.kernels.simd import LANES


@dataclass(frozen=True, eq=False)
class Points:
    """Weights list the number columns first, then the category columns.

    A centre holds a mean for each number, then for each category the share of rows in each of its
    slots: category j fills `centre[offsets[j]:offsets[j + 1]]`. The last slot of each category is
    for levels that the training rows did not have.
    """

    numbers: Floats32
    """[row, number column], C-contiguous."""
    codes: Ints
    """[row, category column], C-contiguous: the row's slot, from 0 within each column."""
    offsets: Ints
    blocks: tuple[Rows, ...] = ()
    """Each lists number columns that are coordinates of one thing, and so must share a weight."""

    @classmethod
    def of_numbers(cls, numbers: NDArray[Any]) -> Points:
        rows, columns = numbers.shape
        matrix = np.ascontiguousarray(numbers, np.float32)
        return cls(matrix, np.empty((rows, 0), np.int32), np.array([columns], np.int32))

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def feature_count(self) -> int:
        return int(self.numbers.shape[1] + self.codes.shape[1])

    @property
    def centre_width(self) -> int:
        return int(self.offsets[-1])

    @cached_property
    def tiles(self) -> tuple[Floats32, Ints]:
        """The numbers and the codes as [tile, column, lane], so that a vector spans 64 rows."""
        return _tiled(self.numbers), _tiled(self.codes)

    @cached_property
    def alone(self) -> Mask:
        """The features that are in no block. Only they can take a threshold."""
        return ~np.isin(np.arange(self.feature_count), np.concatenate([[], *self.blocks]))

    @cached_property
    def leads(self) -> Mask:
        """One feature for each weight: of a block, the first."""
        leads = np.ones(self.feature_count, bool)
        for block in self.blocks:
            leads[block[1:]] = False
        return leads

    def pooled(self, values: Floats | Mask) -> Floats:
        """Of [..., feature]: each of a block's features has the block's total."""
        pooled = np.array(values, np.float64)
        for block in self.blocks:
            pooled[..., block] = pooled[..., block].sum(axis=-1, keepdims=True)
        return pooled

    def tied(self, weights: Floats) -> Floats:
        """With one weight for each block. Whoever changed one of its features meant the block, so
        it takes the weight that stands out, of those that are not 0."""
        if not self.blocks:
            return weights
        tied = weights.copy()
        for block in self.blocks:
            if len(own := weights[block][weights[block] > 0]):
                tied[block] = own[np.abs(own - np.median(own)).argmax()]
        return tied / (tied.sum() or 1)

    def take(self, rows: Rows) -> Points:
        return replace(self, numbers=self.numbers[rows], codes=self.codes[rows])

    def shaped(self, shapes: Shapes) -> Points:
        if not shapes:
            return self
        numbers = self.numbers.copy()
        for shape in shapes:
            numbers[:, shape.feature] = shape(numbers[:, shape.feature])
        return replace(self, numbers=numbers)

    def select(self, features: Mask, shapes: Shapes = (), rows: Rows | None = None) -> Points:
        """Some features alone, shaped, of all rows or of `rows`."""
        count, own = self.offsets[0], np.arange(len(self)) if rows is None else rows
        numbers = _cells(self.numbers, own, np.flatnonzero(features[:count]))
        for shape in shapes:
            if features[shape.feature]:
                at = np.count_nonzero(features[: shape.feature])
                numbers[:, at] = shape(numbers[:, at])
        widths = [numbers.shape[1], *np.diff(self.offsets)[features[count:]]]
        codes = _cells(self.codes, own, np.flatnonzero(features[count:]))
        kept = (block[features[block]] for block in self.blocks)
        blocks = tuple(np.cumsum(features)[block] - 1 for block in kept if len(block))
        return Points(numbers, codes, np.cumsum(widths, dtype=np.int32), blocks)

    def places(self, features: Mask) -> Mask:
        """The places of a centre that belong to these features."""
        count = self.offsets[0]
        return np.append(features[:count], np.repeat(features[count:], np.diff(self.offsets)))

    def as_centres(self, rows: Rows) -> Floats32:
        """The centre of a cluster that holds just one row, for each of `rows`."""
        centres = np.zeros((len(rows), self.centre_width), np.float32)
        centres[:, : self.offsets[0]] = self.numbers[rows]
        np.put_along_axis(centres, self.codes[rows] + self.offsets[:-1], 1.0, axis=1)
        return centres

    def distinct_rows(self, enough: int) -> int:
        """How many rows differ. Counting may stop once there are `enough`."""
        for stop in (4 * enough + 64, len(self)):
            cells = np.hstack([self.numbers[:stop].view(np.int32), self.codes[:stop]])
            count = len(np.unique(cells.view(f"V{cells.shape[1] * cells.itemsize}")))
            if count >= enough:
                break
        return count


@kernel
def _cells[T: np.generic](matrix: NDArray[T], rows: Rows, columns: Rows) -> NDArray[T]:
    cells = np.empty((len(rows), len(columns)), matrix.dtype)
    for at in range(len(rows)):
        for j in range(len(columns)):
            cells[at, j] = matrix[rows[at], columns[j]]
    return cells


def _tiled[T: np.generic](matrix: NDArray[T]) -> NDArray[T]:
    rows, columns = matrix.shape
    shape = (-(-rows // LANES), columns, LANES)
    size = shape[0] * columns * LANES
    # A vector load that straddles two cache lines costs two, so start on a line.
    padded = np.zeros(size + 16, matrix.dtype)
    start = -padded.ctypes.data % 64 // matrix.itemsize
    tiles = padded[start : start + size].reshape(shape)
    _fill_tiles(matrix, tiles)
    return tiles


@kernel
def _fill_tiles[T: np.generic](matrix: NDArray[T], tiles: NDArray[T]) -> None:
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            tiles[row // LANES, column, row % LANES] = matrix[row, column]
