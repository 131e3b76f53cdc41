"""Who may do what with a dataset, a job or an import, as SQL that look-ups and lists share."""

from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import sqlalchemy as sa

from clustune.store.database import Connection, Row, by_dialect
from clustune.store.schema import clusterings, datasets, imports, jobs, shares

EVERYONE = ""
"""In place of a member's name, which is never empty."""


class Level(IntEnum):
    """Each includes those before it. The numbers are stored."""

    NONE = 0
    VIEW = 1
    RATE = 2
    EDIT = 3
    OWN = 4


@dataclass(frozen=True)
class Caller:
    name: str | None
    is_admin: bool


UNRESTRICTED = Caller(None, is_admin=True)
"""A worker, a local command, or whoever calls a server without tokens."""

caller: ContextVar[Caller] = ContextVar("caller", default=UNRESTRICTED)
"""Set for each request. What is made takes its owner from it, and lists are cut down by it, so
that no use case has to pass it on or can forget to."""

type _Name = str | sa.BindParameter[str]


def _granted(member: _Name, level: Any, *which: sa.ColumnElement[bool]) -> sa.ColumnElement[int]:
    theirs = (shares.c.member == member) | (shares.c.member == EVERYONE)
    highest = sa.select(sa.func.max(level)).where(theirs, *which).correlate_except(shares)
    return sa.func.coalesce(highest.scalar_subquery(), 0)


def _level(table: sa.Table, member: _Name) -> sa.ColumnElement[int]:
    if table is datasets:
        # A share of a session can carry a view of its dataset.
        level = sa.case((shares.c.job_id.is_(None), shares.c.level), else_=int(Level.VIEW))
        granted = _granted(member, level, shares.c.dataset_id == datasets.c.id)
    else:
        granted = _granted(member, shares.c.level, shares.c.subject == table.c.id)
    own = sa.case((table.c.owner == member, int(Level.OWN)), else_=granted)
    if table is not jobs:
        return own
    # A job shows its dataset's rows, so it is hidden, even from its owner, while they are.
    rows_are_open = sa.exists().where(
        datasets.c.id == jobs.c.dataset_id, _level(datasets, member) > 0
    )
    return sa.case((rows_are_open.correlate_except(datasets), own), else_=0)


def visible(table: sa.Table) -> sa.ColumnElement[bool]:
    """The rows of `datasets`, `jobs` or `imports` that the caller may see."""
    asking = caller.get()
    return sa.true() if asking.is_admin or asking.name is None else _level(table, asking.name) > 0


def _subject(table: sa.Table, its_id: Any, dataset_id: Any) -> sa.Select[*tuple[Any, ...]]:
    return sa.select(
        table.c.id,
        table.c.owner,
        (jobs.c.kind if table is jobs else sa.literal(table.name.removesuffix("s"))).label("kind"),
        dataset_id.label("dataset_id"),
        _level(table, sa.bindparam("member", type_=shares.c.member.type)).label("level"),
    ).where(table.c.id == its_id)


_id = sa.bindparam("id", type_=shares.c.subject.type)
_its_session = sa.select(clusterings.c.session_id).where(clusterings.c.id == _id).scalar_subquery()
_FIND = sa.union_all(
    _subject(jobs, sa.func.coalesce(_its_session, _id), jobs.c.dataset_id),
    _subject(datasets, _id, datasets.c.id),
    _subject(imports, _id, sa.null()),
)
_SHARE = by_dialect(
    lambda insert: (statement := insert(shares)).on_conflict_do_update(
        index_elements=["subject", "member"],
        set_={name: statement.excluded[name] for name in ("level", "dataset_id")},
    )
)


def find(db: Connection, its_id: str, member: str | None) -> Row | None:
    """What an id names, with the level that a member has on it. A clustering is its session's."""
    return db.execute(_FIND, {"id": its_id, "member": member}).first()


def find_visible(db: Connection, its_id: str) -> Row | None:
    asking = caller.get()
    found = find(db, its_id, asking.name)
    return found if found and (asking.is_admin or found.level) else None


def share(db: Connection, **given: object) -> None:
    db.execute(_SHARE(db), given)


def _about(subject: str) -> sa.ColumnElement[bool]:
    return (shares.c.subject == subject) | (shares.c.dataset_id == subject)


def unshare(db: Connection, subject: str, member: str) -> None:
    """For a dataset, also the shares of sessions that carry a view of it."""
    db.execute(shares.delete().where(_about(subject), shares.c.member == member))


def shares_of(db: Connection, subject: str) -> list[Row]:
    listed = shares.select().where(_about(subject)).order_by(shares.c.member, shares.c.subject)
    return list(db.execute(listed))


def any_unowned(db: Connection) -> bool:
    unowned = (sa.exists().where(table.c.owner.is_(None)) for table in (datasets, imports))
    return bool(db.scalar(sa.select(sa.or_(*unowned))))
