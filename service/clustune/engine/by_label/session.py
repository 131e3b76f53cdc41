"""A search for the clustering that says most about a label."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.arrays import Ints, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.packing import Saved
from clustune.engine.base.progress import Findings
from clustune.engine.by_label.large_tables import finish_on_all_rows, search_rows
from clustune.engine.clusterers import clusterer_for
from clustune.engine.kernels.assignment import assign
from clustune.engine.measures.compare import match_ids
from clustune.engine.measures.rewards import InformationGain
from clustune.engine.problem import Problem
from clustune.engine.reuse.reused import ReusedExperience
from clustune.engine.search.loop import Search
from clustune.engine.search.states import State
from clustune.engine.search.strategies import strategy_for
from clustune.engine.search.strategies.adaptive import Adaptive
from clustune.engine.search.strategies.starts import reused_starts
from clustune.engine.search.task import Task


class LabelledSearch:
    def __init__(self, problem: Problem, reused: ReusedExperience | None = None) -> None:
        assert problem.labels is not None
        self.problem, self.reused, options = problem, reused, problem.options
        self.rows: Rows | None = search_rows(problem)
        """The sample that is searched, or None for all rows."""
        points = problem.points if self.rows is None else problem.points.take(self.rows)
        labels = self._on_sample(problem.labels)
        self.gain = InformationGain(problem.labels, problem.k)
        """On all rows."""
        self.search = Search(
            Task(points, problem.k, options.search_p, labels),
            clusterer_for(options),
            InformationGain(labels, problem.k),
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

    def advance(self, budget: int, keep_going: Callable[[], bool]) -> Findings:
        search, start, before = self.search, self.search.evaluations, self.search.best
        if self.reused and not start:
            earlier = reused_starts(search.task, self.reused.states, search.rng)
            search.moves = [*earlier, *search.strategy.plan(search)]
        while search.evaluations < budget:
            self._step(budget - search.evaluations)
            if not keep_going():
                break
        finished = search.evaluations >= budget
        if search.best is before and not (finished and search.evaluations > start):
            return Findings("finished" if finished else "running")
        return Findings("finished" if finished else "running", self.result(finished))

    def result(self, finished: bool = True) -> Clustering:
        """The best clustering so far, of all rows and with the gain of all rows."""
        search, problem = self.search, self.problem
        assert search.best is not None
        found = self._named(search.best)
        if self.rows is not None:
            assignments = assign(
                problem.points, found.weights, found.centres, problem.options.search_p
            )
            found = self._scored(replace(found, assignments=assignments))
            if finished:
                grown = finish_on_all_rows(problem, [search.best, *search.open_list])
                found = max(found, match_ids(found, grown), key=lambda each: each.reward)
        if self.reused and self.reused.refresh:
            anchor = self._scored(self.reused.anchor)
            return anchor if search.evaluations == 1 or anchor.reward >= found.reward else found
        return found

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
        return Clustering(
            state.weights,
            state.centres,
            state.assignments,
            self.ids,
            state.reward,
            self.search.task.p,
            state.shapes,
        )

    def _scored(self, clustering: Clustering) -> Clustering:
        return replace(clustering, reward=self.gain(clustering.assignments, clustering.k))

    def _on_sample(self, values: Ints) -> Ints:
        return values if self.rows is None else values[self.rows]

    def dump(self) -> dict[str, ArrayLike]:
        return {"ids": self.ids}

    def load(self, saved: Saved) -> None:
        self.ids = saved["ids"]
