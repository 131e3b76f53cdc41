"""What a problem keeps of its sources: one experience, and the result of each."""

from collections.abc import Sequence
from typing import Self

from clustune.engine.answers import ColumnFeedback
from clustune.engine.base.options import Condition
from clustune.engine.problem import Problem
from clustune.engine.reuse.experience import Data, Experience, PortableAnswer


class PastResult(Data):
    source_id: str
    experience: Experience
    """Its one state is the result."""
    same_rows: bool = False

    @classmethod
    def of(cls, source_id: str, whole: Experience, same_rows: bool = False) -> Self:
        result = whole.states[0].model_copy(update={"q_values": {}})
        alone = Experience(space=whole.space, p=whole.p, states=[result])
        return cls(source_id=source_id, experience=alone, same_rows=same_rows)


class Inheritance(Experience):
    """The experience is the first source's or, after a refresh, the session's own."""

    results: tuple[PastResult, ...] = ()
    """A copy that 0.1.0 made has none."""
    rules: tuple[list[Condition], ...] = ()
    """Each keeps the rows that meet its conditions as a cluster."""

    @classmethod
    def of(
        cls,
        experience: Experience,
        results: Sequence[PastResult],
        rules: Sequence[list[Condition]] = (),
    ) -> Self:
        own = {name: getattr(experience, name) for name in Experience.model_fields}
        return cls(**own, results=tuple(results), rules=tuple(rules))


def with_open_k(problem: Problem) -> Problem:
    """For sources that differ in k. The answers choose, as when the silhouette suggested it."""
    definition = problem.definition.model_copy(update={"k_source": "silhouette"})
    opened = Problem(definition, problem.columns, problem.label)
    opened.points = problem.points
    return opened


def common_answers(experiences: Sequence[Experience]) -> list[PortableAnswer]:
    """Sources may have had different purposes, so of several only what all said of a column."""
    first, *others = experiences
    if not others:
        return first.answers
    theirs = [[(a.kind, a.model_extra) for a in other.answers] for other in others]
    return [
        answer
        for answer in first.answers
        if answer.kind == ColumnFeedback.name_in_files
        and all((answer.kind, answer.model_extra) in said for said in theirs)
    ]
