"""Squared-error clustering that splits and merges clusters, and so finds its own k."""

from collections.abc import Iterator

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32
from clustune.engine.base.sampling import stratified_sample
from clustune.engine.kernels.distance import distances, own_distances
from clustune.engine.kernels.kmeans import Fit, kmeans
from clustune.engine.kernels.points import Points
from clustune.engine.measures.validity import centre_distances

MOST_CLUSTERS = 30
DECIDING_ROWS = 2_000
SPLITS_AHEAD = 3
CLUSTERS_A_MERGE = 8
"""Of many clusters, several pairs merge between two runs of k-means."""
WORTH_A_CHANGE = 0.005


def split_merge(points: Points, weights: Floats, start: Floats32, p: float) -> Fit:
    """Run k-means, then split or merge for as long as the rows' margins between centres grow.

    Squared error says where to split or merge. It cannot say whether: it falls with every split.
    """
    whole = kmeans(points, weights, start, p)
    sample, first = points, whole
    if len(points) > DECIDING_ROWS:
        rows = stratified_sample(whole.assignments, DECIDING_ROWS, np.random.default_rng(0))
        sample, first = points.take(rows), whole._replace(assignments=whole.assignments[rows])
    fit, margin = first, _margin(sample, weights, first, p)
    most = max(MOST_CLUSTERS, len(start))
    while True:
        rivals = [*_splits(sample, weights, fit, p, most), *_merges(sample, weights, fit, p)]
        margins = [_margin(sample, weights, rival, p) for rival in rivals]
        if max(margins, default=0) < margin + WORTH_A_CHANGE:
            break
        fit, margin = rivals[np.argmax(margins)], max(margins)
    return whole if fit is first and whole.settled else kmeans(points, weights, fit.centres, p)


def _margin(points: Points, weights: Floats, fit: Fit, p: float) -> float:
    """The simplified silhouette: how much nearer rows are to their centre than to the next."""
    if len(fit.centres) < 2:
        return 0.0
    away = distances(points, weights, fit.centres, p)
    own_places = fit.assignments, np.arange(len(points))
    own = away[own_places]
    away[own_places] = np.inf
    scores = 1 - own / np.maximum(away.min(axis=0), 1e-30)
    alone = np.bincount(fit.assignments)[fit.assignments] == 1
    return float(scores[~alone].sum() / len(points))


def _splits(points: Points, weights: Floats, fit: Fit, p: float, most: int) -> Iterator[Fit]:
    """Again and again, halve the cluster with the most squared error, towards its farthest row."""
    for _ in range(min(SPLITS_AHEAD, most - len(fit.centres))):
        errors = np.square(own_distances(points, weights, fit.centres, fit.assignments, p))
        widest = np.bincount(fit.assignments, errors).argmax()
        farthest = np.where(fit.assignments == widest, errors, -1).argmax(0, keepdims=True)
        nudged = 0.9 * fit.centres[widest] + 0.1 * points.as_centres(farthest)
        fit = kmeans(points, weights, np.vstack([fit.centres, nudged]), p)
        yield fit


def _merges(points: Points, weights: Floats, fit: Fit, p: float) -> Iterator[Fit]:
    """Again and again, join the clusters whose union adds the least squared error."""
    while len(fit.centres) > 2:
        sizes, centres = np.bincount(fit.assignments), fit.centres.copy()
        apart = centre_distances(centres, points.offsets, weights, p)
        costs = np.square(apart) * np.outer(sizes, sizes) / (sizes[:, None] + sizes)
        np.fill_diagonal(costs, np.inf)
        gone = []
        for _ in range(max(len(sizes) // CLUSTERS_A_MERGE, 1)):
            pair = list(divmod(int(costs.argmin()), len(sizes)))
            centres[pair[0]] = np.average(centres[pair], axis=0, weights=sizes[pair])
            costs[pair] = costs[:, pair] = np.inf
            gone.append(pair[1])
        fit = kmeans(points, weights, np.delete(centres, gone, axis=0), p)
        yield fit
