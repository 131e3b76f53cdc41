"""What a session asks of the engine."""

from typing import Literal

from pydantic import BaseModel, Field

StrategyName = Literal["adaptive", "paper", "hill_climbing", "density"]
ClustererName = Literal[
    "kmeans", "split_merge", "nearest_neighbour", "mutual_neighbour", "knn_graph"
]


class Options(BaseModel, frozen=True):
    k: int | None = Field(None, ge=2)
    strategy: StrategyName = "adaptive"
    p: float = Field(1.0, ge=1, allow_inf_nan=False)
    clusterer: ClustererName = "kmeans"
    threshold: float | None = Field(None, gt=0, allow_inf_nan=False)
    neighbours: int | None = Field(None, ge=1)
    representations: tuple[()] = ()
    beam_width: int | None = Field(None, ge=1)
    seed: int = Field(0, ge=0)
    label_share: float = Field(0.5, ge=0, le=1)
    """The label's share of the reward once a labelled session has answers too."""
    proposals: Literal["single", "pairs"] = "single"
