"""A search for the clustering that an analyst wants."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.answers import Answer, ClusterRemark, ColumnRemark, Preference, Skip, Stars
from clustune.engine.assignment import assign
from clustune.engine.clusterers import clusterer_for
from clustune.engine.clustering import Clustering
from clustune.engine.packing import Saved
from clustune.engine.problem import Problem
from clustune.engine.progress import Findings, Outlook
from clustune.engine.ratings.similarity import similarities, stack
from clustune.engine.search import Search
from clustune.engine.states import dump_states, load_states
from clustune.engine.strategies import strategy_for
from clustune.engine.task import Task


class RatedSearch:
    def __init__(self, problem: Problem) -> None:
        self.problem, options = problem, problem.options
        rng = np.random.default_rng(options.seed)
        self.rows = np.sort(rng.permutation(len(problem.points))[:1024])
        self.task = Task(problem.points.take(self.rows), problem.k, options.p)
        self.search = Search(
            self.task,
            clusterer_for(options),
            lambda _a, _k: 0.0,
            strategy_for(options),
            options.seed,
        )
        self.states = load_states({k: np.asarray(v) for k, v in dump_states([]).items()})

    def advance(
        self, budget: int, answers: Sequence[Answer], keep_going: Callable[[], bool]
    ) -> Findings:
        search, task, rows = self.search, self.task, self.rows
        if not self.states:
            shape = np.full(task.points.feature_count, 0.2)
            weights = [task.equal_weights, *search.rng.dirichlet(shape, min(budget, 200) - 1)]
            self.states = search.evaluate([task.random_start(w, search.rng) for w in weights])
        groups = stack([state.assignments for state in self.states], len(rows))
        alike = similarities(groups, groups)
        log_posterior, fresh = np.zeros(len(groups)), np.ones(len(groups), bool)
        allowed = np.ones(task.points.feature_count)
        for answer in answers:
            shown = []
            if isinstance(answer, Preference):
                shown = [answer.better, answer.worse]
            elif isinstance(answer, Stars | Skip | ClusterRemark):
                shown = [answer.clustering]
            elif isinstance(answer, ColumnRemark) and answer.remark == "ignore":
                allowed[self.problem.space.names.index(answer.column)] = 0
            seen = similarities(stack([c.assignments[rows] for c in shown], len(rows)), groups)
            fresh &= (seen < 0.99).all(axis=0)
            if isinstance(answer, Stars):
                log_posterior -= (answer.rating - 1 - 4 * seen[0]) ** 2
        posterior = np.exp(log_posterior - log_posterior.max())
        posterior /= posterior.sum()
        reward = posterior @ alike

        def show(at: int) -> Clustering:
            state = self.states[at]
            weights = (state.weights + 1e-9) * (allowed if allowed.any() else 1)
            weights /= weights.sum()
            assignments = assign(self.problem.points, weights, state.centres, task.p)
            ids = np.arange(state.k, dtype=np.int32)
            return Clustering(weights, state.centres, assignments, ids, float(reward[at]))

        order = np.argsort(-(posterior @ alike**2))
        count = 2 if self.problem.options.proposals == "pairs" else 1
        proposals = tuple(map(show, order[fresh[order]][:count]))
        outlook = Outlook(float(reward.max()), bool(proposals), not proposals, "Keep answering.")
        status = "awaiting_feedback" if proposals else "finished"
        return Findings(status, show(int(reward.argmax())), proposals, outlook)

    def dump(self) -> dict[str, ArrayLike]:
        return dump_states(self.states)

    def load(self, saved: Saved) -> None:
        self.states = load_states(saved)
