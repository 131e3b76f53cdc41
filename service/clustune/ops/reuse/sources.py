"""Gathering a session's experience, and starting another session from it."""

from dataclasses import asdict, dataclass

from clustune.engine.problem import Problem
from clustune.engine.reuse.experience import Experience, Outline
from clustune.engine.reuse.privacy import trimmed
from clustune.engine.reuse.reused import prepare_reuse
from clustune.errors import ConflictError
from clustune.ops.results import answers, clusterings
from clustune.ops.reuse import reused
from clustune.ops.runtime.lookup import find_session, lock_session, required
from clustune.ops.runtime.service import Service
from clustune.schemas.reuse import Reused
from clustune.store import datasets, origins, reuse, sessions
from clustune.store.database import Connection, Row

# Every clustering that is taken over is laid on all the new rows. These bound that, in all.
_MOST_CENTRE_NUMBERS = 50_000_000
_MOST_ASSIGNMENTS = 200_000_000
_MOST_TERMS = 100_000_000_000


@dataclass(frozen=True)
class Snapshot:
    """A session as one of its slices left it."""

    session: Row
    checkpoint: bytes | None


@dataclass(frozen=True)
class ExperienceCopy:
    """What a new session takes over."""

    experience: bytes
    summary: Reused
    origins: set[str]
    """The datasets whose values it may hold, and whose deletion must scrub it."""


def snapshot(db: Connection, session_id: str) -> Snapshot:
    """Takes a transaction, in which it locks the session."""
    lock_session(db, session_id)
    session = find_session(db, session_id)
    if session.best_id is None:
        remedy = "Resume it" if session.status in ("paused", "failed") else "Wait for its first"
        raise ConflictError(
            f"Session {session_id!r} is {session.status} and has no clustering yet, so it has "
            f"learned nothing. {remedy}, then try again."
        )
    return Snapshot(session, sessions.checkpoint(db, session.problem_id))


def collect(service: Service, taken: Snapshot, with_answers: bool = True) -> Experience:
    session = taken.session
    run = reused.fresh_run(service, session.problem_id)
    if taken.checkpoint is not None:
        with service.database.read() as db:
            entries = sessions.entries(db, session.problem_id, until=session.slices)
        run.catch_up(taken.checkpoint, entries)
    log = answers.standing(service, session.id, session.problem_id) if with_answers else []
    return run.experience(clusterings.load(service, session.best_id), log)


def copy_for(service: Service, source_id: str, dataset: Row, problem: Problem) -> ExperienceCopy:
    """`dataset` is the version that `problem` was defined on."""
    with service.database.read() as db:
        imported = reuse.find_import(db, source_id)
        stored = reuse.imported_experience(db, source_id)
        if imported is None or stored is None:
            required(sessions.standing(db, source_id), "session or import", source_id)
    behind: set[str] = set()
    if imported is not None and stored is not None:
        experience = Experience.model_validate_json(stored)
        name, label, same_rows = imported.summary["name"], imported.summary["label"], False
    else:
        with service.database.write() as db:
            taken = snapshot(db, source_id)
            source = taken.session
            behind = {source.dataset_id, *origins.of_session(db, source_id)}
            same_rows = source.dataset_id == dataset.id and datasets.share_rows(
                db, dataset.id, source.setup["dataset_version"], dataset.version
            )
        experience, name, label = collect(service, taken), source.name, source.setup["label"]
    experience = trimmed(experience, lambda outline: _price(outline, problem))
    summary = Reused(
        **asdict(prepare_reuse(experience, problem, same_rows).summary),
        source_id=source_id,
        source_kind="session" if stored is None else "import",
        source_name=name,
        source_label=label,
        same_rows=same_rows,
    )
    return ExperienceCopy(experience.model_dump_json().encode(), summary, behind)


def _price(outline: Outline, problem: Problem) -> float:
    k, points = len(outline.centres), problem.points
    return max(
        k * points.centre_width / _MOST_CENTRE_NUMBERS,
        len(points) / _MOST_ASSIGNMENTS,
        k * len(points) * points.feature_count / _MOST_TERMS,
    )


def store_copy(db: Connection, problem_id: str, given: ExperienceCopy) -> None:
    same_rows = given.summary.same_rows
    reuse.add_experience(
        db, problem_id=problem_id, same_rows=same_rows, experience=given.experience
    )
    origins.add(db, problem_id, given.origins)
