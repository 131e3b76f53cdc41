"""Lets requests go before the batch searches that share their process, and with it the GIL."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_QUICK_SECONDS = 0.05
"""A request that takes longer, such as an upload, goes on beside the searches."""


class Traffic:
    """Only the event loop's thread counts requests."""

    def __init__(self) -> None:
        self._busy = 0
        self._quick_until = 0.0
        self._clear = threading.Event()

    @contextmanager
    def counting(self, change: int) -> Iterator[None]:
        """+1 around a request, and −1 around the part of it that only waits."""
        self._count(change)
        try:
            yield
        finally:
            self._count(-change)

    def _count(self, change: int) -> None:
        self._busy += change
        if not self._busy:
            self._clear.set()
        elif change > 0:
            self._quick_until = time.monotonic() + _QUICK_SECONDS
            self._clear.clear()

    def give_way(self, seconds: float) -> None:
        """Sleep while requests are being answered, for at most `seconds`."""
        if self._busy:
            self._clear.wait(min(seconds, self._quick_until - time.monotonic()))
