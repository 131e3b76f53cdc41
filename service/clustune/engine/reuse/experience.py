"""What a session has learned, as data that holds no rows and can move to another table."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from clustune.engine.base import answers as said
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import Node, SavedNode, Tree, nodes_fit, shapes_fit
from clustune.engine.base.shapes import Shape
from clustune.engine.encoding.space import Space
from clustune.engine.search.states import State

MOST = 1e9

Weight = Annotated[float, Field(ge=0, le=1.001)]
Coordinate = Annotated[float, Field(ge=-10, le=10)]
Amount = Annotated[float, Field(ge=-MOST, le=MOST)]
Count = Annotated[float, Field(ge=0, le=MOST)]
ClusterId = Annotated[int, Field(ge=0, lt=1_000_000)]
Row = Annotated[int, Field(ge=0, lt=2**31)]


class Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Outline(Data):
    """A clustering without its rows. Weights and centres are those of the experience's space."""

    weights: list[Weight]
    centres: list[list[Coordinate]] = Field(min_length=1, max_length=5_000)
    ids: list[ClusterId]
    reward: Amount
    p: float | None = Field(None, ge=1)
    """If it is not the experience's."""
    shapes: tuple[Shape, ...] = ()
    nodes: tuple[SavedNode, ...] = ()
    q_values: dict[str, Amount] = {}
    """By the name of each action that was tried in this state."""

    @classmethod
    def of(cls, found: Clustering | State, q_values: dict[str, float] | None = None) -> Self:
        return cls(
            weights=found.weights.tolist(),
            centres=found.centres.tolist(),
            ids=found.ids.tolist() if isinstance(found, Clustering) else list(range(found.k)),
            reward=found.reward,
            p=found.p if isinstance(found, Clustering) else None,
            shapes=found.shapes,
            nodes=tuple(map(SavedNode.of, found.nodes)) if isinstance(found, Clustering) else (),
            q_values=q_values or {},
        )

    def tree(self, p: float) -> Tree:
        nodes = tuple(node.node() for node in self.nodes)
        centres = np.array(self.centres, np.float32)
        return nodes or (Node.of(np.array(self.weights), centres, self.p or p, self.shapes),)

    @property
    def centre_count(self) -> int:
        return len(self.centres) + sum(len(node.centres) for node in self.nodes)


class Stars(Data):
    kind: Literal["Stars"]
    analyst: str
    clustering: Outline
    rating: int = Field(ge=1, le=5)


class Preference(Data):
    kind: Literal["Preference"]
    analyst: str
    better: Outline
    worse: Outline
    tie: bool


class ClusterRemark(Data):
    kind: Literal["ClusterRemark"]
    analyst: str
    clustering: Outline
    remark: Literal["keep", "split", "merge"]
    cluster: ClusterId
    other: ClusterId | None


class ColumnRemark(Data):
    kind: Literal["ColumnRemark"]
    analyst: str
    column: str
    remark: Literal["matters", "ignore"]


class RowPair(Data):
    kind: Literal["RowPair"]
    analyst: str
    first: Row
    second: Row
    together: bool


PortableAnswer = Annotated[
    Stars | Preference | ClusterRemark | ColumnRemark | RowPair, Field(discriminator="kind")
]
"""The classes of `answers.py`, field for field, with outlines for clusterings."""


def outlines(answer: PortableAnswer) -> dict[str, Outline]:
    return {name: value for name, value in answer if isinstance(value, Outline)}


class Experience(Data):
    space: Space
    p: float = Field(ge=1)
    states: list[Outline] = Field(min_length=1, max_length=100)
    """The session's result, then other good states."""
    action_advantages: dict[str, tuple[Count, Count]] = {}
    """For each kind of action, the total worth of its moves and their number."""
    column_advantages: dict[str, Amount] = {}
    """Positive where raising the column's weight has paid."""
    answers: list[PortableAnswer] = Field(default=[], max_length=2_000)

    @model_validator(mode="after")
    def _outlines_fit_the_space(self) -> Self:
        features, width = len(self.space.names), int(self.space.offsets[-1])
        shown = [each for answer in self.answers for each in outlines(answer).values()]
        for outline in (*self.states, *shown):
            if len(outline.weights) != features or {len(c) for c in outline.centres} != {width}:
                raise ValueError(f"a state needs {features} weights and centres of {width} numbers")
            if not len(set(outline.ids)) == len(outline.ids) == len(outline.centres):
                raise ValueError("a state needs one distinct id for each centre")
            offsets, k = self.space.offsets, len(outline.ids)
            if not (shapes_fit(outline.shapes, offsets) and nodes_fit(outline.nodes, offsets, k)):
                raise ValueError("a state's shapes and nodes must fit its columns and clusters")
        if any(not feature.span > 0 for feature in self.space.numbers):
            raise ValueError("each number column needs a positive span")
        return self


def portable(answers: Sequence[said.Answer]) -> list[dict[str, object]]:
    """The latest answers, as `Experience` takes them. A skip says nothing worth keeping."""

    def outlined(value: object) -> object:
        return Outline.of(value) if isinstance(value, Clustering) else value

    return [
        {f.name: outlined(getattr(answer, f.name)) for f in fields(answer) if f.name != "reused"}
        | {"kind": type(answer).__name__}
        for answer in answers[-2_000:]
        if not isinstance(answer, said.Skip)
    ]
