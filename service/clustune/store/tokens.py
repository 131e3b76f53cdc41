"""Bearer tokens, of which only digests are kept."""

import sqlalchemy as sa

from clustune.store.access import Caller
from clustune.store.database import Connection, Row, by_dialect
from clustune.store.schema import Now, tokens

_live = tokens.c.revoked_at.is_(None)
_ADD = by_dialect(lambda insert: insert(tokens).on_conflict_do_nothing().returning(tokens.c.name))
_this = tokens.c.digest == sa.bindparam("digest"), _live
_LOOK_UP = sa.select(
    sa.select(tokens.c.name).where(*_this).scalar_subquery(),
    sa.select(tokens.c.is_admin).where(*_this).scalar_subquery(),
    sa.select(tokens.c.digest).exists(),
)


def add(db: Connection, name: str, digest: str, is_admin: bool) -> bool:
    """False if a live token has that name."""
    token = {"name": name, "digest": digest, "is_admin": is_admin}
    return db.execute(_ADD(db), token).first() is not None


def look_up(db: Connection, digest: str) -> tuple[Caller | None, bool]:
    """The holder of the live token with that digest, and whether any token was ever made."""
    name, is_admin, any_made = db.execute(_LOOK_UP, {"digest": digest}).one()
    return None if name is None else Caller(name, is_admin), any_made


def is_live(db: Connection, name: str) -> bool:
    return bool(db.scalar(sa.select(sa.exists().where(tokens.c.name == name, _live))))


def every(db: Connection) -> list[Row]:
    shown = sa.select(*tokens.c["name", "is_admin", "created_at", "revoked_at"])
    return list(db.execute(shown.order_by(tokens.c.created_at)))


def revoke(db: Connection, name: str) -> bool:
    revoking = tokens.update().where(tokens.c.name == name, _live).values(revoked_at=Now())
    return db.execute(revoking).rowcount > 0
