"""Sessions, the problems that they search, and the saved state of each search."""

from typing import Any

import sqlalchemy as sa

from clustune.store import access, database
from clustune.store.database import Connection, Row, by_dialect
from clustune.store.schema import checkpoints, clusterings, jobs, journal, problems, sessions

_this = sessions.c.id == sa.bindparam("session")
_VIEW = sa.select(
    sessions,
    *jobs.c["dataset_id", "status", "error", "created_at", "updated_at"],
    clusterings.c.summary.label("best_summary"),
    clusterings.c.slice.label("best_slice"),
).select_from(sessions.join(jobs).outerjoin(clusterings, clusterings.c.id == sessions.c.best_id))
_FIND = _VIEW.where(_this)
_STANDING = (
    sa.select(
        jobs.c.status,
        *sessions.c["problem_id", "budget", "evaluations", "slices", "answers"],
        *sessions.c["best_id", "proposal_id", "rival_id"],
    )
    .select_from(sessions.join(jobs))
    .where(_this)
)
_ADD, _ADD_PROBLEM, _ADD_ENTRY = sessions.insert(), problems.insert(), journal.insert()
_CHANGE = sessions.update().where(_this)
_ANSWERED = _CHANGE.values(
    answers=sessions.c.answers + sa.bindparam("change"), proposal_id=None, rival_id=None
)
_best, _is_pinned = (
    sa.bindparam("best", type_=sessions.c.best_id.type),
    sessions.c.searched_id.is_not(None),
)
_SET_BEST = _CHANGE.values(
    best_id=sa.case((_is_pinned, sessions.c.best_id), else_=_best),
    searched_id=sa.case((_is_pinned, _best)),
)
_SAVE_CHECKPOINT = by_dialect(
    lambda insert: (statement := insert(checkpoints)).on_conflict_do_update(
        index_elements=["problem_id"], set_={"data": statement.excluded.data}
    )
)
_CHECKPOINT = sa.select(checkpoints.c.data).where(
    checkpoints.c.problem_id == sa.bindparam("problem")
)
_entries = journal.c.problem_id == sa.bindparam("problem")
_ENTRIES = (
    sa.select(journal.c.data)
    .where(_entries, journal.c.slice > sa.bindparam("after"))
    .order_by(journal.c.slice)
)


def add(db: Connection, **session: Any) -> None:
    db.execute(_ADD, session)


def find(db: Connection, session_id: str) -> Row | None:
    """The session with its job and the summary of its best clustering."""
    return db.execute(_FIND, {"session": session_id}).first()


def standing(db: Connection, session_id: str) -> Row | None:
    """Where a session stands, without its JSON."""
    return db.execute(_STANDING, {"session": session_id}).first()


def page(
    db: Connection, dataset_id: str | None, status: str | None, offset: int, limit: int
) -> tuple[list[Row], int]:
    listed = _VIEW.where(access.visible(jobs)).order_by(jobs.c.created_at.desc(), jobs.c.id)
    if dataset_id is not None:
        listed = listed.where(jobs.c.dataset_id == dataset_id)
    if status is not None:
        listed = listed.where(jobs.c.status == status)
    return database.page(db, listed, offset, limit)


def change(db: Connection, session_id: str, **values: Any) -> None:
    db.execute(_CHANGE, {"session": session_id} | values)


def set_best(db: Connection, session_id: str, clustering_id: str) -> None:
    """The search's own best, which is the result unless that is pinned."""
    db.execute(_SET_BEST, {"session": session_id, "best": clustering_id})


def count_answer(db: Connection, session_id: str, change: int) -> None:
    """Also withdraws the proposal, which was made for the log as it was."""
    db.execute(_ANSWERED, {"session": session_id, "change": change})


def add_problem(db: Connection, **problem: Any) -> None:
    db.execute(_ADD_PROBLEM, problem)


def find_problem(db: Connection, problem_id: str) -> Row | None:
    return db.execute(problems.select().where(problems.c.id == problem_id)).first()


def problem_ids(db: Connection, session_ids: list[str]) -> list[str]:
    return list(db.scalars(sa.select(problems.c.id).where(problems.c.session_id.in_(session_ids))))


def save_slice(db: Connection, problem_id: str, checkpoint: bytes, **entry: Any) -> None:
    db.execute(_SAVE_CHECKPOINT(db), {"problem_id": problem_id, "data": checkpoint})
    db.execute(_ADD_ENTRY, {"problem_id": problem_id} | entry)


def checkpoint(db: Connection, problem_id: str) -> bytes | None:
    return db.scalar(_CHECKPOINT, {"problem": problem_id})  # type: ignore[no-any-return]


def entries(
    db: Connection, problem_id: str, after: int = 0, until: int | None = None
) -> list[bytes]:
    """The journal from slice `after + 1` on."""
    wanted = _ENTRIES if until is None else _ENTRIES.where(journal.c.slice <= until)
    return list(db.scalars(wanted, {"problem": problem_id, "after": after}))


def entries_between(db: Connection, problem_id: str, start: int, stop: int) -> list[bytes]:
    """The entries that hold evaluations `start + 1` to `stop`."""
    problem = {"problem": problem_id}
    reaching = sa.select(sa.func.min(journal.c.evaluations)).where(
        _entries, journal.c.evaluations >= stop
    )
    last = db.scalar(reaching, problem) or stop
    within = _ENTRIES.where(journal.c.evaluations > start, journal.c.evaluations <= last)
    return list(db.scalars(within, problem | {"after": 0}))


def improvements(db: Connection, problem_id: str) -> list[list[Any]]:
    listed = sa.select(journal.c.improvements).where(_entries).order_by(journal.c.slice)
    return [point for points in db.scalars(listed, {"problem": problem_id}) for point in points]
