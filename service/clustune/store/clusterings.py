"""Clusterings, which never change, and the names of their clusters."""

from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from clustune.store import database
from clustune.store.database import Connection, Row, by_dialect
from clustune.store.schema import Now, cluster_names, clusterings, problems, refreshes, versions

UNLISTED = -1
"""The slice of what an edit made. It is listed once the search has scored and proposed it."""

_this = clusterings.c.id == sa.bindparam("clustering")
_VIEW = sa.select(
    *(column for column in clusterings.c if column.name != "data"),
    problems.c.version_id,
    *versions.c["dataset_id", "rows_id"],
    versions.c.number.label("dataset_version"),
).select_from(clusterings.join(problems, problems.c.id == clusterings.c.problem_id).join(versions))
_FIND = _VIEW.where(_this)
_DATA = sa.select(clusterings.c.data).where(_this)
_ADD = by_dialect(lambda insert: insert(clusterings).on_conflict_do_nothing())
_NAMES = (
    sa.select(cluster_names, versions.c.number.label("version"))
    .select_from(
        cluster_names.join(clusterings)
        .join(problems, problems.c.id == clusterings.c.problem_id)
        .join(versions)
    )
    .order_by(cluster_names.c.slice, cluster_names.c.created_at)
)
_NAMES_OF = _NAMES.where(cluster_names.c.session_id.in_(sa.bindparam("sessions", expanding=True)))
_NAME = by_dialect(
    lambda insert: (statement := insert(cluster_names)).on_conflict_do_update(
        index_elements=["clustering_id", "cluster"],
        set_={
            "name": statement.excluded.name,
            "note": statement.excluded.note,
            "created_at": Now(),
        },
    )
)


def add(db: Connection, **clustering: Any) -> None:
    """An id comes from the content, so one that is there already is the same clustering."""
    db.execute(_ADD(db), clustering)


def find(db: Connection, clustering_id: str) -> Row | None:
    return db.execute(_FIND, {"clustering": clustering_id}).first()


def data(db: Connection, clustering_id: str) -> bytes | None:
    return db.scalar(_DATA, {"clustering": clustering_id})  # type: ignore[no-any-return]


def page(db: Connection, session_id: str, offset: int, limit: int) -> tuple[list[Row], int]:
    listed = _VIEW.where(clusterings.c.session_id == session_id, clusterings.c.slice != UNLISTED)
    newest_first = clusterings.c.slice.desc(), clusterings.c.id
    return database.page(db, listed.order_by(*newest_first), offset, limit)


def names(db: Connection, session_ids: Collection[str]) -> list[Row]:
    """Oldest clustering first."""
    return list(db.execute(_NAMES_OF, {"sessions": list(session_ids)})) if session_ids else []


def name_cluster(
    db: Connection, clustering: Row, cluster: int, name: str | None, note: str | None
) -> None:
    where = {
        "clustering_id": clustering.id,
        "session_id": clustering.session_id,
        "slice": clustering.slice,
    }
    db.execute(_NAME(db), where | {"cluster": cluster, "name": name, "note": note})


def refreshes_of(db: Connection, session_id: str) -> list[Row]:
    """Oldest first."""
    listed = refreshes.select().where(refreshes.c.session_id == session_id)
    return list(db.execute(listed.order_by(refreshes.c.to_version)))
