"""Validity indices: how well a clustering fits its own distance, and a label."""

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.findings import Indices
from clustune.engine.base.sampling import stratified_sample
from clustune.engine.kernels.distance import distances, own_distances, slot_weights
from clustune.engine.kernels.kmeans import cluster_means, kmeans, seed_centres
from clustune.engine.kernels.neighbours import row_distances
from clustune.engine.kernels.points import Points
from clustune.engine.measures.rewards import contingency

LARGEST_CHOSEN_K = 10
SILHOUETTE_ROWS = 2_000
SILHOUETTE_TERMS = 400_000_000


def validity(points: Points, clustering: Clustering, labels: Ints | None = None) -> Indices:
    points, p = points.shaped(clustering.shapes), clustering.p
    weights, assignments, k = clustering.weights, clustering.assignments, clustering.k
    sizes, rows = clustering.sizes, len(points)
    means = cluster_means(points, assignments, k)
    away = own_distances(points, weights, means, assignments, p).astype(np.float64)
    squared_error = float(np.square(away).sum())
    with_middle = np.vstack([means, np.average(means, axis=0, weights=sizes)], dtype=np.float32)
    apart = centre_distances(with_middle, points.offsets, weights, p).astype(np.float64)
    between = float(sizes @ np.square(apart[k, :k]))
    scatter = np.bincount(assignments, away, k) / sizes
    blur = (scatter[:, None] + scatter) / np.where(apart > 0, apart, np.inf)[:k, :k]
    np.fill_diagonal(blur, 0)
    silhouette, sampled = _sampled_silhouette(points, clustering, p)
    indices = Indices(
        squared_error=squared_error,
        silhouette=silhouette if k > 1 else None,
        silhouette_rows=sampled,
        davies_bouldin=blur.max(axis=1).mean() if k > 1 else None,
        calinski_harabasz=between * (rows - k) / (squared_error * (k - 1))
        if k > 1 and squared_error
        else None,
    )
    if labels is not None:
        counts = contingency(assignments, k, labels, int(labels.max()) + 1)
        indices.adjusted_rand_index = adjusted_rand_index(counts)
        indices.normalized_mutual_information = normalized_mutual_information(counts)
        indices.purity = float(counts.max(axis=1).sum() / counts.sum())
    return indices


def centre_distances(centres: Floats32, offsets: Ints, weights: Floats, p: float) -> Floats32:
    """[centre, centre]."""
    return distances(Points.of_numbers(centres), slot_weights(offsets, weights), centres, p)


def adjusted_rand_index(counts: Floats) -> float:
    """Of two partitions, from their contingency table."""
    both, first, second, every = (
        float(np.sum(sizes * (sizes - 1)))
        for sizes in (counts, counts.sum(axis=1), counts.sum(axis=0), counts.sum())
    )
    by_chance = first * second / max(every, 1)
    room = (first + second) / 2 - by_chance
    return (both - by_chance) / room if room > 0 else 1.0


def normalized_mutual_information(counts: Floats) -> float:
    """Mutual information over the mean of the two entropies."""
    joint, first, second = (
        _entropy(sizes) for sizes in (counts, counts.sum(axis=1), counts.sum(axis=0))
    )
    return max(2 - 2 * joint / (first + second), 0.0) if first + second else 1.0


def _entropy(sizes: Floats) -> float:
    shares = sizes[sizes > 0] / sizes.sum()
    return float(-(shares * np.log(shares)).sum())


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


def _sampled_silhouette(points: Points, clustering: Clustering, p: float) -> tuple[float, int]:
    """Small clusters are oversampled, so each cluster's mean counts by its true size."""
    size = min(SILHOUETTE_ROWS, int(np.sqrt(SILHOUETTE_TERMS / points.feature_count)))
    rows = stratified_sample(clustering.assignments, size, np.random.default_rng(0))
    sample, assignments = points.take(rows), clustering.assignments[rows]
    scores = silhouettes(row_distances(sample, clustering.weights, sample, p), assignments)
    stands_for = clustering.sizes / np.bincount(assignments)
    return float(np.average(scores, weights=stands_for[assignments])), len(rows)


def best_k_by_silhouette(points: Points, p: float, rng: np.random.Generator) -> int:
    """The k whose k-means clustering under equal weights has the highest mean silhouette."""
    sample = points.take(rng.choice(len(points), min(len(points), 600), replace=False))
    weights = np.full(sample.feature_count, 1 / sample.feature_count)
    pairwise = row_distances(sample, weights, sample, p)

    def score(k: int) -> float:
        starts = [seed_centres(sample, weights, k, p, rng) for _ in range(2)]
        fits = [kmeans(sample, weights, start, p) for start in starts]
        return max(float(silhouettes(pairwise, fit.assignments).mean()) for fit in fits)

    largest = min(LARGEST_CHOSEN_K, sample.distinct_rows(LARGEST_CHOSEN_K))
    return max(range(2, largest + 1), key=score, default=2)
