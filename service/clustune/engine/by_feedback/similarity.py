"""How alike two partitions of the same rows are: the adjusted Rand index, many pairs at a time."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from clustune.engine.base.arrays import Floats, Floats32, Ints, Rows
from clustune.engine.base.compiled import kernel

type Groups = NDArray[np.int16]
"""[partition, row]: the row's group, from 0."""

MOST_GROUPS_AS_BITS = 12
"""Up to here, intersecting every two groups as bit sets is quicker than a pass over the rows."""


class Partitions(NamedTuple):
    """Partitions of the same rows, ready to be compared."""

    groups: Groups
    sizes: Floats
    """[partition, group]"""
    bits: NDArray[np.uint64]
    """[partition, group, word]: the group's rows as a bit set, unless there are too many groups."""

    @classmethod
    def of(cls, partitions: Iterable[Ints] | Groups, rows: int) -> Partitions:
        listed = partitions if isinstance(partitions, np.ndarray) else list(partitions)
        groups = np.asarray(listed, np.int16).reshape(-1, rows)
        return cls(groups, *_sizes_and_bits(groups))

    @property
    def planes(self) -> int:
        return max(self.sizes.shape[1] - 1, 1).bit_length()

    def joined(self, others: Partitions) -> Partitions:
        if self.sizes.shape[1] == others.sizes.shape[1]:
            return Partitions._make(map(np.concatenate, zip(self, others, strict=True)))  # type: ignore[arg-type]
        return Partitions.of(np.concatenate([self.groups, others.groups]), self.groups.shape[1])

    def take(self, which: Rows | slice) -> Partitions:
        return Partitions(self.groups[which], self.sizes[which], self.bits[which])


def to_bit_planes(partitions: Partitions) -> NDArray[np.uint8]:
    """[bit, partition, byte]: the stored form."""
    groups = partitions.groups
    return np.array(
        [np.packbits(groups & 1 << bit != 0, axis=1) for bit in range(partitions.planes)]
    )


def from_bit_planes(planes: NDArray[np.uint8], rows: int) -> Partitions:
    groups = np.zeros((planes.shape[1], rows), np.int16)
    for bit, plane in enumerate(np.unpackbits(planes, axis=2, count=rows)):
        groups |= plane.astype(np.int16) << bit
    return Partitions.of(groups, rows)


def similarities(first: Partitions, second: Partitions) -> Floats32:
    """[first, second]: 1 for the same partition, and about 0 for unrelated ones."""
    return _adjusted_rand(*first, *second)


@intrinsic  # type: ignore[untyped-decorator]
def _bit_count(_context: Any, word: Any) -> Any:
    return word(word), lambda _c, builder, _s, arguments: builder.ctpop(arguments[0])


@kernel
def _sizes_and_bits(partitions: Groups) -> tuple[Floats, NDArray[np.uint64]]:
    count, rows = partitions.shape
    groups = partitions.max() + 1 if count else 1
    sizes = np.zeros((count, groups))
    as_bits = groups <= MOST_GROUPS_AS_BITS
    bits = np.zeros((count, groups if as_bits else 0, (rows + 63) // 64), np.uint64)
    for at in range(count):
        for row in range(rows):
            group = np.uint64(partitions[at, row])
            if as_bits:
                bits[at, group, row >> 6] |= np.uint64(1) << np.uint64(row & 63)
            else:
                sizes[at, group] += 1
        for i in range(bits.shape[1]):
            for word in range(bits.shape[2]):
                sizes[at, i] += _bit_count(bits[at, i, word])
    return sizes, bits


@kernel
def _adjusted_rand(
    first: Groups,
    first_sizes: Floats,
    first_bits: NDArray[np.uint64],
    second: Groups,
    second_sizes: Floats,
    second_bits: NDArray[np.uint64],
) -> Floats32:
    rows = first.shape[1]
    first_pairs = (first_sizes * first_sizes).sum(axis=1) - rows
    second_pairs = (second_sizes * second_sizes).sum(axis=1) - rows
    width = second_sizes.shape[1]
    as_bits = first_bits.shape[1] > 0 and second_bits.shape[1] > 0
    counts = np.zeros(first_sizes.shape[1] * width, np.int64)
    left = np.zeros(width, np.int64)
    result = np.empty((len(first), len(second)), np.float32)
    for a in range(len(first)):
        for b in range(len(second)):
            squares = 0
            if as_bits:
                # The last row and column of the table of counts follow from the groups' sizes.
                for j in range(width):
                    left[j] = second_sizes[b, j]
                for i in range(first_bits.shape[1] - 1):
                    rest = int(first_sizes[a, i])
                    for j in range(width - 1):
                        if rest == 0:
                            break
                        shared = 0
                        for word in range(first_bits.shape[2]):
                            both = first_bits[a, i, word] & second_bits[b, j, word]
                            shared += np.int64(_bit_count(both)).item()
                        squares += shared * shared
                        rest -= shared
                        left[j] -= shared
                    squares += rest * rest
                    left[width - 1] -= rest
                for j in range(width):
                    squares += left[j] * left[j]
            else:
                for row in range(rows):
                    counts[np.uint64(first[a, row] * width + second[b, row])] += 1
                for row in range(rows):
                    cell = np.uint64(first[a, row] * width + second[b, row])
                    squares += counts[cell] * counts[cell]
                    counts[cell] = 0
            by_chance = first_pairs[a] * second_pairs[b] / (rows * (rows - 1))
            room = (first_pairs[a] + second_pairs[b]) / 2 - by_chance
            result[a, b] = (squares - rows - by_chance) / room if room > 0 else 1
    return result
