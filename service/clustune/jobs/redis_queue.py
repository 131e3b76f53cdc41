"""The queue shared by several processes. Nothing in Redis is needed to recover."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import redis
from huey import PriorityRedisHuey
from redis.backoff import NoBackoff
from redis.retry import Retry

from clustune.jobs.queue import HUEY_OPTIONS, PATIENCE, Message, Queue, QueueDownError

log = logging.getLogger(__name__)


_CHANNEL = "clustune.changes"
_REST_SECONDS = 1.0


class RedisQueue(Queue):
    def __init__(self, url: str) -> None:
        pool = redis.ConnectionPool.from_url(
            url,
            socket_connect_timeout=0.5,
            socket_timeout=PATIENCE + 1.5,
            retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),
        )
        super().__init__(
            PriorityRedisHuey(connection_pool=pool, read_timeout=PATIENCE, **HUEY_OPTIONS)
        )
        self._redis = redis.Redis(connection_pool=pool)
        self._failed_at: float | None = None
        self._closed = threading.Event()

    def _call[Result](self, command: Callable[[], Result]) -> Result:
        """After a failure Redis is left alone for a moment, so that requests don't each wait."""
        failed_at = self._failed_at
        if failed_at is not None and time.monotonic() - failed_at < _REST_SECONDS:
            raise QueueDownError
        try:
            result = command()
        except redis.RedisError as error:
            if self._failed_at is None:
                log.warning("Redis is down", extra={"reason": str(error)})
            self._failed_at = time.monotonic()
            raise QueueDownError from error
        if failed_at is not None:
            self._failed_at = None
            log.info("Redis is back")
        return result

    def send(self, job_id: str, token: int, urgent: bool) -> None:
        send = super().send
        with suppress(QueueDownError):
            self._call(lambda: send(job_id, token, urgent))

    def receive(self) -> Message | None:
        return self._call(super().receive)

    def backlog(self) -> int | None:
        with suppress(QueueDownError):
            return self._call(super().backlog)
        return None

    def has_urgent(self) -> bool:
        # Huey scores a message by its negated priority.
        with suppress(QueueDownError):
            key = self._huey.storage.queue_key
            return bool(self._call(lambda: self._redis.zcount(key, "-inf", -1)))
        return False

    def is_up(self) -> bool:
        with suppress(QueueDownError):
            return bool(self._call(self._redis.ping))
        return False

    def announce(self, job_id: str) -> None:
        with suppress(QueueDownError):
            self._call(lambda: self._redis.publish(_CHANNEL, job_id))

    def listen(self, on_change: Callable[[str], None]) -> None:
        super().listen(on_change)
        threading.Thread(target=self._relay, name="clustune-changes", daemon=True).start()

    def _relay(self) -> None:
        while not self._closed.is_set():
            with suppress(redis.RedisError), self._redis.pubsub() as changes:
                changes.subscribe(_CHANNEL)
                while not self._closed.is_set():
                    if news := changes.get_message(True, timeout=PATIENCE):
                        self._on_change(news["data"].decode())
            self._closed.wait(_REST_SECONDS)

    def close(self) -> None:
        super().close()
        self._closed.set()
