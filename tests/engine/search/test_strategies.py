from typing import get_args

import numpy as np
import pytest

from clustune.engine.base.columns import CategoryColumn
from clustune.engine.base.options import StrategyName
from clustune.engine.by_label.session import LabelledSearch
from clustune.engine.run import Run
from clustune.engine.search.actions import ColumnAction, split_column_action
from clustune.engine.search.states import NO_STATE
from clustune.engine.search.strategies.paper import STEPS_PER_ITERATION
from tests.engine import naive
from tests.engine.problems import buried, category, cluster, define, numbers


def search_of(steps, **options):
    search = LabelledSearch(define(*buried(), **options)).search
    for _ in range(steps):
        search.step(1_000)
    return search


@pytest.mark.parametrize("strategy", get_args(StrategyName))
def test_each_strategy_finds_a_buried_column(strategy):
    problem = define(*buried(), strategy=strategy, beam_width=None if strategy != "paper" else 4)
    best = Run(problem).advance(3_000 if strategy == "paper" else 600).best
    assert naive.information_gain(cluster(problem).assignments, problem.labels) < 0.1
    assert best.reward == pytest.approx(naive.information_gain(best.assignments, problem.labels))
    assert best.reward > 0.6
    assert best.weights[0] > 0.2
    assert best.weights.sum() == pytest.approx(1)


def test_the_default_does_in_30_evaluations_what_the_paper_does_not_in_300():
    adaptive = Run(define(*buried())).advance(30).best
    paper = Run(define(*buried(), strategy="paper")).advance(300).best
    assert adaptive.reward > paper.reward + 0.2


def test_unlabelled_rows_are_clustered_and_do_not_count():
    columns, label = buried()
    hidden = np.where(np.arange(len(label)) < 60, label.codes, -1).astype(np.int32)
    best = Run(define(columns, CategoryColumn("y", hidden, label.levels))).advance(100).best
    assert best.reward == pytest.approx(naive.information_gain(best.assignments, hidden))
    assert naive.information_gain(best.assignments, label.codes) > 0.6


def test_mostly_categories_fill_many_clusters():
    rng = np.random.default_rng(0)
    columns = [category(f"c{j}", rng.integers(3, size=300)) for j in range(4)]
    problem = define(columns, category("y", rng.integers(2, size=300)), k=14)
    assert len(set(Run(problem).advance(100).best.assignments)) == 14


def test_the_paper_changes_one_weight_by_a_quarter_to_a_half():
    search = search_of(3, strategy="paper", beam_width=7)
    parents = {state.key: state for state in search.open_list}
    moves = search.strategy.plan(search)
    assert len(moves) == len(parents) == 7
    for move in moves:
        column, kind = split_column_action(move.action)
        ratios = move.weights / parents[move.parent].weights
        others = np.delete(ratios, column)
        delta = (ratios[column] / others[0] - 1) * (1 if kind == ColumnAction.RAISE else -1)
        assert others == pytest.approx(others[0])
        assert 0.25 <= delta <= 0.5


def test_the_paper_takes_the_pairs_with_the_highest_q_values():
    search = search_of(3, strategy="paper", beam_width=2)
    wanted = {(move.parent, move.action) for move in search.strategy.plan(search)}
    for state, action in wanted:
        search.q.values[state][action] = 0.5
    assert {(move.parent, move.action) for move in search.strategy.plan(search)} == wanted


def test_a_restart_of_the_paper_clears_the_open_list_and_keeps_the_q_values():
    search = search_of(STEPS_PER_ITERATION + 1, strategy="paper", beam_width=2)
    assert not search.open_list
    assert sum(map(len, search.q.values.values())) == 2 * STEPS_PER_ITERATION
    assert [move.parent for move in search.strategy.plan(search)] == [NO_STATE]


def test_hill_climbing_goes_to_the_best_of_30_neighbours():
    search = search_of(1, strategy="hill_climbing")
    neighbours = search.step(1_000)
    assert len(neighbours) == 30
    assert [state.rank for state in search.open_list] == [max(each.rank for each in neighbours)]


def test_the_adaptive_strategy_meets_states_again():
    search = search_of(30)
    assert max(map(len, search.q.predecessors.values())) > 3


@pytest.mark.parametrize("strategy", get_args(StrategyName))
def test_a_single_column_leaves_nothing_to_weigh(strategy):
    problem = define(numbers([[0], [1], [9], [10]]), category("y", "aabb"), strategy=strategy)
    best = Run(problem).advance(50).best
    assert (best.weights.tolist(), best.reward) == ([1], 1)
