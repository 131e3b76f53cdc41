"""What a session has learned, as data that holds no rows and can move to another table."""

from collections.abc import Sequence
from typing import Annotated, Self, get_args

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from clustune.engine.answers import BY_NAME_IN_FILES, Said
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import Node, SavedNode, Tree, nodes_fit, shapes_fit
from clustune.engine.base.shapes import Shape
from clustune.engine.encoding.space import Space
from clustune.engine.log import Answer, standing
from clustune.engine.search.states import State

MOST = 1e9

Weight = Annotated[float, Field(ge=0, le=1.001)]
Coordinate = Annotated[float, Field(ge=-10, le=10)]
Amount = Annotated[float, Field(ge=-MOST, le=MOST)]
Count = Annotated[float, Field(ge=0, le=MOST)]
ClusterId = Annotated[int, Field(ge=0, lt=1_000_000)]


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


class PortableAnswer(Data):
    """A record under its name in files, with outlines in place of its clusterings' ids."""

    model_config = ConfigDict(extra="allow")

    kind: str
    analyst: str
    clustering: Outline | None = Field(None, exclude_if=lambda value: value is None)
    better: Outline | None = Field(None, exclude_if=lambda value: value is None)
    worse: Outline | None = Field(None, exclude_if=lambda value: value is None)

    @classmethod
    def of(cls, answer: Answer) -> Self:
        said, references = answer.said, answer.said.clustering_fields
        own = said.model_dump(exclude={"kind", "analyst", *references})
        shown = {
            f.removesuffix("_id"): Outline.of(answer.shown[getattr(said, f)]) for f in references
        }
        return cls(kind=said.name_in_files, analyst=answer.analyst, **own, **shown)

    @model_validator(mode="after")
    def _is_a_record(self) -> Self:
        if self.kind not in BY_NAME_IN_FILES:
            raise ValueError(f"`kind` must be one of {', '.join(BY_NAME_IN_FILES)}")
        if set(self.said().clustering_ids) != set(outlines(self)):
            raise ValueError(f"a {self.kind} has other clusterings")
        return self

    def said(self, suffix: str = "") -> Said:
        """A clustering's id is the name of its field, and the suffix."""
        record = BY_NAME_IN_FILES[self.kind]
        ids = {field: field.removesuffix("_id") + suffix for field in record.clustering_fields}
        (kind,) = get_args(record.model_fields["kind"].annotation)
        return record.model_validate(
            (self.model_extra or {}) | ids | {"kind": kind, "analyst": self.analyst or None}
        )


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


def portable(answers: Sequence[Answer]) -> list[PortableAnswer]:
    """The latest answers that are worth keeping."""
    return [
        PortableAnswer.of(each) for each in standing(answers)[-2_000:] if each.said.name_in_files
    ]
