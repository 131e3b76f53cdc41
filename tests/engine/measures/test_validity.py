from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from clustune.engine.measures.validity import validity
from tests.engine.problems import category, cluster, customers, define, number, numbers, partition


@pytest.mark.parametrize("seed", range(3))
def test_euclidean_indices_equal_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    columns, _ = customers(300, seed)
    labels = rng.integers(4, size=300)
    problem = define(columns, category("y", labels), k=5, p=2)
    clustering = cluster(problem, rng.dirichlet(np.ones(5)))
    weights, found = clustering.weights, clustering.assignments
    indicators = np.eye(5)[problem.points.codes[:, 0]] * np.sqrt(weights[4] / 2)
    matrix = np.hstack([problem.points.numbers * np.sqrt(weights[:4]), indicators])
    ours = validity(problem.points, replace(clustering, p=2), problem.labels)
    table = metrics.cluster.contingency_matrix(labels, found)
    assert vars(ours) == pytest.approx(
        {
            "squared_error": sum(
                matrix[found == c].var(0).sum() * sum(found == c) for c in range(5)
            ),
            "silhouette": metrics.silhouette_score(matrix, found),
            "silhouette_rows": 300,
            "davies_bouldin": metrics.davies_bouldin_score(matrix, found),
            "calinski_harabasz": metrics.calinski_harabasz_score(matrix, found),
            "adjusted_rand_index": metrics.adjusted_rand_score(labels, found),
            "normalized_mutual_information": metrics.normalized_mutual_info_score(labels, found),
            "purity": table.max(axis=0).sum() / 300,
        },
        rel=1e-4,
    )


@pytest.mark.parametrize("p", [1, 3])
def test_a_sampled_silhouette_is_close_to_the_whole_one(p):
    rng = np.random.default_rng(0)
    groups = np.repeat([0, 1, 2], [2_000, 488, 12])
    problem = define(numbers(rng.normal(size=(2_500, 2)) + 3 * groups[:, None]), k=3)
    ours = validity(problem.points, replace(partition(problem, groups), p=p))
    theirs = metrics.silhouette_score(problem.points.numbers, groups, metric="minkowski", p=p)
    assert ours.silhouette_rows < 2_500
    assert ours.silhouette == pytest.approx(theirs, abs=0.02)
    assert ours.purity is None


def test_undefined_indices_are_none():
    problem = define([number("x", [0, 0, 1, 1])], k=2)
    assert validity(problem.points, partition(problem, [0, 0, 1, 1])).calinski_harabasz is None
    assert validity(problem.points, partition(problem, [0, 0, 0, 0])).silhouette is None
