"""Which of the user's columns drive a clustering. A weight cannot say: it ignores the spread."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from clustune.engine.base.clustering import Clustering
from clustune.engine.measures.influence import ROWS, Shuffles
from clustune.engine.problem import Problem

FEWEST_ROWS = 256
CELLS = 160_000
"""In one shuffle, so that those of a wide table take no longer."""
MEMBER_TERMS = 20_000_000
"""The same for a graph clusterer, which compares each row with every member."""


def influence(
    problem: Problem, clustering: Clustering, names: Sequence[str] | None = None
) -> dict[str, float]:
    """For the named columns or for all: the share of rows that move when it alone is shuffled."""
    space, points = problem.space, problem.points
    names = list(space.inputs) if names is None else names
    weighted = set(space.inputs_behind(np.any([node.weights for node in clustering.tree], axis=0)))
    moving = [name for name in names if name in weighted]
    cells = MEMBER_TERMS // len(points) if problem.by_members else CELLS
    rows = int(np.clip(cells // points.feature_count, FEWEST_ROWS, ROWS))
    if space.derivations:
        shares = _through_derivations(problem, clustering, moving, rows)
    else:
        masks = [np.arange(len(space.names)) == space.names.index(name) for name in moving]
        shares = (
            Shuffles(points, rows).influence(partial(problem.assign, clustering), masks).tolist()
        )
    return dict.fromkeys(names, 0.0) | dict(zip(moving, shares, strict=True))


def _through_derivations(
    problem: Problem, clustering: Clustering, names: Sequence[str], rows: int
) -> list[float]:
    """A feature may be made of several columns, so the rows are encoded anew after each shuffle."""
    rng = np.random.default_rng(0)
    own = np.resize(rng.permutation(len(problem.points))[:rows], rows)
    table, order = {each.name: each.take(own) for each in problem.columns}, rng.permutation(rows)
    before = problem.assign(clustering, problem.points.take(own))

    def moved(name: str) -> float:
        shuffled = problem.space.encode([*(table | {name: table[name].take(order)}).values()])
        return float(np.mean(problem.assign(clustering, shuffled) != before))

    return [moved(name) for name in names]
