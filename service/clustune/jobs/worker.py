"""Threads that take jobs off the queue and advance them, with their heartbeat and the sweep."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from clustune.engine.base.breathing import breathing
from clustune.errors import UnavailableError
from clustune.jobs.queue import PATIENCE, Message, Queue, QueueDownError
from clustune.jobs.running import REST_PER_WORK, RunningSlice, RunningSlices
from clustune.ops import upkeep
from clustune.ops.runtime.service import Service
from clustune.ops.slices import leases
from clustune.store.database import Row

log = logging.getLogger(__name__)

URGENT_STREAK = 4
"""After this many urgent slices in a row, a thread gives a whole one to a batch job."""

_GIVE_WAY_SECONDS = 0.025
"""How often a batch slice looks whether a person is waiting behind it."""
ASIDE_PER_SLOT = 4
"""How many slices that overran may go on beside each slot. Each holds its search in memory."""
_OVERRUN_SECONDS = 0.1
_TIDY_SECONDS = 600


class Worker:
    def __init__(self, service: Service, queue: Queue, kinds: Mapping[str, leases.Advance]) -> None:
        self._service = service
        self._queue = queue
        self._kinds = kinds
        self._running = RunningSlices(service.traffic)
        self._stopping = threading.Event()
        self._stopped = threading.Event()
        self._threads: list[threading.Thread] = []

    def start(self) -> None:
        service, lease = self._service, self._service.settings.lease_seconds
        with self._surviving():
            leases.sweep(service, age=0)
        for _ in range(service.settings.concurrency):
            self._fill_slot()
        self._repeat("overruns", _OVERRUN_SECONDS, self._watch_overruns)
        self._repeat("heartbeat", lease / 4, lambda: leases.renew(service, self._leases()))
        self._repeat("sweep", lease / 4, self._sweep)
        self._repeat("idle", lease, lambda: upkeep.drop_idle_searches(service))
        self._repeat("tidy", _TIDY_SECONDS, lambda: upkeep.tidy(service))

    def stop(self, grace: float = 5) -> None:
        """Let running slices end early and be saved; hand back those that take too long."""
        self._stopping.set()
        self._queue.interrupt()
        deadline = time.monotonic() + grace
        for thread in self._threads:
            thread.join(deadline - time.monotonic())
        self._stopped.set()
        for running in self._running.all():
            running.is_lost = True
            with self._surviving():
                leases.hand_back(self._service, running.job)

    def _fill_slot(self) -> None:
        thread = threading.Thread(target=self._work, name="clustune-worker", daemon=True)
        thread.start()
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]

    def _watch_overruns(self) -> None:
        """A slice that is stuck in a long step gives up its slot, and ends if its lease has."""
        settings = self._service.settings
        due = settings.slice_seconds + _OVERRUN_SECONDS
        for running in [each for each in self._running.all() if each.age > due]:
            if self._running.set_aside(running, ASIDE_PER_SLOT * settings.concurrency):
                self._fill_slot()
            if not leases.is_held(self._service, running.job):
                running.is_lost = True

    def _sweep(self) -> None:
        # A message is not lost while it may still be in line. Were all of a long queue sent again
        # every few seconds, the workers would do little but discard the copies.
        settings = self._service.settings
        in_line = (self._queue.backlog() or 0) * settings.slice_seconds
        leases.sweep(self._service, age=settings.lease_seconds / 2 + in_line)

    def _leases(self) -> list[Row]:
        return [running.job for running in self._running.all()]

    def _repeat(self, name: str, seconds: float, chore: Callable[[], None]) -> None:
        def loop() -> None:
            while not self._stopped.wait(seconds):
                with self._surviving():
                    chore()

        threading.Thread(target=loop, name=f"clustune-{name}", daemon=True).start()

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        """Whatever was interrupted is found again by the sweep."""
        try:
            yield
        except UnavailableError as error:
            log.warning("the database is down", extra={"reason": str(error.__cause__)})
            self._stopping.wait(PATIENCE)
        except Exception:
            log.exception("worker error")
            self._stopping.wait(PATIENCE)

    def _work(self) -> None:
        """Until the worker stops, or a slice of this thread's was set aside and has ended."""
        streak = 0
        running: RunningSlice | None = None
        while not self._stopping.is_set() and not (running and running.is_aside):
            with self._surviving():
                if is_owed := streak >= URGENT_STREAK:
                    streak, message = 0, self._longest_waiting(batch_only=True)
                else:
                    message = self._receive()
                while message is not None and (job := self._claim(message)) is not None:
                    running = RunningSlice(job)
                    message = self._advance(running, gives_way=not is_owed)
                    is_owed, streak = False, streak + 1 if job.urgent else 0

    def _receive(self) -> Message | None:
        try:
            return self._queue.receive()
        except QueueDownError:
            if (message := self._longest_waiting()) is None:
                self._stopping.wait(PATIENCE)
            return message

    def _longest_waiting(self, *, batch_only: bool = False) -> Message | None:
        job = leases.longest_waiting(self._service, batch_only=batch_only)
        return None if job is None else Message(job.id, job.lease_token)

    def _giving_way(self, to_raters: bool) -> Callable[[], bool]:
        """What a batch slice calls between its steps."""
        resumed = time.monotonic()
        next_look, is_awaited = resumed + _GIVE_WAY_SECONDS, False

        def interrupted() -> bool:
            nonlocal resumed, next_look, is_awaited
            self._service.traffic.give_way(REST_PER_WORK * (time.monotonic() - resumed))
            resumed = time.monotonic()
            if to_raters and not is_awaited and resumed >= next_look:
                next_look, is_awaited = resumed + _GIVE_WAY_SECONDS, self._queue.has_urgent()
            return is_awaited or self._stopping.is_set()

        return interrupted

    def _claim(self, message: Message) -> Row | None:
        if self._stopping.is_set():
            self._queue.send(*message, urgent=True)
            return None
        return leases.claim(self._service, *message)

    def _advance(self, running: RunningSlice, gives_way: bool) -> Message | None:
        """One slice. Returns a message if this thread keeps the job."""
        job, service = running.job, self._service
        interrupted = self._stopping.is_set if job.urgent else self._giving_way(gives_way)
        self._running.add(running)
        try:
            with breathing(lambda: self._running.breathe(running)):
                outcome, due = leases.run_slice(service, job, self._kinds[job.kind], interrupted)
        finally:
            self._running.remove(running)
        seconds = running.age
        service.metrics.slices.labels(job.kind, outcome).observe(seconds)
        log.debug("slice", extra={"job": job.id, "outcome": outcome, "seconds": seconds})
        if due is None:
            return None
        # With nobody waiting the job stays here, where its search is already in memory.
        if not running.is_aside and self._queue.backlog() == 0:
            return Message(due.id, due.lease_token)
        self._queue.send(due.id, due.lease_token, due.urgent)
        return None
