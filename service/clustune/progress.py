"""Following a job to its end, with a bar on standard error."""

import sys
import time
from collections.abc import Generator, Iterable
from contextlib import closing

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from clustune.errors import ClustuneError
from clustune.schemas.evaluations import Trials
from clustune.schemas.sessions import Session


class JobFailedError(ClustuneError):
    """A session, an evaluation or a verdict failed on the server."""


def finish[Job: Session | Trials](
    states: Iterable[Job], bar: bool | None = None, timeout: float | None = None
) -> Job:
    """The last of a job's states. By default there is a bar in a terminal and in a notebook."""
    if bar is None:
        bar = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    started = time.monotonic()
    with closing(_drawn(states) if bar else (state for state in states)) as seen:
        for job in seen:
            if job.is_searching and timeout is not None and time.monotonic() - started > timeout:
                raise TimeoutError(f"{job.id} is still {job.status} after {timeout:g} s.")
    if job.status == "failed":
        raise JobFailedError(f"{job.id} failed. {job.error}")
    return job


def _drawn[Job: Session | Trials](states: Iterable[Job]) -> Generator[Job]:
    columns = BarColumn(24), TimeElapsedColumn(), TextColumn("{task.description}")
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
        task = progress.add_task("", total=None)
        for job in states:
            done, total, text = _standing(job)
            progress.update(task, completed=done, total=total if done else None, description=text)
            yield job


def _standing(job: Session | Trials) -> tuple[int, int | None, str]:
    if isinstance(job, Trials):
        return job.done, job.total, f"{job.done:,} of {job.total:,} searches"
    if not job.evaluations:
        return 0, None, "starting; the first search after an install compiles"
    if job.label is None:
        return 0, None, "looking for a clustering to show"
    best = f", best reward {job.best.reward:.3f}" if job.best else ""
    return job.evaluations, job.budget, f"{job.evaluations:,} of {job.budget:,} evaluations{best}"
