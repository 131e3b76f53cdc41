"""A session's log as the engine takes it."""

from collections.abc import Sequence
from contextlib import suppress

from clustune.engine.answers import RECORDS, NewFeedback
from clustune.engine.log import Answer
from clustune.ops.datasets import problems
from clustune.ops.results import clusterings
from clustune.ops.runtime.service import Service
from clustune.store import feedback, reuse
from clustune.store.database import Row

EDITED, REPLACED = "edited_id", "replaced"
"""Stored beside a record's own fields: the clustering that it made, and the orders it ended."""


def record_of(entry: Row) -> NewFeedback:
    return RECORDS.validate_python(
        {k: v for k, v in entry.answer.items() if k not in (EDITED, REPLACED)}
    )


def standing(service: Service, session_id: str, problem_id: str) -> list[Answer]:
    """The log in order, on that problem's rows, without what was undone or no longer applies."""
    with service.database.read() as db:
        entries = feedback.standing(db, session_id)
    return list(by_entry(service, problem_id, entries).values())


def by_entry(service: Service, problem_id: str, entries: Sequence[Row]) -> dict[str, Answer]:
    """Those that apply to the problem, under their entries' ids."""
    if not entries:
        return {}
    with service.database.read() as db:
        pairs_from = reuse.pairs_from(db, problem_id)
    problem, log = problems.load(service, problem_id), {}
    for entry in entries:
        with suppress(clusterings.OutOfReachError):
            said = record_of(entry).model_copy(update={"analyst": entry.analyst})
            answer = on_problem(service, problem_id, said, entry.answer.get(EDITED))
            if answer.applies(problem.space, len(problem.points) * (entry.position >= pairs_from)):
                log[entry.id] = answer
    return log


def on_problem(
    service: Service, problem_id: str, said: NewFeedback, edited_id: str | None = None
) -> Answer:
    shown = {each: clusterings.load_on(service, problem_id, each) for each in said.clustering_ids}
    edited = clusterings.load_on(service, problem_id, edited_id) if edited_id else None
    return Answer(said, shown, edited)
