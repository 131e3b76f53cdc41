"""The datasets whose values a session's copies of experience may hold."""

from collections.abc import Iterable

import sqlalchemy as sa

from clustune.store.database import Connection
from clustune.store.schema import datasets, inheritances, origins, problems

_deleted = ~sa.exists().where(datasets.c.id == origins.c.dataset_id)


def _of(session_id: str) -> sa.ColumnElement[bool]:
    own = sa.select(problems.c.id).where(problems.c.session_id == session_id)
    return origins.c.problem_id.in_(own)


def add(db: Connection, problem_id: str, dataset_ids: Iterable[str]) -> None:
    for dataset_id in dataset_ids:
        db.execute(origins.insert(), {"problem_id": problem_id, "dataset_id": dataset_id})


def of_session(db: Connection, session_id: str) -> set[str]:
    return set(db.scalars(sa.select(origins.c.dataset_id).where(_of(session_id))))


def outliving(db: Connection) -> list[str]:
    """The sessions that have an origin which is deleted."""
    found = sa.select(problems.c.session_id).select_from(problems.join(origins)).where(_deleted)
    return list(db.scalars(found.distinct()))


def replace_copy(db: Connection, problem_id: str, experience: bytes | None) -> None:
    this = inheritances.c.problem_id == problem_id
    if experience is None:
        db.execute(inheritances.delete().where(this))
    else:
        db.execute(inheritances.update().where(this).values(experience=experience))


def forget(db: Connection, session_id: str) -> None:
    db.execute(origins.delete().where(_of(session_id)))
