"""Cross-validations: evaluations, and verdicts, which belong to a session."""

from typing import Any

import sqlalchemy as sa

from clustune.store import access, database
from clustune.store.database import Connection, Row
from clustune.store.schema import evaluations, jobs, trial_journal

_own = evaluations.c
_VIEW = sa.select(
    *_own["id", "session_id", "clustering_id", "created_by", "done", "setup", "outcome"],
    *jobs.c["dataset_id", "status", "error", "created_at", "updated_at"],
).select_from(evaluations.join(jobs))
_EVALUATIONS = _VIEW.where(_own.session_id.is_(None))


def add(db: Connection, **evaluation: Any) -> None:
    db.execute(evaluations.insert(), evaluation)


def find(db: Connection, evaluation_id: str) -> Row | None:
    return db.execute(_EVALUATIONS.where(_own.id == evaluation_id)).first()


def verdict_on(db: Connection, clustering_id: str) -> Row | None:
    return db.execute(_VIEW.where(_own.clustering_id == clustering_id)).first()


def work(db: Connection, job_id: str) -> Row | None:
    """All that a worker needs."""
    return db.execute(evaluations.select().where(_own.id == job_id)).first()


def page(db: Connection, dataset_id: str | None, offset: int, limit: int) -> tuple[list[Row], int]:
    listed = _EVALUATIONS.where(access.visible(jobs)).order_by(jobs.c.created_at.desc(), jobs.c.id)
    if dataset_id is not None:
        listed = listed.where(jobs.c.dataset_id == dataset_id)
    return database.page(db, listed, offset, limit)


def save_search(db: Connection, job_id: str, checkpoint: bytes, spent: int, entry: bytes) -> None:
    db.execute(evaluations.update().where(_own.id == job_id).values(checkpoint=checkpoint))
    db.execute(trial_journal.insert(), {"id": job_id, "evaluations": spent, "data": entry})


def entries(db: Connection, job_id: str, after: int) -> list[bytes]:
    """The journal of the search under way, past its first `after` evaluations."""
    entry = trial_journal.c
    wanted = sa.select(entry.data).where(entry.id == job_id, entry.evaluations > after)
    return list(db.scalars(wanted.order_by(entry.evaluations)))


def end_search(db: Connection, job_id: str, **values: Any) -> None:
    db.execute(evaluations.update().where(_own.id == job_id).values(checkpoint=None, **values))
    db.execute(trial_journal.delete().where(trial_journal.c.id == job_id))


def delete_verdicts(db: Connection, session_id: str) -> None:
    own = sa.select(_own.id).where(_own.session_id == session_id)
    db.execute(jobs.delete().where(jobs.c.id.in_(own)))
