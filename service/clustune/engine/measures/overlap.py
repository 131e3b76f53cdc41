"""Whether two clusters hold the same rows, by Jaccard's index."""

import numpy as np

from clustune.engine.base.arrays import Floats
from clustune.engine.base.clustering import Clustering
from clustune.engine.measures.rewards import contingency

SAME_CLUSTER = 0.5
"""The overlap from which two clusters count as one. Above it, no cluster can have two matches."""


def jaccards(shared: Floats) -> Floats:
    """From a contingency table: the rows that two clusters share, of those that either has."""
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    overlaps: Floats = shared / np.maximum(either, 1)
    return overlaps


def same_clusters(one: Clustering, other: Clustering) -> dict[int, int]:
    """For the ids of `one`, the id under which `other` has those rows, if it has.

    Rows that were appended for one of the two do not count. Of two exact halves, one is the match.
    """
    rows = min(len(one.assignments), len(other.assignments))
    shared = contingency(one.assignments[:rows], one.k, other.assignments[:rows], other.k)
    places = np.argwhere(jaccards(shared) >= SAME_CLUSTER)
    pairs = [(int(one.ids[own]), int(other.ids[theirs])) for own, theirs in places]
    matches: dict[int, int] = {}
    for own, theirs in sorted(pairs, key=lambda pair: (pair[0] != pair[1], pair)):
        if own not in matches and theirs not in matches.values():
            matches[own] = theirs
    return matches
