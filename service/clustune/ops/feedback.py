"""The log of answers: adding to it, listing it, undoing, and reading it for the engine."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from pydantic import TypeAdapter

from clustune.engine.base import answers as engine
from clustune.engine.base.clustering import Clustering
from clustune.engine.reuse.reused import still_applies
from clustune.errors import ConflictError, InvalidInputError, NotFoundError
from clustune.ops.datasets import problems
from clustune.ops.results import clusterings
from clustune.ops.runtime.lookup import check_row, find_session, lock_session
from clustune.ops.runtime.service import Once, Service, Transaction
from clustune.ops.slices import leases
from clustune.schemas import feedback as wire
from clustune.schemas.common import Page
from clustune.store import clusterings as stored_clusterings
from clustune.store import feedback, reuse, sessions
from clustune.store.database import Connection, Row

_SAID: TypeAdapter[wire.NewFeedback] = TypeAdapter(wire.NewFeedback)


def give(
    service: Service, session_id: str, said: wire.NewFeedback, caller: str | None, once: Once | None
) -> wire.Feedback:
    def effect(transaction: Transaction) -> wire.Feedback:
        db = transaction.db
        lock_session(db, session_id)
        session = find_session(db, session_id)
        _check(db, session, said)
        answer = said.model_dump(exclude={"analyst"})
        entry = feedback.add(db, session_id, answer, caller or said.analyst)
        _log_changed(transaction, session, entry, +1)
        return _wire(entry)

    return service.write_once(once, wire.Feedback, effect)


def undo(service: Service, session_id: str, feedback_id: str, caller: str | None) -> wire.Feedback:
    with service.transaction() as transaction:
        db = transaction.db
        lock_session(db, session_id)
        entry = feedback.find(db, session_id, feedback_id)
        if entry is None:
            raise NotFoundError(
                f"This session has no feedback {feedback_id!r}. "
                f"GET /sessions/{session_id}/feedback lists what it has."
            )
        if entry.undone_at is None:
            entry = feedback.undo(db, feedback_id, caller)
            _log_changed(transaction, find_session(db, session_id), entry, -1)
        return _wire(entry)


def page(service: Service, session_id: str, offset: int, limit: int) -> Page[wire.Feedback]:
    with service.database.read() as db:
        find_session(db, session_id)
        entries, total = feedback.page(db, session_id, offset, limit)
    return Page(items=[_wire(entry) for entry in entries], total=total, offset=offset, limit=limit)


def answers(service: Service, session_id: str, problem_id: str) -> list[engine.Answer]:
    """The log in order, on that problem's rows, without what was undone or no longer applies."""
    with service.database.read() as db:
        entries, pairs_from = feedback.standing(db, session_id), reuse.pairs_from(db, problem_id)
    problem = problems.load(service, problem_id)
    space, rows = problem.space, len(problem.points)
    load = partial(clusterings.load_on, service, problem_id)
    log = []
    for said, analyst, position in entries:
        with suppress(clusterings.OutOfReachError):
            answer = _answer(_SAID.validate_python(said), analyst or "", load)
            if still_applies(answer, space, rows if position >= pairs_from else 0):
                log.append(answer)
    return log


def _wire(entry: Row) -> wire.Feedback:
    return wire.Feedback.model_validate(entry._asdict())


def _log_changed(transaction: Transaction, session: Row, entry: Row, change: int) -> None:
    if entry.answer["kind"] == "column":
        log = (said for said, *_ in feedback.standing(transaction.db, session.id))
        latest = {said["column"]: said["remark"] for said in log if said["kind"] == "column"}
        if all(latest.get(column) == "ignore" for column in session.setup["columns"]):
            raise ConflictError(
                "That would leave out every column. Undo an earlier remark on a column first."
            )
    sessions.count_answer(transaction.db, session.id, change)
    leases.wake(transaction, session.id, urgent=True)


def _check(db: Connection, session: Row, said: wire.NewFeedback) -> None:
    match said:
        case wire.RatingFeedback() | wire.SkipFeedback():
            _own_clustering(db, session, said.clustering_id)
        case wire.PreferenceFeedback():
            _own_clustering(db, session, said.better)
            _own_clustering(db, session, said.worse)
        case wire.ClusterFeedback():
            found = _own_clustering(db, session, said.clustering_id)
            for cluster in (said.cluster, said.other):
                if cluster is not None:
                    clusterings.check_cluster(found, cluster, InvalidInputError)
        case wire.ColumnFeedback():
            if said.column not in session.setup["columns"]:
                raise InvalidInputError(
                    f"This session does not cluster by {said.column!r}. Name one of its `columns`."
                )
        case wire.RowsFeedback():
            check_row(max(said.first, said.second), session.setup["row_count"])


def _own_clustering(db: Connection, session: Row, clustering_id: str) -> Row:
    found = stored_clusterings.find(db, clustering_id)
    if found is None or found.session_id != session.id:
        cause = "does not exist" if found is None else "belongs to another session"
        raise InvalidInputError(
            f"Clustering {clustering_id!r} {cause}. Use an id from this session's proposal, "
            "best or clusterings."
        )
    return found


def _answer(
    said: wire.NewFeedback, analyst: str, load: Callable[[str], Clustering]
) -> engine.Answer:
    match said:
        case wire.RatingFeedback():
            return engine.Stars(load(said.clustering_id), said.rating, analyst=analyst)
        case wire.PreferenceFeedback():
            return engine.Preference(load(said.better), load(said.worse), said.tie, analyst=analyst)
        case wire.ClusterFeedback():
            return engine.ClusterRemark(
                load(said.clustering_id), said.remark, said.cluster, said.other, analyst=analyst
            )
        case wire.ColumnFeedback():
            return engine.ColumnRemark(said.column, said.remark, analyst=analyst)
        case wire.RowsFeedback():
            return engine.RowPair(said.first, said.second, said.together, analyst=analyst)
        case wire.SkipFeedback():
            return engine.Skip(load(said.clustering_id), analyst=analyst)
