"""How near rows are to another cluster, and which columns keep one row in its own."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats, Ints
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import Tree
from clustune.engine.kernels.distance import distances
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.tree import visits, walk
from clustune.engine.problem import Problem


class Borders(NamedTuple):
    """One entry a row. Clusters go by position."""

    margins: Floats
    """0 on the border, and 1 on the centre. Infinite where no other cluster can be reached."""
    rivals: Ints
    nodes: Ints
    """The node of the tree that has the border."""


def borders(tree: Tree, points: Points, own: Ints) -> Borders:
    """At the node on each row's way that most nearly sent it to another cluster than `own`."""
    found = Borders(np.full(len(points), np.inf), np.full_like(own, -1), np.zeros_like(own))
    for at, rows, _ in visits(tree, points):
        for margins, rivals in _turnings(tree[at:], points.take(rows), own[rows]):
            nearer = (margins < found.margins[rows]) & (rivals != own[rows])
            found.margins[rows[nearer]], found.rivals[rows[nearer]] = (
                margins[nearer],
                rivals[nearer],
            )
            found.nodes[rows[nearer]] = at
    return found


def _turnings(tree: Tree, points: Points, own: Ints) -> Iterator[tuple[Floats, Ints]]:
    """The ways in which the root could send the rows elsewhere: how nearly, and where to."""
    node = tree[0]
    away, leaves = _ways(tree, points)
    near = np.where(leaves == own, away, np.inf).min(axis=0)
    away[leaves == own] = np.inf
    far = away.min(axis=0)
    with np.errstate(invalid="ignore"):
        margins = np.where(np.isfinite(far + near), (far - near) / (far + near + 1e-30), np.inf)
    yield margins, leaves[away.argmin(axis=0), np.arange(len(points))]
    # Behind a step the distance cannot see how near a value is to the threshold.
    for step in node.shapes:
        if step.kind == "step" and node.weights[step.feature] > 0:
            values, numbers = points.numbers[:, step.feature], points.numbers.copy()
            numbers[:, step.feature] = np.where(values > step.knots[0], *step.knots)
            gaps = np.minimum(2 * np.abs(values - step.knots[0], dtype=np.float64), 1)
            yield gaps, walk(tree, Points(numbers, points.codes, points.offsets))


def _ways(tree: Tree, points: Points) -> tuple[Floats, Ints]:
    """[centre of the root, row]: the distance, and the leaf that the row would reach through it."""
    node = tree[0]
    away = distances(points.shaped(node.shapes), node.weights, node.centres, node.p)
    leaves = np.repeat(node.targets[:, None], len(points), axis=1)
    for step in set(node.targets[node.targets < 0].tolist()):
        leaves[node.targets == step] = walk(tree[-step:], points)
    return away.astype(np.float64), leaves


class Placing(NamedTuple):
    """Clusters go by id."""

    cluster: int
    rival: int | None
    margin: float | None
    pulls: dict[str, float]
    """By column, the strongest first: how much it favours the cluster over the rival or, if
    negative, the rival. Their sizes add up to 1."""


def placing(problem: Problem, clustering: Clustering, row: int) -> Placing:
    tree, point = _deciding_tree(problem, clustering, row), problem.points.take(np.array([row]))
    own = clustering.assignments[[row]]
    (margin,), (rival,), (at,) = borders(tree, point, own)
    cluster = int(clustering.ids[own[0]])
    if rival < 0:
        return Placing(cluster, None, None, {})
    pulls = problem.space.by_input(_pulls(tree[at:], point, own[0], rival))
    pulls /= np.abs(pulls).sum() or 1
    by_column = sorted(zip(problem.space.inputs, pulls.tolist(), strict=True), key=lambda p: -p[1])
    strongest_first = {name: pull for name, pull in by_column if pull}
    return Placing(cluster, int(clustering.ids[rival]), max(float(margin), 0), strongest_first)


def _deciding_tree(problem: Problem, clustering: Clustering, row: int) -> Tree:
    """For a graph clusterer, every other row is a centre. A row that is alone stays one too."""
    if not problem.by_members:
        return clustering.tree
    members = np.arange(len(problem.points))
    if clustering.sizes[clustering.assignments[row]] > 1:
        members = np.delete(members, row)
    centres = problem.points.shaped(clustering.shapes).as_centres(members)
    return (replace(clustering.tree[0], centres=centres, targets=clustering.assignments[members]),)


def _pulls(tree: Tree, point: Points, own: int, rival: int) -> Floats:
    """By feature, how much nearer the root's centre for `own` is than that for `rival`."""
    node, (away, leaves) = tree[0], _ways(tree, point)
    both = [int(np.where(leaves == leaf, away, np.inf).argmin()) for leaf in (own, rival)]
    shaped, pulls = point.shaped(node.shapes), np.zeros(len(node.weights))
    centres = node.centres[both]
    for feature in np.flatnonzero(node.weights):
        alone = np.where(np.arange(len(pulls)) == feature, node.weights, 0)
        near, far = distances(shaped, alone, centres, node.p)[:, 0].astype(np.float64) ** node.p
        pulls[feature] = far - near
    return pulls
