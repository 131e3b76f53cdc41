"""Workers that die, stall or are told to stop."""

import signal

import pytest

from tests.calls import ok
from tests.faults.team import is_running
from tests.faults.work import Work
from tests.servers import eventually


@pytest.mark.parametrize("hold", ["hold", "hold-saving"])
def test_a_killed_worker_loses_nothing(team, calm, hold):
    work = Work(team.api).get_under_way(team.rig, hold)
    team.worker.kill()
    team.add_worker()
    assert work.finish() == calm


def test_a_worker_that_comes_back_after_its_lease_is_refused(team, calm):
    work = Work(team.api).get_under_way(team.rig)
    stalled = team.worker
    stalled.send(signal.SIGSTOP)
    # The late writes come while the other worker is in mid-search on the same sessions.
    team.rig.release()
    team.rig.turn_on("hold")
    successor = team.add_worker(concurrency=3)
    eventually(lambda: all(map(team.rig.is_holding, work.held)))
    successor_has = [(job.lease_token, job.slices) for job in map(team.job, work.held)]
    stalled.send(signal.SIGCONT)
    team.rig.turn_off("hold")
    assert stalled.stop() == 0
    assert [(job.lease_token, job.slices) for job in map(team.job, work.held)] == successor_has
    team.rig.release()
    assert work.finish() == calm
    successor.stop()


def test_a_worker_that_stalls_in_a_transaction_loses_its_locks_and_goes_on_later(team, calm):
    work = Work(team.api).get_under_way(team.rig, "hold-saving")
    team.worker.send(signal.SIGSTOP)
    try:
        # Returns once Postgres has ended the stalled transactions.
        team.query("SELECT FROM jobs FOR UPDATE")
        team.rig.release()
    finally:
        team.worker.send(signal.SIGCONT)
    assert work.finish() == calm


def test_a_slow_slice_keeps_its_lease(team, calm):
    work = Work(team.api).get_under_way(team.rig)
    rated, search = work.held
    team.rig.release(rated)  # A slot is free to take the search, were its lease to run out.
    before = team.job(search)
    two_leases_on = before.lease_until + 2 * team.settings["lease_seconds"]
    eventually(lambda: team.job(search).lease_until > two_leases_on, pause=0.2)
    assert team.job(search).lease_token == before.lease_token
    team.rig.release()
    assert work.finish() == calm


@pytest.mark.parametrize(("hold", "slices_saved"), [("hold", 1), ("hold-stubbornly", 0)])
def test_sigterm_leaves_no_lease_to_wait_for(team, calm, hold, slices_saved):
    work = Work(team.api).get_under_way(team.rig, hold)
    before = list(map(team.job, work.held))
    assert team.worker.stop(signal.SIGTERM) == 0
    for job in before:
        after = team.job(job.id)
        assert (after.lease_until, after.attempts) == (None, 0)
        assert after.slices == job.slices + slices_saved
    team.add_worker()
    assert work.finish() == calm


def test_a_session_that_keeps_killing_its_worker_fails_and_can_be_resumed(team, calm):
    work = Work(team.api)
    team.api.proposal(work.rated)
    team.rig.turn_on("fatal")
    fatal = work.start_search(name="fatal")
    for _ in range(2):
        eventually(lambda: not is_running(team.worker))
        team.add_worker(max_crashes=2)
    failed = team.api.wait(fatal, "failed")
    assert "worker died" in failed["error"]
    assert failed["evaluations"] > 0
    assert is_running(team.worker)

    team.rig.turn_off("fatal")
    assert ok(team.api.post(f"/sessions/{fatal}/resume"))["error"] is None
    assert work.finish() == calm
    team.worker.stop()
