"""Merging, splitting and setting apart: exact, and no other row moves."""

from collections.abc import Sequence

import numpy as np

from clustune.engine.base.arrays import Ints
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import BELOW, Tree
from clustune.engine.base.options import Condition
from clustune.engine.encoding.conditions import condition_node
from clustune.engine.orders.constraints import Constraints
from clustune.engine.orders.dividing import divide
from clustune.engine.orders.drafts import Draft
from clustune.engine.problem import Problem
from clustune.errors import ConflictError


def merged(problem: Problem, clustering: Clustering, into: int, other: int) -> Clustering:
    """Clusters go by position here and below."""
    if clustering.k == 2:
        raise ConflictError("That would leave one cluster. Split one of the two first.")
    leaves = np.arange(clustering.k)
    leaves[other] = into
    return Draft.of(clustering).relabelled(leaves).finished(problem, clustering.ids)


def split(
    problem: Problem,
    constraints: Constraints,
    clustering: Clustering,
    cluster: int,
    by: Sequence[str],
    into: int,
    at: float | str | None,
) -> Clustering:
    """The largest part keeps the id."""
    points = problem.points.take(np.flatnonzero(clustering.assignments == cluster))
    fewest = constraints.fewest(len(problem.points))
    tree: Tree | None
    if at is not None:
        tree = (condition_node(problem.space, Condition(column=by[0], over=at)),)
    elif by:
        features = np.any([problem.space.features_of(column) for column in by], axis=0)
        tree = divide(problem, points, into, fewest, features)
    else:
        like = clustering.weights, clustering.shapes
        tree = divide(problem, points, into, fewest, constraints.allowed, like)
    parts = tree and Draft.walked(tree, problem.points)
    sizes = np.bincount(
        parts.leaves[clustering.assignments == cluster] if parts else [], minlength=into
    )
    if not parts or not sizes.all():
        cause = f"all lie on one side of {at}" if at is not None else "differ too little"
        where = f" in {', '.join(map(repr, by))}" if by else ""
        size = f" of at least {fewest:,} rows" if fewest > 1 else ""
        raise ConflictError(
            f"Cluster {clustering.ids[cluster]} cannot be split into {into} parts{size}: its "
            f"{len(points):,} rows {cause}{where}."
        )
    leaves, places = np.arange(clustering.k), np.empty(into, np.int32)
    places[np.argsort(-sizes, kind="stable")] = [
        cluster,
        *range(clustering.k, clustering.k + into - 1),
    ]
    leaves[cluster] = BELOW
    draft = Draft.of(clustering).relabelled(leaves, parts.relabelled(places))
    return draft.finished(problem, _with_new_ids(clustering, into - 1))


def set_apart(
    problem: Problem, clustering: Clustering, conditions: Sequence[Condition]
) -> Clustering:
    *others, last = (
        Draft.walked((condition_node(problem.space, condition),), problem.points)
        for condition in conditions
    )
    for other in reversed(others):
        last = other.relabelled([0, BELOW], last)
    if last.leaves.all() or not last.leaves.any():
        met = "Every row meets" if last.leaves.any() else "No row meets"
        raise ConflictError(f"{met} this rule, so it sets nothing apart.")
    draft = last.relabelled([BELOW, clustering.k], Draft.of(clustering))
    return draft.finished(problem, _with_new_ids(clustering, 1))


def _with_new_ids(clustering: Clustering, count: int) -> Ints:
    unused = np.setdiff1d(np.arange(clustering.k + count), clustering.ids)
    return np.append(clustering.ids, unused[:count]).astype(np.int32)
