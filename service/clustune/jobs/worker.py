"""Threads that take jobs off the queue and advance them, with their heartbeat and the sweep."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from clustune.errors import UnavailableError
from clustune.jobs.queue import PATIENCE, Message, Queue, QueueDownError
from clustune.ops import upkeep
from clustune.ops.runtime.service import Service
from clustune.ops.slices import leases
from clustune.store.database import Row

log = logging.getLogger(__name__)

URGENT_STREAK = 4
"""After this many urgent slices in a row, a thread gives a whole one to a batch job."""

_GIVE_WAY_SECONDS = 0.025
"""How often a batch slice looks whether a person is waiting behind it."""
_REST_PER_WORK = 9
"""However many requests come, a batch slice computes for a tenth of its time."""
_TIDY_SECONDS = 600


class Worker:
    def __init__(self, service: Service, queue: Queue, kinds: Mapping[str, leases.Advance]) -> None:
        self._service = service
        self._queue = queue
        self._kinds = kinds
        self._held: dict[int, Row] = {}
        self._stopping = threading.Event()
        self._stopped = threading.Event()
        self._slots = [
            threading.Thread(target=self._work, name=f"clustune-worker-{slot}", daemon=True)
            for slot in range(service.settings.concurrency)
        ]

    def start(self) -> None:
        service, lease = self._service, self._service.settings.lease_seconds
        with self._surviving():
            leases.sweep(service, age=0)
        for slot in self._slots:
            slot.start()
        self._repeat("heartbeat", lease / 4, lambda: leases.renew(service, self._leases()))
        self._repeat("sweep", lease / 4, self._sweep)
        self._repeat("idle", lease, lambda: upkeep.drop_idle_searches(service))
        self._repeat("tidy", _TIDY_SECONDS, lambda: upkeep.tidy(service))

    def stop(self, grace: float = 5) -> None:
        """Let running slices end early and be saved; hand back those that take too long."""
        self._stopping.set()
        self._queue.interrupt()
        deadline = time.monotonic() + grace
        for slot in filter(threading.Thread.is_alive, self._slots):
            slot.join(deadline - time.monotonic())
        self._stopped.set()
        for job in self._leases():
            with self._surviving():
                leases.hand_back(self._service, job)

    def _sweep(self) -> None:
        # A message is not lost while it may still be in line. Were all of a long queue sent again
        # every few seconds, the workers would do little but discard the copies.
        settings = self._service.settings
        in_line = (self._queue.backlog() or 0) * settings.slice_seconds
        leases.sweep(self._service, age=settings.lease_seconds / 2 + in_line)

    def _leases(self) -> list[Row]:
        return list(self._held.copy().values())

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
        streak = 0
        while not self._stopping.is_set():
            with self._surviving():
                if is_owed := streak >= URGENT_STREAK:
                    streak, message = 0, self._longest_waiting(batch_only=True)
                else:
                    message = self._receive()
                while message is not None:
                    job, message = self._advance(message, gives_way=not is_owed)
                    is_owed = False
                    if job is not None:
                        streak = streak + 1 if job.urgent else 0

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
            self._service.traffic.give_way(_REST_PER_WORK * (time.monotonic() - resumed))
            resumed = time.monotonic()
            if to_raters and not is_awaited and resumed >= next_look:
                next_look, is_awaited = resumed + _GIVE_WAY_SECONDS, self._queue.has_urgent()
            return is_awaited or self._stopping.is_set()

        return interrupted

    def _advance(self, message: Message, gives_way: bool) -> tuple[Row | None, Message | None]:
        """One slice. Returns the job if it was claimed, and a message if this thread keeps it."""
        if self._stopping.is_set():
            self._queue.send(*message, urgent=True)
            return None, None
        job = leases.claim(self._service, *message)
        if job is None:
            return None, None
        started = time.monotonic()
        self._held[threading.get_ident()] = job
        interrupted = self._stopping.is_set if job.urgent else self._giving_way(gives_way)
        try:
            outcome, due = leases.run_slice(self._service, job, self._kinds[job.kind], interrupted)
        finally:
            del self._held[threading.get_ident()]
        seconds = time.monotonic() - started
        self._service.metrics.slices.labels(job.kind, outcome).observe(seconds)
        log.debug("slice", extra={"job": job.id, "outcome": outcome, "seconds": seconds})
        if due is None:
            return job, None
        # With nobody waiting the job stays here, where its search is already in memory.
        if self._queue.backlog() == 0:
            return job, Message(due.id, due.lease_token)
        self._queue.send(due.id, due.lease_token, due.urgent)
        return job, None
