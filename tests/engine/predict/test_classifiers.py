import numpy as np
import pytest

from clustune.engine.kernels.neighbours import nearest_rows, row_distances
from clustune.engine.kernels.points import Points
from clustune.engine.predict.classifiers import majority_classes
from clustune.engine.predict.prediction import Predictor
from tests.engine.problems import (
    category,
    cluster,
    define,
    number,
    numbers,
    partition,
    take,
)


def slanted(rows, seed):
    """A border that no mean of a cluster knows about."""
    rng = np.random.default_rng(seed)
    matrix, shift = rng.random((rows, 4)), rng.integers(3, size=rows)
    above = matrix[:, 0] + 0.5 * matrix[:, 1] + 0.2 * (shift == 1) > 0.9
    return [*numbers(matrix), category("shift", shift)], above.astype(str)


@pytest.mark.parametrize("p", [1, 2, 3, 50])
@pytest.mark.parametrize("rows", [300, 2_500])
def test_refined_representatives_beat_the_clusters_majorities(p, rows):
    columns, truth = slanted(rows, 0)
    problem = define(columns, category("y", truth), k=6, p=p)
    clustering = cluster(problem)
    new, new_truth = slanted(1_000, 1)
    result = Predictor(problem, clustering).predict(new)
    names = np.array(problem.definition.classes)[majority_classes(clustering, problem.labels)]
    assert np.mean(result.labels == new_truth) > np.mean(names[result.clusters] == new_truth) + 0.05


def test_a_class_that_leads_no_cluster_can_still_be_predicted():
    values = np.concatenate([np.linspace(0, 1, 50), np.linspace(2, 3, 50), [4, 4.1, 4.2]])
    problem = define([number("x", values)], category("y", ["a"] * 50 + ["b"] * 50 + ["c"] * 3), k=2)
    predictor = Predictor(problem, partition(problem, [0] * 50 + [1] * 53))
    assert predictor.predict([number("x", [0.5, 2.5, 4.1])]).labels.tolist() == ["a", "b", "c"]


def test_a_column_that_was_left_out_stays_out():
    columns, truth = slanted(200, 0)
    problem = define(columns, category("y", truth))
    predictor = Predictor(problem, cluster(problem, [0, 0.25, 0.25, 0.25, 0.25]))
    new, other = slanted(100, 1)[0], slanted(100, 2)[0]
    for classifier in ("ncc", "1nn"):
        changed = predictor.predict([other[0], *new[1:]], classifier).labels
        assert (changed == predictor.predict(new, classifier).labels).all()


def test_a_stray_label_speaks_only_for_its_own_row():
    labels = ["a"] * 20 + ["b"] * 20
    labels[5] = "b"
    problem = define([number("x", range(40))], category("y", labels))
    result = Predictor(problem, cluster(problem)).predict([number("x", [5, 5.1, 6, 30])], "1nn")
    assert result.labels.tolist() == ["b", "a", "a", "b"]


def test_two_stray_labels_are_both_passed_over():
    labels = np.repeat(["a", "b"], 500)
    labels[[100, 102]] = "b"
    places = np.arange(1_000.0)
    places[[100, 101, 102]] = 99.6, 101.9, 101
    places[99] = 99.3
    problem = define([number("x", places)], category("y", labels))
    predictor = Predictor(problem, cluster(problem))
    assert predictor.predict([number("x", [100.4])], "1nn").labels.tolist() == ["a"]


def test_a_rows_label_does_not_depend_on_the_rows_sent_with_it():
    columns, _ = slanted(300, 0)
    problem = define(columns, category("y", np.random.default_rng(0).integers(5, size=300)))
    predictor, new = Predictor(problem, cluster(problem)), slanted(40, 1)[0]
    alone = [predictor.predict(take(new, [row]), "1nn").labels[0] for row in range(40)]
    assert predictor.predict(new, "1nn").labels.tolist() == alone


@pytest.mark.parametrize("count", [1, 3])
def test_rows_can_be_kept_from_being_a_neighbour(count):
    points, weights = Points.of_numbers(np.random.default_rng(0).random((150, 2))), np.full(2, 0.5)
    order = row_distances(points, weights, points, 1).argsort(axis=1)
    assert (
        nearest_rows(points, weights, points, 1, order[:, :count].copy()) == order[:, count]
    ).all()
