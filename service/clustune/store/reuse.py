"""Experience: what each problem inherited, imported session files, and reports of refreshes."""

from typing import Any

import sqlalchemy as sa

from clustune.store import access, database, feedback
from clustune.store.database import Connection, Row
from clustune.store.schema import imports, inheritances, refreshes

_IMPORTS = sa.select(*(column for column in imports.c if column.name != "experience"))


def add_experience(db: Connection, **experience: Any) -> None:
    db.execute(inheritances.insert(), experience)


def experience(db: Connection, problem_id: str) -> Row | None:
    return db.execute(inheritances.select().where(inheritances.c.problem_id == problem_id)).first()


def pairs_from(db: Connection, problem_id: str) -> int:
    own = inheritances.c.problem_id == problem_id
    return db.scalar(sa.select(inheritances.c.pairs_from).where(own)) or 0


def standing_then(db: Connection, problem_id: str) -> list[int] | None:
    own = inheritances.c.problem_id == problem_id
    return db.scalar(sa.select(inheritances.c.standing).where(own))  # type: ignore[no-any-return]


def standing_now(db: Connection, session_id: str) -> list[int]:
    return [entry.position for entry in feedback.standing(db, session_id)]


def add_import(db: Connection, **imported: Any) -> None:
    db.execute(imports.insert(), imported | {"owner": access.caller.get().name})


def find_import(db: Connection, import_id: str) -> Row | None:
    return db.execute(_IMPORTS.where(imports.c.id == import_id)).first()


def same_import(db: Connection, summary: dict[str, Any], experience: bytes) -> Row | None:
    """One of the caller's own that holds just the same."""
    own = imports.c.owner.is_not_distinct_from(access.caller.get().name)
    alike = db.execute(_IMPORTS.where(own, imports.c.experience == experience)).all()
    return next((row for row in alike if row.summary == summary), None)


def imported_experience(db: Connection, import_id: str) -> bytes | None:
    found = sa.select(imports.c.experience).where(imports.c.id == import_id)
    return db.scalar(found)  # type: ignore[no-any-return]


def import_page(db: Connection, offset: int, limit: int) -> tuple[list[Row], int]:
    newest_first = imports.c.created_at.desc(), imports.c.id
    listed = _IMPORTS.where(access.visible(imports)).order_by(*newest_first)
    return database.page(db, listed, offset, limit)


def delete_import(db: Connection, import_id: str) -> bool:
    return db.execute(imports.delete().where(imports.c.id == import_id)).rowcount > 0


def add_refresh(db: Connection, **refresh: Any) -> Row:
    return db.execute(refreshes.insert().returning(refreshes), refresh).one()


def refresh_page(db: Connection, session_id: str, offset: int, limit: int) -> tuple[list[Row], int]:
    listed = refreshes.select().where(refreshes.c.session_id == session_id)
    return database.page(db, listed.order_by(refreshes.c.to_version.desc()), offset, limit)
