"""The two learners that the paper compares itself with."""

import numpy as np

from clustune.engine.measures.variances import cluster_variances
from clustune.engine.search.actions import Action
from clustune.engine.search.loop import Search
from clustune.engine.search.states import Move, State
from clustune.engine.search.strategies.paper import Memoryless

NEIGHBOURS = 30
DENSITY_RATE = 0.3
DENSITY_STEPS = 50


class HillClimbing(Memoryless):
    """From random weights, go to the best of 30 random neighbours at each step."""

    def __init__(self, beam_width: int | None = None) -> None:
        self.neighbours = beam_width or NEIGHBOURS

    def plan(self, search: Search) -> list[Move]:
        count, rng = search.task.points.feature_count, search.rng
        if not search.open_list:
            return [search.task.random_start(rng.dirichlet(np.ones(count)), rng)]
        state = search.open_list[0]
        nearby = state.weights * rng.uniform(0.5, 1.5, (self.neighbours, count))
        return [Move(w / w.sum(), state.centres, state.key, Action.JITTER) for w in nearby]

    def select(self, search: Search) -> list[State]:
        return [max(search.arrivals, key=lambda state: state.rank)]


class Density(Memoryless):
    """Raise a column's weight where a cluster's majority class lies tighter along it than the whole
    cluster does, and lower it where the class is looser. It never looks at the reward."""

    def __init__(self, beam_width: int | None = None) -> None:
        pass

    def plan(self, search: Search) -> list[Move]:
        task = search.task
        if not search.open_list or task.labels is None:
            return [task.random_start(task.equal_weights, search.rng)]
        state = search.open_list[0]
        counts = task.class_counts(state.assignments, state.k)
        whole, majority = (
            np.sqrt(cluster_variances(task.points, groups, state.k))
            for groups in (state.assignments, task.majority_rows(state, counts))
        )
        tighter = (counts.sum(axis=1) / counts.sum()) @ ((whole - majority) / (whole + 1e-6))
        weights = state.weights * (1 + DENSITY_RATE * np.clip(tighter, -1, 1))
        return [Move(weights / weights.sum(), state.centres, state.key, Action.DENSITY)]

    def select(self, search: Search) -> list[State]:
        return [] if search.steps % DENSITY_STEPS == DENSITY_STEPS - 1 else search.arrivals
