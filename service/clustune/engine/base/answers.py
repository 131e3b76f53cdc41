"""What an analyst can say. Clusters are named by id, and rows by their position from 0."""

from dataclasses import dataclass
from typing import Literal

from clustune.engine.base.clustering import Clustering


@dataclass(frozen=True, kw_only=True)
class Said:
    analyst: str = ""
    reused: bool = False
    """Reused from another session, so it may no longer be what is wanted."""


@dataclass(frozen=True)
class Stars(Said):
    clustering: Clustering
    rating: int


@dataclass(frozen=True)
class Preference(Said):
    better: Clustering
    worse: Clustering
    tie: bool = False


@dataclass(frozen=True)
class ClusterRemark(Said):
    clustering: Clustering
    remark: Literal["keep", "split", "merge"]
    cluster: int
    other: int | None = None


@dataclass(frozen=True)
class ColumnRemark(Said):
    column: str
    remark: Literal["matters", "ignore"]


@dataclass(frozen=True)
class RowPair(Said):
    first: int
    second: int
    together: bool


@dataclass(frozen=True)
class Skip(Said):
    clustering: Clustering


type Answer = Stars | Preference | ClusterRemark | ColumnRemark | RowPair | Skip
