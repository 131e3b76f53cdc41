"""Carries a clustering to another version of its table, and keeps its clusters' ids.

The weights stay. The centres follow the rows, and clusters are added or joined only on plain
evidence, so that more rows from the same source change next to nothing. A tree of nodes stays
as it is, and only takes the new rows.
"""

from dataclasses import replace

import numpy as np

from clustune.engine.base.arrays import Floats32, Ints
from clustune.engine.base.clustering import Clustering
from clustune.engine.clusterers import clusterer_for
from clustune.engine.encoding.blocks import Directions, Terms
from clustune.engine.encoding.features import MARGIN, NumberFeature
from clustune.engine.encoding.representations import Components, Derivation, PolarPair
from clustune.engine.encoding.space import Space
from clustune.engine.kernels.kmeans import cluster_means, kmeans, seed_centres
from clustune.engine.kernels.tree import clustering_of
from clustune.engine.measures.compare import match_ids
from clustune.engine.measures.rewards import label_reward
from clustune.engine.problem import Problem
from clustune.engine.refresh.new_groups import SEPARATE, new_centres
from clustune.engine.refresh.version_pair import VersionPair

STEADY_SHARE = 0.98
"""Where clusters overlap, k-means slides a long way between partitions that fit equally well.
Unless a cluster has really moved, a run that leaves fewer rows than this in place is dropped."""
DESERTED = 0.25
HOLLOW = 0.05
"""A cluster is gone with less than `DESERTED` of its share, and less than this of its core's."""
FEWEST_EXPECTED = 8
CLOSED_IN = 0.6
"""Two clusters may have run together once their centres are this share of their old distance."""
UNNAMED = -1


def successor(old: Problem, new: Problem, same_rows: bool) -> Problem:
    """`new` in as much of the old space as still serves. Refitted axes would turn under the
    weights, and a refitted scale would change which values count as outliers."""
    turning = any(isinstance(each, Components | PolarPair) for each in old.space.derivations)
    space = old.space
    if not turning or old.space.inputs != new.space.inputs:
        was, space = {f.name: f for f in old.space.numbers}, _on_old_axes(old.space, new)
        numbers = tuple(_scale(was.get(now.name, now), now, same_rows) for now in space.numbers)
        space = space.model_copy(update={"numbers": numbers})
    return Problem(new.definition.model_copy(update={"space": space}), new.columns, new.label)


def _on_old_axes(old: Space, new: Problem) -> Space:
    """The new space with the old one's blocks, where their columns are still of the same sort."""

    def sort(each: Derivation, space: Space) -> object:
        if isinstance(each, Directions):
            return each.column, each.dimensions
        return (each.column, space.inputs[each.column]) if isinstance(each, Terms) else None

    kept = {key: each for each in old.derivations if (key := sort(each, old))}
    derivations = [kept.get(sort(each, new.space), each) for each in new.space.derivations]
    return Space.under(derivations, new.columns) if kept else new.space


def _scale(was: NumberFeature, now: NumberFeature, same_rows: bool) -> NumberFeature:
    """The old one, while all usual values count in full, and new rows fill much of it."""
    start, width = (now.low - was.low) / was.span, now.span / was.span
    serves = start >= -MARGIN and start + width <= 1 + MARGIN and (same_rows or width >= 1 / 2)
    serves |= bool(was.block)  # Its coordinates must keep one scale.
    return was if serves and was.is_date == now.is_date else now


def follow(versions: VersionPair, k: int | None = None, first_id: int = 0) -> Clustering:
    """With `k`, that many clusters. New ones get ids from `first_id` on, past the old ones."""
    problem, before = versions.problem, versions.before
    if before.nodes:
        found = clustering_of(before.nodes, problem.points, before.ids)
    else:
        found = _by_graph(versions, k) if versions.by_graph else _Follower(versions).run(k)
    ids, unnamed = found.ids.copy(), found.ids == UNNAMED
    ids[unnamed] = max(first_id, before.ids.max() + 1) + np.arange(unnamed.sum())
    return rescored(problem, replace(found, ids=ids, reward=before.reward))


def rescored(problem: Problem, found: Clustering) -> Clustering:
    if problem.labels is None:
        return found
    gain = label_reward(problem.wanted, max(found.k, 2))
    return replace(found, reward=gain(found.assignments, found.k))


