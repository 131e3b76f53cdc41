"""Large tables are searched on a sample, and their results are those of all rows."""

import numpy as np
import pytest

from clustune.engine.base.sampling import stratified_sample
from clustune.engine.by_label.large_tables import MOST_ROWS, search_rows
from clustune.engine.kernels.assignment import assign
from clustune.engine.run import Run
from tests.engine import naive
from tests.engine.problems import buried, category, define, numbers


@pytest.mark.parametrize("seed", range(8))
def test_a_sample_is_bounded_and_loses_no_group(seed):
    rng = np.random.default_rng(seed)
    groups = rng.zipf(1.5, 20_000).clip(max=rng.integers(2, 400)).astype(np.int32)
    rows = stratified_sample(groups, 500, rng)
    assert (np.diff(rows) > 0).all()
    assert len(rows) <= 1_000
    assert set(groups[rows]) == set(groups)


def test_a_class_of_twelve_among_100_000_rows_is_searched_and_found():
    rng = np.random.default_rng(0)
    classes = np.arange(100_000) % 2
    classes[:12] = 2
    matrix = rng.normal(size=(100_000, 3))
    matrix[:, 0] += 10 * np.array([0, 1, 2.5])[classes]
    problem = define(numbers(matrix), category("y", classes))
    rows = search_rows(problem)
    assert len(rows) <= MOST_ROWS + 12
    assert set(range(12)) <= set(rows.tolist())
    assert sorted(Run(problem).advance(30).best.sizes)[0] == 12


def test_few_labels_among_many_rows_are_all_searched():
    columns, label = buried(60_000)
    label.codes[200:] = -1
    assert set(range(200)) <= set(search_rows(define(columns, label)).tolist())


@pytest.mark.parametrize("finished", [False, True])
def test_the_reward_and_the_clusters_are_those_of_all_rows(finished):
    problem = define(*buried(60_000))
    best = Run(problem).advance(40, keep_going=lambda: finished).best
    reproduced = assign(problem.points, best.weights, best.centres, 1)
    np.testing.assert_array_equal(best.assignments, reproduced)
    assert best.reward == pytest.approx(naive.information_gain(reproduced, problem.labels))
    assert best.reward > 0.8
