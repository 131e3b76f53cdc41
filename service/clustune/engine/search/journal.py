"""The journal: one entry a slice, with the states it visited and the Q-values it changed."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats
from clustune.engine.base.packing import pack, part, unpack
from clustune.engine.search.actions import action_name
from clustune.engine.search.qlearning import QTable
from clustune.engine.search.states import load_states

__all__ = ["QValue", "Visit", "action_name", "open_list", "q_values", "visited_states"]


class Visit(NamedTuple):
    evaluation: int
    key: int
    parent: int
    """0 for a start."""
    action: int
    reward: float
    weights: Floats


class QValue(NamedTuple):
    state: int
    action: int
    value: float
    visits: int


def write_entry(visits: Sequence[Visit], q: QTable) -> bytes:
    pairs = np.array(list(q.changed), np.int64).reshape(-1, 2)
    return pack(
        {
            "evaluation": np.array([visit.evaluation for visit in visits], np.int64),
            "key": np.array([visit.key for visit in visits], np.int64),
            "parent": np.array([visit.parent for visit in visits], np.int64),
            "action": np.array([visit.action for visit in visits], np.int32),
            "reward": np.array([visit.reward for visit in visits], np.float64),
            "weights": np.array([visit.weights for visit in visits], np.float32),
            "q_state": pairs[:, 0],
            "q_action": pairs[:, 1].astype(np.int32),
            "q_value": np.array(list(q.changed.values()), np.float64),
            "q_visits": np.array([q.visits(pair) for pair in q.changed], np.int32),
        }
    )


def visited_states(entry: bytes) -> list[Visit]:
    saved = unpack(entry)
    scalars = (saved[name].tolist() for name in Visit._fields[:-1])
    return list(map(Visit._make, zip(*scalars, saved["weights"], strict=True)))


def q_values(journal: Iterable[bytes]) -> list[QValue]:
    """Each pair's latest value, in the order in which the pairs were first tried."""
    latest = {}
    for saved in map(unpack, journal):
        fields = (saved[f"q_{name}"].tolist() for name in QValue._fields)
        for value in map(QValue._make, zip(*fields, strict=True)):
            latest[value.state, value.action] = value
    return list(latest.values())


def open_list(checkpoint: bytes) -> list[tuple[int, float, Floats]]:
    """The key, reward and weights of each state on a checkpoint's open list."""
    saved = part("search", unpack(checkpoint))
    states = load_states(part("open", saved))
    return [(state.key, state.reward, state.weights) for state in states]
