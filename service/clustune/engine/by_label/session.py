"""A search for the clustering that says most about a label."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clustune.engine.base.arrays import Ints, Mask, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import Tree, dump_tree, load_tree
from clustune.engine.base.packing import Saved, nest, part
from clustune.engine.base.progress import Findings
from clustune.engine.base.shapes import merged
from clustune.engine.by_label.direct import direct_fits
from clustune.engine.by_label.large_tables import finish_on_all_rows, search_rows
from clustune.engine.clusterers import clusterer_for
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.kernels.tree import clustering_of, walk
from clustune.engine.measures.compare import match_ids
from clustune.engine.measures.rewards import label_reward
from clustune.engine.orders.constraints import Constraints
from clustune.engine.orders.enforcer import obeying
from clustune.engine.problem import Problem
from clustune.engine.reuse.reused import ReusedExperience
from clustune.engine.search.loop import Search
from clustune.engine.search.states import Move, State
from clustune.engine.search.strategies import strategy_for
from clustune.engine.search.strategies.adaptive import Adaptive
from clustune.engine.search.strategies.starts import reused_starts
from clustune.engine.search.task import Task

DIRECT_AFTER = 100
"""Evaluations. The direct fits come at a fixed count, so that no budget changes the path."""


class LabelledSearch:
    def __init__(self, problem: Problem, reused: ReusedExperience | None = None) -> None:
        assert problem.labels is not None
        self.problem, self.reused, options = problem, reused, problem.options
        self.rows: Rows | None = search_rows(problem)
        """The sample that is searched, or None for all rows."""
        self._points = problem.points if self.rows is None else problem.points.take(self.rows)
        labels = self._on_sample(problem.labels)
        points = self._points.shaped(problem.shaping.first)
        self.search = Search(
            Task(points, problem.k, options.search_p, labels, problem.shaping),
            clusterer_for(options),
            label_reward(self._on_sample(problem.wanted), problem.k),
            strategy_for(options),
            options.seed,
        )
        if reused:
            search = self.search
            search.suggestions = reused.q_advantages
            if isinstance(search.strategy, Adaptive):
                search.strategy.advantages(search).reuse(reused.by_kind, reused.by_column)
        self.ids: Ints = np.zeros(0, np.int32)
        """Of the clusters of `search.best`."""
        self.direct: Tree = ()
        """The direct fit that was clearly better than the search, if one was."""
        self._to_beat = 0.0
        """The reward from which the search's best counts as better than that."""
        self._direct_at = DIRECT_AFTER
        self._found: tuple[tuple[int, bool], Clustering] | None = None

    def advance(
        self, budget: int, constraints: Constraints, keep_going: Callable[[], bool]
    ) -> Findings:
        search, start, before = (
            self.search,
            self.search.evaluations,
            (self.search.best, self.direct),
        )
        if start < budget:
            self._search_under(constraints)
        while search.evaluations < budget:
            stop = min(budget, self._direct_at) if search.evaluations < self._direct_at else budget
            self._step(stop - search.evaluations)
            if search.evaluations == self._direct_at:
                self.direct, self._to_beat = self._direct_fit(constraints.allowed)
            if not keep_going():
                break
        if search.evaluations >= budget:
            return Findings("finished", self.result(constraints) if start < budget else None)
        is_new = search.best is not before[0] or self.direct is not before[1]
        return Findings("running", self.result(constraints, finished=False) if is_new else None)

    def result(self, constraints: Constraints, finished: bool = True) -> Clustering:
        """The best clustering so far, of all rows and with the gain of all rows."""
        search = self.search
        if self._found is None or self._found[0] != (search.evaluations, finished):
            self._found = (search.evaluations, finished), self._best(finished)
        found = self._found[1]
        obedient = obeying(self.problem, constraints, found)
        return found if obedient is found else self._scored(obedient)

    def _best(self, finished: bool) -> Clustering:
        search, problem = self.search, self.problem
        assert search.best is not None
        leads = bool(self.direct) and self._to_beat > search.best.reward
        first = found = self._named(search.best)
        if self.rows is not None:
            first = found = self._scored(
                replace(found, assignments=walk(found.tree, problem.points))
            )
            if finished and not leads:
                grown = finish_on_all_rows(problem, search.task.k, [search.best, *search.open_list])
                found = max(found, match_ids(found, grown), key=lambda each: each.reward)
        if leads:
            found = match_ids(first, self._scored(clustering_of(self.direct, problem.points)))
        if self.reused and not self.reused.refresh and isinstance(search.strategy, Adaptive):
            past = [self._scored(each) for each in self.reused.rivals if each.k == search.task.k]
            found = max([*past, found], key=lambda each: each.reward)
        if self.reused and self.reused.refresh:
            anchor = self._scored(self.reused.anchor)
            found = anchor if search.evaluations == 1 or anchor.reward >= found.reward else found
        return found

    def _search_under(self, constraints: Constraints) -> None:
        """When its columns or its k have changed, the search starts again from its open list."""
        search, task, allowed = self.search, self.search.task, constraints.allowed
        k = constraints.asked_k or self.problem.k
        had = np.ones(len(allowed), bool) if search.allowed is None else search.allowed > 0
        earlier = self.reused.states if self.reused and not search.evaluations else []
        if changed := k != task.k or (had != allowed).any():
            earlier = [*earlier, *map(self._named, search.open_list)]
            search.reopen([])
            self._aim_at(k, allowed)
            self.direct, self._direct_at = (), search.evaluations + DIRECT_AFTER
        if earlier or changed:
            moves = reused_starts(search.task, [*map(self._start, earlier)], search.rng)
            search.moves = [*moves, *search.strategy.plan(search)]

    def _aim_at(self, k: int, allowed: Mask) -> None:
        search = self.search
        search.allowed = None if allowed.all() else allowed.astype(np.float64)
        search.task, search.reward = (
            replace(search.task, k=k),
            label_reward(self._on_sample(self.problem.wanted), k),
        )

    def _start(self, earlier: Clustering) -> Move:
        """Its largest clusters, under those of its shapes that this search may take."""
        task, fixed = self.search.task, self.problem.shaping.fixed
        is_adaptive = isinstance(self.search.strategy, Adaptive)
        shapes = tuple(s for s in earlier.shapes if is_adaptive and s.feature not in fixed)
        centres = earlier.centres
        if merged(shapes, self.problem.shaping.first) != earlier.shapes:
            groups = earlier.assignments
            groups = groups if len(groups) == len(task.points) else self._on_sample(groups)
            centres = cluster_means(task.on(shapes).points, groups, earlier.k)
        largest = np.sort(np.argsort(-earlier.sizes, kind="stable")[: task.k])
        return Move(earlier.weights, centres[largest], shapes=shapes)

    def _direct_fit(self, allowed: Mask) -> tuple[Tree, float]:
        search, problem = self.search, self.problem
        if not isinstance(search.strategy, Adaptive) or problem.options.clusterer != "kmeans":
            return (), 0.0
        assert search.best is not None
        best: tuple[Tree, float] = (), 0.0
        most = search.best.reward
        for rival in direct_fits(problem, search.task.k, allowed):
            filled, groups = np.unique(walk(rival.tree, self._points), return_inverse=True)
            reward = search.reward(groups.astype(np.int32), len(filled))
            # A fit without one error has met no noise that it could have fitted.
            price = 0.0 if np.isclose(reward, 1) else rival.price
            if len(filled) == search.task.k and reward - price > most:
                best, most = (rival.tree, reward - min(price, 0)), reward - price
        return best

    def _step(self, limit: int) -> None:
        best = self.search.best
        for state in self.search.step(limit):
            # Ids follow every improvement, not every slice, so they don't depend on the slicing.
            if best is None or state.rank > best.rank:
                self.ids, best = self._matched_ids(best, state), state

    def _matched_ids(self, best: State | None, state: State) -> Ints:
        fresh = replace(self._named(state), ids=np.arange(state.k, dtype=np.int32))
        if best:
            return match_ids(self._named(best), fresh).ids
        if self.reused:
            anchor = self.reused.anchor
            sampled = replace(anchor, assignments=self._on_sample(anchor.assignments))
            return match_ids(sampled, fresh).ids
        return fresh.ids

    def _named(self, state: State) -> Clustering:
        shapes, p = merged(state.shapes, self.problem.shaping.first), self.search.task.p
        return Clustering(
            state.weights, state.centres, state.assignments, self.ids, state.reward, p, shapes
        )

    def _scored(self, clustering: Clustering) -> Clustering:
        gain = label_reward(self.problem.wanted, self.search.task.k)
        return replace(clustering, reward=gain(clustering.assignments, clustering.k))

    def _on_sample(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.rows is None else values[self.rows]

    def dump(self) -> dict[str, ArrayLike]:
        search = self.search
        allowed = (
            np.ones(search.task.points.feature_count) if search.allowed is None else search.allowed
        )
        own = {
            "ids": self.ids,
            "k": search.task.k,
            "allowed": allowed > 0,
            "direct_at": self._direct_at,
            "to_beat": self._to_beat,
        }
        return {**own, **nest("direct", dump_tree(self.direct))}  # type: ignore[dict-item]

    def load(self, saved: Saved) -> None:
        """A search of format 1 goes on as it began, without direct fits."""
        self.ids, self.direct = saved["ids"], load_tree(part("direct", saved))
        self._direct_at = int(saved.get("direct_at", 0))
        self._to_beat = float(saved.get("to_beat", 0))
        if "k" in saved:
            self._aim_at(int(saved["k"]), saved["allowed"])
