"""How any kind of job advances: claim a lease, compute a slice, save it if the lease still holds.

A kind of job is one function of type `Advance`. It computes outside any transaction and returns
a `Slice`, whose `save` runs in the transaction that ends the lease.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from clustune.engine.base.breathing import Abandoned
from clustune.errors import ClustuneError, UnavailableError
from clustune.ops.runtime.service import Service, Transaction
from clustune.schemas.common import Status
from clustune.store import jobs
from clustune.store.database import Connection, Row

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Slice:
    status: Status
    """Where the job stands now; "running" asks for another slice."""
    save: Callable[[Connection, bool], None]
    """Its second argument tells whether a caller changed the job's inputs during the slice."""
    saved: Callable[[], None] = lambda: None
    """Runs after the commit."""
    urgent: bool = False
    """Whether a person is waiting for the next slice."""


type Advance = Callable[[Service, str, Callable[[], bool]], Slice]
"""Takes the job's id, and a function that turns true when the slice should end early."""


def add(transaction: Transaction, job_id: str, kind: str, dataset_id: str, urgent: bool) -> None:
    transaction.changed.append(jobs.add(transaction.db, job_id, kind, dataset_id, urgent))


def pause(transaction: Transaction, job: Row) -> None:
    """Takes the lease away too, so nothing moves after the answer. The slice is redone later."""
    if job.status in (*jobs.DUE, "awaiting_feedback"):
        transaction.change_job(job.id, status="paused", lease_until=None, attempts=0)


def wake(transaction: Transaction, job_id: str, urgent: bool) -> None:
    """Queue a job whose inputs have changed. A slice that is under way is followed by another."""
    transaction.change_job(job_id, status="queued", urgent=urgent, error=None)


def claim(service: Service, job_id: str, token: int) -> Row | None:
    settings = service.settings
    with service.database.write(flush=False) as db:
        job = jobs.claim(db, job_id, token, settings.lease_seconds)
    if job is not None and job.attempts > settings.max_crashes:
        give_up(
            service,
            job,
            f"Its worker died or lost its lease {settings.max_crashes} times in a row, most "
            "often a sign of too little memory. Check the workers' logs, then resume it.",
        )
        return None
    return job


def run_slice(
    service: Service, job: Row, advance: Advance, interrupted: Callable[[], bool]
) -> tuple[str, Row | None]:
    """Returns how it went, and the job if it is due again. The caller sends that on."""
    try:
        piece = advance(service, job.id, interrupted)
        with service.database.write() as db:
            after = jobs.release(db, job.id, job.lease_token, piece.status, piece.urgent)
            if after is None:
                return "refused", None
            piece.save(db, after.status != piece.status)
    except Abandoned:
        return "refused", None
    except UnavailableError:
        raise
    except Exception as error:
        reason = str(error)
        if not isinstance(error, ClustuneError):
            log.exception("slice raised", extra={"job": job.id})
            reason = (
                f"An internal error ({type(error).__name__}) stopped it; the worker's log has "
                "the details. Resume it to try again."
            )
        return ("failed" if give_up(service, job, reason) else "refused"), None
    piece.saved()
    service.outbox.announce(job.id)
    return "saved", after if after.status in jobs.DUE else None


def give_up(service: Service, job: Row, reason: str) -> bool:
    if ended := _end(service, job, "failed", reason):
        log.error("job failed", extra={"job": job.id, "reason": reason})
    return ended


def hand_back(service: Service, job: Row) -> None:
    """End a lease with nothing saved, so that another worker need not wait for it to run out."""
    _end(service, job, "queued", None)


def _end(service: Service, job: Row, status: Status, reason: str | None) -> bool:
    with service.transaction() as transaction:
        after = jobs.release(transaction.db, job.id, job.lease_token, status, job.urgent, reason)
        if after is not None:
            transaction.changed.append(after)
    return after is not None


def renew(service: Service, held: list[Row]) -> None:
    for job in held:
        with service.database.write(flush=False) as db:
            jobs.renew(db, job.id, job.lease_token, service.settings.lease_seconds)


def is_held(service: Service, job: Row) -> bool:
    """Not after a pause, a delete, a refresh or a takeover."""
    with service.database.read() as db:
        return jobs.is_held(db, job.id, job.lease_token)


@contextmanager
def kept(service: Service, job_id: str, token: int) -> Iterator[None]:
    """Renew a lease that a request has seized while the block runs, and then end it."""
    seconds, done = service.settings.lease_seconds, threading.Event()

    def beat() -> None:
        while not done.wait(seconds / 4):
            with suppress(UnavailableError), service.database.write(flush=False) as db:
                jobs.renew(db, job_id, token, seconds)

    threading.Thread(target=beat, name="clustune-heartbeat", daemon=True).start()
    try:
        yield
    finally:
        done.set()
        with suppress(UnavailableError), service.transaction() as transaction:
            job = jobs.lock(transaction.db, job_id)
            if job and job.lease_token == token and job.lease_until is not None:
                transaction.change_job(job_id, lease_until=None)


def sweep(service: Service, age: float) -> None:
    """Send again whatever is due and unleased, in case its message or its worker was lost."""
    with service.database.read() as db:
        if jobs.longest_waiting(db) is None:
            return
    with service.database.write(flush=False) as db:
        due = sorted(jobs.resend(db, age), key=lambda job: job.updated_at)
    # Jobs that keep dying go one a sweep, or one that kills its worker would fail its neighbours.
    put_off = {job.id for job in [job for job in due if job.attempts > 1][1:]}
    for job in due:
        if job.id not in put_off:
            # One whose lease ran out has missed its turns, and goes to the front.
            service.outbox.send(job.id, job.lease_token, job.urgent or job.lease_until is not None)


def longest_waiting(service: Service, *, batch_only: bool = False) -> Row | None:
    with service.database.read() as db:
        return jobs.longest_waiting(db, batch_only=batch_only)
