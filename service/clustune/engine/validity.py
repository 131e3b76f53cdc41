"""Validity indices: how well a clustering fits its own distance."""

import numpy as np

from clustune.engine.arrays import Floats, Floats32, Ints
from clustune.engine.distance import distances
from clustune.engine.kmeans import kmeans, seed_centres
from clustune.engine.points import Points

LARGEST_CHOSEN_K = 10


def silhouettes(pairwise: Floats32, assignments: Ints) -> Floats:
    """Each row's silhouette, from the distances between all rows. A row alone scores 0."""
    rows, sizes = np.arange(len(assignments)), np.bincount(assignments)
    totals = (pairwise @ np.eye(len(sizes), dtype=np.float32)[assignments]).astype(np.float64)
    within = totals[rows, assignments] / np.maximum(sizes[assignments] - 1, 1)
    means = np.divide(totals, sizes, out=np.full(totals.shape, np.inf), where=sizes > 0)
    means[rows, assignments] = np.inf
    between = means.min(axis=1)
    scale = np.maximum(within, between)
    scored = (sizes[assignments] > 1) & (scale > 0) & np.isfinite(scale)
    scores: Floats = np.divide(between - within, scale, out=np.zeros(len(rows)), where=scored)
    return scores


def best_k_by_silhouette(points: Points, p: float, rng: np.random.Generator) -> int:
    """The k whose k-means clustering under equal weights has the highest mean silhouette."""
    sample = points.take(rng.choice(len(points), min(len(points), 600), replace=False))
    weights = np.full(sample.feature_count, 1 / sample.feature_count)
    pairwise = distances(sample, weights, sample.as_centres(np.arange(len(sample))), p)

    def score(k: int) -> float:
        starts = [seed_centres(sample, weights, k, p, rng) for _ in range(2)]
        fits = [kmeans(sample, weights, start, p) for start in starts]
        return max(float(silhouettes(pairwise, fit.assignments).mean()) for fit in fits)

    largest = min(LARGEST_CHOSEN_K, sample.distinct_rows(LARGEST_CHOSEN_K))
    return max(range(2, largest + 1), key=score, default=2)
