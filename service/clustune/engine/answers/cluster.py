from collections.abc import Hashable
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from clustune.engine.answers.said import (
    Checks,
    ColumnName,
    Hypotheses,
    Id,
    Index,
    Name,
    Orders,
    Said,
)

MOST_PARTS = 20
WORTH_A_SPLIT = 0.2, 0.08
"""The share of a cluster's pairs of rows that a grouping parts, and how vague that level is."""
WORTH_A_MERGE = 0.55, 0.12
"""Likewise, of the pairs across two clusters that it joins."""


class ClusterFeedback(Said):
    """Keep one cluster, split it, merge it with `other`, or release it from all of these."""

    clustering_fields = ("clustering_id",)
    name_in_files = "ClusterRemark"
    is_order = True
    is_about_rows = True

    kind: Literal["cluster"]
    clustering_id: Id
    cluster: Index
    remark: Literal["keep", "split", "merge", "release"]
    other: Index | None = None
    by: Annotated[list[ColumnName], Field(min_length=1, max_length=1_000)] | None = None
    """The columns to split by. By default, those that the clustering weighs."""
    into: Annotated[int, Field(ge=2, le=MOST_PARTS, strict=True)] | None = None
    """The number of parts, by default 2."""
    at: float | Name | None = None
    """Split the rows over this value of the one column in `by` from the rest."""

    @model_validator(mode="after")
    def _fields_go_with_the_remark(self) -> Self:
        if self.remark == "merge" and self.other in (None, self.cluster):
            raise ValueError("a merge needs `other`, the id of a different cluster")
        if self.remark != "merge" and self.other is not None:
            raise ValueError("`other` goes only with a merge; leave it out")
        if self.remark != "split" and (self.by, self.into, self.at) != (None, None, None):
            raise ValueError("`by`, `into` and `at` go only with a split; leave them out")
        if self.at is not None and (len(self.by or ()) != 1 or self.into not in (None, 2)):
            raise ValueError("`at` makes two parts, and needs exactly one column in `by`")
        return self

    @property
    def subject(self) -> Hashable:
        return self.kind, self.clustering_id, frozenset([self.cluster, self.other])

    @property
    def is_evidence(self) -> bool:
        return self.remark != "release"

    def check(self, has: Checks) -> None:
        for cluster in (self.cluster, self.other):
            if cluster is not None:
                has.cluster(self.clustering_id, cluster)
        for column in self.by or ():
            has.column(column)

    def likelihood(self, hypotheses: Hypotheses) -> Any:
        named = self.clustering_id, self.cluster
        if self.remark == "keep":
            return hypotheses.agreeing(hypotheses.overlap(*named) ** 4)
        if self.other is not None:
            joined = hypotheses.togetherness(*named, self.other)
            return hypotheses.agreeing(hypotheses.above(joined, *WORTH_A_MERGE))
        parted = 1 - hypotheses.togetherness(*named, self.cluster)
        return hypotheses.agreeing(hypotheses.above(parted, *WORTH_A_SPLIT))

    def order(self, orders: Orders) -> None:
        named = self.clustering_id, self.cluster
        if self.other is not None:
            orders.merge(*named, self.other)
        elif self.remark == "split":
            orders.split(*named, self.by or (), self.into or 2, self.at)
        elif self.remark == "keep":
            orders.keep(*named)
        else:
            orders.release(*named)
