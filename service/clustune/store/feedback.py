"""The log of answers. Entries are added and marked as undone, never changed or removed."""

from typing import Any

import sqlalchemy as sa

from clustune.store import database
from clustune.store.database import Connection, Row
from clustune.store.schema import Now, feedback

_entry = feedback.c
_of_session = _entry.session_id == sa.bindparam("session")
_next = sa.select(sa.func.count()).where(_of_session).scalar_subquery()
_ADD = feedback.insert().values(position=_next).returning(feedback)
_STANDING = (
    sa.select(_entry.id, _entry.answer, _entry.analyst, _entry.position)
    .where(_of_session, _entry.undone_at.is_(None))
    .order_by(_entry.position)
)


def add(db: Connection, session_id: str, answer: dict[str, Any], analyst: str | None) -> Row:
    entry = {"id": database.new_id(), "session_id": session_id, "session": session_id}
    return db.execute(_ADD, entry | {"answer": answer, "analyst": analyst}).one()


def find(db: Connection, session_id: str, feedback_id: str) -> Row | None:
    entry = feedback.select().where(_entry.id == feedback_id, _entry.session_id == session_id)
    return db.execute(entry).first()


def undo(db: Connection, feedback_id: str, analyst: str | None) -> Row:
    undoing = feedback.update().where(_entry.id == feedback_id)
    return db.execute(undoing.values(undone_at=Now(), undone_by=analyst).returning(feedback)).one()


def standing(db: Connection, session_id: str) -> list[Row]:
    return list(db.execute(_STANDING, {"session": session_id}))


def among(db: Connection, ids: list[str]) -> list[Row]:
    """In the log's order, whether or not they were undone."""
    return list(db.execute(feedback.select().where(_entry.id.in_(ids)).order_by(_entry.position)))


def page(db: Connection, session_id: str, offset: int, limit: int) -> tuple[list[Row], int]:
    log = feedback.select().where(_entry.session_id == session_id).order_by(_entry.position)
    return database.page(db, log, offset, limit)
