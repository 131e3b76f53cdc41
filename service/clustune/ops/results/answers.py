"""A session's log as the engine takes it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from clustune.engine.answers import RECORDS, NewFeedback
from clustune.engine.base.clustering import Clustering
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
    shown = _Stored(service, problem_id, said.clustering_ids)
    edited = clusterings.load_on(service, problem_id, edited_id) if edited_id else None
    return Answer(said, shown, edited)


class _Stored(Mapping[str, Clustering]):
    """Clusterings that are loaded when asked for. Held, they would take answers × rows."""

    def __init__(self, service: Service, problem_id: str, ids: Iterable[str]) -> None:
        self._service, self._problem_id, self._ids = service, problem_id, dict.fromkeys(ids)
        for its_id in self._ids:
            key = "in reach", problem_id, its_id
            service.results.get(key, partial(self._check_reach, its_id), lambda _: 0)

    def _check_reach(self, its_id: str) -> None:
        if clusterings.find(self._service, its_id).problem_id != self._problem_id:
            clusterings.load_on(self._service, self._problem_id, its_id)

    def __getitem__(self, its_id: str) -> Clustering:
        if its_id not in self._ids:
            raise KeyError(its_id)
        return clusterings.load_on(self._service, self._problem_id, its_id)

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)
