"""What the engine finds out about a clustering, in the form that the API sends.

The client reads these too, so nothing here may import numpy.
"""

from typing import Literal

from pydantic import BaseModel, ConfigDict

ColumnKind = Literal["number", "category", "date", "text", "vector", "set"]
Change = Literal["grew", "shrank", "drifted", "split", "merged", "new", "vanished"]


class Finding(BaseModel):
    """Unknown fields are ignored, so that a client can read a newer server."""

    model_config = ConfigDict(use_attribute_docstrings=True, from_attributes=True)


class LevelShare(Finding):
    level: str | None
    """Null stands for a missing value."""
    share: float
    overall_share: float


class Cell(Finding):
    """One group of rows in one column. Dates are ISO 8601 text; a category has only `levels`.

    The levels of a text are its words, and those of a set its options. The figures of a vector are
    of the cosine between each row's and the group's mean.
    """

    text: str
    """The median, or the leading level with its share."""
    effect: float
    """How far the group lies above or below all rows, in standard deviations of all rows."""
    missing_share: float
    mean: float | str | None = None
    lower_quartile: float | str | None = None
    median: float | str | None = None
    upper_quartile: float | str | None = None
    levels: list[LevelShare] = []
    """The level that is most typical of the group, then the commonest."""
    total: float | None = None
    """The sum of a number."""
    total_share: float | None = None
    """The group's share of the column's sum, if no group's sum is negative."""
    index: float | None = None
    """The mean, or the leading level's share, where that of all rows is 100."""


class ColumnProfile(Finding):
    name: str
    kind: ColumnKind
    weight: float
    influence: float | None = None
    """The share of rows that change cluster when this column alone is shuffled. Null for a column
    that is not clustered by."""
    separation: float
    """The share of the column's variance that lies between the clusters."""
    overall: Cell
    clusters: list[Cell]
    """In the order of the clustering's `clusters`."""


class Axis(Finding):
    explained: float
    """Its share of the sample's variance."""
    columns: list[str]
    """What it is mostly made of."""


class Landmark(Finding):
    cluster: int
    x: float
    y: float


class View(Finding):
    """Principal components under the learned distance, on a sample that keeps small clusters.
    `rows`, `clusters`, `x` and `y` have one entry for each sampled row, within −1 to 1."""

    rows: list[int]
    clusters: list[int]
    x: list[float]
    y: list[float]
    centres: list[Landmark]
    axes: list[Axis]


class Indices(Finding):
    """Under the clustering's distance, and null where undefined. The last three need a label."""

    squared_error: float
    silhouette: float | None
    silhouette_rows: int
    davies_bouldin: float | None
    calinski_harabasz: float | None
    adjusted_rand_index: float | None = None
    normalized_mutual_information: float | None = None
    purity: float | None = None


class Match(Finding):
    """Two clusters that count as the same one."""

    before: int
    after: int


class Flow(Match):
    """The rows that two clusters share. They have moved unless the clusters are a match."""

    rows: int
    moved: bool


class WeightChange(Finding):
    column: str
    before: float
    after: float


class Differences(Finding):
    """Between two clusterings, whose clusters go by their ids. Largest changes come first."""

    matches: list[Match]
    moved_rows: int
    moved_share: float
    adjusted_rand_index: float
    flows: list[Flow]
    weight_changes: list[WeightChange]


class ColumnShift(Finding):
    """A mean or a date before and after, or the level whose share moved most."""

    column: str
    level: str | None = None
    before: float | str
    after: float | str
    """With a `level`, its share of the cluster's rows."""


class ClusterCourse(Finding):
    """What became of one cluster on another version of its table."""

    id: int
    changes: list[Change] = []
    """`grew` and `shrank` mean that its share of the table and its own size both did."""
    size_before: int = 0
    size_after: int = 0
    overlap: float | None = None
    """On the old rows, the Jaccard index of the cluster then and now."""
    drift: float | None = None
    """How far its centre moved, in units of its rows' mean distance from it."""
    shifts: list[ColumnShift] = []
    """For a cluster that drifted, the columns that account for most of it."""
    related: list[int] = []
    """The clusters that it split into or from, or merged with."""


class SegmentOutcome(Finding):
    id: int
    rows: int
    """Those that have the label."""
    value: float | None
    """The rate of the case, or the number's mean."""
    interval: tuple[float, float] | None
    """Of 95%. It does not allow for the search having chosen the rows; the verdict does."""
    lift: float | None
    """`value` over that of all rows. Null for a number that can be negative."""
    share_of_total: float | None
    """Of all cases, or of the number's total."""


class Outcome(Finding):
    """A label that is a number or has two classes, cluster by cluster."""

    label: str
    case: str | None
    """The rarer class, whose rate is given. Null for a number."""
    overall: float
    clusters: list[SegmentOutcome]
    """In the order of the clustering's `clusters`."""


class SegmentCount(Finding):
    k: int
    score: float


class SegmentCounts(Finding):
    """Short searches for each k, scored on held-out rows."""

    measure: Literal["auc", "r2", "gain"]
    rows: int
    """Fewer than the table's if it was sampled."""
    scores: list[SegmentCount]
    recommended: int
    """The smallest k that scores nearly as well as any."""
