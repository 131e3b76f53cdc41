"""Advances a session by one slice."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from clustune.engine.base.clustering import Clustering
from clustune.engine.base.progress import Progress
from clustune.engine.run import Run
from clustune.errors import NotFoundError
from clustune.ops.datasets import problems
from clustune.ops.results import answers, clusterings
from clustune.ops.reuse import reused
from clustune.ops.runtime.service import Service
from clustune.ops.slices.leases import Slice
from clustune.ops.slices.pacing import pace
from clustune.store import clusterings as stored_clusterings
from clustune.store import sessions
from clustune.store.database import Connection, Row

KIND = "session"

_MEMORY_PER_STORED_BYTE = 8


@dataclass
class _Live:
    """A search in memory. It is out of the cache while a slice changes it, and goes back only
    once that slice is saved, so it always equals the database as of slice `slices`."""

    run: Run
    slices: int = 0
    journal_bytes: int = 0


def advance(service: Service, session_id: str, interrupted: Callable[[], bool]) -> Slice:
    started = time.monotonic()
    with service.database.read() as db:
        session = sessions.standing(db, session_id)
    if session is None:
        raise NotFoundError("The session was deleted.")
    live = _caught_up(service, session)
    log = answers.standing(service, session_id, session.problem_id) if session.answers else []
    # The first slice is short however long it took to get ready, so that a first result comes soon.
    keep_going = pace(service, started if session.slices else time.monotonic(), interrupted)
    progress = live.run.advance(
        session.budget,
        log,
        keep_going,
        live.run.refreshed and reused.as_refreshed(service, session_id, session.problem_id),
    )
    return _slice(service, session_id, session, live, progress)


def _caught_up(service: Service, session: Row) -> _Live:
    live: _Live | None = service.inputs.take(("run", session.problem_id))
    if live is None or live.slices > session.slices:
        live = _Live(reused.fresh_run(service, session.problem_id))
    if live.slices < session.slices:
        with service.database.read() as db:
            checkpoint = sessions.checkpoint(db, session.problem_id)
            entries = sessions.entries(db, session.problem_id, after=live.slices)
        if checkpoint is not None:
            live.run.catch_up(checkpoint, entries)
        live.journal_bytes += sum(map(len, entries))
    return live


def _slice(
    service: Service, session_id: str, session: Row, live: _Live, progress: Progress
) -> Slice:
    problem, problem_id, number = live.run.problem, session.problem_id, session.slices + 1

    def prepare(clustering: Clustering) -> dict[str, Any]:
        prepared = clusterings.prepare(problem_id, problem, clustering)
        if live.run.reused:
            prepared["summary"]["following"] = live.run.reused.followed_by(clustering)
        return prepared

    best = progress.best and prepare(progress.best)
    proposals = [prepare(each) for each in progress.proposals]

    def save(db: Connection, overtaken: bool) -> None:
        # A proposal made before the latest answer might be the very one that was answered.
        shown = [] if overtaken else proposals
        for new in [best, *shown] if best else shown:
            stored_clusterings.add(
                db,
                **new,
                session_id=session_id,
                problem_id=problem_id,
                slice=number,
                evaluations=progress.evaluations,
            )
        sessions.save_slice(
            db,
            problem_id,
            progress.checkpoint,
            slice=number,
            evaluations=progress.evaluations,
            improvements=[(int(at), float(reward)) for at, reward in progress.improvements],
            data=progress.journal,
        )
        proposal_id, rival_id, *_ = [each["id"] for each in shown] + [None, None]
        outlook = {"outlook": progress.outlook and asdict(progress.outlook)}
        if best:
            sessions.set_best(db, session_id, best["id"])
        sessions.change(
            db,
            session_id,
            evaluations=progress.evaluations,
            slices=number,
            proposal_id=proposal_id,
            rival_id=rival_id,
            **({} if progress.status == "running" else outlook),
        )

    def saved() -> None:
        service.metrics.evaluations.inc(max(progress.evaluations - session.evaluations, 0))
        if progress.status != "finished":
            live.slices = number
            live.journal_bytes += len(progress.journal)
            size = _MEMORY_PER_STORED_BYTE * (live.journal_bytes + len(progress.checkpoint))
            service.inputs.put(("run", problem_id), live, problems.size(problem, size))

    # Once a label's budget is spent, what is left to do is for someone who gave feedback.
    urgent = problem.label is None or progress.evaluations >= session.budget
    return Slice(progress.status, save, saved, urgent)
