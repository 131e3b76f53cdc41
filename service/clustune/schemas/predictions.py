"""Applying a distance to new rows."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from clustune.schemas.common import Body, ColumnName, Index, Reply

Classifier = Literal["ncc", "1nn"]

NOTES_HEADER = "Clustune-Notes"
"""Where the answer is a file, this header has the `notes` as JSON."""


class Prediction(Reply):
    """`clusters`, `distances`, `labels` and `far` have one entry for each row sent."""

    clusters: list[int]
    distances: list[float]
    """To the centre of the row's cluster."""
    labels: list[str] | None = None
    """From the `classifier`, so not always the main class of the row's cluster. Only where the
    session has a label."""
    probabilities: dict[int, dict[str, float]] | None = None
    """For a label of classes: by cluster id, the chance of each class."""
    values: list[float] | None = Field(None, exclude_if=lambda values: values is None)
    """For a label that is a number: what each row's cluster leads one to expect."""
    far: list[bool]
    """The row is far from every centre, or has a number far outside its column's range."""
    unseen: dict[str, list[int]]
    """By column, the rows (from 0) whose category is new. The other columns placed them."""
    blank: dict[str, list[int]] = Field(default_factory=dict)
    """By column that counts, the rows (from 0) that have no value in it."""
    notes: list[str] = Field(default_factory=list)
    """Sentences that name each such column that is far blanker than in training, or has shifted."""
    names: dict[int, str]
    """The clusters' names by id."""


class RankingQuery(Body):
    """Give either `query` or `row`."""

    query: dict[str, Any] | None = None
    """A row's values by column name."""
    row: Index | None = None
    """One of the table's own rows, counted from 0."""
    limit: Annotated[int, Field(ge=1, le=10_000, strict=True)] = 10
    p: Annotated[float, Field(ge=1)] | None = None
    """The Minkowski exponent. By default the session's, or 1 for a dataset."""
    scaled: bool = True
    """If false, numbers stay in their units and the weights average 1: the textbook distance."""

    @model_validator(mode="after")
    def _one_query(self) -> Self:
        if (self.query is None) == (self.row is None):
            raise ValueError("give either `query`, a row's values, or `row`, a row's number")
        return self


class DatasetRankingQuery(RankingQuery):
    columns: list[ColumnName] | None = None
    """By default those that the dataset marks as `used`."""


class ClusteringRankingQuery(RankingQuery):
    weights: Literal["learned", "equal"] = "learned"


class RankedRow(Reply):
    row: int
    """Counted from 0."""
    distance: float
    values: dict[str, Any]


class Ranking(Reply):
    rows: list[RankedRow]
    """Nearest first."""
