"""Advances an evaluation or a verdict by one slice, which is one or more whole trials."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

from clustune.engine.evaluation import MOST_CELLS, MOST_ROWS, Evaluation, Record
from clustune.engine.options import Plan
from clustune.engine.problem import Definition, Problem
from clustune.engine.verdict import Audit
from clustune.errors import NotFoundError
from clustune.ops import clusterings, problems
from clustune.ops.leases import Slice
from clustune.ops.service import Service
from clustune.store import evaluations
from clustune.store.database import Connection, Row

EVALUATION, VERDICT = "evaluation", "verdict"

_MOST_TRIAL_TERMS = 100_000_000_000
"""Evaluations × cells × k. A trial is not sliced, so this bounds how long it keeps a worker."""
_LOOK_SECONDS = 1.0


class _AbandonedError(Exception):
    """The trial under way is no longer wanted."""


def most_evaluations(problem: Problem) -> int:
    cells = min(min(len(problem.columns[0]), MOST_ROWS) * len(problem.space.names), MOST_CELLS)
    return _MOST_TRIAL_TERMS // (cells * problem.k)


def advance(service: Service, job_id: str, interrupted: Callable[[], bool]) -> Slice:
    with service.database.read() as db:
        stored = evaluations.work(db, job_id)
    if stored is None:
        raise NotFoundError("The evaluation was deleted.")
    job: Evaluation | Audit = service.inputs.take(("trials", job_id)) or _built(service, stored)
    job.record = Record.model_validate(stored.record)
    deadline = time.monotonic() + service.settings.slice_seconds
    with suppress(_AbandonedError):
        job.advance(lambda: time.monotonic() < deadline, _watch(service, job_id, interrupted))
    record, outcome = job.record.model_dump(mode="json"), outcome_of(job)

    def save(db: Connection, _overtaken: bool) -> None:
        evaluations.change(db, job_id, record=record, done=job.done, outcome=outcome)

    def saved() -> None:
        if not job.finished:
            service.inputs.put(("trials", job_id), job, problems.size(job.problem))

    return Slice("finished" if job.finished else "running", save, saved)


def outcome_of(job: Evaluation | Audit) -> dict[str, object] | None:
    if isinstance(job, Evaluation):
        return asdict(job.report())
    return asdict(job.verdict()) if job.finished else None


def _built(service: Service, stored: Row) -> Evaluation | Audit:
    task = stored.task
    if stored.session_id is not None:
        judged = clusterings.load(service, stored.clustering_id)
        return Audit(problems.load(service, task["problem_id"]), judged, task["evaluations"])
    selection = problems.Selection.model_validate(task["selection"])
    definition = Definition.model_validate(task["definition"])
    recipe = problems.Recipe(stored.id, task["version_id"], selection, definition)
    return Evaluation(problems.build(service, recipe), Plan.model_validate(task["plan"]))


def _watch(service: Service, job_id: str, interrupted: Callable[[], bool]) -> Callable[[], None]:
    """A heartbeat that ends a long trial once its worker stops or its job is paused or deleted."""
    looked = time.monotonic()

    def beat() -> None:
        nonlocal looked
        if interrupted():
            raise _AbandonedError
        if time.monotonic() > looked + _LOOK_SECONDS:
            looked = time.monotonic()
            with service.database.read() as db:
                if not evaluations.is_running(db, job_id):
                    raise _AbandonedError

    return beat
