"""The rows that orders hold in place: kept and merged clusters, and the parts of splits."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from clustune.engine.base.arrays import Floats, Ints, Mask
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import BELOW
from clustune.engine.measures.rewards import contingency
from clustune.engine.orders.drafts import Draft
from clustune.engine.problem import Problem

FREE = 0


class Cause(NamedTuple):
    order: int
    """Its place in the log."""
    part: int | None = None
    """Of a split. Other orders hold their cluster to exactly its rows."""


class Lock(NamedTuple):
    """Rows that stay together, and apart from those of every other lock."""

    id: int
    causes: frozenset[Cause]

    @property
    def is_exact(self) -> bool:
        """Otherwise free rows may join it."""
        return any(cause.part is None for cause in self.causes)


@dataclass(frozen=True, eq=False)
class Locks:
    each: tuple[Lock, ...] = ()
    draft: Draft | None = None
    """Sends a row to leaf `FREE`, or to leaf i + 1 for lock i."""

    def __len__(self) -> int:
        return len(self.each)

    @property
    def orders(self) -> set[int]:
        return {cause.order for lock in self.each for cause in lock.causes}

    @property
    def sizes(self) -> Ints:
        assert self.draft is not None
        return np.bincount(self.draft.leaves, minlength=len(self) + 1)[1:].astype(np.int32)

    def shared(self, assignments: Ints, k: int, leaves: Ints | None = None) -> Floats:
        """[cluster, leaf]: the rows that have both. `leaves` are those of a sample's rows."""
        if leaves is None:
            leaves = self.draft.leaves if self.draft else np.zeros(len(assignments), np.int32)
        return contingency(assignments, k, leaves, len(self) + 1)

    def broken_by(self, assignments: Ints, k: int, leaves: Ints | None = None) -> Mask:
        """The locks that do not hold in a partition. Of two that share a cluster, neither does."""
        present = self.shared(assignments, k, leaves) > 0
        locked = present[:, 1:]
        crowded = (locked & (locked.sum(axis=1) > 1)[:, None]).any(axis=0)
        joined = (locked & present[:, :1]).any(axis=0) & [lock.is_exact for lock in self.each]
        broken: Mask = (locked.sum(axis=0) > 1) | crowded | joined
        return broken

    def without(self, problem: Problem, orders: Collection[int]) -> Self:
        if not orders:
            return self
        assert self.draft is not None
        left = [
            lock._replace(causes=frozenset(c for c in lock.causes if c.order not in orders))
            for lock in self.each
        ]
        stays = np.array([bool(lock.causes) for lock in left])
        draft = self.draft.relabelled([FREE, *np.cumsum(stays) * stays]).tidied(problem)
        each = tuple(lock for lock in left if lock.causes)
        return type(self)(each, draft if each else None)

    def orders_of(self, which: Mask) -> set[int]:
        return {cause.order for at in np.flatnonzero(which) for cause in self.each[at].causes}

    def adding(
        self, problem: Problem, clustering: Clustering, clusters: Sequence[int], order: int
    ) -> Self:
        """Lock one cluster exactly, or several as the parts of a split. They go by position.

        A part that lies within them hands its duty to stay apart on to them. Any other order that
        holds some of their rows is replaced.
        """
        shared = self.shared(clustering.assignments, clustering.k)[:, 1:]
        within, contradicted = shared[list(clusters)], set[int]()
        causes = [
            {Cause(order, part if len(clusters) > 1 else None)} for part in range(len(within))
        ]
        overlapped = within.any(axis=0)
        for at in np.flatnonzero(overlapped):
            is_inside = within[:, at].sum() == shared[:, at].sum()
            for cause in self.each[at].causes:
                if cause.part is None or not is_inside:
                    contradicted.add(cause.order)
                for heir in np.flatnonzero(within[:, at]):
                    causes[heir].add(cause)
        for own in causes:
            orders = [cause.order for cause in own]
            contradicted |= {each for each in orders if orders.count(each) > 1}

        staying = [lock for lock, gone in zip(self.each, overlapped, strict=True) if not gone]
        leaves = np.full(clustering.k, FREE)
        leaves[list(clusters)] = 1 + len(staying) + np.arange(len(clusters))
        draft = Draft.of(clustering).relabelled(leaves)
        if self.draft and staying:
            kept = np.where(overlapped, BELOW, np.cumsum(~overlapped))
            draft = self.draft.relabelled([BELOW, *kept], draft)
        for cluster, own in zip(clusters, causes, strict=True):
            taken, its_id = {lock.id for lock in staying}, int(clustering.ids[cluster])
            staying.append(Lock(max(taken) + 1 if its_id in taken else its_id, frozenset(own)))
        return type(self)(tuple(staying), draft.tidied(problem)).without(problem, contradicted)

    def as_in(self, clustering: Clustering) -> Self:
        """Under the ids of a clustering in which they all hold."""
        homes = self.shared(clustering.assignments, clustering.k)[:, 1:].argmax(axis=0)
        pairs = zip(self.each, clustering.ids[homes].tolist(), strict=True)
        return replace(self, each=tuple(lock._replace(id=its_id) for lock, its_id in pairs))

    def naming(self, clustering: Clustering) -> Clustering:
        """With each locked cluster under its lock's id."""
        if not self:
            return clustering
        ids = clustering.ids.copy()
        homes = self.shared(clustering.assignments, clustering.k)[:, 1:].argmax(axis=0)
        for lock, home in zip(self.each, homes, strict=True):
            ids[ids == lock.id], ids[home] = ids[home], lock.id
        return replace(clustering, ids=ids)
