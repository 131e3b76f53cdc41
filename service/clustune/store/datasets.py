"""Datasets and their versions, whose rows are kept as opaque parts."""

from typing import Any

import sqlalchemy as sa

from clustune.store import access, database
from clustune.store.database import Connection, Row
from clustune.store.schema import (
    Now,
    datasets,
    evaluations,
    jobs,
    problems,
    version_parts,
    versions,
)

_live = sa.cast(versions.c.description, sa.Text) != "null"
"""A deleted version keeps its row, with a null description: later ones may need its parts, and
its origin tells whether rows kept their places."""

_VIEW = sa.select(
    *datasets.c["id", "name", "created_at"],
    versions.c.id.label("version_id"),
    versions.c.number.label("version"),
    *versions.c["rows_id", "row_count", "description"],
).select_from(datasets.join(versions))
_CURRENT = _VIEW.where(versions.c.number == datasets.c.version)
_this = datasets.c.id == sa.bindparam("dataset")
_FIND = _CURRENT.where(_this)
_HOLD = sa.select(datasets.c.id).where(_this).with_for_update(read=True, key_share=True)


def add(db: Connection, dataset_id: str, name: str) -> None:
    owner = access.caller.get().name
    db.execute(datasets.insert(), {"id": dataset_id, "name": name, "version": 1, "owner": owner})


def find(db: Connection, dataset_id: str, version: int | None = None) -> Row | None:
    """The dataset with one of its versions, by default the current one."""
    found = _FIND if version is None else _VIEW.where(_this, versions.c.number == version, _live)
    return db.execute(found, {"dataset": dataset_id}).first()


def hold(db: Connection, dataset_id: str) -> bool:
    """Keep a dataset from being deleted until this transaction ends. False if it is gone."""
    return db.scalar(_HOLD, {"dataset": dataset_id}) is not None


def lock(db: Connection, dataset_id: str) -> Row | None:
    return db.execute(
        datasets.select().where(datasets.c.id == dataset_id).with_for_update()
    ).first()


def page(db: Connection, offset: int, limit: int) -> tuple[list[Row], int]:
    newest_first = datasets.c.created_at.desc(), datasets.c.id
    listed = _CURRENT.where(access.visible(datasets)).order_by(*newest_first)
    return database.page(db, listed, offset, limit)


def change(db: Connection, dataset_id: str, **values: Any) -> None:
    db.execute(datasets.update().where(datasets.c.id == dataset_id).values(values))


def delete(db: Connection, dataset_id: str) -> None:
    """Its jobs go with it. Its versions are left without a dataset, for `delete_version`."""
    db.execute(datasets.delete().where(datasets.c.id == dataset_id))


def add_version(db: Connection, **version: Any) -> None:
    db.execute(versions.insert(), version)


def attach_version(
    db: Connection, version_id: str, dataset_id: str, number: int, origin: str = "upload"
) -> None:
    attaching = versions.update().where(versions.c.id == version_id)
    db.execute(attaching.values(dataset_id=dataset_id, number=number, origin=origin))


def find_version(db: Connection, version_id: str) -> Row | None:
    return db.execute(versions.select().where(versions.c.id == version_id)).first()


def version_ids(db: Connection, dataset_id: str) -> list[str]:
    return list(db.scalars(sa.select(versions.c.id).where(versions.c.dataset_id == dataset_id)))


def version_page(db: Connection, dataset_id: str, offset: int, limit: int) -> tuple[list[Row], int]:
    return database.page(db, _live_versions(dataset_id), offset, limit)


def live_versions(db: Connection, dataset_id: str) -> list[Row]:
    return list(db.execute(_live_versions(dataset_id)))


def _live_versions(dataset_id: str) -> sa.Select[*tuple[Any, ...]]:
    listed = versions.select().where(versions.c.dataset_id == dataset_id, _live)
    return listed.order_by(versions.c.number.desc())


def is_version_used(db: Connection, dataset_id: str, version_id: str) -> bool:
    searched = sa.exists().where(problems.c.version_id == version_id)
    evaluated = sa.exists().where(
        evaluations.c.id == jobs.c.id,
        jobs.c.dataset_id == dataset_id,
        evaluations.c.task["version_id"].as_string() == version_id,
    )
    return bool(db.scalar(sa.select(searched | evaluated)))


def mark_version_deleted(db: Connection, version_id: str) -> None:
    marking = versions.update().where(versions.c.id == version_id)
    db.execute(marking.values(description=sa.JSON.NULL))


def delete_parts(db: Connection, version_id: str) -> None:
    db.execute(version_parts.delete().where(version_parts.c.version_id == version_id))


def share_rows(db: Connection, dataset_id: str, one: int, other: int) -> bool:
    """Whether the later of two versions has the earlier one's rows in their places."""
    between = versions.c.number.between(min(one, other) + 1, max(one, other))
    replaced = sa.exists().where(
        versions.c.dataset_id == dataset_id, between, versions.c.origin == "replace"
    )
    return not db.scalar(sa.select(replaced))


def abandoned_versions(db: Connection, age: float) -> list[str]:
    """Those of deleted datasets, and those that an upload left `age` seconds ago or more."""
    was_attached = versions.c.number.is_not(None)
    abandoned = sa.select(versions.c.id).where(
        versions.c.dataset_id.is_(None), was_attached | (versions.c.created_at < Now() - age)
    )
    return list(db.scalars(abandoned))


def delete_version(db: Connection, version_id: str) -> None:
    unattached = versions.c.id == version_id, versions.c.dataset_id.is_(None)
    db.execute(versions.delete().where(*unattached))


def add_part(db: Connection, version_id: str, position: int, data: bytes | memoryview) -> None:
    part = {"version_id": version_id, "position": position, "data": data}
    db.execute(version_parts.insert(), part)


def part(db: Connection, version_id: str, position: int) -> bytes | None:
    found = sa.select(version_parts.c.data).where(
        version_parts.c.version_id == version_id, version_parts.c.position == position
    )
    return db.scalar(found)  # type: ignore[no-any-return]


def delete_last_part(db: Connection, version_id: str) -> bool:
    """Remove one part of a version that has no dataset. False if none was left."""
    unattached = sa.select(versions.c.id).where(
        versions.c.id == version_id, versions.c.dataset_id.is_(None)
    )
    of_version = version_parts.c.version_id.in_(unattached)
    last = sa.select(sa.func.max(version_parts.c.position)).where(of_version).correlate(None)
    removing = version_parts.delete().where(
        of_version, version_parts.c.position == last.scalar_subquery()
    )
    return db.execute(removing).rowcount > 0
