"""What makes a clustering judgeable, in the table's own names and units."""

from typing import Any, Literal

from clustune.schemas.common import Reply


class ExampleRow(Reply):
    row: int
    """Counted from 0."""
    values: dict[str, Any]
    """As they were read. Of a wide table, only the first and the profiled columns."""


class BorderlineRow(ExampleRow):
    rival: int
    """The other cluster that the row is nearest to."""


class LevelShare(Reply):
    level: str | None
    """Null stands for a missing value."""
    share: float
    overall_share: float


class Cell(Reply):
    """One group of rows in one column. Dates are ISO 8601 text; a category has only `levels`."""

    text: str
    """The median, or the leading level with its share."""
    effect: float
    """How far the group lies above or below all rows, in standard deviations of all rows."""
    missing_share: float
    mean: float | str | None
    lower_quartile: float | str | None
    median: float | str | None
    upper_quartile: float | str | None
    levels: list[LevelShare]


class ColumnProfile(Reply):
    name: str
    kind: Literal["number", "date", "category"]
    weight: float
    separation: float
    """The share of the column's variance that lies between the clusters."""
    overall: Cell
    clusters: list[Cell]
    """In the order of the clustering's `clusters`."""


class Axis(Reply):
    explained: float
    """Its share of the sample's variance."""
    columns: list[str]
    """What it is mostly made of."""


class Landmark(Reply):
    cluster: int
    x: float
    y: float


class View(Reply):
    """Principal components under the learned distance, on a sample that keeps small clusters.
    `rows`, `clusters`, `x` and `y` have one entry for each sampled row."""

    rows: list[int]
    clusters: list[int]
    x: list[float]
    y: list[float]
    centres: list[Landmark]
    axes: list[Axis]


class Indices(Reply):
    """Under the clustering's own distance. The last three need a label."""

    squared_error: float
    silhouette: float | None
    silhouette_rows: int
    davies_bouldin: float | None
    calinski_harabasz: float | None
    adjusted_rand_index: float | None
    normalized_mutual_information: float | None
    purity: float | None


class Match(Reply):
    before: int
    after: int


class Flow(Match):
    """The rows that two clusters share. They have moved unless the clusters are a match."""

    rows: int
    moved: bool


class WeightChange(Reply):
    column: str
    before: float
    after: float


class Comparison(Reply):
    """`before` is the clustering `against`, and `after` this one. Largest changes come first."""

    against: str
    matches: list[Match]
    moved_rows: int
    moved_share: float
    adjusted_rand_index: float
    flows: list[Flow]
    weight_changes: list[WeightChange]
