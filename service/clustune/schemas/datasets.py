"""Uploaded tables."""

from datetime import datetime
from typing import Any

from pydantic import Field

from clustune.schemas.common import Body, ColumnName, Name, Reply
from clustune.schemas.tables import ColumnInfo, ColumnOptions


class JsonRows(Body):
    name: Name | None = None
    rows: list[dict[str, Any]]


class DatasetChange(Body):
    name: Name | None = None
    columns: dict[ColumnName, ColumnOptions] = Field(default_factory=dict)
    """Other kinds or uses. They make a new version, so that existing sessions keep theirs."""
    accept_loss: bool = False
    """Go on although a new kind leaves some cells without a value."""


class DatasetSummary(Reply):
    id: str
    name: str
    version: int
    row_count: int
    column_count: int
    created_at: datetime


class Dataset(DatasetSummary):
    columns: list[ColumnInfo]
    notes: list[str]


class Rows(Reply):
    rows: list[dict[str, Any]]
    """As they were read."""
    total: int
    offset: int
    limit: int
