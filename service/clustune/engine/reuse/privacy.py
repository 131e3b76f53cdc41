"""Experience that may leave the server: cut to size, and with no single row to be read from it."""

from collections.abc import Callable
from dataclasses import replace
from math import floor, log10

import numpy as np

from clustune.engine.answers import RowsFeedback
from clustune.engine.base.arrays import Floats32, Ints, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import Node, Tree
from clustune.engine.base.shapes import Shape
from clustune.engine.encoding.features import CategoryFeature, NumberFeature
from clustune.engine.encoding.shaping import curve
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.tree import clustering_of, visits
from clustune.engine.problem import Problem
from clustune.engine.reuse.experience import Experience, Outline, outlines
from clustune.engine.reuse.transfer import Transfer
from clustune.errors import ConflictError

FEWEST_ROWS = 5
"""Behind every centre and every named level."""
FINEST_STEP = 10
"""Halvings of a column's range."""


def trimmed(experience: Experience, price: Callable[[Outline], float]) -> Experience:
    """The result, then the newest answers, then other states, while their prices stay within 1."""
    spent, answers, states = price(experience.states[0]), [], experience.states[:1]
    for answer in reversed(experience.answers):
        if spent + (cost := sum(map(price, outlines(answer).values()))) <= 1 or not cost:
            spent += cost
            answers.append(answer)
    for state in experience.states[1:]:
        if (spent := spent + price(state)) <= 1:
            states.append(state)
    return experience.model_copy(update={"states": states, "answers": answers[::-1]})


def blurred(experience: Experience, problem: Problem) -> Experience:
    """`problem` is the one on which the experience was gathered."""
    space, codes = problem.space, problem.points.codes
    coarse = space.model_copy(
        update={
            "numbers": tuple(map(_rounded, space.numbers)),
            "categories": tuple(_common(f, codes[:, j]) for j, f in enumerate(space.categories)),
        }
    )
    target = Problem(problem.definition.model_copy(update={"space": coarse}), problem.columns, None)
    transfer, points = Transfer(space, target), target.points

    def blur(outline: Outline) -> Outline | None:
        tree, nodes = outline.tree(experience.p), {}
        for at, rows, chosen in visits(tree, problem.points):
            shapes = tuple(_coarse(shape) for shape in transfer.shapes(tree[at].shapes))
            means, large = _coarse_means(points.take(rows).shaped(shapes), chosen)
            if len(large):
                weights, targets = transfer.weights(tree[at]).round(8), tree[at].targets[large]
                nodes[at] = Node(weights, means, tree[at].p, shapes, targets)
        if not (kept := _connected(nodes)):
            return None
        ids = np.array(outline.ids, np.int32)
        if not outline.nodes:
            (root,) = kept
            found = Clustering(
                root.weights, root.centres, ids, ids[root.targets], 0, root.p, root.shapes
            )
        else:
            found = clustering_of(kept, points, ids)
            means, _ = _coarse_means(points.shaped(found.shapes), found.assignments, fewest=1)
            found = replace(found, centres=means if found.nodes else found.centres)
        return Outline.of(replace(found, reward=outline.reward), outline.q_values)

    result, *others = map(blur, experience.states)
    if result is None:
        raise ConflictError(
            f"Every cluster has fewer than {FEWEST_ROWS} rows, so its centre would give them "
            "away. Export a session with a lower k, or download the model."
        )
    answers, aliases = [], {"": ""}
    for answer in experience.answers:
        shown = {name: blur(outline) for name, outline in outlines(answer).items()}
        if answer.kind != RowsFeedback.name_in_files and all(shown.values()):
            alias = aliases.setdefault(answer.analyst, f"analyst {len(aliases)}")
            answers.append(answer.model_copy(update={**shown, "analyst": alias}))
    return experience.model_copy(
        update={
            "space": coarse.model_copy(update={"derivations": ()}),
            "states": [result, *filter(None, others)],
            "answers": answers,
        }
    )


def _coarse_means(points: Points, groups: Ints, fewest: int = FEWEST_ROWS) -> tuple[Floats32, Rows]:
    """The means of the groups that are large enough, and which those are."""
    sizes = np.bincount(groups)
    large = np.flatnonzero(sizes >= fewest)
    # Two exact means of clusters that differ by one row would give that row away. So a centre
    # lies on a grid whose step is at least what any one row adds to it.
    steps = 2 ** -np.floor(np.log2(sizes[large, None]).clip(max=FINEST_STEP))
    means = cluster_means(points, groups, len(sizes))[large]
    return ((means / steps).round() * steps).astype(np.float32), large


def _connected(nodes: dict[int, Node]) -> Tree:
    """A tree of the nodes that are left, by their old places, without the ways to the others."""
    for at in sorted(nodes, reverse=True):
        node = nodes.pop(at)
        if open_ways := [i for i, to in enumerate(node.targets) if to >= 0 or at - to in nodes]:
            nodes[at] = replace(
                node, centres=node.centres[open_ways], targets=node.targets[open_ways]
            )
    if 0 not in nodes:
        return ()
    # A node that is gone is never reached, so any other may hold its place.
    return tuple(nodes.get(at, nodes[max(nodes)]) for at in range(max(nodes) + 1))


def _coarse(shape: Shape) -> Shape:
    """A curve's knots are single cells, so only their leading digits stay."""
    if shape.kind == "step":
        return shape
    knots = np.array([f"{knot:.2g}" for knot in shape.knots], np.float32)
    return curve(shape.feature, shape.kind, knots, np.round(shape.heights, 3))


def _rounded(feature: NumberFeature) -> NumberFeature:
    """The ends of a range and its median are single cells, so only their leading digits stay."""
    digits = 1 - floor(log10(feature.span))
    try:
        rounded = {
            name: round(getattr(feature, name), digits) for name in ("low", "span", "median")
        }
    except OverflowError:
        return feature
    return feature.model_copy(update=rounded)


def _common(feature: CategoryFeature, slots: Ints) -> CategoryFeature:
    counts = np.bincount(slots, minlength=len(feature.levels))
    levels = [level for at, level in enumerate(feature.levels) if counts[at] >= FEWEST_ROWS]
    pooled = feature.pooled or len(levels) < len(feature.levels)
    return CategoryFeature(name=feature.name, levels=tuple(levels), pooled=pooled)
