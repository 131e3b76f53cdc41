"""Slices driven by hand, so that a caller can be made to act in the middle of one."""

import weakref

import pytest
import sqlalchemy as sa

from clustune.engine import problem
from clustune.engine.answers import RECORDS, RatingFeedback
from clustune.engine.base.clustering import Clustering
from clustune.errors import InvalidInputError
from clustune.jobs.queue import Queue
from clustune.ops import upkeep
from clustune.ops.datasets import datasets, storage
from clustune.ops.runtime.service import Service
from clustune.ops.sessions import feedback, search, sessions, trace
from clustune.ops.slices import leases
from clustune.schemas.sessions import NewSession
from clustune.store import jobs, schema
from clustune.tables import read_table
from tests.calls import FEATURES, customers


def start(service, **options):
    dataset = datasets.create(service, storage.Upload(customers()))
    return sessions.create(service, NewSession(dataset_id=dataset.id, **options)).id


def claim(service, session_id):
    with service.database.write() as db:
        token = jobs.lock(db, session_id).lease_token
    return leases.claim(service, session_id, token)


def run_slice(service, session_id, meanwhile=lambda: None, shortest=True):
    def advance(*arguments):
        piece = search.advance(*arguments)
        meanwhile()
        return piece

    return leases.run_slice(service, claim(service, session_id), advance, lambda: shortest)[0]


def settle(service, session_id):
    while (session := sessions.get(service, session_id)).is_searching:
        run_slice(service, session_id, shortest=False)
    return session


def result(service, session_id):
    best = settle(service, session_id).best
    return best.reward, best.weights, trace.visited_states(service, session_id, 0, 1000)


@pytest.fixture
def calm(service):
    return result(service, start(service, label="segment", budget=300))


def test_workers_that_take_turns_end_where_one_does(service, calm):
    other = Service(service.settings, service.database, Queue())
    session_id = start(service, label="segment", budget=300)
    for worker in (service, other, other, service):
        assert run_slice(worker, session_id) == "saved"
    assert result(other, session_id) == calm


def test_an_idle_search_leaves_memory_and_goes_on_alike(service, calm, monkeypatch):
    session_id = start(service, label="segment", budget=300)
    run_slice(service, session_id)
    held = service.inputs.held
    upkeep.drop_idle_searches(service)
    assert service.inputs.held == held
    monkeypatch.setattr(upkeep, "_IDLE_SECONDS", 0)
    upkeep.drop_idle_searches(service)
    assert service.inputs.held < held
    assert result(service, session_id) == calm


def test_a_pause_during_a_slice_holds_and_changes_nothing(service, calm):
    session_id = start(service, label="segment", budget=300)
    run_slice(service, session_id)
    before = sessions.get(service, session_id).evaluations
    assert run_slice(service, session_id, lambda: sessions.pause(service, session_id)) == "refused"
    session = sessions.get(service, session_id)
    assert (session.status, session.evaluations) == ("paused", before)
    sessions.resume(service, session_id, 0)
    assert result(service, session_id) == calm


def test_budget_added_during_the_last_slice_is_spent(service, calm):
    session_id = start(service, label="segment", budget=5)
    run_slice(service, session_id, lambda: sessions.resume(service, session_id, 295), False)
    assert result(service, session_id) == calm


def test_feedback_during_a_slice_gets_a_slice_of_its_own(service):
    session_id = start(service, k=3, columns=FEATURES)
    rating = RatingFeedback(clustering_id=settle(service, session_id).proposal_id, rating=1)

    def rate():
        feedback.give(service, session_id, rating, None, None)

    rate()
    assert run_slice(service, session_id, rate, shortest=False) == "saved"
    session = sessions.get(service, session_id)
    assert (session.status, session.proposal_id, session.answers) == ("queued", None, 2)
    assert settle(service, session_id).proposal_id


def test_a_delete_during_a_slice_leaves_no_row_and_no_memory(service):
    session_id = start(service, label="segment")
    dataset_id = sessions.get(service, session_id).dataset_id
    run_slice(service, session_id)
    outcome = run_slice(service, session_id, lambda: datasets.delete(service, dataset_id, True))
    assert outcome == "refused"
    with service.database.read() as db:
        assert not any(db.execute(table.select()).all() for table in schema.metadata.sorted_tables)
    assert service.inputs.held == 0


def test_a_session_that_keeps_losing_its_worker_fails_and_can_be_resumed(service, calm):
    doomed = Service(
        service.settings.model_copy(update={"lease_seconds": -1}), service.database, Queue()
    )
    session_id = start(service, label="segment", budget=300)
    claims = [claim(doomed, session_id) for _ in range(service.settings.max_crashes + 1)]
    assert [bool(each) for each in claims] == [True] * service.settings.max_crashes + [False]
    session = sessions.get(service, session_id)
    assert session.status == "failed"
    assert "worker died" in session.error
    assert sessions.resume(service, session_id, 0).error is None
    assert result(service, session_id) == calm


def test_an_error_in_a_slice_fails_the_session_with_the_reason(service, calm):
    session_id = start(service, label="segment", budget=300)
    assert run_slice(service, session_id, lambda: 1 / 0) == "failed"
    assert "ZeroDivisionError" in sessions.get(service, session_id).error
    sessions.resume(service, session_id, 0)
    assert result(service, session_id) == calm


def test_upkeep_removes_an_upload_that_was_cut_off_but_not_one_under_way(service):
    def parts_after_upkeep():
        upkeep.tidy(service)
        with service.database.read() as db:
            return db.scalar(sa.select(sa.func.count()).select_from(schema.version_parts))

    with storage.staged(service, read_table(customers())):
        assert parts_after_upkeep() == 1
        with service.database.write() as db:
            db.execute(schema.versions.update().values(created_at=0))
        assert parts_after_upkeep() == 0


def test_a_long_log_is_followed_without_holding_its_clusterings(service, monkeypatch):
    session_id, given = start(service, k=3, columns=FEATURES), []
    for stars in (1, 4, 2, 5, 3, 1, 4, 2):
        said = RatingFeedback(clustering_id=settle(service, session_id).proposal_id, rating=stars)
        given.append(feedback.give(service, session_id, said, None, None))
    expected = settle(service, session_id).proposal_id

    alive, counts, unpack = weakref.WeakSet(), [], Clustering.unpack

    def counted(*arguments):
        alive.add(clustering := unpack(*arguments))
        counts.append(len(alive))
        return clustering

    monkeypatch.setattr(Clustering, "unpack", counted)
    other = Service(service.settings, service.database, Queue())
    other.results.capacity = 0
    with other.transaction() as transaction:
        leases.wake(transaction, session_id, urgent=True)
    assert settle(other, session_id).proposal_id == expected
    assert len(counts) >= len(given)
    assert max(counts) <= 4


def test_an_order_for_more_centres_than_fit_is_refused(service, monkeypatch):
    session_id = start(service, k=3, columns=FEATURES)
    monkeypatch.setattr(problem, "MOST_CENTRE_CELLS", 40)
    with pytest.raises(InvalidInputError, match="k can be at most 5"):
        feedback.give(
            service, session_id, RECORDS.validate_python({"kind": "sizes", "k": 6}), None, None
        )
