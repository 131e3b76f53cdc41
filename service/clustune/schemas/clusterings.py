"""Clusterings and their clusters."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from clustune.engine.base.findings import ColumnProfile, Indices, Outcome, View
from clustune.schemas.common import Body, Name, Reply
from clustune.schemas.explanations import (
    BorderlineRow,
    Comparison,
    ExampleRow,
)
from clustune.schemas.predictions import RankedRow


class ClusterSummary(Reply):
    id: int
    """Stays with the same rows, as far as it can, from one clustering of a session to the next."""
    name: str
    note: str | None
    size: int


class ClusteringSummary(Reply):
    id: str
    reward: float
    weights: dict[str, float]
    shapes: dict[str, str] = Field(default_factory=dict)
    """How a number counts, where that is not by plain difference: "by ratio", "by rank" or
    "over 2 or not"."""
    clusters: list[ClusterSummary]


class ClusteringEntry(ClusteringSummary):
    session_id: str
    dataset_id: str
    dataset_version: int
    evaluations: int
    """The session's count when this was found."""
    created_at: datetime


class Cluster(ClusterSummary):
    share: float
    description: str
    distinguishing: list[str]
    """The columns that set it apart, the clearest first. Each has a profile in `columns`."""
    typical: list[ExampleRow]
    borderline: list[BorderlineRow]


class Clustering(ClusteringEntry):
    clusters: list[Cluster]  # type: ignore[assignment]
    columns: list[ColumnProfile]
    """Those that separate the clusters most come first. `/columns` has all of the table's."""
    label: ColumnProfile | None
    """The classes that each cluster holds, if the session has a label."""
    outcome: Outcome | None = None
    """For a label that is a number or has two classes."""
    view: View
    indices: Indices
    comparison: Comparison | None
    """With the clustering named by `against`."""


class Proposal(Clustering):
    rival: Clustering | None = None
    """In a session that proposes pairs, the clustering to compare this one with."""


class ClusterChange(Body):
    """A field that is left out stays as it is, and null clears one."""

    name: Name | None = None
    note: Annotated[str, Field(max_length=10_000)] | None = None


class ClusterRows(Reply):
    rows: list[RankedRow]
    """With each one's distance to the cluster's centre."""
    total: int
    offset: int
    limit: int


class Assignments(Reply):
    clusters: list[int]
    """One cluster id for each row of the table."""
