"""Bounded samples of rows in which no small group is lost."""

import numpy as np

from clustune.engine.base.arrays import Ints, Rows

ROWS_A_CLASS = 30


def stratified_sample(groups: Ints, size: int, rng: np.random.Generator, floor: int = 12) -> Rows:
    """About `size` rows, in order: each group's share, but at least `floor` of its rows.

    With very many groups the floor gives way, so that the sample stays within twice `size`.
    """
    if len(groups) <= size:
        return np.arange(len(groups))
    groups = groups - groups.min()
    counts = np.bincount(groups)
    floor = min(floor, max(size // int(np.count_nonzero(counts)), 1))
    quotas = np.minimum(counts, np.maximum(counts * size // len(groups), floor))
    # A stable sort of narrow integers is a radix sort.
    order = np.argsort(groups.astype(np.min_scalar_type(len(counts))), kind="stable")
    starts = np.cumsum(counts) - counts
    places = [
        start + rng.choice(count, quota, replace=False)
        for start, count, quota in zip(starts, counts, quotas, strict=True)
    ]
    rows: Rows = np.sort(order[np.concatenate(places)])
    return rows


def labelled_sample(labels: Ints, size: int, rng: np.random.Generator) -> Rows:
    """Rare classes are kept, and labelled rows fill half the sample if there are that many."""
    known, unknown = np.flatnonzero(labels >= 0), np.flatnonzero(labels < 0)
    wanted = max(size * len(known) // len(labels), size // 2)
    known = known[stratified_sample(labels[known], wanted, rng, ROWS_A_CLASS)]
    others = rng.choice(unknown, min(max(size - len(known), 0), len(unknown)), replace=False)
    return np.sort(np.concatenate([known, others]))
