"""Where a search is cut into slices, and on how many threads it runs, never changes its path."""

import gc
import os
import weakref
from typing import get_args

import numpy as np
import pytest

from benchmarks.ratings import saying
from clustune.engine.base.options import StrategyName
from clustune.engine.base.threads import set_threads
from clustune.engine.run import Run
from clustune.engine.search.journal import q_values, visited_states
from tests.engine.problems import category, customers, define


def noisy_problem(rows=300, **options):
    columns, kind = customers(rows)
    label = np.where(np.random.default_rng(1).random(rows) < 0.4, 3, kind)
    return define(columns, category("y", label), **options)


def outcome(problem, budgets):
    """A new `Run` takes each slice, from nothing but what the earlier ones stored."""
    journal, history, progress, best = [], [], None, None
    for budget in budgets:
        run = Run.restore(problem, progress.checkpoint, journal) if progress else Run(problem)
        progress = run.advance(budget)
        journal.append(progress.journal)
        history += progress.improvements
        best = progress.best or best
    visits = [visit[:-1] for entry in journal for visit in visited_states(entry)]
    clusters = best.ids[best.assignments].tolist()
    return visits, sorted(q_values(journal)), history, best.weights.tolist(), clusters


@pytest.mark.parametrize("strategy", get_args(StrategyName))
@pytest.mark.parametrize("seed", range(3))
def test_a_search_that_is_stored_and_restored_ends_where_an_undisturbed_one_does(strategy, seed):
    problem = noisy_problem(strategy=strategy, seed=seed)
    stops = np.unique(np.random.default_rng(seed).integers(1, 600, 6)).tolist()
    whole = outcome(problem, [600])
    assert len(whole[0]) == 600
    assert outcome(problem, [300, 600]) == whole
    assert outcome(problem, [*stops, 600]) == whole


def test_a_sampled_search_resumes_alike():
    problem = noisy_problem(rows=30_000)
    assert outcome(problem, [25, 60]) == outcome(problem, [60])


def test_threads_change_nothing():
    problem = noisy_problem(rows=6_000)
    try:
        set_threads(1)
        alone = outcome(problem, [80])
        set_threads(4)
        assert outcome(problem, [80]) == alone
    finally:
        set_threads(os.cpu_count())


def test_another_seed_takes_another_path():
    assert outcome(noisy_problem(seed=1), [60])[0] != outcome(noisy_problem(seed=2), [60])[0]


def test_a_slice_ends_when_it_is_told_to_and_has_a_result():
    progress = Run(noisy_problem()).advance(1_000, keep_going=lambda: False)
    assert progress.status == "running"
    assert 0 < progress.evaluations < 100
    assert progress.best.reward == progress.improvements[-1][1]


@pytest.mark.parametrize("labelled", [True, False])
def test_a_dropped_run_frees_its_table_without_the_collector(labelled):
    def searched_table():
        problem = noisy_problem() if labelled else define(customers(300)[0], None, k=3)
        run = Run(problem)
        run.advance(problem.default_budget, [saying.stars(run.advance(300).best, 4)])
        return weakref.ref(problem.points)

    searched_table()  # Compiling leaves cycles of its own.
    gc.disable()
    try:
        assert searched_table()() is None
    finally:
        gc.enable()
