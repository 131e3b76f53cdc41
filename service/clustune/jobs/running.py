"""The slices under way in a worker, and what keeps a long one from holding up the others."""

import threading
import time
from dataclasses import dataclass, field

from clustune.engine.base.breathing import Abandoned
from clustune.ops.runtime.traffic import Traffic
from clustune.store.database import Row

REST_PER_WORK = 9
"""However many people wait, work that gives way computes for a tenth of its time."""
LONG_SECONDS = 1.0
"""From this age a slice gives way to the younger slices that people wait for."""
_LONGEST_REST = 0.5


@dataclass(eq=False)
class RunningSlice:
    job: Row
    started: float = field(default_factory=time.monotonic)
    resumed: float = field(default_factory=time.monotonic)
    is_aside: bool = False
    """It overran, and another thread has taken its place at the queue."""
    is_lost: bool = False
    """Its lease is gone, so it could not be saved."""

    @property
    def age(self) -> float:
        return time.monotonic() - self.started


class RunningSlices:
    def __init__(self, traffic: Traffic) -> None:
        self._traffic = traffic
        self._slices: set[RunningSlice] = set()
        self._changed = threading.Condition()

    def all(self) -> list[RunningSlice]:
        """The oldest first."""
        with self._changed:
            return sorted(self._slices, key=lambda each: each.started)

    def add(self, running: RunningSlice) -> None:
        with self._changed:
            self._slices.add(running)

    def remove(self, running: RunningSlice) -> None:
        with self._changed:
            self._slices.remove(running)
            self._changed.notify_all()

    def set_aside(self, running: RunningSlice, most: int) -> bool:
        """Unless it has ended, is aside already, or `most` others are."""
        with self._changed:
            aside = [each for each in self._slices if each.is_aside]
            if running not in self._slices or running in aside or len(aside) >= most:
                return False
            running.is_aside = True
            return True

    def breathe(self, running: RunningSlice) -> None:
        if running.is_lost:
            raise Abandoned
        if running.age > LONG_SECONDS:
            rest = min(REST_PER_WORK * (time.monotonic() - running.resumed), _LONGEST_REST)
            self._traffic.give_way(rest)
            with self._changed:
                self._changed.wait_for(lambda: not self._is_anyone_awaited(), rest)
        running.resumed = time.monotonic()

    def _is_anyone_awaited(self) -> bool:
        return any(each.job.urgent and each.age <= LONG_SECONDS for each in self._slices)
