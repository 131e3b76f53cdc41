"""Connected components of rows, by union-find."""

import numpy as np

from clustune.engine.base.arrays import Ints
from clustune.engine.base.compiled import inlined, kernel


@inlined
def _root(parents: Ints, row: int) -> int:
    while parents[row] != row:
        parents[row] = parents[parents[row]]
        row = parents[row]
    return row


@kernel
def last_link_with(links: Ints, rows: int, k: int, smallest: int) -> int:
    """The most links, taken in order, that leave k components of `smallest` rows; -1 if none."""
    parents, sizes = np.arange(rows, dtype=np.int32), np.ones(rows, np.int32)
    large = rows if smallest == 1 else 0
    used = 0 if large >= k else -1
    for at in range(len(links)):
        first, second = _root(parents, links[at, 0]), _root(parents, links[at, 1])
        if first != second:
            large -= int(sizes[first] >= smallest) + int(sizes[second] >= smallest)
            parents[second] = first
            sizes[first] += sizes[second]
            large += int(sizes[first] >= smallest)
        if large >= k:
            used = at + 1
    return used


def components(links: Ints, tree: Ints, rows: int, most: int) -> Ints:
    """Each row's component, largest first. Those past the first `most` join the nearest of them,
    along `tree`, a spanning tree whose links come shortest first."""
    parents, cluster_of = np.arange(rows, dtype=np.int32), np.full(rows, -1, np.int32)
    _join(links, parents, cluster_of)
    roots, sizes = np.unique(parents, return_counts=True)
    largest = roots[np.argsort(-sizes, kind="stable")[:most]]
    cluster_of[largest] = np.arange(len(largest))
    _join(tree, parents, cluster_of)
    return cluster_of[parents]


@kernel
def _join(links: Ints, parents: Ints, cluster_of: Ints) -> None:
    """Follow every link but those between two clusters, and leave each row under its root."""
    for at in range(len(links)):
        first, second = _root(parents, links[at, 0]), _root(parents, links[at, 1])
        if cluster_of[second] < 0:
            parents[second] = first
        elif cluster_of[first] < 0:
            parents[first] = second
    for row in range(len(parents)):
        parents[row] = _root(parents, row)
