"""The queue of due jobs and the news of changed ones: in memory, or through Redis.

A message is a job's id and its lease token when sent. The claim raises the token, so a doubled
or late message finds nothing to do, and each job has one live place in the queue.
"""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

from huey import MemoryHuey
from huey.serializer import JSONSerializer
from huey.storage import MemoryStorage

PATIENCE = 0.5
"""Seconds that `receive` blocks for."""

HUEY_OPTIONS = {"name": "clustune", "results": False, "serializer": JSONSerializer()}


class Message(NamedTuple):
    job_id: str
    token: int


class QueueDownError(Exception):
    """Redis cannot be reached."""


def advance(job_id: str, token: int) -> Message:
    return Message(job_id, token)


class _BlockingMemoryStorage(MemoryStorage):  # type: ignore[misc]
    """Huey's own is polled, which would delay every slice."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.waiting = threading.Semaphore(0)

    def enqueue(self, data: bytes, priority: int | None = None) -> None:
        super().enqueue(data, priority)
        self.waiting.release()

    def dequeue(self) -> Any:
        return super().dequeue() if self.waiting.acquire(timeout=PATIENCE) else None

    def has_urgent(self) -> bool:
        with self._lock:
            return bool(self._queue) and self._queue[0][0] < 0


class Queue:
    """Within one process. Urgent jobs go first; otherwise the order is that of arrival."""

    def __init__(self, huey: Any = None) -> None:
        if huey is None:
            huey = MemoryHuey(storage_class=_BlockingMemoryStorage, **HUEY_OPTIONS)
        self._huey = huey
        self._task = huey.task()(advance)
        self._on_change: Callable[[str], None] = lambda _: None

    def send(self, job_id: str, token: int, urgent: bool) -> None:
        self._huey.enqueue(self._task.s(job_id, token, priority=int(urgent)))

    def receive(self) -> Message | None:
        task = self._huey.dequeue()
        return None if task is None else Message(*task.execute())

    def interrupt(self, receivers: int) -> None:
        """Have blocked calls of `receive` return now, where that can be done."""
        if isinstance(storage := self._huey.storage, _BlockingMemoryStorage):
            storage.waiting.release(receivers)

    def backlog(self) -> int | None:
        """How many messages wait, or None if the queue cannot be reached."""
        return int(self._huey.pending_count())

    def has_urgent(self) -> bool:
        return bool(self._huey.storage.has_urgent())

    def is_up(self) -> bool:
        return True

    def announce(self, job_id: str) -> None:
        self._on_change(job_id)

    def listen(self, on_change: Callable[[str], None]) -> None:
        """Have `on_change` called, on any thread, with the id of each job that changes."""
        self._on_change = on_change

    def close(self) -> None:
        self._on_change = lambda _: None
