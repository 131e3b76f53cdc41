"""Folds the log's orders into constraints. A later order replaces one that it contradicts."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from clustune.engine.base.arrays import Mask
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import MOST_NODES
from clustune.engine.base.options import Condition, OrderSubject
from clustune.engine.encoding.conditions import condition_node, condition_words
from clustune.engine.log import Answer
from clustune.engine.measures.compare import match_ids
from clustune.engine.orders import edits
from clustune.engine.orders.constraints import AT_SET_UP, Constraints
from clustune.engine.orders.drafts import Draft
from clustune.engine.orders.enforcer import Enforcer
from clustune.engine.problem import Problem
from clustune.errors import ConflictError, InvalidInputError

MOST_COLUMNS_THAT_MATTER = 64


class OrderBook:
    """Remembers its last fold, since a log mostly grows at its end."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._folded: list[tuple[int, Constraints]] = []

    def set_up(self) -> Constraints:
        """What the session's options ask for. It raises if that cannot be met."""
        problem, options = self.problem, self.problem.options
        allowed = np.ones(len(problem.space.names), bool)
        bare = Constraints(allowed, problem.k if problem.k_is_fixed else None)
        orders = _Orders(problem, bare, AT_SET_UP, None)
        orders.use(*(column for column in options.matters if column in problem.space.inputs))
        if options.min_share:
            orders.resize(None, options.min_share)
        return orders.now

    def fold(self, log: Sequence[Answer]) -> list[Constraints]:
        """Before the log, and after each of its answers. One that cannot be met is passed over."""
        known = self._folded or [(0, self._first())]
        folded = known[:1]
        for place, answer in enumerate(log):
            if len(known) > place + 1 and known[place + 1][0] == answer.digest:
                folded.append(known[place + 1])
                continue
            known, before = [], folded[-1][1]
            try:
                after = self.after(before, answer, place)
            except (ConflictError, InvalidInputError) as error:
                after = replace(before, edited=None, unmet=before.unmet | {place: str(error)})
            folded.append((answer.digest, after))
        self._folded = folded
        return [constraints for _, constraints in folded]

    def after(self, before: Constraints, answer: Answer, place: int) -> Constraints:
        orders = _Orders(self.problem, replace(before, edited=None), place, answer)
        answer.said.order(orders)
        return orders.now

    def _first(self) -> Constraints:
        try:
            return self.set_up()
        except ConflictError as error:
            allowed = np.ones(len(self.problem.space.names), bool)
            return Constraints(allowed, None, unmet=frozendict({AT_SET_UP: str(error)}))


