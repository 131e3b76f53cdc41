"""What the sweep sends again, and in what order."""

import pytest

from clustune.jobs.queue import Queue
from clustune.ops.runtime.service import Service
from clustune.ops.slices import leases
from clustune.store import datasets, jobs, schema

HOUR = 3600


@pytest.fixture
def service(settings, store):
    with store.write() as db:
        datasets.add(db, "table", "table")
    return Service(settings, store, Queue())


def add(service, job_id, deaths=0, urgent=False):
    """A job whose message is lost, and whose lease has run out `deaths` times."""
    with service.database.write() as db:
        jobs.add(db, job_id, "test", "table", urgent)
        for token in range(deaths):
            assert jobs.claim(db, job_id, token, seconds=-1)
        db.execute(schema.jobs.update().values(sent_at=schema.jobs.c.sent_at - 10))


def swept(service, age):
    leases.sweep(service, age)
    return [service.outbox.receive().job_id for _ in range(service.outbox.backlog())]


def test_a_lease_that_ran_out_is_sent_once_however_long_the_line(service):
    add(service, "in line")
    add(service, "orphan", deaths=1)
    assert swept(service, HOUR) == ["orphan"]
    assert swept(service, HOUR) == []
    assert swept(service, 0) == ["orphan", "in line"]


def test_new_input_does_not_put_off_the_rescue_of_an_orphan(service):
    add(service, "orphan", deaths=1)
    with service.transaction() as transaction:
        leases.wake(transaction, "orphan", urgent=True)
    assert swept(service, HOUR) == ["orphan"]


def test_jobs_that_keep_dying_together_are_tried_apart(service):
    add(service, "one", deaths=2)
    add(service, "other", deaths=2)
    [first] = swept(service, 0)
    assert leases.claim(service, first, 2)
    assert {first, *swept(service, 0)} == {"one", "other"}


def test_without_the_queue_raters_still_go_first(service):
    add(service, "batch")
    add(service, "rater", urgent=True)
    assert leases.longest_waiting(service).id == "rater"
    assert leases.longest_waiting(service, batch_only=True).id == "batch"
