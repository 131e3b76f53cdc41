"""What one session takes over from another, and where it can come from."""

from datetime import datetime
from typing import Literal

from clustune.schemas.common import Reply

SourceKind = Literal["session", "import"]


class Reused(Reply):
    """What a session took over. It is a copy, so the source may be gone."""

    source_id: str
    source_kind: SourceKind
    source_name: str | None
    source_label: str | None
    same_rows: bool
    """Whether the source's rows are this table's, so that answers on pairs of rows hold."""
    columns_matched: list[str]
    columns_added: list[str]
    """Columns of which the source knew nothing."""
    columns_dropped: list[str]
    columns_rescaled: dict[str, float]
    """Those whose unit has changed, each with what its values are times."""
    states: int
    q_values: int
    advantages: int
    answers: int


class Candidate(Reply):
    """A session or an import that shares columns with a dataset. Pass its `id` as `reuse`."""

    id: str
    kind: SourceKind
    name: str | None
    dataset_id: str | None
    """None for an import."""
    label: str | None
    k: int
    evaluations: int
    answers: int
    created_by: str | None
    created_at: datetime
    fit: float
    """From 0 to 1."""
    shared_columns: list[str]
    reasons: list[str]
    """Why it fits, and what speaks against it."""


class ImportedSession(Reply):
    """A session file that this server holds. Pass its `id` as `reuse`."""

    id: str
    name: str | None
    label: str | None
    k: int
    columns: list[str]
    evaluations: int
    answers: int
    created_by: str | None
    created_at: datetime
