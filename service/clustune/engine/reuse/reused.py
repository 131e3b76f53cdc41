"""An earlier session's experience, made ready for one problem."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from clustune.engine.answers import RuleFeedback
from clustune.engine.base.arrays import Floats
from clustune.engine.base.clustering import Clustering
from clustune.engine.log import Answer
from clustune.engine.measures.rewards import contingency
from clustune.engine.measures.validity import adjusted_rand_index
from clustune.engine.problem import Problem
from clustune.engine.reuse.experience import Experience, outlines
from clustune.engine.reuse.inheritance import Inheritance, PastResult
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

FOLLOWS = 0.6
"""The adjusted Rand index from which a clustering follows a past result."""


@dataclass(frozen=True)
class ReuseSummary:
    """What a session took over and uses, for its report."""

    columns_matched: list[str]
    columns_added: list[str]
    columns_dropped: list[str]
    columns_rescaled: dict[str, float]
    states: int
    q_values: int
    advantages: int
    answers: int


class Past(NamedTuple):
    """A source's result on this table."""

    source_id: str
    clustering: Clustering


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
    results: list[Past] = field(default_factory=list)
    rivals: list[Clustering] = field(default_factory=list)
    """Those of the results that the problem's options allow, which compete as they are."""

    def followed_by(self, clustering: Clustering) -> str | None:
        """The source whose result is most like it, if any is much like it."""
        alike = {
            source_id: adjusted_rand_index(
                contingency(past.assignments, past.k, clustering.assignments, clustering.k)
            )
            for source_id, past in self.results
        }
        close = (source_id for source_id in alike if alike[source_id] >= FOLLOWS)
        return max(close, key=alike.__getitem__, default=None)


def prepare_reuse(experience: Experience, problem: Problem, same_rows: bool) -> ReusedExperience:
    """`same_rows` says that row positions mean the same rows."""
    if not isinstance(experience, Inheritance):
        experience = Inheritance.of(experience, [PastResult.of("", experience, same_rows)])
    transfer, names = Transfer(experience.space, problem, same_rows), problem.space.names
    was, now = experience.space.shown_names, problem.space.shown_names
    if not transfer.places:
        raise InvalidInputError(
            f"The earlier session has no column in common with this one: it used "
            f"{_some(_once(was))}, and this one uses {_some(_once(now))}. Columns are "
            "matched by name and kind. Map them with `renamed`, or start without reuse."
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
    results = list(_results(experience, problem))
    # Only a search by label starts from states and chooses actions by what has paid.
    by_label, is_adaptive = problem.label is not None, problem.options.strategy != "paper"
    advantages = int(np.count_nonzero(by_kind[1]) + np.count_nonzero(by_column))
    kept = set(transfer.places.values())
    summary = ReuseSummary(
        columns_matched=_once(now[at] for at in transfer.places),
        columns_added=_once(name for at, name in enumerate(now) if at not in transfer.places),
        columns_dropped=_once(name for at, name in enumerate(was) if at not in kept),
        columns_rescaled=transfer.rescaled,
        states=len(states) if by_label else 1,
        q_values=sum(map(len, q_advantages)) if by_label else 0,
        advantages=advantages if by_label and is_adaptive else 0,
        answers=len(answers),
    )
    anchor = states[0]
    rules = [
        Answer(
            RuleFeedback(kind="rule", clustering_id="result", conditions=conditions),
            {"result": anchor},
            reused=True,
        )
        for conditions in experience.rules
    ]
    return ReusedExperience(
        anchor,
        [*states, *(past for _, past in results[1:])],
        q_advantages,
        by_kind,
        by_column,
        [*answers, *rules],
        summary,
        results=results,
        rivals=[past for _, past in results if _is_allowed(past, problem)],
    )


def _results(inheritance: Inheritance, problem: Problem) -> Iterator[Past]:
    """Those that are still themselves on this table."""
    for past in inheritance.results:
        (result,) = past.experience.states
        transfer = Transfer(past.experience.space, problem, past.same_rows)
        if transfer.recognises(result.weights):
            yield Past(past.source_id, transfer.clustering(result))


def _is_allowed(result: Clustering, problem: Problem) -> bool:
    """Whether the clusterer, the metric and the fixed shapes could have made it."""
    options, root = problem.options, result.tree[0]
    fixed = problem.shaping.fixed.items()
    kinds = {shape.feature: (shape.kind, shape.threshold) for shape in root.shapes}
    is_shaped = all(
        kinds.get(at) == (shape and (shape.kind, shape.threshold))
        for at, shape in fixed
        if root.weights[at]
    )
    # An edit's nodes have a distance of their own, whatever the options.
    is_measured = bool(result.nodes) or (options.p in (None, result.p) and is_shaped)
    return options.clusterer == "kmeans" and is_measured


def _once(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(names))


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


def _some(names: list[str]) -> str:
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
