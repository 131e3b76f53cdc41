"""Three clusterers whose clusters are the components of a graph. They differ in its links."""

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.compiled import kernel
from clustune.engine.clusterers.components import components, last_link_with
from clustune.engine.kernels.kmeans import Fit, cluster_means
from clustune.engine.kernels.neighbours import Neighbourhood, neighbourhood
from clustune.engine.kernels.points import Points

MOST_CLUSTERS = 30
MOST_NEIGHBOURS = 100
USUAL_NEIGHBOURS = 15
FRAGMENT = 8
"""A component this many times smaller than an equal share of the rows is only a fragment."""


def nearest_neighbour(
    points: Points, weights: Floats, start: Floats32, p: float, threshold: float | None
) -> Fit:
    """A row joins the cluster of any row within `threshold` of it."""
    near = neighbourhood(points, weights, p, 0)
    return _fit(
        points, near, near.tree[near.tree_lengths <= (threshold or np.inf)], threshold, len(start)
    )


def mutual_neighbour(
    points: Points,
    weights: Floats,
    start: Floats32,
    p: float,
    threshold: float | None,
    neighbours: int | None,
) -> Fit:
    """Rows are linked if each is among the other's `neighbours` nearest, and the sum of the two
    ranks is within `threshold`."""
    count = neighbours or (int(threshold) - 1 if threshold else USUAL_NEIGHBOURS)
    near = neighbourhood(points, weights, p, count)
    cut = threshold or (2 * neighbours if neighbours else None)
    return _fit(points, near, _links(near, mutual_neighbour_distances(near), cut), cut, len(start))


def knn_graph(
    points: Points, weights: Floats, start: Floats32, p: float, neighbours: int | None
) -> Fit:
    """Each row is linked to its `neighbours` nearest."""
    near = neighbourhood(points, weights, p, neighbours or USUAL_NEIGHBOURS)
    return _fit(points, near, _links(near, near.ranks, neighbours), neighbours, len(start))


def mutual_neighbour_distances(near: Neighbourhood) -> Ints:
    """[row, neighbour]: each one's rank among the other's neighbours, summed; 0 if not mutual."""
    return _rank_sums(near.rows, near.ranks)


@kernel
def _rank_sums(nearest: Ints, ranks: Ints) -> Ints:
    sums = np.zeros_like(ranks)
    for row in range(len(nearest)):
        for place, other in enumerate(nearest[row]):
            if other > row:
                for back in range(nearest.shape[1]):
                    if nearest[other, back] == row:
                        sums[row, place] = sums[other, back] = (
                            ranks[row, place] + ranks[other, back]
                        )
                        break
    return sums


def separate_groups(points: Points, weights: Floats, p: float) -> int:
    """How many components the usual nearest-neighbour graph has."""
    start = points.as_centres(np.arange(1))
    return len(knn_graph(points, weights, start, p, USUAL_NEIGHBOURS).centres)


def _links(near: Neighbourhood, levels: Ints, cut: float | None) -> Ints:
    """Those with a level up to `cut` or, without one, all by level and then by length."""
    rows, places = np.nonzero((levels > 0) & (levels <= (cut or np.inf)))
    if cut is None:
        order = np.lexsort((near.lengths[rows, places], levels[rows, places]))
        rows, places = rows[order], places[order]
    return np.column_stack([rows, near.rows[rows, places]]).astype(np.int32)


def _fit(points: Points, near: Neighbourhood, links: Ints, cut: float | None, k: int) -> Fit:
    """Use all links if they were `cut`, or else as many as still leave k real clusters."""
    # Rows at distance 0 stay together, so that a training row's nearest row is in its cluster.
    copies = near.tree[near.tree_lengths == 0]
    if cut is None:
        links = np.vstack([copies, links, near.tree])
        smallest = max(len(points) // (FRAGMENT * k), 1)
        while (used := last_link_with(links, len(points), k, smallest)) < 0 and smallest > 1:
            smallest //= 2
        links, most = links[: max(used, len(copies))], k
    else:
        links, most = np.vstack([copies, links]), max(MOST_CLUSTERS, k)
    assignments = components(links, near.tree, len(points), most)
    found = int(assignments.max()) + 1
    settled = found > 1 if cut else found == k
    return Fit(cluster_means(points, assignments, found), assignments, settled)
