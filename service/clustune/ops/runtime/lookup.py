"""Finding what an id names, or saying that nothing has it."""

from clustune.errors import NotFoundError
from clustune.store import clusterings, datasets, jobs, sessions
from clustune.store.database import Connection, Row

_LISTS = {
    "dataset": "GET /datasets",
    "session": "GET /sessions",
    "evaluation": "GET /evaluations",
    "import": "GET /imports",
    "session or import": "GET /datasets/{id}/reusable",
    "clustering": "GET /sessions/{id}/clusterings",
}


def missing(kind: str, its_id: str) -> NotFoundError:
    return NotFoundError(
        f"There is no {kind} {its_id!r}; it may have been deleted, or not be shared with you. "
        f"{_LISTS[kind]} lists them."
    )


def required[Found](found: Found | None, kind: str, its_id: str) -> Found:
    if found is None:
        raise missing(kind, its_id)
    return found


def find_dataset(db: Connection, dataset_id: str, version: int | None = None) -> Row:
    found = datasets.find(db, dataset_id, version)
    if found is None and version is not None:
        latest = find_dataset(db, dataset_id).version
        raise NotFoundError(f"This dataset has no version {version}; its latest is {latest}.")
    return required(found, "dataset", dataset_id)


def find_session(db: Connection, session_id: str) -> Row:
    return required(sessions.find(db, session_id), "session", session_id)


def session_standing(db: Connection, session_id: str) -> Row:
    return required(sessions.standing(db, session_id), "session", session_id)


def lock_session(db: Connection, session_id: str) -> Row:
    """The session's job. Until the transaction ends no slice is saved, and nobody deletes it."""
    job = jobs.lock(db, session_id)
    return required(job if job and job.kind == "session" else None, "session", session_id)


def find_clustering(db: Connection, clustering_id: str) -> Row:
    return required(clusterings.find(db, clustering_id), "clustering", clustering_id)
