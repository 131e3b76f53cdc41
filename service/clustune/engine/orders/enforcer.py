"""Changes any clustering as little as it takes to meet the constraints."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from clustune.engine.base.arrays import Floats, Ints, Mask, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import BELOW, Node
from clustune.engine.base.shapes import Shapes
from clustune.engine.clusterers import clusterer_for
from clustune.engine.kernels.kmeans import cluster_means, kmeans
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.tree import walk
from clustune.engine.measures.compare import match_ids
from clustune.engine.measures.validity import centre_distances
from clustune.engine.measures.variances import column_variances, explaining_weights
from clustune.engine.orders.constraints import Constraints
from clustune.engine.orders.dividing import divide, fitting_rows
from clustune.engine.orders.drafts import Draft
from clustune.engine.orders.locks import FREE
from clustune.engine.orders.matters import RAISES, Influence, Raising
from clustune.engine.problem import Problem

RAISING_ITERATIONS = 3
"""Enough to draw centres apart along a raised column, and too few to slide to another grouping."""


def obeying(problem: Problem, constraints: Constraints, clustering: Clustering) -> Clustering:
    """The clustering itself if it meets the constraints, and else the nearest that does."""
    if not constraints.binds:
        return clustering
    enforcer = Enforcer(problem, constraints)
    if enforcer.holds(Draft.of(clustering)):
        return constraints.locks.naming(clustering)
    draft = enforcer.apply(clustering) or constraints.witness
    assert draft is not None, "orders are taken only with a witness"
    found = replace(draft.finished(problem), reward=clustering.reward)
    return constraints.locks.naming(match_ids(clustering, found))


class Enforcer:
    """For the whole table, or for a sample of its `rows`."""

    def __init__(
        self, problem: Problem, constraints: Constraints, rows: Rows | None = None
    ) -> None:
        self.problem, self.constraints, self.locks = problem, constraints, constraints.locks
        self.points = problem.points if rows is None else problem.points.take(rows)
        self.held: Ints = np.zeros(len(self.points), np.int32)
        """Each row's leaf among the locks."""
        if self.locks.draft:
            self.held = self.locks.draft.leaves if rows is None else self.locks.draft.leaves[rows]
        self.free = np.flatnonzero(self.held == FREE)
        self.fewest = constraints.fewest(len(self.points))

    def holds(self, draft: Draft, margin: bool = False) -> bool:
        """Influence is aimed at with a margin, and then counts as met without it."""
        constraints, sizes = self.constraints, np.bincount(draft.leaves)
        if (draft.used & ~constraints.allowed).any():
            return False
        if not constraints.reshapes:
            return True
        return bool(
            constraints.k in (None, np.count_nonzero(sizes))
            and sizes[sizes > 0].min() >= self.fewest
            and not (self.locks and self.locks.broken_by(draft.leaves, len(sizes), self.held).any())
            and not self.short(draft, margin).any()
        )

    def short(self, draft: Draft, margin: bool = False) -> Mask:
        """For each column that matters, whether it moves too few rows."""
        if not self.constraints.matters:
            return np.zeros(0, bool)
        return self._shares(draft) < (1 if margin else (1 + self._influence.bare) / 2)

    def apply(self, clustering: Clustering) -> Draft | None:
        """`clustering` is of the enforcer's rows. None if nothing near it will do."""
        if self.holds(draft := Draft.of(clustering)):
            return draft
        own = Node.of(clustering.weights, clustering.centres, clustering.p, clustering.shapes)
        if (draft.used & ~self.constraints.allowed).any():
            own = self._on_allowed(own, draft.leaves)
            own, draft = self._run(own, draft.leaves, own.shapes)
        return self._raised(own, draft, settle=True) if self.constraints.reshapes else draft

    def from_scratch(self) -> Draft | None:
        """Made from nothing but the constraints."""
        problem, constraints = self.problem, self.constraints
        features, free = constraints.allowed, self.points.take(self.free)
        if constraints.matters:
            features = self._influence.features.any(axis=0)
        parts = max((constraints.k or problem.k) - len(self.locks), 1)
        whole = Node.of(features / features.sum(), self.points.as_centres(np.arange(1)), 1.0)
        tree = divide(problem, free, parts, self.fewest, features) if parts > 1 else None
        if parts > 1 and not tree:
            tree = divide(problem, free, parts, self.fewest, constraints.allowed)
        first = Draft.walked(tree or (whole,), self.points)
        own = first.tree[0] if len(first.tree) == 1 else whole
        if found := self._raised(own, first, settle=True):
            return found
        for node in self._designs(max(parts, 2)):
            if found := self._raised(node, Draft.walked((node,), self.points), settle=False):
                return found
        return None

    def _designs(self, k: int) -> Iterator[Node]:
        if self.constraints.matters and len(self.free):
            yield from self._raising.designs(k)

    def _raised(self, own: Node, draft: Draft, settle: bool) -> Draft | None:
        """Assemble, and while a column that matters falls short, raise its weight and start over.
        `own` is the draft's distance. Unless `settle`, its centres stay where they are."""
        for turn in range(RAISES + 1):
            whole = self._assembled(own, draft)
            if whole is None or not self.constraints.matters:
                return whole
            if (shares := self._shares(whole)).min() >= 1:
                return whole
            if not len(self.free):
                break
            shapes = self._raising.spread(own.shapes, shares < 1) if turn >= 2 else own.shapes
            own = replace(own, weights=self._raising.raised(replace(own, shapes=shapes), shares))
            if settle:
                own, draft = self._run(own, draft.leaves, shapes)
            else:
                draft = Draft.walked((own,), self.points)
        return whole if whole and self.holds(whole) else None

    def _run(self, own: Node, groups: Ints, shapes: Shapes) -> tuple[Node, Draft]:
        """The clusterer on the free rows, from the means of their groups."""
        problem, free = self.problem, self.free if len(self.free) else np.arange(len(self.points))
        rows = free if problem.by_members else fitting_rows(free)
        points, groups = self.points.take(rows).shaped(shapes), _compact(groups[rows])
        start = cluster_means(points, groups, int(groups.max()) + 1)
        if problem.options.clusterer == "kmeans":
            fit = kmeans(points, own.weights, start, own.p, RAISING_ITERATIONS)
        else:
            fit = clusterer_for(problem.options)(points, own.weights, start)
        node = Node.of(own.weights, fit.centres, own.p, shapes)
        draft = Draft.walked((node,), self.points)
        if problem.by_members:
            draft.leaves[rows] = fit.assignments
        return node, draft

    def _on_allowed(self, own: Node, groups: Ints) -> Node:
        """The weight of a column that is left out goes to those that best stand in for it."""
        allowed, points = self.constraints.allowed, self.points.shaped(own.shapes)
        stand_ins = explaining_weights(*column_variances(points, groups), 1, own.p) * allowed
        weights = own.weights * allowed + own.weights[~allowed].sum() * stand_ins / stand_ins.sum()
        return replace(own, weights=weights / weights.sum())

    def _assembled(self, own: Node, draft: Draft) -> Draft | None:
        """The locks, and below them the draft's groups for the free rows: pooled or split until
        they have the right number and size."""
        locks, k, count = self.locks, self.constraints.k, draft.leaf_count
        shared = locks.shared(draft.leaves, count, self.held)
        free, whole = shared[:, FREE].copy(), shared.sum(axis=1).clip(1)
        open_locks = np.flatnonzero([False, *(not lock.is_exact for lock in locks.each)])
        wanted = max(int(np.sum(free > whole / 2)), 1) if k is None else k - len(locks)
        if not len(self.free):
            return self._locked(draft, np.zeros(count, np.int32)) if wanted <= 0 or not k else None
        if wanted < (0 if len(open_locks) else 1):
            return None

        # Groups that the locks have left most whole stand. A remnant joins what it was part of.
        ranked = np.argsort(-free * free / whole, kind="stable")
        standing = [at for at in ranked[:wanted].tolist() if free[at] >= self.fewest]
        standing = standing or ranked[: min(wanted, 1)].tolist()
        leaves = np.zeros(count, np.int32)
        leaves[standing] = 1 + len(locks) + np.arange(len(standing))
        if remnants := [at for at in range(count) if at not in standing]:
            apart = self._apart(own, draft.leaves, count)
            for at in remnants:
                ties = shared[at, open_locks]
                if len(ties) and (not standing or ties.max() > free[at] / 2):
                    leaves[at] = open_locks[ties.argmax()]
                else:
                    leaves[at] = leaves[standing[int(apart[at, standing].argmin())]]
        found: Draft | None = self._locked(draft, leaves)
        for _ in range(wanted - len(standing)):
            found = found and self._with_one_more(own, found)
        if (
            found
            and np.bincount(found.leaves)[1 + len(locks) :].min(initial=self.fewest) < self.fewest
        ):
            return None
        return found

    def _locked(self, draft: Draft, leaves: Ints) -> Draft:
        below = draft.relabelled(leaves)
        if not self.locks.draft:
            return below
        above = Draft(self.locks.draft.tree, self.held)
        return above.relabelled([BELOW, *range(1, len(self.locks) + 1)], below)

    def _with_one_more(self, own: Node, draft: Draft) -> Draft | None:
        """Halve the largest free group that can be halved."""
        sizes, first = np.bincount(draft.leaves, minlength=draft.leaf_count), 1 + len(self.locks)
        for leaf in first + np.argsort(-sizes[first:], kind="stable"):
            points = self.points.take(np.flatnonzero(draft.leaves == leaf))
            like, allowed = (own.weights, own.shapes), self.constraints.allowed
            if halves := divide(self.problem, points, 2, self.fewest, allowed, like):
                below = Draft.walked(halves, self.points).relabelled([leaf, len(sizes)])
                leaves = np.arange(len(sizes))
                return draft.relabelled(np.where(leaves == leaf, BELOW, leaves), below)
        return None

    def _apart(self, own: Node, groups: Ints, count: int) -> Floats:
        """[group, group]"""
        rows = fitting_rows(np.arange(len(groups)))
        means = cluster_means(self.points.take(rows).shaped(own.shapes), groups[rows], count)
        return centre_distances(means, self.points.offsets, own.weights, own.p).astype(np.float64)

    def _shares(self, draft: Draft) -> Floats:
        if self.problem.by_members:
            return self._influence(partial(self.problem.assign, draft.finished(self.problem)))
        return self._influence(partial(walk, draft.tree))

    @cached_property
    def _influence(self) -> Influence:
        return Influence(self.problem, self.constraints.matters)

    @cached_property
    def _raising(self) -> Raising:
        points: Points = self.points.take(fitting_rows(self.free))
        return Raising(self.problem, points, self._influence.features)


def _compact(groups: Ints) -> Ints:
    return np.unique(groups, return_inverse=True)[1].astype(np.int32)
