"""What an analyst can say about a session's clusterings, columns and rows."""

from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from clustune.schemas.common import Body, ColumnName, Id, Index, Name, Reply


class Said(Body):
    analyst: Name | None = None
    """Who says so, on a server without tokens. With a token, its name is recorded."""


class RatingFeedback(Said):
    """Stars for a clustering, proposed or not."""

    kind: Literal["rating"] = "rating"
    clustering_id: Id
    rating: Annotated[int, Field(ge=1, le=5, strict=True)]


class PreferenceFeedback(Said):
    """One clustering is better than another or, with `tie`, as good."""

    kind: Literal["preference"]
    better: Id
    worse: Id
    tie: bool = False

    @model_validator(mode="after")
    def _two_clusterings(self) -> Self:
        if self.better == self.worse:
            raise ValueError("`better` and `worse` are the same clustering; name two")
        return self


class ClusterFeedback(Said):
    """Keep one cluster, split it, or merge it with `other`."""

    kind: Literal["cluster"]
    clustering_id: Id
    cluster: Index
    remark: Literal["keep", "split", "merge"]
    other: Index | None = None

    @model_validator(mode="after")
    def _other_goes_with_merge(self) -> Self:
        if self.remark == "merge" and self.other in (None, self.cluster):
            raise ValueError("a merge needs `other`, the id of a different cluster")
        if self.remark != "merge" and self.other is not None:
            raise ValueError("`other` goes only with a merge; leave it out")
        return self


class ColumnFeedback(Said):
    """A column matters, or must be left out."""

    kind: Literal["column"]
    column: ColumnName
    remark: Literal["matters", "ignore"]


class RowsFeedback(Said):
    """Two rows, counted from 0, belong together or apart."""

    kind: Literal["rows"]
    first: Index
    second: Index
    together: bool

    @model_validator(mode="after")
    def _two_rows(self) -> Self:
        if self.first == self.second:
            raise ValueError("`first` and `second` are the same row; name two")
        return self


class SkipFeedback(Said):
    """No opinion on this clustering: show another."""

    kind: Literal["skip"]
    clustering_id: Id


def _kind(said: Any) -> Any:
    kind = said.get("kind", "rating") if isinstance(said, dict) else getattr(said, "kind", None)
    return kind if isinstance(kind, str) else None


NewFeedback = Annotated[
    Annotated[RatingFeedback, Tag("rating")]
    | Annotated[PreferenceFeedback, Tag("preference")]
    | Annotated[ClusterFeedback, Tag("cluster")]
    | Annotated[ColumnFeedback, Tag("column")]
    | Annotated[RowsFeedback, Tag("rows")]
    | Annotated[SkipFeedback, Tag("skip")],
    Discriminator(
        _kind,
        custom_error_type="feedback_kind",
        custom_error_message="Send an object whose `kind` is rating (the default), preference, "
        "cluster, column, rows or skip",
    ),
]


class Feedback(Reply):
    """One entry of a session's log. Undoing marks it and never removes it."""

    id: str
    session_id: str
    answer: NewFeedback
    analyst: str | None
    created_at: datetime
    undone_at: datetime | None = None
    undone_by: str | None = None
