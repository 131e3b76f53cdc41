import numpy as np
import pytest

from clustune.engine.kernels.assignment import assign
from clustune.engine.kernels.distance import distances
from clustune.engine.kernels.fitting import fit_centres, slopes
from clustune.engine.kernels.kmeans import cluster_means
from tests.engine.problems import cluster, customers, define, equal_weights, numbers


@pytest.mark.parametrize("p", [1.0, 2.0, 3.5])
def test_slopes_over_levels_equal_those_over_indicator_columns(p):
    problem, rng = define(customers(50)[0], k=4, p=p), np.random.default_rng(0)
    points, centres = problem.points, cluster(problem).centres
    away = distances(points, equal_weights(problem), centres, p).copy()
    shared = centres, away, rng.normal(size=away.shape).astype(np.float32), p
    sparse = slopes(points.numbers, points.codes + points.offsets[:-1], *shared)
    dense = slopes(points.as_centres(np.arange(50)), np.empty((50, 0), np.int32), *shared)
    for ours, theirs in zip(sparse, dense, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("p", [1, 2, 3])
def test_centres_are_fitted_to_a_cut_that_the_means_miss(p):
    matrix = np.random.default_rng(0).random((400, 3))
    groups, points = (matrix[:, 0] > 0.85).astype(np.int32), define(numbers(matrix), k=2).points
    start = np.array([0.5, 0.5, 0]), cluster_means(points, groups, 2)
    weights, centres = fit_centres(points, groups, start, p, np.eye(2), 60)
    assert np.mean(assign(points, *start, p) != groups) > 0.1
    assert np.mean(assign(points, weights, centres, p) != groups) < 0.02
    assert weights[2] == 0
