"""A dataset's versions, and sessions that move from one to another."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from clustune.engine.base.findings import ClusterCourse
from clustune.schemas.common import Body, Count, Reply

Origin = Literal["upload", "append", "replace", "retype"]


class DatasetVersion(Reply):
    version: int
    origin: Origin
    row_count: int
    column_count: int
    notes: list[str]
    created_at: datetime


class NewRefresh(Body):
    dataset_version: Count | None = None
    """By default the latest."""
    k: Annotated[Count, Field(ge=2)] | None = None
    """By default k stays, unless groups of rows have plainly appeared, parted or run together."""


class ClusterReport(ClusterCourse):
    name: str
    """As it is called now."""
    share_before: float
    share_after: float
    steady: bool
    """It has no `changes`, and its share of the table is about what it was."""
    summary: str


class Refresh(Reply):
    """What became of a session's clusters on another version of its table."""

    id: str
    session_id: str
    from_version: int
    to_version: int
    before_id: str
    """The best clustering until then. It still answers for its own version."""
    after_id: str
    rows_before: int
    rows_after: int
    same_rows: bool
    """Whether the old rows are still there, in their places, as after an append."""
    kept_share: float
    """Of the old rows, those that keep their cluster's id. After a replacement, those that the
    new clustering would put in the cluster that they were in."""
    far_rows: int
    """Rows that lay far from every old cluster."""
    clusters: list[ClusterReport]
    summary: str
    notes: list[str]
    created_by: str | None
    created_at: datetime
