"""Walks rows down a tree of nodes, and makes a clustering of where they arrive."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clustune.engine.base.arrays import Ints, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import Node, Tree, relabelled
from clustune.engine.kernels.assignment import assign
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.kernels.points import Points


def nearest(node: Node, points: Points, rows: Rows | None = None) -> Ints:
    """The position of each row's nearest centre. Columns of no weight are not even read."""
    if rows is None and not node.shapes:
        return assign(points, node.weights, node.centres, node.p)
    used = node.weights > 0
    centres = np.ascontiguousarray(node.centres[:, points.places(used)])
    return assign(points.select(used, node.shapes, rows), node.weights[used], centres, node.p)


def visits(tree: Tree, points: Points) -> Iterator[tuple[int, Rows, Ints]]:
    """For each node that is reached: its place, its rows, and the centre that each is sent to."""
    waiting: dict[int, list[Rows]] = {0: [np.arange(len(points))]}
    for at, node in enumerate(tree):
        if at not in waiting or not len(rows := np.concatenate(waiting.pop(at))):
            continue
        chosen = nearest(node, points, rows if at else None)
        yield at, rows, chosen
        for step in set(node.targets[node.targets < 0].tolist()):
            waiting.setdefault(at - step, []).append(rows[(node.targets == step)[chosen]])


def walk(tree: Tree, points: Points) -> Ints:
    """Each row's leaf."""
    if len(tree) == 1:
        return tree[0].targets[nearest(tree[0], points)]
    leaves = np.empty(len(points), np.int32)
    for at, rows, chosen in visits(tree, points):
        leaves[rows] = tree[at].targets[chosen]
    return leaves


def clustering_of(tree: Tree, points: Points, ids: Ints | None = None) -> Clustering:
    """`ids` go by leaf. Centres that get no row are dropped, and so are nodes that part none."""
    leaves, counts = np.empty(len(points), np.int32), {}
    for at, rows, chosen in visits(tree, points):
        leaves[rows] = tree[at].targets[chosen]
        counts[at] = np.bincount(chosen, minlength=len(tree[at].centres))
    tree, reached = _pruned(tree, counts)
    root = tree[0]
    is_plain = len(tree) == 1 and len(set(root.targets.tolist())) == len(root.targets)
    filled = root.targets if is_plain else np.flatnonzero(np.bincount(leaves)).astype(np.int32)
    positions = np.zeros(filled.max() + 1, np.int32)
    positions[filled] = np.arange(len(filled))
    assignments = positions[leaves]
    ids = np.arange(len(filled), dtype=np.int32) if ids is None else ids[filled]
    if is_plain:
        return Clustering(root.weights, root.centres, assignments, ids, 0.0, root.p, root.shapes)
    weights = np.average([node.weights for node in tree], axis=0, weights=reached)
    # Behind a step all of a cluster's rows would be equally typical, so the summary has none.
    curves = {s.feature: s for node in reversed(tree) for s in node.shapes if s.kind != "step"}
    shapes = tuple(curves[feature] for feature in sorted(curves))
    centres = cluster_means(points.shaped(shapes), assignments, len(filled))
    nodes = relabelled(tree, positions)
    return Clustering(weights, centres, assignments, ids, 0.0, root.p, shapes, nodes)


def pruned(tree: Tree, points: Points) -> Tree:
    counts = {
        at: np.bincount(chosen, minlength=len(tree[at].centres))
        for at, _, chosen in visits(tree, points)
    }
    return _pruned(tree, counts)[0]


def _pruned(tree: Tree, counts: dict[int, Rows]) -> tuple[Tree, list[int]]:
    """The nodes that decide something, each with the number of its rows."""
    # Here −n stands for the nth kept node from the end, which the nodes before it cannot change.
    leads_to: dict[int, int] = {}
    kept: list[Node] = []
    reached = []
    for at in reversed(counts):
        node, filled = tree[at], counts[at] > 0
        targets = [each if each >= 0 else leads_to[at - each] for each in node.targets[filled]]
        if len(set(targets)) == 1 and (at or kept or targets[0] < 0):
            leads_to[at] = targets[0]
            continue
        steps = np.array([t if t >= 0 else -t - len(kept) - 1 for t in targets], np.int32)
        kept.append(replace(node, centres=node.centres[filled], targets=steps))
        reached.append(int(counts[at].sum()))
        leads_to[at] = -len(kept)
    return tuple(reversed(kept)), reached[::-1]
