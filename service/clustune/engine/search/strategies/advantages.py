"""What the Q-values of recent moves say about actions in states that have not been tried yet.

A move's advantage is its Q-value less the reward of the state that it left. Sweeping raises that
Q-value when a later descendant turns out well, so a move that only opened the way is credited too.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.arrays import Floats
from clustune.engine.base.packing import Saved
from clustune.engine.search.actions import KINDS, kind_of
from clustune.engine.search.qlearning import Pair, QTable
from clustune.engine.search.states import Move, State

WINDOW = 128
SCALE = 0.005
"""A difference in reward that is worth a factor of e in the odds of being chosen."""
FADING = 0.99


def worth(advantages: Floats) -> Floats:
    """Near misses count for something, and one lucky move cannot outweigh all others."""
    return np.exp(np.minimum(advantages / SCALE, 2))


class Advantages:
    def __init__(self, columns: int) -> None:
        self.pairs: list[Pair] = []
        self.novel = np.zeros(0, bool)
        self.directions = np.zeros((0, columns), np.float32)
        """Each recent move's change of the log-weights, as a unit vector."""
        self.by_kind = np.zeros((2, KINDS))
        """Total worth and number of the moves that have left the window."""
        self.by_column = np.zeros(columns)
        """The credited directions of those moves, summed."""
        self.reused = np.zeros(columns)
        """`by_column` of an earlier session, fading as this one gathers its own."""

    def reuse(self, by_kind: Floats, by_column: Floats) -> None:
        self.by_kind = by_kind / max(by_kind[1].sum() / WINDOW, 1)
        self.reused = by_column.copy()

    def add(
        self, moves: Sequence[Move], left: Sequence[State], novel: Sequence[bool], q: QTable
    ) -> None:
        after, before = (np.array([each.weights for each in side]) for side in (moves, left))
        steps = np.log((after + 1e-12) / (before + 1e-12))
        steps -= steps.mean(axis=1, keepdims=True)
        steps /= np.sqrt(np.square(steps).sum(axis=1, keepdims=True)) + 1e-6
        self.pairs += [(move.parent, move.action) for move in moves]
        self.novel = np.concatenate([self.novel, novel])
        self.directions = np.concatenate([self.directions, steps], dtype=np.float32)
        self.reused *= FADING ** len(moves)
        if (leaving := len(self.pairs) - WINDOW) > 0:
            by_kind, by_column = self._credit(q, leaving)
            self.by_kind = self.by_kind * FADING ** (leaving / 4) + by_kind
            self.by_column += by_column
            self.pairs, self.novel = self.pairs[leaving:], self.novel[leaving:]
            self.directions = self.directions[leaving:]

    def learned(self, q: QTable) -> tuple[Floats, float, Floats]:
        """The odds of each kind, about 1 in the mean; the mean worth of a move; and the heading."""
        by_kind, heading = self._credit(q, len(self.pairs))
        total, count = by_kind + self.by_kind
        usual = (total.sum() + 1) / (count.sum() + 3)
        odds = (total / usual + 3) / (count + 3) + 0.1
        heading += self.reused
        return odds / odds.mean(), usual, heading / (np.sqrt(heading @ heading) + 1e-9)

    def lifetime(self, q: QTable) -> tuple[Floats, Floats]:
        """`by_kind` and `by_column` with the recent moves included."""
        by_kind, by_column = self._credit(q, len(self.pairs))
        return self.by_kind + by_kind, self.by_column + by_column

    def _credit(self, q: QTable, count: int) -> tuple[Floats, Floats]:
        values, rewards, pairs = q.values, q.rewards, self.pairs[:count]
        advantages = np.array([values[state][action] - rewards[state] for state, action in pairs])
        kinds, novel = np.array([kind_of(action) for _, action in pairs], int), self.novel[:count]
        # A move that only led back to a known state was a wasted evaluation, however good.
        totals = np.bincount(kinds, worth(advantages) * novel, KINDS)
        credit = np.tanh(np.maximum(advantages, 0) / SCALE) * novel
        by_column = (credit[:, None] * self.directions[:count]).sum(axis=0)
        return np.array([totals, np.bincount(kinds, minlength=KINDS)]), by_column

    def dump(self) -> dict[str, ArrayLike]:
        saved = dict(vars(self))
        saved["inherited"] = saved.pop("reused")
        return saved

    def load(self, saved: Saved) -> None:
        vars(self).update(saved, pairs=list(map(tuple, saved["pairs"].tolist())))
        self.reused = vars(self).pop("inherited")
        self.by_kind = np.pad(self.by_kind, [(0, 0), (0, KINDS - self.by_kind.shape[1])])
