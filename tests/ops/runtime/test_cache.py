import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from clustune.ops.runtime.cache import Cache, Size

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


def test_a_shared_part_counts_once_and_until_its_last_holder_goes():
    cache = Cache(3 * MB)
    for key in "abc":
        cache.put((key,), key, Size(0, "table", 2 * MB))
    assert [cache.take((key,)) for key in "ab"] == ["a", "b"]
    assert 2 * MB < cache.held < 3 * MB
    assert cache.take(("c",)) == "c"
    assert cache.held == 0


def test_a_part_that_is_too_large_stays_until_another_comes():
    cache = Cache(MB)
    for key in ("problem", "search"):
        cache.put((key,), key, Size(0, "huge", 5 * MB))
    cache.put(("small",), "small", 1)
    assert cache.take(("problem",)) == "problem"
    cache.put(("other",), "other", Size(0, "small table", 1))
    assert cache.take(("search",)) is None
