"""Spectral clustering, which finds groupings that follow chains of near neighbours."""

import numpy as np
from scipy.sparse import csr_array

from clustune.engine.base.arrays import Floats, Ints
from clustune.engine.kernels.distance import distances
from clustune.engine.kernels.kmeans import kmeans, seed_centres
from clustune.engine.kernels.points import Points

NEIGHBOURS = 12
STEPS = 20
SPARE_VECTORS = 4


class NeighbourGraph:
    """Links each row with its nearest others under some weights."""

    def __init__(self, points: Points, weights: Floats, p: float, k: int) -> None:
        rows = len(points)
        neighbours = int(np.clip(rows // (3 * k), 1, NEIGHBOURS))
        apart = distances(points, weights, points.as_centres(np.arange(rows)), p)
        nearest = np.argpartition(apart, neighbours, axis=1)[:, : neighbours + 1]
        starts = np.arange(rows + 1) * (neighbours + 1)
        links = csr_array((np.ones(nearest.size), nearest.ravel(), starts), (rows, rows))
        links = links + links.T
        self._walk = (links / links.sum(axis=1)[:, None]).tocsr()

    def groups(self, k: int, rng: np.random.Generator) -> Ints:
        """k-means on random vectors that a short walk over the links has smoothed."""
        vectors = rng.standard_normal((self._walk.shape[0], k + SPARE_VECTORS))
        for step in range(1, STEPS + 1):
            vectors = self._walk @ vectors
            if step % 5 == 0:
                vectors = np.linalg.qr(vectors - vectors.mean(axis=0))[0]
        vectors = vectors[:, : max(k - 1, 2)]
        points = Points.of_numbers(vectors / (np.linalg.norm(vectors, axis=1)[:, None] + 1e-12))
        equal = np.full(points.feature_count, 1 / points.feature_count)
        return kmeans(points, equal, seed_centres(points, equal, k, 2, rng), 2).assignments
