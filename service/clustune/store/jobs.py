"""Jobs and their leases. Every change to a job's other rows first locks its row here."""

from typing import Any

import sqlalchemy as sa

from clustune.store import access
from clustune.store.database import Connection, Row
from clustune.store.schema import Now, jobs

DUE = ("queued", "running")

_job = jobs.c
_this = _job.id == sa.bindparam("job")
_turn = _job.lease_token == sa.bindparam("token")
_due = sa.or_(*(_job.status == status for status in DUE))
_unleased = sa.or_(_job.lease_until.is_(None), _job.lease_until < Now())
_held = sa.and_(_this, _turn, _job.lease_until.is_not(None))
_undisturbed = _job.status == "running"
_unheard_of = sa.or_(
    _job.sent_at <= Now() - sa.bindparam("age", type_=sa.Double), _job.sent_at < _job.lease_until
)
_lease_end = Now() + sa.bindparam("seconds", type_=sa.Double)

_ADD = jobs.insert().returning(jobs)
_LOCK = jobs.select().where(_this).with_for_update(key_share=True)
# A change sends no message for a leased job, and must not put off the sweep if its worker is dead.
_sent = sa.case((_job.lease_until.is_(None), Now()), else_=_job.sent_at)
_CHANGE = jobs.update().where(_this).values(updated_at=Now(), sent_at=_sent).returning(jobs)
_CLAIM = (
    jobs.update()
    .where(_this, _turn, _due, _unleased)
    .values(
        status="running",
        lease_token=_job.lease_token + 1,
        lease_until=_lease_end,
        attempts=_job.attempts + 1,
    )
    .returning(jobs)
)
_RENEW = jobs.update().where(_held).values(lease_until=_lease_end)
_RELEASE = (
    jobs.update()
    .where(_held)
    .values(
        # A caller who gave the job new input since the claim has queued it, and that stands.
        status=sa.case((_undisturbed, sa.bindparam("outcome")), else_=_job.status),
        urgent=sa.case((_undisturbed, sa.bindparam("awaited")), else_=_job.urgent),
        error=sa.case((_undisturbed, sa.bindparam("reason", type_=_job.error.type))),
        lease_until=None,
        attempts=0,
        sent_at=Now(),
        updated_at=Now(),
    )
    .returning(jobs)
)
_RESEND = (
    jobs.update()
    .where(
        _job.id.in_(
            sa.select(_job.id)
            .where(_due, _unleased, _unheard_of)
            .with_for_update(key_share=True, skip_locked=True)
        )
    )
    .values(sent_at=Now())
    .returning(jobs)
)


def add(db: Connection, job_id: str, kind: str, dataset_id: str, urgent: bool) -> Row:
    job = {"id": job_id, "kind": kind, "dataset_id": dataset_id, "urgent": urgent}
    return db.execute(_ADD, job | {"status": "queued", "owner": access.caller.get().name}).one()


def lock(db: Connection, job_id: str) -> Row | None:
    return db.execute(_LOCK, {"job": job_id}).first()


def change(db: Connection, job_id: str, **values: Any) -> Row:
    return db.execute(_CHANGE, {"job": job_id} | values).one()


def delete(db: Connection, job_id: str) -> None:
    db.execute(jobs.delete().where(_job.id == job_id))


def claim(db: Connection, job_id: str, token: int, seconds: float) -> Row | None:
    """Lease a due job, unless it is leased or has been claimed since it had `token`."""
    return db.execute(_CLAIM, {"job": job_id, "token": token, "seconds": seconds}).first()


def seize(db: Connection, job_id: str, seconds: float) -> int:
    """Lease a job whoever holds it, and return the token. A slice under way will be refused."""
    taken = {"lease_token": _job.lease_token + 1, "lease_until": Now() + seconds, "attempts": 0}
    seizing = jobs.update().where(_job.id == job_id).values(taken)
    return int(db.execute(seizing.returning(_job.lease_token)).scalar_one())


def renew(db: Connection, job_id: str, token: int, seconds: float) -> None:
    db.execute(_RENEW, {"job": job_id, "token": token, "seconds": seconds})


def is_held(db: Connection, job_id: str, token: int) -> bool:
    held = sa.select(_job.id).where(_held)
    return db.execute(held, {"job": job_id, "token": token}).first() is not None


def release(
    db: Connection, job_id: str, token: int, outcome: str, urgent: bool, reason: str | None = None
) -> Row | None:
    """End a lease. None means that it was lost, and that the slice must not be saved."""
    held = {"job": job_id, "token": token}
    return db.execute(
        _RELEASE, held | {"outcome": outcome, "awaited": urgent, "reason": reason}
    ).first()


def resend(db: Connection, age: float) -> list[Row]:
    """Mark as sent, and return, the due and unleased jobs that were last sent `age` seconds ago
    or more, or before their lease ran out."""
    return list(db.execute(_RESEND, {"age": age}))


def longest_waiting(db: Connection, *, batch_only: bool = False) -> Row | None:
    """The job that the queue would give next, were no message lost."""
    waiting = jobs.select().where(_due, _unleased)
    if batch_only:
        waiting = waiting.where(~_job.urgent)
    return db.execute(waiting.order_by(_job.urgent.desc(), _job.updated_at).limit(1)).first()


def ids_of_dataset(db: Connection, dataset_id: str) -> list[str]:
    return list(db.scalars(sa.select(_job.id).where(_job.dataset_id == dataset_id)))


def counts(db: Connection) -> list[Row]:
    """(kind, status, count)."""
    groups = (_job.kind, _job.status)
    return list(db.execute(sa.select(*groups, sa.func.count()).group_by(*groups)))
