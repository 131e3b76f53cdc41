from concurrent.futures import ThreadPoolExecutor

import pytest

from clustune.store import datasets, jobs

EXPIRED = -1


@pytest.fixture
def run(store):
    """Calls a store function in a transaction of its own. The database has one job, "job"."""

    def in_transaction(function, *arguments, **keywords):
        with store.write() as db:
            return function(db, *arguments, **keywords)

    in_transaction(datasets.add, "table", "table")
    in_transaction(jobs.add, "job", "session", "table", urgent=False)
    return in_transaction


def test_of_many_claims_one_wins(run):
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda _: run(jobs.claim, "job", 0, 60), range(8)))
    assert [claim.lease_token for claim in claims if claim] == [1]
    assert run(jobs.claim, "job", 1, 60) is None


def test_a_worker_that_comes_back_late_is_refused(run):
    late = run(jobs.claim, "job", 0, EXPIRED)
    (due,) = run(jobs.resend, 0)
    second = run(jobs.claim, "job", due.lease_token, 60)
    assert second.attempts == 2
    assert run(jobs.release, "job", late.lease_token, "finished", False) is None
    assert run(jobs.release, "job", second.lease_token, "finished", False).attempts == 0
    assert run(jobs.release, "job", second.lease_token, "finished", False) is None


def test_a_doubled_message_finds_nothing_to_do(run):
    run(jobs.claim, "job", 0, 60)
    run(jobs.release, "job", 1, "running", False)
    assert run(jobs.claim, "job", 0, 60) is None
    assert run(jobs.claim, "job", 1, 60)


def test_the_sweep_leaves_alone_what_is_leased_or_was_just_sent(run):
    assert run(jobs.resend, 60) == []
    run(jobs.claim, "job", 0, EXPIRED)
    run(jobs.renew, "job", 1, 60)
    assert run(jobs.resend, 0) == []


def test_a_failed_transaction_leaves_nothing(run):
    def half_done(db):
        jobs.delete(db, "job")
        raise KeyError

    with pytest.raises(KeyError):
        run(half_done)
    assert run(jobs.lock, "job")
