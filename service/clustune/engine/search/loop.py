"""The one search loop: plan a step's moves, evaluate them, learn, and keep an open list."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.arrays import Floats
from clustune.engine.base.packing import Saved, nest, part
from clustune.engine.base.threads import run_all
from clustune.engine.clusterers import Clusterer
from clustune.engine.measures.rewards import Reward
from clustune.engine.search.journal import Visit
from clustune.engine.search.qlearning import QTable
from clustune.engine.search.states import (
    NO_STATE,
    Move,
    State,
    dump_moves,
    dump_states,
    load_moves,
    load_states,
    state_key,
)
from clustune.engine.search.task import Task

LONG_RUN_TERMS = 100_000_000
"""From here one evaluation takes seconds, and a whole step would be too much to lose to a pause."""
LONG_RUNS_AT_ONCE = 2


class Strategy(Protocol):
    resolution: float
    """Log-weights closer than this may count as the same state."""

    def plan(self, search: Search) -> list[Move]:
        """The moves of the next step: at least one. The open list may be empty."""

    def select(self, search: Search) -> list[State]:
        """The next open list, once the step's moves have become `search.arrivals`."""

    def dump(self) -> dict[str, ArrayLike]: ...

    def load(self, saved: Saved) -> None: ...


class Search:
    """Steps are planned whole, so where a caller pauses never changes the path."""

    sweeps_per_evaluation = 4

    def __init__(
        self, task: Task, clusterer: Clusterer, reward: Reward, strategy: Strategy, seed: int
    ) -> None:
        self.task, self.clusterer, self.reward, self.strategy = task, clusterer, reward, strategy
        self.rng = np.random.default_rng(seed)
        self.q = QTable()
        self.open_list: list[State] = []
        self.moves: list[Move] = []
        """The current step; `arrivals` holds the outcomes of those evaluated so far."""
        self.arrivals: list[State] = []
        self.best: State | None = None
        self.steps = 0
        self.evaluations = 0
        self.allowed: Floats | None = None
        """If set, 1 for each column that may have weight and 0 for the rest."""
        self.suggestions: Sequence[Mapping[int, float]] = ()
        """For the states that the first evaluations reach: advantages known from earlier runs."""
        self.visits: list[Visit] = []
        """Evaluations not yet stored."""
        self.improvements: list[tuple[int, float]] = []

    def step(self, limit: int) -> list[State]:
        """Go on with the current step, or plan one, for at most `limit` evaluations."""
        if not self.moves:
            self.moves = self.strategy.plan(self)
        if self.task.terms > LONG_RUN_TERMS:
            limit = min(limit, LONG_RUNS_AT_ONCE)
        moves = self.moves[len(self.arrivals) :][:limit]
        states = self.evaluate(moves)
        self.arrivals += states
        if len(self.arrivals) == len(self.moves):
            self.q.sweep(self.sweeps_per_evaluation * len(self.moves))
            self.open_list = self.strategy.select(self)
            self.moves, self.arrivals = [], []
            self.steps += 1
        return states

    def evaluate(self, moves: list[Move]) -> list[State]:
        """Run the clusterer for each move, and learn from what it reaches."""
        states = run_all(self._reach, moves, self.task.terms)
        for move, state in zip(moves, states, strict=True):
            self._learn(move, state)
        return states

    def reopen(self, states: Iterable[State]) -> None:
        """Go on from these states, whose rewards the caller has brought up to date."""
        self.open_list, self.moves, self.arrivals = list(states), [], []
        self.best = max(self.open_list, key=lambda state: state.rank, default=None)

    def _reach(self, move: Move) -> State:
        weights, start = self.task.starting_point(move)
        if self.allowed is not None:
            weights = (weights + 1e-12) * self.allowed
            weights /= weights.sum()
        centres, assignments, settled = self.clusterer(
            self.task.on(move.shapes).points, weights, start
        )
        k = len(centres)
        key = state_key(weights, assignments, k, self.strategy.resolution)
        return State(
            weights, centres, assignments, self.reward(assignments, k), settled, key, move.shapes
        )

    def _learn(self, move: Move, state: State) -> None:
        self.evaluations += 1
        if not state.settled:
            state.reward = min(state.reward, self.q.rewards.get(move.parent, state.reward))
        visit = Visit(
            self.evaluations, state.key, move.parent, move.action, state.reward, state.weights
        )
        self.visits.append(visit)
        if self._model(state.key, move.parent, move.action, state.reward):
            self.q.back_up((move.parent, move.action))
        if self.evaluations <= len(self.suggestions):
            self.q.suggest(state.key, self.suggestions[self.evaluations - 1])
        if self.best is None or state.rank > self.best.rank:
            self.best = state
            self.improvements.append((self.evaluations, state.reward))

    def _model(self, key: int, parent: int, action: int, reward: float) -> bool:
        """Enter a visit in the Q-table's model, and say whether it was a transition."""
        self.q.rewards[key] = reward
        if parent == NO_STATE:
            return False
        self.q.rewards.setdefault(parent, reward)
        self.q.count((parent, action), key)
        return True

    def replay(self, entry: Saved) -> None:
        """Bring the Q-table up to date with one entry of the journal."""
        names = "key", "parent", "action", "reward"
        for fields in zip(*(entry[name].tolist() for name in names), strict=True):
            self._model(*fields)
        names_q = "q_state", "q_action", "q_value"
        self.q.set_values(zip(*(entry[name].tolist() for name in names_q), strict=True))

    def dump(self) -> dict[str, ArrayLike]:
        """All but the Q-table, which the journal holds."""
        counters = {
            "random": self.rng.bit_generator.state,
            "steps": self.steps,
            "evaluations": self.evaluations,
            "queue": self.q.queue,
            "suggestions": [[*each.items()] for each in self.suggestions]
            * (self.evaluations < len(self.suggestions)),
        }
        return (
            {"counters": np.bytes_(json.dumps(counters))}
            | nest("open", dump_states(self.open_list))
            | nest("kept", dump_states([self.best, *self.arrivals] if self.best else []))
            | nest("moves", dump_moves(self.moves))
            | nest("strategy", self.strategy.dump())
        )

    def load(self, saved: Saved) -> None:
        counters = json.loads(saved["counters"].item())
        self.rng.bit_generator.state = counters["random"]
        self.steps, self.evaluations = counters["steps"], counters["evaluations"]
        self.q.queue = [(change, state) for change, state in counters["queue"]]
        if "suggestions" in counters:
            self.suggestions = list(map(dict, counters["suggestions"]))
        self.open_list = load_states(part("open", saved))
        kept = load_states(part("kept", saved))
        self.best, self.arrivals = next(iter(kept), None), kept[1:]
        self.moves = load_moves(part("moves", saved))
        self.strategy.load(part("strategy", saved))
