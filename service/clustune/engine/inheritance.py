"""An earlier session's experience, made ready for one problem."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from clustune.engine import answers as said
from clustune.engine.actions import KIND_NAMES, action_numbers
from clustune.engine.arrays import Floats
from clustune.engine.clusterers import GRAPH_CLUSTERERS
from clustune.engine.clustering import Clustering
from clustune.engine.distance import own_distances
from clustune.engine.experience import Experience, Outline
from clustune.engine.model import Model
from clustune.engine.prediction import inherit_ids
from clustune.engine.problem import Problem
from clustune.engine.transfer import Transfer
from clustune.errors import InvalidInputError

STEADY_SHARE = 0.97
REAL_CHANGE = 0.03


@dataclass(frozen=True)
class Carried:
    """What a session took over, for its report."""

    columns_matched: list[str]
    columns_added: list[str]
    columns_dropped: list[str]
    states: int
    q_values: int
    advantages: int
    answers: int


@dataclass(frozen=True)
class Inheritance:
    anchor: Clustering
    """The earlier result on this table. The session's cluster ids are matched to it."""
    refresh: bool
    """Whether the anchor stays the result until the session is resumed or answered."""
    states: list[Clustering]
    q_advantages: list[dict[int, float]]
    """For each state, the Q-values of its tried actions less its reward."""
    by_kind: Floats
    by_column: Floats
    answers: list[said.Answer]
    summary: Carried


def inherit(
    experience: Experience,
    problem: Problem,
    same_rows: bool,
    refresh: bool = False,
    earlier: Model | None = None,
) -> Inheritance:
    """`same_rows` says that row positions mean the same rows. `earlier`, the old result's model,
    lets the ids of a graph clusterer follow the rows, which its centres cannot do."""
    transfer, names = Transfer(experience.space, problem), problem.space.names
    if not transfer.places:
        raise InvalidInputError(
            f"The earlier session has no column in common with this one: it used "
            f"{_some(experience.space.names)}, and this one uses {_some(names)}. Columns are "
            "matched by name and kind. Rename them, or start without reuse."
        )
    states = [transfer.clustering(outline) for outline in experience.states]
    anchor = _refreshed(transfer, states[0]) if refresh else states[0]
    by_graph = problem.options.clusterer in GRAPH_CLUSTERERS
    if by_graph and earlier and earlier.space.inputs.items() <= problem.space.inputs.items():
        anchor = inherit_ids(earlier, problem.columns, anchor)
    numbers = action_numbers(names)
    q_advantages = [
        {
            numbers[name]: q - outline.reward
            for name, q in outline.q_values.items()
            if name in numbers
        }
        for outline in experience.states
    ]
    by_kind = np.array([experience.action_advantages.get(name, (0, 0)) for name in KIND_NAMES]).T
    by_column = np.array([experience.column_advantages.get(name, 0.0) for name in names])
    answers = list(_answers(experience, transfer, same_rows))
    kept = set(transfer.places.values())
    summary = Carried(
        columns_matched=[names[at] for at in transfer.places],
        columns_added=[name for at, name in enumerate(names) if at not in transfer.places],
        columns_dropped=[name for at, name in enumerate(experience.space.names) if at not in kept],
        states=len(states),
        q_values=sum(map(len, q_advantages)),
        advantages=int(np.count_nonzero(by_kind[1]) + np.count_nonzero(by_column)),
        answers=len(answers),
    )
    return Inheritance(anchor, refresh, states, q_advantages, by_kind, by_column, answers, summary)


def _some(names: tuple[str, ...]) -> str:
    return ", ".join(map(repr, names[:5])) + (" and more" if len(names) > 5 else "")


def _refreshed(transfer: Transfer, moved: Clustering) -> Clustering:
    """Let the centres follow the new rows, unless that shuffles rows for no real gain in fit.

    Where clusters overlap, k-means slides a long way between partitions that fit equally well.
    """
    refitted, points, p = transfer.refit(moved), transfer.problem.points, transfer.problem.options.p
    steady = np.mean(moved.ids[moved.assignments] == refitted.ids[refitted.assignments])
    before, after = (
        own_distances(points, each.weights, each.centres, each.assignments, p).mean()
        for each in (moved, refitted)
    )
    return refitted if steady >= STEADY_SHARE or after < (1 - REAL_CHANGE) * before else moved


def _answers(experience: Experience, transfer: Transfer, same_rows: bool) -> Iterator[said.Answer]:
    """Those that still refer to something in this table."""
    problem = transfer.problem
    for portable in experience.answers:
        given: dict[str, Any] = {
            name: transfer.clustering(value) if isinstance(value, Outline) else value
            for name, value in portable
        }
        answer = replace(getattr(said, given.pop("kind"))(**given), inherited=True)
        match answer:
            case said.RowPair(first, second):
                applies = same_rows and max(first, second) < len(problem.points)
            case said.ColumnRemark(column):
                applies = column in (*problem.space.inputs, *problem.space.names)
            case said.ClusterRemark(clustering, remark, cluster, other):
                named = [cluster, other] if remark == "merge" else [cluster]
                applies = set(named) <= set(clustering.ids.tolist())
            case _:
                applies = True
        if applies:
            yield answer
