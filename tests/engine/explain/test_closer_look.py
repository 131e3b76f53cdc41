"""Influence, borders and stability, of plain clusterings and of trees."""

import numpy as np
import pytest

from clustune.engine.base.nodes import BELOW, Node, relabelled
from clustune.engine.base.options import Pca
from clustune.engine.encoding.shaping import step
from clustune.engine.explain.borders import placing
from clustune.engine.explain.drivers import influence
from clustune.engine.explain.explanation import explain
from clustune.engine.explain.stability import resampled
from clustune.engine.kernels.tree import clustering_of
from tests.engine.problems import cluster, define, number, numbers


@pytest.fixture(scope="module")
def tree():
    """x0 over 0.5 is cluster 1. The rest is split by x1, into 0 and 2. x2 counts nowhere."""
    matrix = np.random.default_rng(0).random((2_000, 3))
    matrix[:5] = [0, 0, 0], [1, 1, 1], [0.49, 0.1, 0.5], [0.1, 0.52, 0.5], [0.9, 0.5, 0.5]
    problem = define(numbers(matrix), k=3)
    sides = np.array([[0, 0, 0], [1, 0, 0]], np.float32)
    rule = Node.of(np.eye(3)[0], sides, 1, (step(problem.space, 0, 0.5),))
    split = Node.of(np.eye(3)[1], np.array([[0, 0.25, 0], [0, 0.75, 0]], np.float32), 1)
    nodes = relabelled((rule,), [BELOW, 1], relabelled((split,), [0, 2]))
    return problem, clustering_of(nodes, problem.points)


@pytest.mark.parametrize("representations", [(), (Pca(columns=("rare", "other")),)])
def test_influence_is_the_share_of_rows_that_a_shuffle_moves(representations):
    rng = np.random.default_rng(0)
    rare, even = np.arange(2_000) == 0, np.arange(2_000) % 2
    columns = [
        number("even", even),
        number("rare", rare),
        number("other", rng.random(2_000) < 0.001),
    ]
    problem = define(columns, k=2, representations=representations)
    weights = np.where(np.array(problem.space.names) == "even", 0.1, 0.45)
    shares = influence(problem, cluster(problem, weights))
    assert shares == pytest.approx({"even": 0.5, "rare": 0, "other": 0}, abs=0.03)


def test_influence_walks_the_tree(tree):
    assert influence(*tree) == pytest.approx({"x0": 0.5, "x1": 0.25, "x2": 0}, abs=0.03)


def test_a_row_is_explained_by_the_node_that_nearly_sent_it_elsewhere(tree):
    at_rule, at_split, inside = (placing(*tree, row) for row in (2, 3, 4))
    assert at_rule == (0, 1, pytest.approx(0.02, abs=1e-3), {"x0": 1})
    assert at_split == (2, 0, pytest.approx(0.08, abs=1e-3), {"x1": 1})
    assert (inside.cluster, inside.margin) == (1, pytest.approx(0.8, abs=1e-3))


def test_a_tree_s_borderline_rows_lie_on_its_borders(tree):
    edges = explain(*tree).clusters[1].borderline
    assert tree[0].columns[0].values[[edge.row for edge in edges]] == pytest.approx(0.5, abs=0.01)


def test_real_groups_come_back_and_a_cut_through_a_round_cloud_does_not(tree):
    matrix = np.random.default_rng(0).normal(size=(900, 4))
    matrix[:300] = matrix[:300] / 3 + 12
    problem = define(numbers(matrix), k=4)
    clustering = cluster(problem)
    jaccards, real = resampled(problem, clustering).jaccards, clustering.assignments[0]
    assert jaccards[real] > 0.95
    assert np.delete(jaccards, real).max() < 0.75
    assert resampled(*tree).jaccards == pytest.approx([0.97, 1, 0.97], abs=0.03)
