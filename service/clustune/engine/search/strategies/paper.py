"""Sections 2.1 and 3.1 of the paper, as written."""

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.packing import Saved
from clustune.engine.search.actions import column_action, paper_step, split_column_action
from clustune.engine.search.loop import Search
from clustune.engine.search.states import Move, State

OPEN_LIST_SIZE = 60
STEPS_PER_ITERATION = 50


class Memoryless:
    """A strategy that keeps nothing beyond the open list, and whose states are exact."""

    resolution = 1e-9

    def dump(self) -> dict[str, ArrayLike]:
        return {}

    def load(self, saved: Saved) -> None:
        pass


class Paper(Memoryless):
    def __init__(self, beam_width: int | None = None) -> None:
        self.size = beam_width or OPEN_LIST_SIZE

    def plan(self, search: Search) -> list[Move]:
        """Look up all 2d actions of every open state, and take the |L| with the highest Q."""
        task, rng, open_list = search.task, search.rng, search.open_list
        if not open_list:
            return [task.random_start(task.equal_weights, rng)]
        values = np.zeros((len(open_list), task.points.feature_count, 2))
        for row, state in zip(values, open_list, strict=True):
            for action, value in search.q.values.get(state.key, {}).items():
                row[split_column_action(action)] = value
        shuffled = rng.permutation(values.size)  # ties are broken at random
        chosen = shuffled[np.argsort(-values.ravel()[shuffled], kind="stable")[: self.size]]
        moves = []
        for place, column, kind in np.transpose(np.unravel_index(chosen, values.shape)).tolist():
            state = open_list[place]
            weights = paper_step(state.weights, column, kind, rng)
            moves.append(Move(weights, state.centres, state.key, column_action(column, kind)))
        return moves

    def select(self, search: Search) -> list[State]:
        """The successors replace the open list. An iteration ends by clearing it, but not Q."""
        ends_iteration = search.steps % (STEPS_PER_ITERATION + 1) == STEPS_PER_ITERATION
        return [] if ends_iteration else search.arrivals
