import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import adjusted_rand_score

from benchmarks.ratings import saying
from clustune.engine.clusterers import GRAPH_CLUSTERERS
from clustune.engine.clusterers.graphs import MOST_CLUSTERS, mutual_neighbour_distances
from clustune.engine.clusterers.split_merge import split_merge
from clustune.engine.kernels.kmeans import kmeans
from clustune.engine.kernels.neighbours import neighbourhood, row_distances
from clustune.engine.kernels.points import Points
from clustune.engine.measures.rewards import InformationGain
from clustune.engine.predict.model import Model
from clustune.engine.run import Run
from clustune.errors import InvalidInputError
from tests.engine.problems import (
    category,
    cluster,
    customers,
    define,
    equal_weights,
    number,
    numbers,
    rings,
)

OTHERS = ("split_merge", *GRAPH_CLUSTERERS)
HALVES = np.full(2, 0.5)


@pytest.mark.parametrize("k", [2, None])
@pytest.mark.parametrize("clusterer", GRAPH_CLUSTERERS)
def test_graphs_part_two_rings_and_assign_new_rows(clusterer, k):
    columns, ring = rings()
    problem = define(columns, k=k, clusterer=clusterer, p=2)
    clustering = cluster(problem)
    assert adjusted_rand_score(ring, clustering.assignments) == 1
    new, new_ring = rings(150, seed=1)
    assert adjusted_rand_score(new_ring, Model.of(problem, clustering).predict(new).clusters) == 1


def test_kmeans_cannot_part_two_rings():
    columns, ring = rings()
    assert adjusted_rand_score(ring, cluster(define(columns, k=2, p=2)).assignments) < 0.1


def test_added_points_raise_a_mutual_neighbour_distance():
    def between(places, first, second):
        near = neighbourhood(Points.of_numbers(np.array(places)), HALVES, 2, 5)
        return mutual_neighbour_distances(near)[first, near.rows[first] == second].item()

    p, q, r = range(3)
    three = [(0, 0), (2, 0), (5, 0)]
    assert (between(three, p, q), between(three, q, r)) == (2, 3)
    six = [*three, (-1.2, 0), (-1.1, 0.5), (-1.1, -0.6)]
    assert (between(six, p, q), between(six, q, r)) == (5, 3)


def test_kmeans_depends_on_its_start_and_splitting_and_merging_mends_it():
    places = [(1, 1), (1.2, 2), (1.8, 2.4), (6, 1), (6.5, 1.2), (6, 5), (6.5, 5.2)]
    points = Points.of_numbers(np.array(places))
    from_pqr, from_psu = (
        points.as_centres(np.array([0, 1, 2])),
        points.as_centres(np.array([0, 3, 5])),
    )
    best = [0, 0, 0, 1, 1, 2, 2]
    assert kmeans(points, HALVES, from_pqr, 2).assignments.tolist() == [0, 1, 1, 2, 2, 2, 2]
    assert kmeans(points, HALVES, from_psu, 2).assignments.tolist() == best
    assert adjusted_rand_score(best, split_merge(points, HALVES, from_pqr, 2).assignments) == 1


@pytest.mark.parametrize(("groups", "start"), [(2, 9), (5, 2), (8, 2), (4, 12), (6, 90)])
@pytest.mark.parametrize("rows", [400, 3_000])
def test_split_merge_finds_its_own_k(groups, start, rows):
    rng = np.random.default_rng(0)
    group = np.arange(rows) % groups
    columns = numbers(rng.normal(0, 8, (groups, 6))[group] + rng.normal(size=(rows, 6)))
    found = cluster(define(columns, k=start, clusterer="split_merge"))
    assert found.k == groups
    assert adjusted_rand_score(group, found.assignments) > 0.99


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "options",
    [
        {"clusterer": "nearest_neighbour", "threshold": 0.08},
        {"clusterer": "mutual_neighbour", "threshold": 7},
        {"clusterer": "mutual_neighbour", "neighbours": 4},
        {"clusterer": "knn_graph", "neighbours": 2},
    ],
)
def test_graphs_equal_their_definitions(options, seed):
    problem = define(numbers(np.random.default_rng(seed).random((70, 2))), k=2, **options)
    away = row_distances(problem.points, equal_weights(problem), problem.points, 1)
    ranks = away.argsort(axis=1).argsort(axis=1)
    if options["clusterer"] == "nearest_neighbour":
        linked = away <= 0.08
    elif options["clusterer"] == "knn_graph":
        linked = ranks <= 2
    else:
        linked = ranks + ranks.T <= 7 if "threshold" in options else np.maximum(ranks, ranks.T) <= 4
    expected = connected_components(linked, directed=False)[1]
    assert adjusted_rand_score(expected, cluster(problem).assignments) == 1


