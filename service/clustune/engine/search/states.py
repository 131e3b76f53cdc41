"""States, the moves that lead to them, and their stored form."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.compiled import kernel
from clustune.engine.base.packing import Saved
from clustune.engine.base.shapes import Shapes, dump_shapes, load_shapes
from clustune.engine.clusterers.guided_kmeans import Guidance

NO_STATE = 0
START = -1
"""The action of a move that comes from no state."""


@dataclass(slots=True, eq=False)
class State:
    """The paper's centres and weights, with shapes, the partition that they make and its reward."""

    weights: Floats
    centres: Floats32
    assignments: Ints
    reward: float
    settled: bool
    key: int
    shapes: Shapes = ()
    """Those that the search chose, and not those fixed at set-up."""

    @property
    def k(self) -> int:
        return len(self.centres)

    @property
    def rank(self) -> tuple[bool, float]:
        """Any settled state beats one that exists only because its run was cut off."""
        return self.settled, self.reward


class Move(NamedTuple):
    """One evaluation to make: run the clusterer with these weights from these centres."""

    weights: Floats
    centres: Floats32
    parent: int = NO_STATE
    action: int = START
    guidance: Guidance | None = None
    """If given, the label guides the weights during the run's first iterations."""
    shapes: Shapes = ()


@kernel
def state_key(weights: Floats, assignments: Ints, k: int, resolution: float) -> int:
    """A hash of the partition, whatever its clusters' order, and of the log-weights rounded to
    `resolution`. It is positive and below 2 ** 53, so that it is exact as a JSON number."""
    names = np.zeros(k, np.uint64)
    named, key = 0, np.uint64(0xCBF29CE484222325)
    for cluster in assignments:
        at = np.uint64(cluster)
        if names[at] == 0:
            named += 1
            names[at] = named
        key = key * np.uint64(33) + names[at] + (key >> np.uint64(57))
    for weight in weights:
        step = np.int64(np.round(np.log(max(weight * len(weights), 1e-3)) / resolution))
        key = (key ^ np.uint64(step) ^ (key >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15)
    return np.int64(key >> np.uint64(11)) | 1  # type: ignore[return-value]


def _dump_starts(items: Sequence[State] | Sequence[Move]) -> dict[str, ArrayLike]:
    centres = [item.centres for item in items]
    return {
        "weights": np.array([item.weights for item in items]),
        "centres": np.concatenate(centres) if centres else np.empty(0),
        "k": np.array([len(each) for each in centres], np.int64),
        "shapes": dump_shapes([item.shapes for item in items]),
    }


def _load_centres(saved: Saved) -> list[Floats32]:
    return np.split(saved["centres"], np.cumsum(saved["k"]))[:-1]


def dump_states(states: Sequence[State]) -> dict[str, ArrayLike]:
    narrow = np.min_scalar_type(max((state.k for state in states), default=0))
    return _dump_starts(states) | {
        "assignments": np.array([state.assignments for state in states], narrow),
        "reward": [state.reward for state in states],
        "settled": [state.settled for state in states],
        "key": [state.key for state in states],
    }


def load_states(saved: Saved) -> list[State]:
    arrays = saved["weights"], _load_centres(saved), saved["assignments"].astype(np.int32)
    scalars = (saved[name].tolist() for name in ("reward", "settled", "key"))
    return [
        State(*fields)
        for fields in zip(*arrays, *scalars, load_shapes(saved, len(saved["k"])), strict=True)
    ]


def dump_moves(moves: Sequence[Move]) -> dict[str, ArrayLike]:
    return _dump_starts(moves) | {
        "origin": [(move.parent, move.action) for move in moves],
        "steering": [move.guidance or (0.0, 0.0, 0.0) for move in moves],
    }


def load_moves(saved: Saved) -> list[Move]:
    guidances = [Guidance(*how) if any(how) else None for how in saved["steering"].tolist()]
    parents, actions = saved["origin"].reshape(-1, 2).T.tolist()
    return list(
        map(
            Move,
            saved["weights"],
            _load_centres(saved),
            parents,
            actions,
            guidances,
            load_shapes(saved, len(parents)),
            strict=True,
        )
    )
