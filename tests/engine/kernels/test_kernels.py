"""Each compiled routine against its plain twin, on tables of many shapes."""

import numpy as np
import pytest

from clustune.engine.clusterers.guided_kmeans import (
    RIDGE,
    SOLVER_SWEEPS,
    Guidance,
    guide,
    newton_step,
    score_rows,
)
from clustune.engine.encoding.features import NumberFeature
from clustune.engine.kernels.assignment import assign
from clustune.engine.kernels.distance import distances, gap_table, own_distances
from clustune.engine.kernels.kmeans import cluster_means, kmeans, seed_centres
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.simd import LANES
from clustune.engine.measures.rewards import InformationGain, contingency
from clustune.engine.measures.variances import cluster_variances
from clustune.engine.search.states import state_key
from tests.engine import naive
from tests.engine.problems import buried, define, equal_weights, number

each_seed = pytest.mark.parametrize("seed", range(12))
each_p = pytest.mark.parametrize("p", [1.0, 2.0, 3.5])


def random_case(seed, least_numbers=0):
    """Row counts fall around whole tiles, and level counts around the short look-up table."""
    rng = np.random.default_rng(seed)
    rows, k = rng.choice([40, 63, 64, 65, 200, 513]), int(rng.integers(2, 7))
    numbers = rng.integers(least_numbers, 10)
    levels = rng.choice([2, 3, 15, 16, 40], rng.integers(numbers == 0, 4))
    points = Points(
        rng.random((rows, numbers), np.float32),
        rng.integers(levels, size=(rows, len(levels)), dtype=np.int32),
        np.cumsum([numbers, *(levels + 1)], dtype=np.int32),
    )
    groups = rng.permutation(np.arange(rows, dtype=np.int32) % k)
    weights = rng.dirichlet(np.ones(points.feature_count))
    return points, weights, groups, cluster_means(points, groups, k)


@each_seed
def test_means_and_variances_leave_out_rows_without_a_group(seed):
    points, _, groups, centres = random_case(seed)
    groups[groups == len(centres) - 1] = -1
    k = len(centres) - 1
    for fast, plain in (
        (cluster_means, naive.cluster_means),
        (cluster_variances, naive.cluster_variances),
    ):
        np.testing.assert_allclose(fast(points, groups, k), plain(points, groups, k), atol=1e-6)


@each_seed
@each_p
def test_distances(seed, p):
    points, weights, groups, centres = random_case(seed)
    points.codes[0] = np.diff(points.offsets) - 1  # unseen levels
    points = points.take(np.arange(len(points)))
    expected, rows = naive.distances(points, weights, centres, p), np.arange(len(points))
    np.testing.assert_allclose(distances(points, weights, centres, p), expected, atol=1e-4)
    own = own_distances(points, weights, centres, groups, p)
    np.testing.assert_allclose(own, expected[groups, rows], atol=1e-4)
    nearest = expected[assign(points, weights, centres, p), rows]
    np.testing.assert_allclose(nearest, expected.min(axis=0), atol=1e-4)


@each_seed
@each_p
def test_lloyd(seed, p):
    points, weights, _, centres = random_case(seed, least_numbers=3)
    start = seed_centres(points, weights, len(centres), p, np.random.default_rng(seed))
    fit = kmeans(points, weights, start, p, iterations=3, settled_share=0)
    centres, assignments = naive.lloyd(points, weights, start, p, iterations=3)
    np.testing.assert_array_equal(fit.assignments, assignments)
    np.testing.assert_allclose(fit.centres, centres, atol=1e-5)


@each_seed
@each_p
@pytest.mark.parametrize("iterations", [1, 100])
def test_centres_reproduce_their_clusters_even_when_the_run_is_cut_off(seed, p, iterations):
    points, weights, _, start = random_case(seed)
    fit = kmeans(points, weights, start, p, iterations)
    np.testing.assert_array_equal(assign(points, weights, fit.centres, p), fit.assignments)
    assert set(fit.assignments) == set(range(len(fit.centres)))


def test_a_run_that_is_cut_off_is_not_settled():
    points = Points.of_numbers(np.linspace(0, 1, 500)[:, None])
    start = points.as_centres(np.arange(3))
    assert not kmeans(points, np.ones(1), start, 1, iterations=2).settled
    assert kmeans(points, np.ones(1), start, 1).settled


