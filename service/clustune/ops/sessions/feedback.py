"""The log of answers: adding to it, listing it and undoing."""

from collections.abc import Callable

from clustune.engine.answers import NewFeedback
from clustune.engine.orders.constraints import Constraints
from clustune.engine.problem import check_centres
from clustune.errors import ConflictError, NotFoundError
from clustune.ops.datasets import problems
from clustune.ops.results import answers, clusterings
from clustune.ops.runtime.lookup import find_session, lock_session
from clustune.ops.runtime.service import Once, Service, Transaction
from clustune.ops.sessions.orders import Folded, own_clustering
from clustune.ops.slices import leases
from clustune.schemas.common import Page
from clustune.schemas.feedback import Feedback
from clustune.store import clusterings as stored_clusterings
from clustune.store import feedback, sessions
from clustune.store.database import Connection, Row

_TRIES = 5


class _OvertakenError(Exception):
    """The orders changed while this one was checked against them."""


def give(
    service: Service, session_id: str, said: NewFeedback, caller: str | None, once: Once | None
) -> Feedback:
    if earlier := service.replay(once, Feedback):
        return earlier
    service.check_limit("`k`", getattr(said, "k", None), "max_k")
    return _retried(lambda: _give(service, session_id, said, caller, once))


def _give(
    service: Service, session_id: str, said: NewFeedback, caller: str | None, once: Once | None
) -> Feedback:
    with service.database.read() as db:
        session, entries = find_session(db, session_id), feedback.standing(db, session_id)
        for clustering_id in said.clustering_ids:
            own_clustering(db, session_id, clustering_id)
    problem_id, problem = session.problem_id, problems.load(service, session.problem_id)
    try:
        answer = answers.on_problem(service, problem_id, said)
    except clusterings.OutOfReachError:
        raise ConflictError(
            "That clustering rests on columns that the table no longer has. Use a later one."
        ) from None
    answer.check(problem.space, len(problem.points))
    check_centres(problem.points, getattr(said, "k", None) or 0)
    after, replaced, edited = None, [], None
    if said.is_order:
        folded = Folded(service, problem_id, entries)
        after = folded.book.after(folded.now, answer, len(folded.log))
        gone = {key for key in folded.now.orders if key not in after.orders}
        pairs = zip(folded.now.orders, folded.listed(folded.now), strict=True)
        replaced = [order.model_dump() for key, order in pairs if key in gone]
        edited = after.edited and clusterings.prepare(problem_id, problem, after.edited)

    def effect(transaction: Transaction) -> Feedback:
        db, stored = transaction.db, said.model_dump(mode="json", exclude={"analyst"})
        lock_session(db, session_id)
        if after:
            _settle(db, session, entries, after)
        if replaced:
            stored[answers.REPLACED] = replaced
        if edited:
            place = {"slice": stored_clusterings.UNLISTED, "evaluations": session.evaluations}
            stored_clusterings.add(
                db, **edited, **place, session_id=session_id, problem_id=problem_id
            )
            stored[answers.EDITED] = edited["id"]
        entry = feedback.add(db, session_id, stored, caller or said.analyst)
        _log_changed(transaction, session_id, +1)
        return _wire(entry)

    return service.write_once(once, Feedback, effect)


def undo(service: Service, session_id: str, feedback_id: str, caller: str | None) -> Feedback:
    return _retried(lambda: _undo(service, session_id, feedback_id, caller))


def _undo(service: Service, session_id: str, feedback_id: str, caller: str | None) -> Feedback:
    with service.database.read() as db:
        session, entries = find_session(db, session_id), feedback.standing(db, session_id)
        entry = _entry(db, session_id, feedback_id)
    after = None
    if entry.undone_at is None and answers.record_of(entry).is_order:
        before = Folded(service, session.problem_id, entries)
        left = Folded(service, session.problem_id, [e for e in entries if e.id != feedback_id])
        after = left.now
        unmet = {before.entry_ids.get(place) for place in before.now.unmet}
        for place, reason in after.unmet.items():
            if left.entry_ids.get(place) not in unmet:
                raise ConflictError(f"Without that answer, a later order cannot be met. {reason}")
    with service.transaction() as transaction:
        db = transaction.db
        lock_session(db, session_id)
        if (entry := _entry(db, session_id, feedback_id)).undone_at is None:
            if after:
                _settle(db, session, entries, after)
            entry = feedback.undo(db, feedback_id, caller)
            _log_changed(transaction, session_id, -1)
        return _wire(entry)


def page(service: Service, session_id: str, offset: int, limit: int) -> Page[Feedback]:
    with service.database.read() as db:
        find_session(db, session_id)
        entries, total = feedback.page(db, session_id, offset, limit)
    return Page(items=[_wire(entry) for entry in entries], total=total, offset=offset, limit=limit)


def _retried(attempt: Callable[[], Feedback]) -> Feedback:
    """An order is worked out with no lock held, since that can take a while."""
    for _ in range(_TRIES):
        try:
            return attempt()
        except _OvertakenError:
            continue
    raise ConflictError("Others keep changing this session's orders. Send it again.")


def _settle(db: Connection, session: Row, entries: list[Row], after: Constraints) -> None:
    """Check that `session` and its orders among `entries` still stand, and show the new k."""

    def orders(among: list[Row]) -> list[str]:
        return [entry.id for entry in among if answers.record_of(entry).is_order]

    now = find_session(db, session.id)
    if now.problem_id != session.problem_id or orders(feedback.standing(db, session.id)) != orders(
        entries
    ):
        raise _OvertakenError
    stored = sessions.find_problem(db, session.problem_id)
    assert stored is not None
    sessions.change(db, session.id, setup=now.setup | {"k": after.k or stored.definition["k"]})


def _entry(db: Connection, session_id: str, feedback_id: str) -> Row:
    entry = feedback.find(db, session_id, feedback_id)
    if entry is None:
        raise NotFoundError(
            f"This session has no feedback {feedback_id!r}. "
            f"GET /sessions/{session_id}/feedback lists what it has."
        )
    return entry


def _wire(entry: Row) -> Feedback:
    return Feedback.model_validate(
        entry._asdict()
        | {"answer": answers.record_of(entry), "replaced": entry.answer.get(answers.REPLACED, [])}
    )


def _log_changed(transaction: Transaction, session_id: str, change: int) -> None:
    sessions.count_answer(transaction.db, session_id, change)
    leases.wake(transaction, session_id, urgent=True)
