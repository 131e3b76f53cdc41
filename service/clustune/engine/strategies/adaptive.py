"""The default strategy: the paper's machinery, changed so that it learns."""

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.actions import Action
from clustune.engine.packing import Saved
from clustune.engine.search import Search
from clustune.engine.states import Move, State

BEAM_WIDTH = 8


class Adaptive:
    resolution = 0.7

    def __init__(self, beam_width: int | None = None) -> None:
        self.size = beam_width or BEAM_WIDTH

    def plan(self, search: Search) -> list[Move]:
        task, rng = search.task, search.rng
        if not search.open_list:
            return [task.random_start(task.equal_weights, rng) for _ in range(self.size)]
        moves = []
        for state in search.open_list:
            weights = state.weights * np.exp(0.5 * rng.standard_normal(len(state.weights)))
            moves.append(Move(weights / weights.sum(), state.centres, state.key, Action.SHAKE))
        return moves

    def select(self, search: Search) -> list[State]:
        distinct = {state.key: state for state in (*search.open_list, *search.arrivals)}
        return sorted(distinct.values(), key=lambda state: state.rank, reverse=True)[: self.size]

    def dump(self) -> dict[str, ArrayLike]:
        return {}

    def load(self, saved: Saved) -> None:
        pass
