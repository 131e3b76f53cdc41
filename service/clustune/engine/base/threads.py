"""The thread pool on which a beam's states run side by side."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context

from clustune.engine.base.breathing import breathe

WORTH_A_THREAD = 100_000
"""Distance terms in one pass over the rows. Below it, handing over the GIL costs more than the
second core returns."""

_count = os.process_cpu_count() or 1
_pool = ThreadPoolExecutor(_count, "clustune-engine")


def _renew_pool() -> None:
    global _pool
    _pool = ThreadPoolExecutor(_count, "clustune-engine")


if hasattr(os, "register_at_fork"):  # A forked child has the pool, but none of its threads.
    os.register_at_fork(after_in_child=_renew_pool)


def set_threads(count: int) -> None:
    """Results never depend on the count."""
    global _count
    if count != _count:
        _count = count
        _renew_pool()


def run_all[T, R](function: Callable[[T], R], jobs: Sequence[T], terms: int) -> list[R]:
    """`function` of each job, in order; `terms` is the size of one job.

    The caller works too, so it never waits for a pool that another search's long jobs have filled.
    """
    if _count == 1 or len(jobs) < 2 or terms < WORTH_A_THREAD:
        return [function(job) for job in jobs]
    waiting, results = deque(enumerate(jobs)), dict[int, R]()

    def take() -> tuple[int, T] | None:
        with suppress(IndexError):
            return waiting.popleft()
        return None

    def work() -> None:
        try:
            for at, job in iter(take, None):
                breathe()
                results[at] = function(job)
        finally:
            waiting.clear()

    helpers = [_pool.submit(copy_context().run, work) for _ in range(min(_count, len(jobs)) - 1)]
    try:
        work()
    finally:
        begun = [helper for helper in helpers if not helper.cancel()]
        wait(begun)
    for helper in begun:
        helper.result()
    return [results[at] for at in range(len(jobs))]
