"""How long a slice lasts."""

import time
from collections.abc import Callable

from clustune.ops.runtime.service import Service

_WORK_PER_RESTORE = 4
"""A slice lasts at least this many times as long as getting ready for it took."""
_LONGEST_SLICE_SECONDS = 2


def pace(service: Service, started: float, interrupted: Callable[[], bool]) -> Callable[[], bool]:
    """The engine's `keep_going` for a slice that begins now and got ready since `started`."""
    now = time.monotonic()
    worthwhile = min(_WORK_PER_RESTORE * (now - started), _LONGEST_SLICE_SECONDS)
    deadline = now + max(service.settings.slice_seconds, worthwhile)
    return lambda: time.monotonic() < deadline and not interrupted()
