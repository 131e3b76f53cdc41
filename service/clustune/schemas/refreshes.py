"""A dataset's versions, and sessions that move from one to another."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from clustune.schemas.common import Body, Count, Reply

Origin = Literal["upload", "append", "replace", "retype"]
Change = Literal["grew", "shrank", "drifted", "split", "merged", "new", "vanished"]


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


class ColumnShift(Reply):
    """A mean or a date before and after, or the level whose share moved most."""

    column: str
    level: str | None
    before: float | str
    after: float | str
    """With a `level`, its share of the cluster's rows."""


class ClusterReport(Reply):
    id: int
    name: str
    changes: list[Change]
    """Empty if it is as it was. `grew` and `shrank` are about its share of the table."""
    size_before: int
    size_after: int
    share_before: float
    share_after: float
    drift: float | None
    """How far its centre moved, in units of its rows' mean distance from it."""
    shifts: list[ColumnShift]
    """For a cluster that drifted, the columns that account for most of it."""
    related: list[int]
    """The clusters that it split into or from, or merged with."""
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
