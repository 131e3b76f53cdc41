"""The default strategy: the paper's beam and Q-learning, changed so that they learn."""

import math

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.arrays import Floats
from clustune.engine.base.packing import Saved
from clustune.engine.search.actions import RESHAPE, kind_of
from clustune.engine.search.loop import Search
from clustune.engine.search.states import Move, State
from clustune.engine.search.strategies.advantages import SCALE, Advantages, worth
from clustune.engine.search.strategies.starts import first_beam
from clustune.engine.search.strategies.successors import GUIDED, Successors

BEAM_WIDTH = 10
TIRING = 0.001
"""What each action taken in a state costs it on the open list, so that dead ends are left."""
PRIOR_TRIES = 2
FREELY_GUIDED = 100_000
"""Distance terms in one pass over the rows. Past it, guided runs are drawn up to ten times less
often, since each then takes as long as fifteen plain ones."""


class Adaptive:
    resolution = math.inf
    """A state is known by its partition alone, so states recur."""

    def __init__(self, beam_width: int | None = None) -> None:
        self.size = beam_width or BEAM_WIDTH
        self._learned: Advantages | None = None

    def plan(self, search: Search) -> list[Move]:
        """Draw pairs of an open state and an action, with odds that rise with their Q-value."""
        task, rng, open_list = search.task, search.rng, search.open_list
        if not open_list:
            return first_beam(task, rng)
        odds, heading = self.action_odds(search)
        odds[:, GUIDED] *= (
            0 if task.labels is None else min(max(FREELY_GUIDED / task.terms, 0.1), 1)
        )
        odds[:, RESHAPE] *= task.shaping is not None and task.points.offsets[0] > 0
        promises = np.array([self.promise(search, state) for state in open_list])
        cumulative = np.cumsum(odds * np.exp((promises - promises.max()) / SCALE)[:, None])
        drawn = cumulative.searchsorted(rng.random(self.size) * cumulative[-1])
        pairs = (divmod(pair, odds.shape[1]) for pair in drawn.tolist())
        return [
            Successors(task.on(open_list[place].shapes), open_list, heading, rng).move(
                open_list[place], kind, task
            )
            for place, kind in pairs
        ]

    def action_odds(self, search: Search) -> tuple[Floats, Floats]:
        """Odds by open state and kind of action, and the heading of the columns' advantages.

        An untried pair has its kind's advantage. A tried one leans to its own Q-value, as far as
        it has led to new states: finding a known one again is worth nothing.
        """
        q, open_list = search.q, search.open_list
        by_kind, usual, heading = self.advantages(search).learned(q)
        tried = [
            (
                place * len(by_kind) + kind_of(action),
                value - state.reward,
                q.discoveries[state.key, action],
                q.visits((state.key, action)),
            )
            for place, state in enumerate(open_list)
            for action, value in q.values.get(state.key, {}).items()
        ]
        cells, advantages, discoveries, visits = np.array(tried).reshape(-1, 4).T
        reused = visits == 0
        shape = len(open_list), len(by_kind)
        totals, counts = (
            np.bincount(cells.astype(int), each, shape[0] * shape[1]).reshape(shape)
            for each in (worth(advantages) / usual * (discoveries + reused), visits + reused)
        )
        return (PRIOR_TRIES * by_kind + totals) / (PRIOR_TRIES + counts), heading

    def promise(self, search: Search, state: State) -> float:
        return state.reward - TIRING * search.q.tries[state.key]

    def select(self, search: Search) -> list[State]:
        """Parents compete with their successors. Of states with one key, the newest stands, which
        lets the weights drift across a plateau."""
        distinct = {state.key: state for state in search.open_list}
        outcomes = zip(search.moves, search.arrivals, strict=True)
        if made := [(move, state) for move, state in outcomes if move.parent in distinct]:
            moves = [move._replace(weights=state.weights) for move, state in made]
            left = [distinct[move.parent] for move in moves]
            novel = [search.q.is_new(state.key) for _, state in made]
            self.advantages(search).add(moves, left, novel, search.q)
        distinct |= {state.key: state for state in search.arrivals}
        ranked = sorted(
            distinct.values(),
            key=lambda state: (state.settled, self.promise(search, state)),
            reverse=True,
        )
        return ranked[: self.size]

    def advantages(self, search: Search) -> Advantages:
        if self._learned is None:
            self._learned = Advantages(search.task.points.feature_count)
        return self._learned

    def dump(self) -> dict[str, ArrayLike]:
        return self._learned.dump() if self._learned else {}

    def load(self, saved: Saved) -> None:
        self._learned = Advantages(0) if saved else None
        if self._learned:
            self._learned.load(saved)
