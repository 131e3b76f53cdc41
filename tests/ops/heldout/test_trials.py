"""An evaluation's slices driven by hand, each as short as can be."""

import pytest

from clustune.jobs.queue import Queue
from clustune.ops.datasets import datasets, storage
from clustune.ops.heldout import evaluations, trials
from clustune.ops.runtime.service import Service
from clustune.ops.slices import leases
from clustune.schemas.evaluations import NewEvaluation
from clustune.store import schema
from tests.calls import customers
from tests.ops.sessions.test_search import claim


def start(service):
    dataset = datasets.create(service, storage.Upload(customers()))
    wanted = NewEvaluation(dataset_id=dataset.id, label="segment", folds=2, budget=70)
    return evaluations.create(service, wanted).id


def run_slice(service, job_id, meanwhile=lambda: None, shortest=True):
    def advance(*arguments):
        piece = trials.advance(*arguments)
        meanwhile()
        return piece

    return leases.run_slice(service, claim(service, job_id), advance, lambda: shortest)[0]


def rows_of(service, table):
    with service.database.read() as db:
        return db.execute(table.select()).all()


def report(service, job_id):
    while (job := evaluations.get(service, job_id)).is_searching:
        run_slice(service, job_id, shortest=False)
    assert job.status == "finished"
    return job.report


@pytest.fixture
def calm(service):
    return report(service, start(service))


def test_workers_that_take_turns_within_a_search_end_where_one_does(service, calm):
    other = Service(service.settings, service.database, Queue())
    job_id = start(service)
    for worker in (service, service, other, other, service, other, *[service] * 7, other):
        assert run_slice(worker, job_id) == "saved"
    assert 2 <= evaluations.get(service, job_id).done < 4
    assert report(other, job_id) == calm
    assert not rows_of(service, schema.trial_journal)


def test_a_pause_during_a_slice_keeps_the_search_so_far(service, calm):
    job_id = start(service)
    for _ in range(3):
        run_slice(service, job_id)
    assert run_slice(service, job_id, lambda: evaluations.pause(service, job_id)) == "refused"
    assert len(rows_of(service, schema.trial_journal)) == 2
    evaluations.resume(service, job_id)
    assert report(service, job_id) == calm


def test_a_delete_during_a_slice_leaves_no_row(service):
    job_id = start(service)
    for _ in range(2):
        run_slice(service, job_id)
    assert run_slice(service, job_id, lambda: evaluations.delete(service, job_id)) == "refused"
    for table in (schema.jobs, schema.evaluations, schema.trial_journal):
        assert not rows_of(service, table)
