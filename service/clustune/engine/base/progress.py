"""What a slice of search hands back to be stored."""

from dataclasses import dataclass
from typing import Literal

from clustune.engine.base.clustering import Clustering


@dataclass(frozen=True)
class Outlook:
    """Whether it is worth answering more."""

    settled: float
    """From 0, anything is still possible, to 1."""
    more_answers_help: bool
    exhausted: bool
    """No distinct clustering is left to show."""
    advice: str


@dataclass(frozen=True)
class Findings:
    status: Literal["running", "finished", "awaiting_feedback"]
    best: Clustering | None = None
    """None if the last one reported still stands."""
    proposals: tuple[Clustering, ...] = ()
    outlook: Outlook | None = None


@dataclass(frozen=True, kw_only=True)
class Progress(Findings):
    checkpoint: bytes
    """Replaces the last one."""
    journal: bytes
    """Follows the earlier entries."""
    evaluations: int
    improvements: list[tuple[int, float]]
