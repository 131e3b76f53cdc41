"""Divides some rows into parts, by a tree that is fitted on them alone."""

from collections.abc import Iterator

import numpy as np

from clustune.engine.base.arrays import Floats, Mask, Rows
from clustune.engine.base.nodes import BELOW, Node, Tree, relabelled
from clustune.engine.base.shapes import Shapes
from clustune.engine.encoding.conditions import level_node, over_node
from clustune.engine.kernels.kmeans import best_centres
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.tree import walk
from clustune.engine.measures.variances import standardising_weights
from clustune.engine.problem import Problem

FITTED_ROWS = 2_048
STARTS = 6
STRAY_SHARE = 0.1
"""Of an equal part. A smaller one is a few stray rows, and another division is tried first."""


def fitting_rows(rows: Rows) -> Rows:
    if len(rows) <= FITTED_ROWS:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, FITTED_ROWS, replace=False))


def divide(
    problem: Problem,
    points: Points,
    parts: int,
    fewest: int,
    features: Mask,
    like: tuple[Floats, Shapes] | None = None,
) -> Tree | None:
    """Parts of `fewest` rows or more, by `features`. The distance `like` is tried first."""
    if len(points) < parts * fewest:
        return None
    passable = None
    for tree in _divisions(problem, points, parts, features, like):
        smallest = np.bincount(walk(tree, points), minlength=parts).min()
        if smallest >= max(fewest, STRAY_SHARE * len(points) / parts):
            return tree
        if smallest >= fewest:
            passable = passable or tree
    return passable


def _divisions(
    problem: Problem,
    points: Points,
    parts: int,
    features: Mask,
    like: tuple[Floats, Shapes] | None,
) -> Iterator[Tree]:
    sample, p = points.take(fitting_rows(np.arange(len(points)))), problem.options.fitted_p

    def by_centres(weights: Floats | None, shapes: Shapes) -> Iterator[Tree]:
        shaped = sample.shaped(shapes)
        weights = standardising_weights(shaped, p) * features if weights is None else weights
        if weights.any():
            weights = weights / weights.sum()
            centres = best_centres(shaped, weights, parts, p, np.random.default_rng(0), STARTS)
            yield (Node.of(weights, centres, p, shapes),)

    if like:
        yield from by_centres(like[0] * features, like[1])
    yield from by_centres(None, problem.shaping.all_as("log", features))
    yield from by_centres(None, problem.shaping.all_as("rank", features))
    if even := _even_cuts(problem, points, parts, features):
        yield even


def _even_cuts(problem: Problem, points: Points, parts: int, features: Mask) -> Tree | None:
    """Conditions on single columns that leave the parts as equal as can be."""
    lower, space = parts // 2, problem.space
    wanted, count = 1 - lower / parts, len(space.numbers)
    best, least = None, np.inf
    for feature in np.flatnonzero(features & points.alone).tolist():
        column = points.numbers[:, feature] if feature < count else points.codes[:, feature - count]
        values, sizes = np.unique(column, return_counts=True)
        if len(values) < 2:
            continue
        misses = np.abs(1 - np.cumsum(sizes)[:-1] / len(points) - wanted)
        if misses[at := int(misses.argmin())] < least:
            least, best = misses[at], (feature, values[at], values[at + 1 :])
        if least * len(points) <= 1:
            break
    if best is None:
        return None
    feature, below, above = best
    if feature < count:
        between = space.numbers[feature].unscale(np.array([below, above[0]])).mean()
        tree: Tree = (over_node(space, feature, float(between)),)
    else:
        tree = (level_node(space, feature, above.tolist()),)
    sides = walk(tree, points)
    tree = relabelled(tree, [0, lower])
    for side, (first, own) in enumerate(((0, lower), (lower, parts - lower))):
        if own > 1:
            rows = np.flatnonzero(sides == side)
            if not (further := _even_cuts(problem, points.take(rows), own, features)):
                return None
            leaves = np.where(np.arange(parts) == first, BELOW, np.arange(parts))
            tree = relabelled(tree, leaves, relabelled(further, first + np.arange(own)))
    return tree
