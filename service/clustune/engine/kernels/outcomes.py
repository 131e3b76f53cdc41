"""What a node does with every row that it can tell apart, where there are only so many."""

from math import prod

import numpy as np

from clustune.engine.base.arrays import Ints
from clustune.engine.base.nodes import Node
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.tree import nearest


def outcomes(node: Node, offsets: Ints, most: float) -> Ints | None:
    """Its targets, with an axis for each feature that it weighs: a step's two sides, or a
    category's slots. None if it weighs another number, or several make over `most` combinations."""
    count, used = int(offsets[0]), np.flatnonzero(node.weights).tolist()
    edges = {s.feature: np.mean(s.knots) for s in node.shapes if s.kind == "step"}
    slots = np.diff(offsets).tolist()
    sizes = [slots[f - count] if f >= count else 2 * (f in edges) for f in used]
    if not (rows := prod(sizes)) or (len(used) > 1 and rows > most):
        return None
    numbers, codes = np.zeros((rows, count), np.float32), np.zeros((rows, len(slots)), np.int32)
    for feature, values in zip(used, np.indices(sizes).reshape(-1, rows), strict=True):
        if feature < count:
            numbers[:, feature] = edges[feature] + np.where(values, 1, -1)
        else:
            codes[:, feature - count] = values
    return node.targets[nearest(node, Points(numbers, codes, offsets))].reshape(sizes)
