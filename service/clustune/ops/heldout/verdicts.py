"""Asking for the verdict on a labelled session's result, and reading it."""

from clustune.engine.heldout.verdict import Audit
from clustune.errors import ConflictError
from clustune.ops.datasets import problems
from clustune.ops.heldout import trials
from clustune.ops.results import answers, clusterings
from clustune.ops.runtime.lookup import find_session, lock_session, missing, session_standing
from clustune.ops.runtime.service import Once, Service, Transaction
from clustune.ops.slices import leases
from clustune.schemas.evaluations import Verdict
from clustune.store import datasets, evaluations, feedback
from clustune.store.database import Row, new_id


def request(
    service: Service, session_id: str, caller: str | None = None, once: Once | None = None
) -> Verdict:
    """A result has one verdict, so asking again only restarts a job that failed."""
    if earlier := service.replay(once, Verdict):
        return earlier
    with service.database.read() as db:
        session, entries = find_session(db, session_id), feedback.standing(db, session_id)
    if session.setup["label"] is None:
        raise ConflictError(
            "A verdict scores held-out rows against a label, and this session has none. "
            "Its `outlook` says how settled the result is."
        )
    if session.status not in ("finished", "awaiting_feedback"):
        remedy = "Resume it" if session.status in ("paused", "failed") else "Wait for it to finish"
        raise ConflictError(f"This session is {session.status}. {remedy}, then ask again.")
    problem = problems.load(service, session.problem_id)
    budget = session.evaluations + session.past_evaluations
    orders = [entry.id for entry in entries if answers.record_of(entry).is_order]
    audit = Audit(problem, clusterings.load(service, session.best_id), budget)

    def effect(transaction: Transaction) -> Verdict:
        db = transaction.db
        if not datasets.hold(db, session.dataset_id):
            raise missing("session", session_id)
        lock_session(db, session_id)
        if (known := evaluations.verdict_on(db, session.best_id)) is None:
            job_id = new_id()
            leases.add(transaction, job_id, trials.VERDICT, session.dataset_id, urgent=False)
            evaluations.add(
                db,
                id=job_id,
                session_id=session_id,
                clustering_id=session.best_id,
                created_by=caller,
                setup={"total": audit.total},
                task={
                    "problem_id": session.problem_id,
                    "evaluations": budget,
                    "orders": orders,
                    "repeats": audit.plan.repeats,
                },
            )
        elif known.status == "failed":
            leases.wake(transaction, known.id, urgent=False)
        found = evaluations.verdict_on(db, session.best_id)
        assert found is not None
        return _wire(found)

    return service.write_once(once, Verdict, effect)


def get(service: Service, session_id: str) -> Verdict | None:
    """On the session's current best, if one was asked for."""
    with service.database.read() as db:
        best_id = session_standing(db, session_id).best_id
        found = None if best_id is None else evaluations.verdict_on(db, best_id)
    return None if found is None else _wire(found)


def _wire(row: Row) -> Verdict:
    return Verdict(**row._asdict(), **row.setup, result=row.outcome)
