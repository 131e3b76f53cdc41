"""An earlier session's experience, made ready for one problem."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from clustune.engine.base.arrays import Floats
from clustune.engine.base.clustering import Clustering
from clustune.engine.log import Answer
from clustune.engine.problem import Problem
from clustune.engine.reuse.experience import Experience, outlines
from clustune.engine.reuse.transfer import Transfer
from clustune.engine.search.actions import (
    FIRST_COLUMN_ACTION,
    FIRST_RESHAPE,
    KIND_NAMES,
    ColumnAction,
    action_numbers,
    split_column_action,
)
from clustune.errors import InvalidInputError


@dataclass(frozen=True)
class ReuseSummary:
    """What a session took over, for its report."""

    columns_matched: list[str]
    columns_added: list[str]
    columns_dropped: list[str]
    columns_rescaled: dict[str, float]
    states: int
    q_values: int
    advantages: int
    answers: int


@dataclass(frozen=True)
class ReusedExperience:
    anchor: Clustering
    """The earlier result on this table. The session's cluster ids are matched to it."""
    states: list[Clustering]
    q_advantages: list[dict[int, float]]
    """For each state, the Q-values of its tried actions less its reward."""
    by_kind: Floats
    by_column: Floats
    answers: list[Answer]
    summary: ReuseSummary
    refresh: bool = False
    """Whether the anchor stays the result until the session is resumed or answered."""


def prepare_reuse(experience: Experience, problem: Problem, same_rows: bool) -> ReusedExperience:
    """`same_rows` says that row positions mean the same rows."""
    transfer, names = Transfer(experience.space, problem, same_rows), problem.space.names
    if not transfer.places:
        raise InvalidInputError(
            f"The earlier session has no column in common with this one: it used "
            f"{_some(experience.space.names)}, and this one uses {_some(names)}. Columns are "
            "matched by name and kind. Rename them, or start without reuse."
        )
    states = [transfer.clustering(outline) for outline in experience.states]
    numbers = _actions(problem)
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
    summary = ReuseSummary(
        columns_matched=[names[at] for at in transfer.places],
        columns_added=[name for at, name in enumerate(names) if at not in transfer.places],
        columns_dropped=[name for at, name in enumerate(experience.space.names) if at not in kept],
        columns_rescaled=transfer.rescaled,
        states=len(states),
        q_values=sum(map(len, q_advantages)),
        advantages=int(np.count_nonzero(by_kind[1]) + np.count_nonzero(by_column)),
        answers=len(answers),
    )
    return ReusedExperience(states[0], states, q_advantages, by_kind, by_column, answers, summary)


def _actions(problem: Problem) -> dict[str, int]:
    """The numbers, by name, of the actions that the problem's strategy chooses among."""
    numbers = action_numbers(problem.space.names)
    if problem.options.strategy != "paper":
        return numbers
    return {
        name: action
        for name, action in numbers.items()
        if FIRST_COLUMN_ACTION <= action < FIRST_RESHAPE
        and split_column_action(action)[1] <= ColumnAction.LOWER
    }


def _some(names: tuple[str, ...]) -> str:
    return ", ".join(map(repr, names[:5])) + (" and more" if len(names) > 5 else "")


def _answers(experience: Experience, transfer: Transfer, same_rows: bool) -> Iterator[Answer]:
    """Those that still refer to something in this table."""
    problem = transfer.problem
    for at, portable in enumerate(experience.answers):
        if all(transfer.recognises(shown.weights) for shown in outlines(portable).values()):
            shown = {
                f"{name}{at}": transfer.clustering(o) for name, o in outlines(portable).items()
            }
            answer = Answer(portable.said(str(at)), shown, reused=True)
            if answer.applies(problem.space, len(problem.points) if same_rows else 0):
                yield answer