class _Orders:
    """Carries out one answer. Of another session's, only a rule and a left-out column bind."""

    def __init__(
        self, problem: Problem, before: Constraints, place: int, answer: Answer | None
    ) -> None:
        self.problem, self.now, self.place, self.answer = problem, before, place, answer
        self.binds = answer is None or not answer.reused

    def keep(self, clustering_id: str, cluster: int) -> None:
        if self.binds:
            self._keep(self._shown(clustering_id), cluster, "Keep this cluster")

    def _keep(self, clustering: Clustering, cluster: int, words: str) -> None:
        self._lock(clustering, [cluster], words)
        free = Enforcer(self.problem, self.now).free
        if self.now.k is not None:
            locks = self.now.locks
            own = len(free) > 0 and all(lock.is_exact for lock in locks.each)
            self._set(k=max(self.now.k, len(locks) + own) if len(free) else len(locks))
        self._make_room()

    def merge(self, clustering_id: str, cluster: int, other: int) -> None:
        def edit(shown: Clustering) -> Clustering:
            places = shown.ids.tolist()
            return edits.merged(self.problem, shown, places.index(cluster), places.index(other))

        self._edit(clustering_id, edit, lambda _: [cluster], "Keep the merged cluster")

    def split(
        self, clustering_id: str, cluster: int, by: Sequence[str], into: int, at: float | str | None
    ) -> None:
        def edit(shown: Clustering) -> Clustering:
            place = shown.ids.tolist().index(cluster)
            return edits.split(self.problem, self.now, shown, place, by, into, at)

        self._check_allowed(self._features(by), "split by")
        words = "Keep the parts of the split apart"
        self._edit(clustering_id, edit, lambda new: [cluster, *new], words)

    def set_apart(self, clustering_id: str, conditions: Sequence[Condition]) -> None:
        def edit(shown: Clustering) -> Clustering:
            return edits.set_apart(self.problem, shown, conditions)

        self._check_allowed(self._features([each.column for each in conditions]), "set apart by")
        for condition in conditions:
            condition_node(self.problem.space, condition)
        rule = " and ".join(condition_words(self.problem.space, each) for each in conditions)
        words = f"Keep the rows with {rule} as a cluster"
        if self.binds:
            self._edit(clustering_id, edit, lambda new: new, words)
        else:  # It is about its source's result, which has the cluster already.
            edited = edit(shown := self._shown(clustering_id))
            matched = match_ids(shown, edited)
            self._keep(matched, int(matched.ids[~np.isin(edited.ids, shown.ids)][0]), words)

    def release(self, clustering_id: str, cluster: int) -> None:
        if self.binds and self.now.locks:
            assert self.answer is not None
            shown, locks = self.answer.shown[clustering_id], self.now.locks
            shared = locks.shared(shown.assignments, shown.k)[:, 1:]
            inside = shared[shown.ids == cluster][0] > shared.sum(axis=0) / 2
            self._unlock(locks.orders_of(inside))
            self._make_room()

    def use(self, *columns: str) -> None:
        if not columns or (not self.binds and {*columns} <= {*self.now.matters}):
            return
        self.release_column(*columns)
        self._set(named=(*self.now.named, *columns))
        if self.binds:
            self._set(matters=(*self.now.matters, *columns))
            if len(self.now.matters) > MOST_COLUMNS_THAT_MATTER:
                raise ConflictError(
                    f"At most {MOST_COLUMNS_THAT_MATTER} columns can be said to matter. To use "
                    "only certain columns, start a session with those as its `columns`."
                )
            for column in columns:
                self._note("matters", column, f"{column} matters")
            self._require(f"{', '.join(map(repr, columns))} cannot be made to move enough rows")

    def leave_out(self, column: str) -> None:
        gone = self.problem.space.features_of(column)
        if not (self.now.allowed & ~gone).any():
            raise ConflictError(
                f"{column!r} is still used, because that would leave out every column. Release "
                "or undo an earlier order on a column first."
            )
        space, allowed = self.problem.space, self.now.allowed & ~gone
        idle = [name for name in self.now.named if not (space.features_of(name) & allowed).any()]
        self.release_column(*idle)
        self._set(allowed=allowed)
        self._note("ignore", column, f"Leave {column} out")
        if (draft := self.now.locks.draft) and (draft.used & gone).any():
            self._unlock_users_of(draft, gone)
        self._make_room()

    def release_column(self, *columns: str) -> None:
        now, about = self.now, {(kind, name) for kind in ("matters", "ignore") for name in columns}
        orders = frozendict({key: each for key, each in now.orders.items() if key not in about})
        self._set(
            orders=orders,
            allowed=~self._features([name for kind, name in orders if kind == "ignore"]),
            matters=tuple(name for name in now.matters if name not in columns),
            named=tuple(name for name in now.named if name not in columns),
        )

    def resize(self, k: int | None, min_share: float | None) -> None:
        if k is not None:
            self._set(k=k, asked_k=k)
            self._note("k", "", f"Make {k} clusters")
        if min_share is not None:
            self._set(min_share=min_share)
            self._note("min_share", "", f"No cluster has under {100 * min_share:g}% of the rows")
            if not min_share:
                left = {key: o for key, o in self.now.orders.items() if key[0] != "min_share"}
                self._set(orders=frozendict(left))
            if self.now.locks:
                small = self.now.locks.sizes < self.now.fewest(len(self.problem.points))
                self._unlock(self.now.locks.orders_of(small))
        if (count := self.now.k or 2) * self.now.min_share > 1:
            raise ConflictError(
                f"{count} clusters cannot each hold {100 * self.now.min_share:g}% of the rows. "
                "Lower k or `min_share`."
            )
        size = f" of at least {100 * self.now.min_share:g}% each" if self.now.min_share else ""
        self._require(f"The rows cannot be made into {self.now.k or self.problem.k} clusters{size}")

    def _edit(
        self,
        clustering_id: str,
        edit: Callable[[Clustering], Clustering],
        locked: Callable[[list[int]], list[int]],
        words: str,
    ) -> None:
        """The edited clustering is shown as it is, so the orders that it breaks are replaced."""
        if not self.binds:
            return
        assert self.answer is not None
        shown, problem = self._shown(clustering_id), self.problem
        edited = self.answer.edited or edit(shown)
        if edited.sizes.min() < self.now.fewest(len(problem.points)):
            raise ConflictError(
                f"That would leave a cluster of {edited.sizes.min():,} rows, which is under the "
                f"smallest share, {100 * self.now.min_share:g}%. Lower `min_share` first."
            )
        self._lock(edited, locked(np.setdiff1d(edited.ids, shown.ids).tolist()), words)
        self._unlock(
            self.now.locks.orders_of(self.now.locks.broken_by(edited.assignments, edited.k))
        )
        self._set(k=edited.k, edited=edited, locks=self.now.locks.as_in(edited))
        self._note("k", "", f"Make {edited.k} clusters")
        self._drop_matters(Enforcer(problem, self.now).short(Draft.of(edited)))
        self._set(witness=Draft.of(edited))

    def _lock(self, clustering: Clustering, ids: list[int], words: str) -> None:
        places = np.flatnonzero(np.isin(clustering.ids, ids)).tolist()
        if not places:
            raise ConflictError("The table no longer has such rows.")
        if (smallest := clustering.sizes[places].min()) < self.now.fewest(len(self.problem.points)):
            raise ConflictError(
                f"That cluster's {smallest:,} rows are under the smallest share, "
                f"{100 * self.now.min_share:g}%. Lower `min_share` first."
            )
        locks = self.now.locks.adding(self.problem, clustering, places, self.place)
        if locks.draft and len(locks.draft.tree) > MOST_NODES // 2:
            raise ConflictError("Too many edits are in force. Release some clusters first.")
        self._note("cluster", str(self.place), words)
        self._set(locks=locks)
        self._unlock(set())

    def _unlock(self, orders: set[int]) -> None:
        locks = self.now.locks.without(self.problem, orders)
        standing = {
            key: each
            for key, each in self.now.orders.items()
            if key[0] != "cluster" or each[0] in locks.orders
        }
        self._set(locks=locks, orders=frozendict(standing))

    def _unlock_users_of(self, draft: Draft, gone: Mask) -> None:
        """A lock outlasts a column only if it has the same rows without it."""
        locks, left = self.now.locks, [node.weights * ~gone for node in draft.tree]
        if self.problem.by_members or not all(weights.any() for weights in left):
            self._unlock(locks.orders)
            return
        tree = tuple(replace(n, weights=w / w.sum()) for n, w in zip(draft.tree, left, strict=True))
        without = Draft.walked(tree, self.problem.points)
        moved = without.leaves != draft.leaves
        changed = np.isin(1 + np.arange(len(locks)), [without.leaves[moved], draft.leaves[moved]])
        self._set(locks=replace(locks, draft=without))
        self._unlock(locks.orders_of(changed))

    def _make_room(self) -> None:
        """Columns that can no longer matter beside this order give way to it."""
        while not self._witnessed() and self.now.matters:
            self._drop_matters(np.arange(len(self.now.matters)) == 0)
        self._require("No clustering meets this order")

    def _drop_matters(self, dropped: Mask) -> None:
        names = {name for name, gone in zip(self.now.matters, dropped, strict=True) if gone}
        orders = {
            key: o
            for key, o in self.now.orders.items()
            if key[0] != "matters" or key[1] not in names
        }
        matters = tuple(name for name in self.now.matters if name not in names)
        self._set(matters=matters, orders=frozendict(orders))

    def _witnessed(self) -> bool:
        """Whether a clustering is known that meets the constraints, or can be made."""
        if not self.now.reshapes:
            return True
        enforcer, witness = Enforcer(self.problem, self.now), self.now.witness
        if witness and enforcer.holds(witness):
            return True
        shown = [*self.answer.shown.values()] if self.answer else []
        found = next(filter(None, map(enforcer.apply, shown)), None) or enforcer.from_scratch()
        self._set(witness=found and found.tidied(self.problem))
        return found is not None

    def _require(self, failure: str) -> None:
        if not self._witnessed():
            others = {words for place, words in self.now.orders.values() if place != self.place}
            beside = (
                f" beside these orders: {'; '.join(sorted(others))}. Release one first"
                if others
                else ""
            )
            raise ConflictError(f"{failure}{beside}.")

    def _shown(self, clustering_id: str) -> Clustering:
        assert self.answer is not None
        shown = self.answer.shown[clustering_id]
        self._check_allowed(shown.weights > 0, "build on a clustering that uses")
        return shown

    def _features(self, columns: Sequence[str]) -> Mask:
        none = np.zeros(len(self.problem.space.names), bool)
        features: Mask = np.any([none, *map(self.problem.space.features_of, columns)], axis=0)
        return features

    def _check_allowed(self, features: Mask, doing: str) -> None:
        if self.binds and (banned := np.flatnonzero(features & ~self.now.allowed)).size:
            name = self.problem.space.names[banned[0]]
            raise ConflictError(
                f"You cannot {doing} {name!r}, which is left out. Release that column first."
            )

    def _note(self, kind: OrderSubject, name: str, words: str) -> None:
        self._set(orders=self.now.orders | {(kind, name): (self.place, words)})

    def _set(self, **changes: Any) -> None:
        self.now = replace(self.now, **changes)