@each_seed
def test_empty_clusters_are_refilled(seed):
    points, weights, _, centres = random_case(seed, least_numbers=1)
    fit = kmeans(points, weights, centres[[0] * 12], 2)
    assert len(set(fit.assignments)) == 12


def test_seeding_finds_small_distant_groups():
    rng = np.random.default_rng(0)
    places = np.repeat([0, 5, 10, 15], [500, 5, 5, 5])
    points = Points.of_numbers((places + rng.normal(0, 0.01, len(places)))[:, None])
    assert sorted(seed_centres(points, np.ones(1), 4, 1, rng)[:, 0].round()) == [0, 5, 10, 15]


@each_seed
def test_information_gain_counts_only_labelled_rows(seed):
    rng = np.random.default_rng(seed)
    clusters, labels = rng.integers([[0], [-1]], [[4], [3]], (2, 60), np.int32)
    expected = naive.information_gain(clusters, labels)
    assert InformationGain(labels)(clusters, 4) == pytest.approx(expected)
    assert InformationGain(labels)(labels.clip(0), 3) == pytest.approx(1)


@each_seed
@each_p
@pytest.mark.parametrize("by_likelihood", [0.0, 1.0])
def test_a_guidance_step(seed, p, by_likelihood):
    points, weights, groups, centres = random_case(seed, least_numbers=2)
    (numbers, codes), offsets, rows, rates = points.tiles, points.offsets, len(points), 30 * weights
    padded = np.full(len(numbers) * LANES, -1, np.int32)
    labels = padded[:rows] = np.random.default_rng(seed).integers(-1, 3, rows, np.int32)
    counts = contingency(groups, len(centres), labels, 3)
    scores = np.empty((len(rates), len(padded)), np.float32)
    measure = numbers, codes, offsets, rates, gap_table(centres, offsets, p), p
    known = padded.clip(0), (padded >= 0).astype(np.float32)
    score_rows(*measure, *known, counts, by_likelihood, scores)
    expected = naive.row_scores(points, rates, centres, p, labels, counts, by_likelihood)
    np.testing.assert_allclose(scores[:, :rows], expected, atol=1e-4)
    stepped = naive.newton_step(expected, rates, weights, 0.2, RIDGE, SOLVER_SWEEPS)
    np.testing.assert_allclose(newton_step(scores, rates, weights, 0.2), stepped, atol=0.02)


@each_seed
@pytest.mark.parametrize("p", [1, 2, 7, 1e6])
def test_guidance_always_ends_on_usable_weights(seed, p):
    points, weights, groups, centres = random_case(seed)
    rng = np.random.default_rng(seed)
    labels = np.where(rng.random(len(points)) < 0.5, groups, rng.integers(-1, 2, len(points)))
    start = centres[[0, 0]] if seed % 4 == 0 else centres
    found, centres = guide(points, labels.astype(np.int32), weights, start, p, Guidance.draw(rng))
    assert (found > 0).all()
    assert found.sum() == pytest.approx(1)
    assert np.isfinite(centres).all()


def test_guidance_holds_a_partition_that_k_means_slides_away_from():
    problem = define(*buried())
    points, labels, weights = problem.points, problem.labels, equal_weights(problem)
    start, gain = cluster_means(points, labels, 2), InformationGain(labels)
    guided = guide(points, labels, weights, start, 1, Guidance(3.0, 0.3, 0.0))
    assert gain(kmeans(points, weights, start, 1).assignments, 2) < 0.1
    assert gain(kmeans(points, *guided, 1).assignments, 2) > 0.8


@each_seed
def test_scaling(seed):
    rng = np.random.default_rng(seed)
    values = rng.standard_cauchy(300) * 10.0 ** rng.integers(-9, 9)
    values[rng.random(300) < 0.1] = np.nan
    feature = NumberFeature.fit(number("x", values))
    np.testing.assert_allclose(feature.scale(values), naive.scale(values, feature), atol=1e-6)


@each_seed
def test_a_key_names_the_partition_whatever_the_order_of_its_clusters(seed):
    _, weights, groups, centres = random_case(seed)
    k = len(centres)
    key = state_key(weights, groups, k, np.inf)
    assert state_key(weights[::-1].copy(), (groups + 1) % k, k, np.inf) == key
    for row in range(len(groups)):
        moved = groups.copy()
        moved[row] = (moved[row] + 1) % k
        assert state_key(weights, moved, k, np.inf) != key
