"""The algorithms whose weights a search tunes."""

from collections.abc import Callable
from functools import partial

from clustune.engine.base.arrays import Floats, Floats32
from clustune.engine.base.options import Options
from clustune.engine.clusterers.graphs import (
    MOST_NEIGHBOURS,
    knn_graph,
    mutual_neighbour,
    nearest_neighbour,
)
from clustune.engine.clusterers.split_merge import split_merge
from clustune.engine.kernels.kmeans import Fit, kmeans
from clustune.engine.kernels.points import Points
from clustune.errors import InvalidInputError

type Clusterer = Callable[[Points, Floats, Floats32], Fit]
"""Clusters the points under the weights. The start centres also say how many clusters to aim at."""

GRAPH_CLUSTERERS = ("nearest_neighbour", "mutual_neighbour", "knn_graph")
"""Their clusters can have any shape, so their centres do not reproduce them."""
MOST_GRAPH_ROWS = 5_000
MOST_GRAPH_TERMS = 2_500_000_000
MOST_SPLIT_MERGE_ROWS = 1_000_000

_TAKEN_BY = {
    "threshold": ("nearest_neighbour", "mutual_neighbour"),
    "neighbours": ("mutual_neighbour", "knn_graph"),
}


def clusterer_for(options: Options) -> Clusterer:
    p, threshold, neighbours = options.search_p, options.threshold, options.neighbours
    match options.clusterer:
        case "kmeans":
            return partial(kmeans, p=p)
        case "split_merge":
            return partial(split_merge, p=p)
        case "nearest_neighbour":
            return partial(nearest_neighbour, p=p, threshold=threshold)
        case "mutual_neighbour":
            return partial(mutual_neighbour, p=p, threshold=threshold, neighbours=neighbours)
        case "knn_graph":
            return partial(knn_graph, p=p, neighbours=neighbours)


def check_clusterer(options: Options, rows: int, columns: int) -> None:
    """Refuse a table past the clusterer's size limit, and settings that it cannot use."""
    name, most = options.clusterer, rows
    if name in GRAPH_CLUSTERERS:
        most = min(MOST_GRAPH_ROWS, int((MOST_GRAPH_TERMS / columns) ** 0.5))
    elif name == "split_merge":
        most = MOST_SPLIT_MERGE_ROWS
    if rows > most:
        raise InvalidInputError(
            f"The {name} clusterer takes at most {most:,} rows of {columns:,} columns, and the "
            f"table has {rows:,}. Use kmeans, or cluster a sample and assign the other rows to it."
        )
    for setting, takers in _TAKEN_BY.items():
        if getattr(options, setting) is not None and name not in takers:
            raise InvalidInputError(
                f"The {name} clusterer has no `{setting}`. Drop it, or use {' or '.join(takers)}."
            )
    if (options.neighbours or 0) > MOST_NEIGHBOURS:
        raise InvalidInputError(f"`neighbours` can be at most {MOST_NEIGHBOURS}. Lower it.")
    if name == "nearest_neighbour" and (options.threshold or 0) >= 1:
        raise InvalidInputError(
            "Distances are scaled, and rows at opposite ends of every column are 1 apart, so this "
            "`threshold` would join all rows. Set it below 1, or leave it out to have it chosen."
        )
    if name == "mutual_neighbour" and not 2 <= (options.threshold or 2) <= MOST_NEIGHBOURS:
        raise InvalidInputError(
            "A mutual neighbour distance is a sum of two ranks. "
            f"Set `threshold` between 2 and {MOST_NEIGHBOURS}."
        )
