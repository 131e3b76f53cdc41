"""The nodes of a clustering's tree, and their form in files."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, Field, FiniteFloat

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.packing import Saved, nest, part
from clustune.engine.base.shapes import Shape, Shapes, dump_shapes, load_shapes

MOST_NODES = 256


@dataclass(frozen=True, eq=False)
class Node:
    """Sends a row to its nearest centre, under weights, shapes and an exponent of its own."""

    weights: Floats
    centres: Floats32
    p: float
    shapes: Shapes
    targets: Ints
    """Where each centre leads: to a leaf, from 0 up, or as −n to the node n places further on."""

    @classmethod
    def of(cls, weights: Floats, centres: Floats32, p: float, shapes: Shapes = ()) -> Self:
        """With a leaf for each centre."""
        return cls(weights, centres, p, shapes, np.arange(len(centres), dtype=np.int32))


type Tree = tuple[Node, ...]
"""The root comes first. Several centres may lead to one leaf, or to one node."""

BELOW = -1


def relabelled(tree: Tree, leaves: ArrayLike, below: Tree = ()) -> Tree:
    """Leaf i becomes `leaves[i]` or, where that is `BELOW`, leads on to the tree `below`."""
    becomes, nodes = np.asarray(leaves), []
    for at, node in enumerate(tree):
        new = becomes[node.targets.clip(0)]
        targets = np.where(node.targets < 0, node.targets, np.where(new < 0, at - len(tree), new))
        nodes.append(replace(node, targets=targets.astype(np.int32)))
    return (*nodes, *below)


def dump_tree(tree: Tree) -> dict[str, ArrayLike]:
    saved: dict[str, ArrayLike] = {"shapes": dump_shapes([node.shapes for node in tree])}
    for at, node in enumerate(tree):
        saved |= nest(
            str(at), {name: each for name, each in vars(node).items() if name != "shapes"}
        )
    return saved


def load_tree(saved: Saved) -> Tree:
    return tuple(
        Node(node["weights"], node["centres"], float(node["p"]), shapes, node["targets"])
        for at, shapes in enumerate(load_shapes(saved, 0))
        for node in [part(str(at), saved)]
    )


class SavedNode(BaseModel, frozen=True, extra="forbid"):
    weights: tuple[Annotated[float, Field(ge=0, le=1.001)], ...]
    centres: tuple[tuple[FiniteFloat, ...], ...] = Field(min_length=1)
    p: FiniteFloat = Field(ge=1)
    shapes: tuple[Shape, ...] = ()
    targets: tuple[int, ...]

    @classmethod
    def of(cls, node: Node) -> Self:
        return cls(
            weights=node.weights.tolist(),
            centres=node.centres.tolist(),
            p=node.p,
            shapes=node.shapes,
            targets=node.targets.tolist(),
        )

    def node(self) -> Node:
        centres, targets = np.array(self.centres, np.float32), np.array(self.targets, np.int32)
        return Node(np.array(self.weights), centres, self.p, self.shapes, targets)


def shapes_fit(shapes: Shapes, offsets: Ints) -> bool:
    return all(shape.feature < offsets[0] for shape in shapes)


def nodes_fit(nodes: Sequence[SavedNode], offsets: Ints, k: int) -> bool:
    """The kernels check no bounds, so a damaged file must not reach them."""
    return len(nodes) <= MOST_NODES and all(
        len(node.weights) == offsets[0] + len(offsets) - 1
        and any(node.weights)
        and {len(centre) for centre in node.centres} == {offsets[-1]}
        and len(node.targets) == len(node.centres)
        and at - len(nodes) < min(node.targets) <= max(node.targets) < k
        and shapes_fit(node.shapes, offsets)
        for at, node in enumerate(nodes)
    )
