"""What makes a clustering judgeable, in the table's own names and units.

What the engine finds is defined once, in `engine/base/findings.py`. This adds the table's values.
"""

from typing import Any, Literal

from clustune.engine.base.findings import Differences
from clustune.schemas.common import Reply


class ExampleRow(Reply):
    row: int
    """Counted from 0."""
    values: dict[str, Any]
    """As they were read. Of a wide table, only the first and the profiled columns."""


class BorderlineRow(ExampleRow):
    rival: int
    """The other cluster that the row is nearest to."""


class Comparison(Differences):
    """`before` is the clustering `against`, and `after` this one. Largest changes come first."""

    against: str


class Influence(Reply):
    columns: dict[str, float]
    """The share of rows that change cluster when that column alone is shuffled, largest first."""
    weights: dict[str, float]
    """Each column's weight, with its part of any feature that is made from it."""


class Reason(Reply):
    column: str
    pull: float
    """Its part in favouring the row's cluster over the next or, if negative, the next one."""
    value: Any
    """The row's, as it was read."""
    in_cluster: str
    """The cluster's median, or its most typical level."""
    in_next: str


class RowExplanation(Reply):
    """Why one row of the table is in its cluster."""

    row: int
    cluster: int
    next_cluster: int | None
    """The one that most nearly took it. Null if there is no other."""
    margin: float | None
    """From 0, on the border with the next cluster, to 1, on its own centre."""
    reasons: list[Reason]
    """The columns that pull hardest either way, from most for its cluster to most against."""
    summary: str


class ClusterTrust(Reply):
    id: int
    name: str
    jaccard: float | None
    """Its mean overlap with the most similar cluster of each resample. Null if none drew it."""
    verdict: Literal["stable", "doubtful", "dissolves", "too small to tell"]
    """`stable` from 0.75, and `dissolves` up to 0.5."""


class Stability(Reply):
    """How well each cluster comes back when resampled rows are clustered under its distance."""

    clusters: list[ClusterTrust]
    resamples: int
    rows: int
    """In each resample."""
