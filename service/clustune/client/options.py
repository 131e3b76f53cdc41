"""The fields of the API's request bodies, as keyword arguments. The server checks them."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

from clustune.engine.base.options import ClustererName, FixedShape, Representation, StrategyName
from clustune.schemas.sessions import Metric
from clustune.schemas.tables import Kind


class Counting(TypedDict, total=False):
    """Of `SegmentCountsQuery`."""

    dataset_version: int | None
    columns: Sequence[str] | None
    kinds: Mapping[str, Kind]
    label_kind: Literal["classes", "number"] | None


class _Problem(Counting, total=False):
    name: str | None
    k: int | None
    accept_loss: bool
    metric: Metric
    p: float | None
    clusterer: ClustererName
    threshold: float | None
    neighbours: int | None
    representations: Sequence[Representation | Mapping[str, Any]]
    shapes: Mapping[str, FixedShape | Mapping[str, Any]]
    beam_width: int | None
    seed: int
    budget: int


class Searching(_Problem, total=False):
    """Of `NewSession`."""

    label: str | None
    strategy: StrategyName
    matters: Sequence[str]
    min_share: float
    label_share: float
    proposals: Literal["single", "pairs"]


class Evaluating(_Problem, total=False):
    """Of `NewEvaluation`."""

    strategies: Sequence[StrategyName]
    folds: int
    repeats: int


class Querying(TypedDict, total=False):
    """Of `RankingQuery`."""

    query: Mapping[str, Any]
    row: int
    limit: int
    p: float
    scaled: bool
