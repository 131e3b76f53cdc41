"""Lets whoever runs the engine slow a long step down, or end it.

A slice can be saved only between steps, and one step of a large problem takes minutes. So long
work calls `breathe` every tenth of a second or so. That never changes a result.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_on_breath: ContextVar[Callable[[], None] | None] = ContextVar("on_breath", default=None)


class Abandoned(BaseException):
    """Nobody wants the work any more. What it was changing is half done, and must be dropped."""


def breathe() -> None:
    if on_breath := _on_breath.get():
        on_breath()


@contextmanager
def breathing(on_breath: Callable[[], None]) -> Iterator[None]:
    """`on_breath` may sleep, or raise `Abandoned`. It is called on any of the work's threads."""
    with _on_breath.set(on_breath):
        yield
