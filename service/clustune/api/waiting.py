"""Long polls and event streams. A waiter holds neither a thread nor a connection."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress

from starlette.concurrency import run_in_threadpool

from clustune.errors import UnavailableError
from clustune.ops.runtime.service import Service
from clustune.settings import variable

_RECHECK_SECONDS = 1.0
"""News can be lost, so a waiter also looks this often."""


class Waiters:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._events: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._open = 0
        self._closing = False
        service.metrics.open_waits.set_function(lambda: self._open)

    def wake(self, job_id: str) -> None:
        """Safe to call from any thread."""
        if self._loop is not None and job_id in self._events:
            with suppress(RuntimeError):  # The loop has closed.
                self._loop.call_soon_threadsafe(self._wake, job_id)

    def _wake(self, job_id: str) -> None:
        for event in self._events.get(job_id, ()):
            event.set()

    def close(self) -> None:
        """Have every waiter answer now, so that the server can stop."""
        self._closing = True
        for job_id in list(self._events):
            self.wake(job_id)

    def check_room(self) -> None:
        if self._open >= (limit := self._service.settings.max_open_waits):
            raise UnavailableError(
                f"{limit:,} requests are already waiting on this server. Try again shortly or "
                f"without `wait`, or raise {variable('max_open_waits')}."
            )

    async def watch[State](
        self, job_id: str, look: Callable[[], State], seconds: float
    ) -> AsyncGenerator[State]:
        """Yield what `look` sees now, and again whenever the job may have changed."""
        self._loop = asyncio.get_running_loop()
        deadline = time.monotonic() + seconds
        changed = asyncio.Event()
        self._events[job_id].add(changed)
        self._open += 1
        try:
            while True:
                # Cleared before looking, so that a change during the look is not missed.
                changed.clear()
                yield await run_in_threadpool(look)
                left = deadline - time.monotonic()
                if left <= 0 or self._closing:
                    return
                with suppress(TimeoutError), self._service.traffic.counting(-1):
                    async with asyncio.timeout(min(left, _RECHECK_SECONDS)):
                        await changed.wait()
        finally:
            self._open -= 1
            self._events[job_id].discard(changed)
            if not self._events[job_id]:
                del self._events[job_id]

    async def until[State](
        self, job_id: str, look: Callable[[], State], ready: Callable[[State], bool], seconds: float
    ) -> State:
        """The first state that is `ready`, or the last one seen within `seconds`."""
        if seconds > 0:
            self._service.check_limit("`wait`", seconds, "max_wait_seconds")
            self.check_room()
        async with aclosing(self.watch(job_id, look, seconds)) as states:
            async for state in states:
                if ready(state):
                    break
        return state
