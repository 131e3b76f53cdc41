"""The queue of due jobs and the news of changed ones: in memory, or through Redis.

A message is a job's id and its lease token when sent. The claim raises the token, so a doubled
or late message finds nothing to do, and each job has one live place in the queue.
"""

import threading
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

PATIENCE = 0.5
"""Seconds that `receive` blocks for."""


class Message(NamedTuple):
    job_id: str
    token: int


class QueueDownError(Exception):
    """Redis cannot be reached."""


class Queue:
    """Within one process. Urgent jobs go first; otherwise the order is that of arrival."""

    def __init__(self) -> None:
        self._urgent: deque[Message] = deque()
        self._batch: deque[Message] = deque()
        self._arrival = threading.Condition()
        self._on_change: Callable[[str], None] = lambda _: None

    def send(self, job_id: str, token: int, urgent: bool) -> None:
        with self._arrival:
            (self._urgent if urgent else self._batch).append(Message(job_id, token))
            self._arrival.notify()

    def receive(self) -> Message | None:
        with self._arrival:
            if not (self._urgent or self._batch):
                self._arrival.wait(PATIENCE)
            line = self._urgent or self._batch
            return line.popleft() if line else None

    def interrupt(self) -> None:
        """Have blocked calls of `receive` return now, where that can be done."""
        with self._arrival:
            self._arrival.notify_all()

    def backlog(self) -> int | None:
        """How many messages wait, or None if the queue cannot be reached."""
        return len(self._urgent) + len(self._batch)

    def has_urgent(self) -> bool:
        return bool(self._urgent)

    def is_up(self) -> bool:
        return True

    def announce(self, job_id: str) -> None:
        self._on_change(job_id)

    def listen(self, on_change: Callable[[str], None]) -> None:
        """Have `on_change` called, on any thread, with the id of each job that changes."""
        self._on_change = on_change

    def close(self) -> None:
        self._on_change = lambda _: None
