"""The partition that agrees best with many others, which may be none of them."""

import numpy as np

from clustune.engine.base.arrays import Floats, Ints
from clustune.engine.base.breathing import breathe
from clustune.engine.base.compiled import kernel
from clustune.engine.by_feedback.similarity import Groups
from clustune.engine.kernels.stretches import GATHER_COST, stride

PASSES = 3


def consensus(partitions: Groups, mass: Floats, start: Ints) -> Ints:
    """Climb the mean adjusted Rand index from `start`, keeping its number of groups.

    Each pass moves every row along the index's gradient: to the group that holds the most of its
    companions in the partitions, less what a group of that size holds by chance.
    """
    groups, k = start, int(start.max()) + 1
    width = int(partitions.max()) + 1
    step = stride(len(mass), GATHER_COST * len(mass) * k * (len(start) + GATHER_COST * width))
    for _ in range(PASSES):
        pull = np.zeros((len(start), k))
        for first in range(0, len(mass), step):
            breathe()
            own = slice(first, first + step)
            _add_pulls(partitions[own], mass[own], groups, width, pull)
        moved = pull.argmax(axis=1).astype(np.int32)
        if np.count_nonzero(np.bincount(moved)) < k:
            break
        groups = moved
    return groups


@kernel
def _add_pulls(partitions: Groups, mass: Floats, groups: Ints, width: int, pull: Floats) -> None:
    rows, k = pull.shape
    sizes = np.bincount(groups).astype(np.float64)
    own_pairs = (sizes * sizes).sum() / rows**2
    for at, other in enumerate(partitions):
        shared = np.zeros((width, k))
        for row in range(rows):
            shared[other[row], groups[row]] += 1
        other_pairs = (shared.sum(axis=1) ** 2).sum() / rows**2
        room = (own_pairs + other_pairs) / 2 - own_pairs * other_pairs + 1e-12
        index = ((shared * shared).sum() / rows**2 - own_pairs * other_pairs) / room
        shared = (shared - (other_pairs * (1 - index) + index / 2) * sizes) * mass[at] / room
        for row in range(rows):
            for group in range(k):
                pull[row, group] += shared[other[row], group]
