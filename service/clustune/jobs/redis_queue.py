"""The queue shared by several processes. Nothing in Redis is needed to recover."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import redis
from huey import PriorityRedisHuey
from huey.serializer import JSONSerializer
from redis.backoff import NoBackoff
from redis.exceptions import AuthenticationError, NoPermissionError
from redis.retry import Retry

from clustune.errors import InvalidInputError
from clustune.jobs.queue import PATIENCE, Message, Queue, QueueDownError

log = logging.getLogger(__name__)


_CHANNEL = "clustune.changes"
_REST_SECONDS = 1.0
_NO_CHANNEL = (
    "the Redis user may not use Clustune's channel, so waiting callers hear of changes up to a "
    f"second late; run `ACL SETUSER NAME &{_CHANNEL} +@pubsub`"
)
_REFUSED = (
    "Redis refuses this user; check the password in CLUSTUNE_REDIS_URL, and run "
    "`ACL SETUSER NAME ~huey.* +@sortedset +@connection`"
)


def advance(job_id: str, token: int) -> Message:
    return Message(job_id, token)


def _pool(url: str) -> redis.ConnectionPool:
    try:
        pool = redis.ConnectionPool.from_url(
            url,
            socket_connect_timeout=0.5,
            socket_timeout=PATIENCE + 1.5,
            retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),
        )
        pool.connection_class(**pool.connection_kwargs)  # Checks the options, and does not connect.
    except ValueError, TypeError, redis.RedisError:
        # The cause would quote the URL, and with it perhaps a part of the password.
        raise InvalidInputError(
            "CLUSTUNE_REDIS_URL cannot be read. Write it as redis://USER:PASSWORD@HOST:6379/0, "
            "with any of / ? # @ [ ] in the password percent-encoded."
        ) from None
    return pool


class RedisQueue(Queue):
    def __init__(self, url: str) -> None:
        super().__init__()
        pool = _pool(url)
        self._huey = PriorityRedisHuey(
            "clustune",
            results=False,
            serializer=JSONSerializer(),
            connection_pool=pool,
            read_timeout=PATIENCE,
        )
        self._task = self._huey.task()(advance)
        self._lacks_channel = False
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
                refused = isinstance(error, AuthenticationError | NoPermissionError)
                log.warning(_REFUSED if refused else "Redis is down", extra={"reason": str(error)})
            self._failed_at = time.monotonic()
            raise QueueDownError from error
        if failed_at is not None:
            self._failed_at = None
            log.info("Redis is back")
        return result

    def send(self, job_id: str, token: int, urgent: bool) -> None:
        task = self._task.s(job_id, token, priority=int(urgent))
        with suppress(QueueDownError):
            self._call(lambda: self._huey.enqueue(task))

    def receive(self) -> Message | None:
        task = self._call(self._huey.dequeue)
        return None if task is None else Message(*task.execute())

    def backlog(self) -> int | None:
        with suppress(QueueDownError):
            return int(self._call(self._huey.pending_count))
        return None

    def has_urgent(self) -> bool:
        # Huey scores a message by its negated priority.
        with suppress(QueueDownError):
            key = self._huey.storage.queue_key
            return bool(self._call(lambda: self._redis.zcount(key, "-inf", -1)))
        return False

    def is_up(self) -> bool:
        return self.backlog() is not None

    def announce(self, job_id: str) -> None:
        def publish() -> None:
            with self._channel_optional():
                self._redis.publish(_CHANNEL, job_id)

        with suppress(QueueDownError):
            self._call(publish)

    @contextmanager
    def _channel_optional(self) -> Iterator[None]:
        """Waiters also look at the database, so the queue works without the channel."""
        try:
            yield
        except NoPermissionError:
            if not self._lacks_channel:
                log.warning(_NO_CHANNEL)
            self._lacks_channel = True

    def listen(self, on_change: Callable[[str], None]) -> None:
        super().listen(on_change)
        threading.Thread(target=self._relay, name="clustune-changes", daemon=True).start()

    def _relay(self) -> None:
        while not self._closed.is_set():
            with (
                suppress(redis.RedisError),
                self._channel_optional(),
                self._redis.pubsub() as changes,
            ):
                changes.subscribe(_CHANNEL)
                while not self._closed.is_set():
                    if news := changes.get_message(True, timeout=PATIENCE):
                        self._on_change(news["data"].decode())
            self._closed.wait(_REST_SECONDS)

    def close(self) -> None:
        super().close()
        self._closed.set()
