import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from clustune.ops.cache import Cache

MB = 10**6


def test_the_least_recently_used_goes_first():
    cache = Cache(int(2.5 * MB))
    cache.put(("a",), "a", MB)
    cache.put(("b",), "b", MB)
    assert cache.get(("a",), pytest.fail, len) == "a"
    cache.put(("c",), "c", MB)
    assert [cache.take((key,)) for key in "abc"] == ["a", None, "c"]
    assert cache.held == 0


def test_the_newest_entry_stays_even_if_too_large():
    cache = Cache(MB)
    cache.put(("small", "owner"), 1, 1)
    cache.put(("large", "owner"), 2, 2 * MB)
    assert cache.get(("large", "owner"), pytest.fail, len) == 2
    cache.forget({"owner"})
    assert cache.held == 0


def test_threads_that_miss_at_once_load_once():
    cache, loads, arrived = Cache(MB), [], threading.Barrier(4)

    def get(_):
        arrived.wait()
        return cache.get(("key",), lambda: loads.append(threading.Event().wait(0.05)) or "x", len)

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(get, range(4))) == {"x"}
    assert len(loads) == 1


def test_a_failed_load_is_not_kept():
    cache = Cache(MB)
    with pytest.raises(ZeroDivisionError):
        cache.get(("key",), lambda: 1 / 0, len)
    assert cache.get(("key",), lambda: "x", len) == "x"
