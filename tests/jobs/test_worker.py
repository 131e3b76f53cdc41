"""Scheduling and leases, with kinds of job made up for the test."""

import time
from contextlib import contextmanager

import pytest

from clustune.jobs.queue import Queue
from clustune.jobs.redis_queue import RedisQueue
from clustune.jobs.worker import URGENT_STREAK, Worker
from clustune.ops.runtime.service import Service
from clustune.ops.slices import leases
from clustune.store import datasets, jobs
from tests.servers import eventually


@pytest.fixture
def queue(request, database):
    """Each database with the queue that it is usually deployed with."""
    if database == "sqlite":
        return Queue()
    return RedisQueue(request.getfixturevalue("redis_server").url)


@pytest.fixture
def service(settings, store, queue):
    with store.write() as db:
        datasets.add(db, "table", "table")
    quick = settings.model_copy(update={"concurrency": 1, "lease_seconds": 0.8})
    return Service(quick, store, queue)


def add(service, *job_ids):
    for job_id in job_ids:
        with service.transaction() as transaction:
            leases.add(transaction, job_id, "test", "table", urgent=job_id.startswith("rater"))


def job(service, job_id):
    with service.database.write() as db:
        return jobs.lock(db, job_id)


@contextmanager
def working(service, compute, grace=5):
    """Yields the ids of the saved slices' jobs, in order. `compute` gives a slice's status."""
    saved = []

    def advance(_, job_id, interrupted):
        status = compute(interrupted)
        urgent = job_id.startswith("rater")
        return leases.Slice(status, lambda *_: saved.append(job_id), urgent=urgent)

    worker = Worker(service, service.outbox, {"test": advance})
    worker.start()
    try:
        yield saved
    finally:
        worker.stop(grace)


def test_batch_jobs_take_turns(service):
    add(service, "a", "b", "c")
    with working(service, lambda _: "running") as saved:
        eventually(lambda: len(saved) >= 12)
    assert "".join(saved[:12]) == "abc" * 4


def test_raters_go_first_and_batch_jobs_do_not_starve(service):
    add(service, "a", "b", "rater")
    with working(service, lambda _: "running") as saved:
        eventually(lambda: len(saved) >= 20)
    streak = ["rater"] * URGENT_STREAK
    assert saved[: 2 * URGENT_STREAK + 2] == [*streak, "a", *streak, "b"]


def test_a_batch_slice_ends_early_for_a_rater(service):
    service.settings = service.settings.model_copy(update={"slice_seconds": 60})
    add(service, "batch")
    with working(service, lambda interrupted: eventually(interrupted) and "finished") as saved:
        eventually(lambda: job(service, "batch").lease_until)
        add(service, "rater")
        assert eventually(lambda: saved) == ["batch"]


def test_a_slow_slice_keeps_its_lease(service):
    add(service, "slow")

    def compute(_):
        time.sleep(1.5 * service.settings.lease_seconds)
        return "finished"

    with working(service, compute) as first, working(service, compute) as second:
        eventually(lambda: first or second)
    assert job(service, "slow").lease_token == 1


def test_the_sweep_finds_a_job_whose_message_was_lost(service, queue):
    with working(service, lambda _: "finished") as saved:
        with service.database.write() as db:
            jobs.add(db, "unsent", "test", "table", urgent=False)
        assert eventually(lambda: saved) == ["unsent"]


def test_stopping_saves_a_slice_that_ends_and_hands_back_one_that_does_not(service):
    add(service, "job")
    with working(service, lambda stopping: eventually(stopping) and "running") as saved:
        eventually(lambda: job(service, "job").lease_until)
    assert saved == ["job"]
    with working(service, lambda _: time.sleep(0.5) or "running", grace=0):
        eventually(lambda: job(service, "job").lease_until)
    assert job(service, "job").lease_until is None