def _grouped(versions: VersionPair, centres: Floats32, assignments: Ints, ids: Ints) -> Clustering:
    return replace(versions.before, centres=centres, assignments=assignments, ids=ids)


def _by_graph(versions: VersionPair, k: int | None) -> Clustering:
    """One new edge can join two components, so a fresh run counts only if it leaves the rows in
    place. Otherwise a row goes with its nearest old row, or to a new group."""
    before, points, expected = versions.before, versions.points, versions.expected
    new_groups = new_centres(versions)
    wanted = k or max(len(np.unique(expected)) + len(new_groups), 2)
    start = seed_centres(points, versions.weights, wanted, versions.p, np.random.default_rng(0))
    fit = clusterer_for(versions.problem.options)(points, versions.weights, start)
    # The rows of a new group, far from all, have no say in which cluster keeps an id.
    away = versions.own_distances(points, before.centres, expected)
    near = away <= versions.radii[expected]
    found = replace(before, centres=fit.centres, assignments=fit.assignments[near])
    ids = match_ids(replace(before, assignments=expected[near]), found).ids
    kept = np.sum(ids[found.assignments] == before.ids[expected[near]])
    if k or kept >= STEADY_SHARE * near.sum():
        named = np.where(np.isin(ids, before.ids), ids, UNNAMED)
        return _grouped(versions, fit.centres, fit.assignments, named)
    nearest = versions.assign(np.vstack([before.centres, *new_groups]))
    groups = np.where(~near & (nearest >= before.k), nearest, expected)
    filled, assignments = _compact(groups, before.k + len(new_groups))
    ids = np.append(before.ids, [UNNAMED] * len(new_groups)).astype(np.int32)[filled]
    return _grouped(versions, cluster_means(points, assignments, len(filled)), assignments, ids)


