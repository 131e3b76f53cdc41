"""Finds groups of rows where an earlier version of the table had next to none."""

import numpy as np
from scipy.special import bdtr

from clustune.engine.base.arrays import Floats32, Mask
from clustune.engine.kernels.kmeans import cluster_means, kmeans, seed_centres
from clustune.engine.kernels.points import Points
from clustune.engine.refresh.version_pair import VersionPair

MOST_GROUPS = 10
FEWEST_ROWS = 5
SMALLEST_SHARE = 0.0002
LEAST_RISE = 5
"""How many times more of the new rows than of the old must lie in a group's place."""
SIGNIFICANCE = 1e-5
SEPARATE = 2.1
"""The least `VersionPair.separation` of two groups."""
EDGE = 0.8
"""Of a cluster's radius. Groups are looked for among the rows beyond it."""
SEEDS = 8
SEEDING_ROWS = 2_000
SETTLING_STEPS = 4


def new_centres(versions: VersionPair) -> list[Floats32]:
    return _Search(versions).run()


class _Search:
    """Adds one centre at a time while the others stay. It looks only at rows that are new."""

    def __init__(self, versions: VersionPair) -> None:
        self.versions, self.rng = versions, np.random.default_rng(0)
        first = len(versions.old_points) if versions.same_rows else 0
        rows = np.arange(first, len(versions.points))
        self.points = versions.points.take(rows) if first else versions.points
        self.groups = versions.expected[rows]
        self.away = versions.own_distances(self.points, versions.before.centres, self.groups)
        self.old_away = versions.old_distances
        self.reach = float(versions.radii.max())
        self.outside = self.away > EDGE * versions.radii[self.groups]
        self.fewest = max(FEWEST_ROWS, SMALLEST_SHARE * len(self.points))

    def run(self) -> list[Floats32]:
        versions, found = self.versions, list[Floats32]()
        while len(found) < MOST_GROUPS and self.outside.sum() >= self.fewest:
            settled = [self._settled(seed) for seed in self._seeds()]
            settled.sort(key=lambda each: -self.away[each[1]].sum())
            new = next((each for each in settled if self._is_new(*each)), None)
            if new is None:
                break
            centre = new[0]
            to_centre = versions.distances_to(self.points, centre)
            self.groups[to_centre < self.away] = versions.before.k + len(found)
            self.away = np.minimum(self.away, to_centre)
            self.old_away = np.minimum(
                self.old_away, versions.distances_to(versions.old_points, centre)
            )
            self.outside &= to_centre > EDGE * self.reach
            found.append(centre)
        return found

    def _seeds(self) -> Floats32:
        weights, p = self.versions.weights, self.versions.p
        pool = self.points.take(self.rng.permutation(np.flatnonzero(self.outside))[:SEEDING_ROWS])
        start = seed_centres(pool, weights, min(SEEDS, len(pool) // 2), p, self.rng)
        return kmeans(pool, weights, start, p).centres

    def _settled(self, centre: Floats32) -> tuple[Floats32, Mask]:
        """The centre with its rows. Scattered outliers are out of each other's reach."""
        for _ in range(SETTLING_STEPS):
            members = self._members(self.points, self.away, centre)
            centre = cluster_means(self.points, members.astype(np.int32) - 1, 1)[0]
        return centre, members

    def _members(self, points: Points, away: Floats32, centre: Floats32) -> Mask:
        return self.versions.distances_to(points, centre) < np.minimum(away, self.reach)

    def _is_new(self, centre: Floats32, members: Mask) -> bool:
        versions = self.versions
        if (rows := int(members.sum())) < self.fewest:
            return False
        old_rows = int(self._members(versions.old_points, self.old_away, centre).sum())
        old_total, total = len(versions.old_points), len(self.points)
        if rows / total < LEAST_RISE * old_rows / old_total:
            return False
        if bdtr(old_rows, old_rows + rows, old_total / (old_total + total)) > SIGNIFICANCE:
            return False
        # The far side of a group that was just found is no further group.
        donor = int(np.bincount(self.groups[members]).argmax())
        groups = np.where(members, -1, self.groups)
        return donor < versions.before.k or (
            bool((groups == donor).any())
            and versions.separation(self.points, groups, -1, donor) >= SEPARATE
        )
