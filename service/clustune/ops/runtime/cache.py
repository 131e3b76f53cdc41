"""A cache for things that never change, bounded by the bytes that they hold."""

import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, NamedTuple

from clustune.engine.base.breathing import Abandoned

type Key = tuple[Hashable, ...]

_ENTRY_BYTES = 4096


class Size(NamedTuple):
    """The bytes that an entry holds. Those of a part that several entries hold count once."""

    own: int
    part: Hashable = None
    of_part: int = 0


class Cache:
    """The least recently used goes first. The newest entry, and the newest part, stay even if
    they alone are too large, since their user holds them anyway and would only load them again."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.held = 0
        self._allowance = 0
        self._entries: OrderedDict[Key, tuple[Any, Size, float]] = OrderedDict()
        self._holders: Counter[tuple[Hashable, int]] = Counter()
        self._loading: dict[Key, Future[Any]] = {}
        self._lock = threading.Lock()

    def get[Value](
        self, key: Key, load: Callable[[], Value], size: Callable[[Value], int | Size]
    ) -> Value:
        """The cached value. Of several threads that miss at once, one loads and the rest wait."""
        value: Value
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                value = self._entries[key][0]
                return value
            mine: Future[Value] = Future()
            loading = self._loading.setdefault(key, mine)
        if loading is not mine:
            if isinstance(loading.exception(), Abandoned):
                return self.get(key, load, size)
            value = loading.result()
            return value
        try:
            try:
                value = load()
                self.put(key, value, size(value))
            finally:
                with self._lock:
                    del self._loading[key]
        except BaseException as error:
            mine.set_exception(error)
            raise
        mine.set_result(value)
        return value

    def put(self, key: Key, value: object, size: int | Size) -> None:
        size = size if isinstance(size, Size) else Size(size)
        with self._lock:
            self._remove(key)
            self._entries[key] = (value, size, time.monotonic())
            self._count(size, +1)
            if size.part is not None:
                self._allowance = size.of_part if size.of_part > self.capacity else 0
            while self.held > self.capacity + self._allowance and len(self._entries) > 1:
                self._remove(next(iter(self._entries)))

    def take(self, key: Key) -> Any:
        """Remove and return a value that its taker will change; None if there is none."""
        with self._lock:
            return self._remove(key)

    def forget(self, ids: set[str]) -> None:
        """Drop every entry whose key holds one of `ids`."""
        with self._lock:
            for key in [key for key in self._entries if not ids.isdisjoint(key)]:
                self._remove(key)

    def expire(self, kind: str, seconds: float) -> None:
        """Drop the entries whose key starts with `kind` and that were put over `seconds` ago."""
        with self._lock:
            oldest = time.monotonic() - seconds
            for key, (_, _, put_at) in list(self._entries.items()):
                if key[0] == kind and put_at <= oldest:
                    self._remove(key)

    def _remove(self, key: Key) -> Any:
        if key not in self._entries:
            return None
        value, size, _ = self._entries.pop(key)
        self._count(size, -1)
        return value

    def _count(self, size: Size, change: int) -> None:
        part = size.part, size.of_part
        others = self._holders.pop(part, 0) - (change < 0)
        if holders := others + (change > 0):
            self._holders[part] = holders
        self.held += change * (size.own + _ENTRY_BYTES + (0 if others else size.of_part))
