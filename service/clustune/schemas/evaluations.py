"""Jobs that score searches on held-out rows: evaluations, and the verdict on a session."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from clustune.engine.base.options import LabelKind, StrategyName
from clustune.schemas.common import SEARCHING, Body, ColumnName, Count, Id, Name, Reply, Status
from clustune.schemas.sessions import ProblemOptions
from clustune.schemas.tables import Kind


class NewEvaluation(ProblemOptions):
    """Repeated stratified cross-validation of strategies against equal weights."""

    dataset_id: Id
    dataset_version: Count | None = None
    """By default the latest."""
    name: Name | None = None
    label: ColumnName
    label_kind: LabelKind | None = None
    """By default a number column is a number, unless it holds at most 12 whole ones."""
    k: Annotated[Count, Field(ge=2)] | None = None
    """By default the number of classes."""
    columns: list[ColumnName] | None = None
    kinds: dict[ColumnName, Kind] = Field(default_factory=dict)
    accept_loss: bool = False
    """Go on although one of `kinds` leaves some cells without a value."""
    strategies: Annotated[tuple[StrategyName, ...], Field(min_length=1)] = ("adaptive",)
    folds: Annotated[int, Field(ge=2, le=20, strict=True)] = 10
    repeats: Annotated[int, Field(ge=1, le=20, strict=True)] = 1
    budget: Count = 1_000
    """Evaluations for each search."""


class SegmentCountsQuery(Body):
    """The fields are as for a session."""

    label: ColumnName
    label_kind: LabelKind | None = None
    dataset_version: Count | None = None
    columns: list[ColumnName] | None = None
    kinds: dict[ColumnName, Kind] = Field(default_factory=dict)


class Difference(Reply):
    """A strategy's scores minus those of equal weights, paired by fold."""

    mean: float
    t: float | None
    p_value: float
    corrected_p_value: float
    """Allows for the folds sharing training rows. Below 0.10, the paper's two-sided level,
    `outcome` is `better` or `worse`."""
    outcome: Literal["better", "worse", "no_difference"]


class Result(Reply):
    contender: str
    """`equal_weights` or a strategy."""
    measure: str
    """`1nn`, `ncc`, `1nn_unrefined`, `ncc_unrefined`, `gain` or `searched_gain`. For a number,
    `r2` and the two gains."""
    mean: float
    deviation: float
    folds: list[float]
    against_equal_weights: Difference | None


class Report(Reply):
    rows: int
    """Fewer than the table's if it was sampled."""
    folds_done: int
    results: list[Result]


class Trials(Reply):
    """A job's progress. A trial is one contender on one fold."""

    id: str
    status: Status
    error: str | None
    done: int
    total: int
    created_by: str | None
    created_at: datetime
    updated_at: datetime

    @property
    def is_searching(self) -> bool:
        return self.status in SEARCHING


class Evaluation(Trials):
    name: str | None
    dataset_id: str
    dataset_version: int
    label: str
    k: int
    columns: list[str]
    options: ProblemOptions
    strategies: list[StrategyName]
    folds: int
    repeats: int
    budget: int
    report: Report
    """Of the folds finished so far."""


class ClusterStability(Reply):
    id: int
    jaccard: float
    """Its mean overlap with the most similar cluster of each repeated search."""


class Finding(Reply):
    """Gains are means over the folds. Held-out ones are above chance, so they can be negative."""

    better_than_equal_weights: bool
    summary: str
    searched_gain: float
    held_out_gain: float
    equal_weights_gain: float
    p_value: float
    stability: float
    """The mean adjusted Rand index between the session's clusters and a repeated search's."""
    clusters: list[ClusterStability]
    rows: int
    searches: int
    budget: int
    auc: float | None = None
    """On held-out rows, for two classes."""
    r2: float | None = None
    """On held-out rows, for a number."""
    calibration_error: float | None = None
    """For classes: how far the held-out rates in a cluster lie from its probabilities, beyond what
    chance explains."""


class Verdict(Trials):
    """Whether a labelled session's result holds on rows that its search never saw."""

    session_id: str
    clustering_id: str
    result: Finding | None
    """Once it is finished."""
