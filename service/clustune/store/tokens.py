"""Bearer tokens, of which only digests are kept."""

import sqlalchemy as sa

from clustune.store.database import Connection, Row, by_dialect
from clustune.store.schema import Now, tokens

_live = tokens.c.revoked_at.is_(None)
_ADD = by_dialect(lambda insert: insert(tokens).on_conflict_do_nothing().returning(tokens.c.name))
_LOOK_UP = sa.select(
    sa.select(tokens.c.name)
    .where(tokens.c.digest == sa.bindparam("digest"), _live)
    .scalar_subquery(),
    sa.select(tokens.c.digest).exists(),
)


def add(db: Connection, name: str, digest: str) -> bool:
    """False if a live token has that name."""
    return db.execute(_ADD(db), {"name": name, "digest": digest}).first() is not None


def look_up(db: Connection, digest: str) -> tuple[str | None, bool]:
    """The name of the live token with that digest, and whether any token was ever made."""
    name, any_made = db.execute(_LOOK_UP, {"digest": digest}).one()
    return name, any_made


def every(db: Connection) -> list[Row]:
    shown = sa.select(tokens.c.name, tokens.c.created_at, tokens.c.revoked_at)
    return list(db.execute(shown.order_by(tokens.c.created_at)))


def revoke(db: Connection, name: str) -> bool:
    revoking = tokens.update().where(tokens.c.name == name, _live).values(revoked_at=Now())
    return db.execute(revoking).rowcount > 0