def test_a_setting_that_joins_all_rows_is_pointed_out():
    problem = define([number("x", range(9))], k=2, clusterer="knn_graph", neighbours=3)
    assert "joins all rows: lower `neighbours`" in problem.definition.notes[0]


def test_a_tiny_threshold_gives_a_bounded_number_of_clusters():
    columns = numbers(np.random.default_rng(0).random((300, 3)))
    problem = define(columns, k=2, clusterer="nearest_neighbour", threshold=1e-9)
    assert cluster(problem).k == MOST_CLUSTERS


@pytest.mark.parametrize("clusterer", OTHERS)
@pytest.mark.parametrize("rows", [3, 200])
def test_copies_of_a_row_stay_together(clusterer, rows):
    values = np.arange(rows) % 3
    columns = [number("x", values), category("c", np.arange(rows) % 7)]
    problem = define(columns, k=3, clusterer=clusterer)
    clustering = cluster(problem, [1, 0])
    assert len(set(zip(values, clustering.assignments, strict=True))) == 3
    assert (Model.of(problem, clustering).predict(columns).clusters == clustering.assignments).all()


@pytest.mark.parametrize("clusterer", OTHERS)
def test_a_label_tunes_each_clusterer(clusterer):
    columns, kind = customers(150)
    columns.append(category("coin", np.random.default_rng(1).integers(2, size=150)))
    problem = define(columns, category("kind", kind), clusterer=clusterer)
    best = Run(problem).advance(120).best
    assert best.reward > 0.85
    assert (Model.of(problem, best).predict(columns).clusters == best.ids[best.assignments]).all()


@pytest.mark.parametrize("clusterer", OTHERS)
def test_ratings_tune_each_clusterer(clusterer):
    columns, kind = customers(90)
    problem = define(columns, k=3, clusterer=clusterer)
    run, answers = Run(problem), []
    for _ in range(3):
        progress = run.advance(problem.default_budget, answers)
        shown = progress.proposals[0]
        predicted = Model.of(problem, shown).predict(columns).clusters
        assert (predicted == shown.ids[shown.assignments]).all()
        answers.append(
            saying.stars(shown, 1 + round(4 * max(adjusted_rand_score(kind, predicted), 0)))
        )


def test_more_clusters_alone_win_no_reward():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=300, dtype=np.int32)
    halves = np.where(rng.random(300) < 0.8, labels, 1 - labels)
    splinters = (halves * 15 + rng.integers(15, size=300)).astype(np.int32)
    plain, fair = InformationGain(labels), InformationGain(labels, fair_k=2)
    assert plain(splinters, 30) > plain(halves, 2)
    assert fair(splinters, 30) < fair(halves, 2)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (5_001, {"clusterer": "knn_graph"}, "at most 5,000 rows"),
        (1_000_001, {"clusterer": "split_merge"}, "at most 1,000,000 rows"),
        (9, {"clusterer": "nearest_neighbour", "threshold": 5}, "would join all rows"),
        (9, {"threshold": 1}, "kmeans clusterer has no `threshold`"),
        (9, {"clusterer": "nearest_neighbour", "neighbours": 1}, "no `neighbours`"),
        (9, {"clusterer": "knn_graph", "neighbours": 101}, "at most 100"),
        (9, {"clusterer": "mutual_neighbour", "threshold": 0.3}, "sum of two ranks"),
    ],
)
def test_limits_are_enforced(rows, options, message):
    with pytest.raises(InvalidInputError, match=message):
        define([number("x", np.arange(rows))], **options)
