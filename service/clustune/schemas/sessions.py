"""Sessions: one search for a clustering of one table."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from clustune.engine.base.options import (
    ClustererName,
    FixedShape,
    LabelKind,
    MinShare,
    Representation,
    StrategyName,
)
from clustune.schemas.clusterings import ClusteringSummary
from clustune.schemas.common import (
    SEARCHING,
    Body,
    ColumnName,
    Count,
    Id,
    Index,
    Name,
    Reply,
    Status,
)
from clustune.schemas.reuse import Reused
from clustune.schemas.tables import Kind

Metric = Literal["learned", "manhattan", "euclidean", "minkowski"]

MOST_SOURCES = 10

_EXPONENTS = {"learned": None, "manhattan": 1.0, "euclidean": 2.0}


class ProblemOptions(Body):
    """The distance, the clusterer and the seed: what sessions and evaluations both choose."""

    metric: Metric = "learned"
    """With `learned`, a clustering is Manhattan or Euclidean, as suits how it was found."""
    p: Annotated[float, Field(ge=1)] | None = None
    """The exponent of `minkowski`."""
    clusterer: ClustererName = "kmeans"
    threshold: Annotated[float, Field(gt=0)] | None = None
    """For the clusterers that take one; chosen from the table if left out."""
    neighbours: Count | None = None
    """For the clusterers that take a number of neighbours."""
    representations: tuple[Representation, ...] = ()
    shapes: dict[ColumnName, FixedShape] = Field(default_factory=dict)
    """Fix how these numbers count: `straight`, `log`, `rank` or `{"over": threshold}`."""
    beam_width: Count | None = None
    """The length of the open list."""
    seed: Annotated[int, Field(ge=0, lt=2**53, strict=True)] = 0

    @model_validator(mode="after")
    def _p_fits_metric(self) -> Self:
        if self.metric == "minkowski" and self.p is None:
            raise ValueError("the metric `minkowski` needs `p`, a number of 1 or more")
        if self.metric != "minkowski" and self.p not in (None, _EXPONENTS[self.metric]):
            raise ValueError("`p` needs `metric` to be `minkowski`")
        return self

    @property
    def exponent(self) -> float | None:
        return self.p or _EXPONENTS[self.metric]


class SearchOptions(ProblemOptions):
    """How to search. A session shows them as they were settled."""

    strategy: StrategyName = "adaptive"
    label_share: Annotated[float, Field(ge=0, le=1)] = 0.5
    """The label's share of the reward, once a session with a label has feedback too."""
    proposals: Literal["single", "pairs"] = "single"
    """With `pairs`, each proposal has a `rival` to compare it with."""
    matters: tuple[ColumnName, ...] = ()
    """The columns that the grouping is about. Each moves rows, from the first proposal on."""
    min_share: MinShare = 0
    """No cluster holds less than this share of the rows."""


class NewSession(SearchOptions):
    dataset_id: Id
    dataset_version: Count | None = None
    """By default the latest."""
    name: Name | None = None
    k: Annotated[Count, Field(ge=2)] | None = None
    """By default the number of classes, 5 for a number or, without a label, by silhouette."""
    label: ColumnName | None = None
    """With a label the reward is information gain or, for a number, the variance explained.
    Without one it is feedback."""
    label_kind: LabelKind | None = None
    """By default a number column is a number, unless it holds at most 12 whole ones."""
    columns: list[ColumnName] | None = None
    """By default those that the dataset marks as `used`. The label is never one of them."""
    kinds: dict[ColumnName, Kind] = Field(default_factory=dict)
    """Read these columns as another kind, in this session only."""
    accept_loss: bool = False
    """Go on although one of `kinds` leaves some cells without a value."""
    budget: Count | None = None
    """Evaluations: runs of the clusterer."""
    reuse: Id | Annotated[list[Id], Field(max_length=MOST_SOURCES)] | None = None
    """One or more sessions or imports to start from. Columns are matched by name. Their k and
    the first one's options are the defaults."""
    renamed: dict[ColumnName, ColumnName] = Field(default_factory=dict)
    """With `reuse`: for a column's name in the sources, its name in this table."""

    @model_validator(mode="after")
    def _renames_a_source_s_columns(self) -> Self:
        if self.renamed and not self.reuse:
            raise ValueError("`renamed` goes only with `reuse`")
        return self

    @property
    def source_ids(self) -> list[str]:
        given = [self.reuse] if isinstance(self.reuse, str) else self.reuse or []
        return list(dict.fromkeys(given))


class Resume(Body):
    budget: Index | None = None
    """That many more evaluations."""


class SessionChange(Body):
    name: Name | None


class Outlook(Reply):
    """Whether it is worth answering more."""

    settled: float
    """From 0, anything is still possible, to 1."""
    more_answers_help: bool
    exhausted: bool
    """No distinct clustering is left to show."""
    advice: str


class Session(Reply):
    id: str
    name: str | None
    dataset_id: str
    dataset_version: int
    row_count: int
    status: Status
    error: str | None
    """Why it failed."""
    evaluations: int
    budget: int
    best: ClusteringSummary | None
    pinned: bool = False
    """Whether `best` was chosen by a person, and not by the search."""
    proposal_id: str | None
    answers: int
    """Entries of feedback that have not been undone."""
    outlook: Outlook | None
    k: int
    k_source: str
    """`given`, `classes`, `number`, `silhouette`, `graph`, or `sources` if these differ in k."""
    label: str | None
    label_kind: LabelKind | None = None
    columns: list[str]
    kinds: dict[str, Kind]
    """The columns that it reads as another kind than its dataset does."""
    options: SearchOptions
    notes: list[str]
    reused: Reused | None = None
    """The first of `sources`."""
    sources: list[Reused] = Field(default_factory=list)
    following: str | None = None
    """The id of the source whose result is most like `best`, if any is much like it."""
    created_by: str | None
    created_at: datetime
    updated_at: datetime

    @property
    def is_searching(self) -> bool:
        return self.status in SEARCHING
