"""A cache for things that never change, bounded by the bytes that they hold."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Any, TypeAlias, TypeVar

Value = TypeVar("Value")

Key: TypeAlias = tuple[Hashable, ...]

_ENTRY_BYTES = 4096


class Cache:
    """The least recently used goes first. The newest entry stays even if it alone is too large,
    since its user holds it anyway and would only load it again."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.held = 0
        self._entries: OrderedDict[Key, tuple[Any, int]] = OrderedDict()
        self._loading: dict[Key, Future[Any]] = {}
        self._lock = threading.Lock()

    def get(self, key: Key, load: Callable[[], Value], size: Callable[[Value], int]) -> Value:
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
            value = loading.result()
            return value
        try:
            value = load()
            self.put(key, value, size(value))
            mine.set_result(value)
            return value
        except BaseException as error:
            mine.set_exception(error)
            raise
        finally:
            with self._lock:
                del self._loading[key]

    def put(self, key: Key, value: object, size: int) -> None:
        with self._lock:
            self._remove(key)
            self._entries[key] = (value, size + _ENTRY_BYTES)
            self.held += size + _ENTRY_BYTES
            while self.held > self.capacity and len(self._entries) > 1:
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

    def _remove(self, key: Key) -> Any:
        value, size = self._entries.pop(key, (None, 0))
        self.held -= size
        return value
