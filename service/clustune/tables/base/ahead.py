"""Two stages of work on a large table, side by side."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing


def one_ahead[T](items: Generator[T]) -> Iterator[T]:
    """Each item is made on another thread while the caller works on the one before."""
    with closing(items), ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item