class _Follower:
    def __init__(self, versions: VersionPair) -> None:
        self.versions, self.points = versions, versions.points
        self.place = {each: at for at, each in enumerate(versions.before.ids.tolist())}

    def run(self, k: int | None) -> Clustering:
        groups = self._with_new_groups()
        while pair := self._one_group(groups, new_groups=True):
            groups = self._joined(groups, *pair)
        refitted = self._refitted(groups)
        steady = np.mean(groups.ids[groups.assignments] == refitted.ids[refitted.assignments])
        if steady >= STEADY_SHARE or self._has_drifted(groups):
            groups = refitted
        while pair := self._one_group(groups, new_groups=False):
            groups = self._joined(groups, *pair)
        return self._completed(self._resized(groups, k or max(groups.k, 2)))

    def _around(self, centres: Floats32, ids: Ints) -> Clustering:
        """Centres that get no row are dropped."""
        filled, assignments = _compact(self.versions.assign(centres), len(centres))
        return _grouped(self.versions, centres[filled], assignments, ids[filled])

    def _with_new_groups(self) -> Clustering:
        """A deserted cluster leaves its id to the largest new group nearby, if there is one."""
        versions, before = self.versions, self.versions.before
        centres = np.vstack([before.centres, *new_centres(versions)])
        ids = np.append(before.ids, [UNNAMED] * (len(centres) - before.k)).astype(np.int32)
        groups = _grouped(self.versions, centres, versions.assign(centres), ids)
        kept, apart = np.ones(groups.k, bool), versions.apart(centres)
        np.fill_diagonal(apart, np.inf)
        parents = apart[:, : before.k].argmin(axis=1)
        for old in self._deserted(groups):
            kept[old] = False
            heirs = (ids == UNNAMED) & (parents == old) & (apart[old] < apart[old, parents[old]])
            if heirs.any():
                ids[np.argmax(heirs * groups.sizes)] = ids[old]
        kept |= not kept.any()
        return self._around(centres[kept], ids[kept])

    def _deserted(self, groups: Clustering) -> list[int]:
        versions, before = self.versions, self.versions.before
        scale = len(self.points) / len(versions.old_points)
        away = versions.own_distances(self.points, groups.centres, groups.assignments)
        expected, deserted = scale * before.sizes, []
        for old in np.flatnonzero(groups.sizes[: before.k] < DESERTED * expected).tolist():
            core = np.median(versions.old_distances[before.assignments == old]) + 1e-6
            left = away[groups.assignments == old]
            hollow = np.sum(left <= core) < HOLLOW * expected[old] / 2
            if not len(left) or (hollow and expected[old] >= FEWEST_EXPECTED):
                deserted.append(old)
        return deserted

    def _one_group(self, groups: Clustering, new_groups: bool) -> tuple[int, int] | None:
        """Two neighbours with no gap between them: one is new, or they had a gap before."""
        versions, ids = self.versions, groups.ids.tolist()
        if groups.k <= 2:
            return None
        apart = versions.apart(groups.centres)
        np.fill_diagonal(apart, np.inf)
        for one, other in enumerate(apart.argmin(axis=1).tolist()):
            suspect = ids[one] == UNNAMED
            if not new_groups:
                suspect = self._closed_in(ids[one], ids[other], apart[one, other])
            if suspect and (
                versions.separation(self.points, groups.assignments, one, other) < SEPARATE
            ):
                return one, other
        return None

    def _closed_in(self, one: int, other: int, distance: float) -> bool:
        if UNNAMED in (one, other):
            return False
        versions, pair = self.versions, [self.place[one], self.place[other]]
        return bool(
            distance < CLOSED_IN * versions.apart(versions.before.centres[pair])[0, 1]
            and versions.old_sizes[pair].min() >= FEWEST_EXPECTED
            and versions.separation(versions.old_points, versions.before.assignments, *pair)
            >= SEPARATE
        )

    def _joined(self, groups: Clustering, one: int, other: int) -> Clustering:
        """Under the id of the one that was larger in the old table."""

        def seniority(at: int) -> int:
            old = self.place.get(int(groups.ids[at]))
            return 0 if old is None else int(self.versions.old_sizes[old])

        keeper, joiner = sorted((one, other), key=seniority, reverse=True)
        assignments = np.where(groups.assignments == joiner, keeper, groups.assignments)
        centres = groups.centres.copy()
        centres[keeper] = cluster_means(self.points, assignments.astype(np.int32), groups.k)[keeper]
        return self._around(np.delete(centres, joiner, axis=0), np.delete(groups.ids, joiner))

    def _refitted(self, groups: Clustering) -> Clustering:
        fit = kmeans(self.points, self.versions.weights, groups.centres, self.versions.p)
        lost_one = len(fit.centres) < groups.k
        return (
            groups
            if lost_one
            else _grouped(self.versions, fit.centres, fit.assignments, groups.ids)
        )

    def _has_drifted(self, groups: Clustering) -> bool:
        means = cluster_means(self.points, groups.assignments, groups.k)
        return any(
            self.versions.drift(self.place[each], mean, size)[1]
            for each, mean, size in zip(groups.ids.tolist(), means, groups.sizes, strict=True)
            if each != UNNAMED
        )

    def _resized(self, groups: Clustering, k: int) -> Clustering:
        versions = self.versions
        while groups.k > k:
            sizes = groups.sizes.astype(np.float64)
            costs = versions.apart(groups.centres) ** 2 / (1 / sizes + 1 / sizes[:, None])
            np.fill_diagonal(costs, np.inf)
            groups = self._joined(groups, *divmod(int(costs.argmin()), groups.k))
        if groups.k < k:
            rng = np.random.default_rng(0)
            start = seed_centres(self.points, versions.weights, k, versions.p, rng, groups.centres)
            ids = np.append(groups.ids, [UNNAMED] * (k - groups.k)).astype(np.int32)
            groups = self._refitted(self._around(start, ids))
        return groups

    def _completed(self, groups: Clustering) -> Clustering:
        """Centres get their rows' means in the columns that have no weight, new ones among them."""
        idle = self.points.places(self.versions.weights == 0)
        means = cluster_means(self.points, groups.assignments, groups.k)
        return self._around(np.where(idle, means, groups.centres), groups.ids)


def _compact(assignments: Ints, k: int) -> tuple[Ints, Ints]:
    """The positions that have rows, and the assignments counted among those."""
    filled = np.bincount(assignments, minlength=k) > 0
    positions = np.cumsum(filled, dtype=np.int32) - 1
    return np.flatnonzero(filled).astype(np.int32), positions[assignments]
