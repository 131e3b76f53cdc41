"""A clustering of a whole table, as it is shown, stored and applied to new rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.nodes import Node, Tree, dump_tree, load_tree
from clustune.engine.base.packing import nest, pack, part, unpack
from clustune.engine.base.shapes import Shapes, dump_shapes, load_shapes


@dataclass(frozen=True, eq=False)
class Clustering:
    """`assignments` index `centres`; `ids` gives the id under which users know each centre.

    Ids are apart from positions because ties go to the first centre: reordering the centres to
    keep ids steady would move tied rows.

    Weights, shapes and `p` make the clustering's distance, and the centres lie among the shaped
    points. Most clusterings send each row to its nearest centre.
    """

    weights: Floats
    centres: Floats32
    assignments: Ints
    ids: Ints
    reward: float
    p: float
    shapes: Shapes = ()
    nodes: Tree = ()
    """If there are any, they assign the rows. The distance and the centres then sum them up."""

    @property
    def k(self) -> int:
        return len(self.centres)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.assignments, minlength=self.k).astype(np.int32)

    @property
    def tree(self) -> Tree:
        """Its leaves are the clusters' positions."""
        return self.nodes or (Node.of(self.weights, self.centres, self.p, self.shapes),)

    def pack(self) -> bytes:
        arrays = {name: value for name, value in vars(self).items() if name != "nodes"}
        arrays["assignments"] = self.assignments.astype(np.min_scalar_type(self.k))
        arrays["shapes"] = dump_shapes([self.shapes])
        return pack(arrays | nest("nodes", dump_tree(self.nodes)))

    @classmethod
    def unpack(cls, packed: bytes, p: float) -> Self:
        """Format 1 leaves the exponent to its session, which gives `p`."""
        saved = unpack(packed)
        return cls(
            saved["weights"],
            saved["centres"],
            saved["assignments"].astype(np.int32),
            saved["ids"],
            float(saved["reward"]),
            float(saved.get("p", p)),
            load_shapes(saved, 1)[0],
            load_tree(part("nodes", saved)),
        )
