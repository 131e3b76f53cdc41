"""How a number enters the distance: through a rising, piecewise-linear map of its scaled value."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, model_validator

from clustune.engine.base.arrays import Floats32
from clustune.engine.base.options import ShapeKind
from clustune.engine.base.packing import Saved

MOST_KNOTS = 64

_Knots = Annotated[
    tuple[Annotated[float, Field(ge=-10, le=10)], ...], Field(min_length=1, max_length=MOST_KNOTS)
]


class Shape(BaseModel, frozen=True, extra="forbid"):
    """The map goes through each knot at its height, and is level beyond the first and the last."""

    feature: int = Field(ge=0)
    """The number's place among the weights."""
    kind: ShapeKind
    knots: _Knots
    heights: _Knots
    threshold: FiniteFloat | None = None
    """Where a step is, in the user's units."""
    under: bool = False
    """Whether a step parts the values under its threshold from the rest, and not those over it."""

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if len(self.knots) != len(self.heights) or any(a >= b for a, b in pairwise(self.knots)):
            raise ValueError("a shape needs rising knots, and a height for each")
        if (self.kind == "step") == (self.threshold is None):
            raise ValueError("a step, and no other shape, has a threshold")
        return self

    def __hash__(self) -> int:
        return hash((self.feature, self.kind, self.knots[-1]))

    def __call__(self, scaled: Floats32) -> Floats32:
        return np.interp(scaled, self.knots, self.heights).astype(np.float32)


type Shapes = tuple[Shape, ...]
"""In the order of their features. A number that has none is straight."""

_SAVED: TypeAdapter[tuple[list[Shape], list[list[int]]]] = TypeAdapter(
    tuple[list[Shape], list[list[int]]]
)


def dump_shapes(lists: Sequence[Shapes]) -> np.bytes_:
    """Each shape is written once, however many of the lists have it."""
    places: dict[Shape, int] = {}
    listed = [[places.setdefault(shape, len(places)) for shape in shapes] for shapes in lists]
    return np.bytes_(_SAVED.dump_json((list(places), listed)))


def load_shapes(saved: Saved, count: int) -> list[Shapes]:
    """Format 1 has none, and then `count` lists are all straight."""
    if "shapes" not in saved:
        return [()] * count
    shapes, listed = _SAVED.validate_json(saved["shapes"].item())
    return [tuple(shapes[place] for place in places) for places in listed]


def merged(some: Shapes, others: Shapes) -> Shapes:
    """Of different features."""
    return tuple(sorted([*some, *others], key=lambda each: each.feature))


def reshaped(shapes: Shapes, feature: int, shape: Shape | None) -> Shapes:
    others = tuple(each for each in shapes if each.feature != feature)
    return merged(others, (shape,)) if shape else others
