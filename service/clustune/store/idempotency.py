"""The replies to requests that carried an Idempotency-Key."""

import sqlalchemy as sa

from clustune.store.database import Connection, Row, by_dialect, new_id
from clustune.store.schema import Now, datasets, imports, jobs
from clustune.store.schema import idempotency_keys as keys

_this = keys.c.digest == sa.bindparam("key")
_RESERVE = by_dialect(lambda insert: insert(keys).on_conflict_do_nothing().returning(keys.c.digest))
_FIND = keys.select().where(_this)
_RECORD = keys.update().where(_this)


def reserve(db: Connection, digest: str, request: str) -> bool:
    """False if the key is taken. Waits for a transaction that is taking it right now."""
    return db.execute(_RESERVE(db), {"digest": digest, "request": request}).first() is not None


def find(db: Connection, digest: str) -> Row | None:
    return db.execute(_FIND, {"key": digest}).first()


def record(db: Connection, digest: str, reply: str, subject: str | None) -> None:
    db.execute(_RECORD, {"key": digest, "reply": reply, "subject": subject})


def erase_replies_about_deleted(db: Connection) -> None:
    """They can hold a table's values. The keys stay, so that a late retry makes nothing anew."""
    gone = (~sa.exists().where(table.c.id == keys.c.subject) for table in (datasets, jobs, imports))
    kept = keys.c.subject.is_not(None), keys.c.reply.is_not(None)
    db.execute(keys.update().where(*kept, *gone).values(reply=None))


def expire(db: Connection, seconds: float) -> None:
    db.execute(keys.delete().where(keys.c.created_at < Now() - seconds))


def probe(db: Connection) -> None:
    """A real write that leaves nothing. It fails where any other would."""
    reserve(db, digest := new_id(), "")
    db.execute(keys.delete().where(_this), {"key": digest})
