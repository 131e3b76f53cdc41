"""Advances an evaluation or a verdict by one slice."""

import time
from collections.abc import Callable
from dataclasses import asdict

from clustune.engine.base.options import Plan
from clustune.engine.heldout.evaluation import Evaluation, Record
from clustune.engine.heldout.verdict import REPEATS, Audit
from clustune.engine.problem import Definition
from clustune.errors import NotFoundError
from clustune.ops.datasets import problems
from clustune.ops.results import answers, clusterings
from clustune.ops.runtime.service import Service
from clustune.ops.slices.leases import Slice
from clustune.ops.slices.pacing import pace
from clustune.store import evaluations, feedback
from clustune.store.database import Connection, Row

EVALUATION, VERDICT = "evaluation", "verdict"

_BYTES_PER_EVALUATION = 1_000
"""Of the Q-table of the search under way."""


def advance(service: Service, job_id: str, interrupted: Callable[[], bool]) -> Slice:
    started = time.monotonic()
    job = _caught_up(service, job_id)
    before = job.done
    progress = job.advance(pace(service, started, interrupted))
    finished_trials = job.done > before and {
        "record": job.record.model_dump(mode="json"),
        "done": job.done,
        "outcome": outcome_of(job),
    }

    def save(db: Connection, _overtaken: bool) -> None:
        if finished_trials:
            evaluations.end_search(db, job_id, **finished_trials)
        if progress:
            evaluations.save_search(db, job_id, progress.checkpoint, job.searched, progress.journal)

    def saved() -> None:
        if not job.finished:
            size = problems.size(job.problem, _BYTES_PER_EVALUATION * job.searched)
            service.inputs.put(("trials", job_id), job, size)

    return Slice("finished" if job.finished else "running", save, saved)


def outcome_of(job: Evaluation | Audit) -> dict[str, object] | None:
    if isinstance(job, Evaluation):
        return asdict(job.report())
    return asdict(job.verdict()) if job.finished else None


def _caught_up(service: Service, job_id: str) -> Evaluation | Audit:
    """It is out of the cache until its slice is saved, so it is never ahead of the database."""
    with service.database.read() as db:
        stored = evaluations.work(db, job_id)
    if stored is None:
        raise NotFoundError("The evaluation was deleted.")
    job: Evaluation | Audit = service.inputs.take(("trials", job_id)) or _built(service, stored)
    job.skip_to(Record.model_validate(stored.record))
    with service.database.read() as db:
        entries = evaluations.entries(db, job_id, after=job.searched)
    if entries:
        job.catch_up(stored.checkpoint, entries)
    return job


def _built(service: Service, stored: Row) -> Evaluation | Audit:
    task = stored.task
    if stored.session_id is not None:
        judged = clusterings.load(service, stored.clustering_id)
        with service.database.read() as db:
            entries = feedback.among(db, task.get("orders", []))
        orders = list(answers.by_entry(service, task["problem_id"], entries).values())
        problem = problems.load(service, task["problem_id"])
        return Audit(problem, judged, task["evaluations"], orders, task.get("repeats", REPEATS))
    selection = problems.Selection.model_validate(task["selection"])
    definition = Definition.model_validate(task["definition"])
    recipe = problems.Recipe(stored.id, task["version_id"], selection, definition)
    return Evaluation(problems.build(service, recipe), Plan.model_validate(task["plan"]))
