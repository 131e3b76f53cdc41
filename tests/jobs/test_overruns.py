"""Slices that are stuck in one long step."""

import threading
import time

import pytest

from clustune.engine.base.breathing import Abandoned, breathe
from clustune.jobs import worker
from clustune.ops.runtime.cache import Cache
from clustune.ops.slices import leases
from clustune.store import jobs
from tests.jobs.test_worker import add, job, queue, service, working  # noqa: F401
from tests.servers import eventually

# ruff: noqa: F811


class Steps:
    """The first `long` slices breathe until they are freed or abandoned."""

    def __init__(self, long):
        self.long, self.begun, self.abandoned, self.freed = long, 0, 0, threading.Event()

    def __call__(self, _interrupted):
        self.begun += 1
        if self.begun <= self.long:
            try:
                while not self.freed.wait(0.01):
                    breathe()
            except Abandoned:
                self.abandoned += 1
                raise
        return "finished"


def slots():
    return {thread for thread in threading.enumerate() if thread.name == "clustune-worker"}


def test_long_slices_give_up_their_slot_and_are_saved_later(service):
    add(service, "rater 1", "rater 2", "rater 3")
    of_other_servers = slots()
    with working(service, steps := Steps(long=2)) as saved:
        assert eventually(lambda: saved) == ["rater 3"]
        steps.freed.set()
        eventually(lambda: len(saved) == 3)
        eventually(lambda: len(slots() - of_other_servers) == 1)
    assert job(service, "rater 1").lease_token == 1


def test_only_so_many_go_on_beside_a_slot(service, monkeypatch):
    monkeypatch.setattr(worker, "ASIDE_PER_SLOT", 1)
    add(service, "a", "b", "c")
    with working(service, steps := Steps(long=3)) as saved:
        eventually(lambda: steps.begun == 2)
        time.sleep(4 * service.settings.slice_seconds)
        assert steps.begun == 2
        steps.freed.set()
        eventually(lambda: len(saved) == 3)


@pytest.mark.parametrize("order", ["pause", "delete"])
def test_a_long_slice_ends_with_its_job(service, order):
    add(service, "long")
    with working(service, steps := Steps(long=1)) as saved:
        eventually(lambda: steps.begun)
        with service.transaction() as transaction:
            if order == "pause":
                leases.pause(transaction, jobs.lock(transaction.db, "long"))
            else:
                jobs.delete(transaction.db, "long")
        eventually(lambda: steps.abandoned)
        add(service, "next")
        assert eventually(lambda: saved) == ["next"]


def test_whoever_waited_for_an_abandoned_load_loads_it_again():
    cache, got = Cache(2**20), []
    other = threading.Thread(target=lambda: got.append(cache.get(("key",), lambda: "value", len)))

    def abandoned():
        other.start()
        time.sleep(0.1)
        raise Abandoned

    with pytest.raises(Abandoned):
        cache.get(("key",), abandoned, len)
    other.join()
    assert got == ["value"]
