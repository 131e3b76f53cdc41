"""Groupings that k-means would slide away from come back on new rows, given as the label."""

import numpy as np
import pytest
from sklearn.cluster import KMeans

from benchmarks.ratings.analysts import ari
from clustune.engine.encoding.shaping import shape_words
from clustune.engine.run import Run
from tests.engine.problems import business, category, define, take


def learned(columns, wanted, budget=150, **options):
    problem = define(take(columns, range(1_000)), category("y", wanted[:1_000]), **options)
    best = Run(problem).advance(budget).best
    found = problem.assign(best, problem.space.encode(take(columns, range(1_000, 1_500))))
    return ari(found, wanted[1_000:]), shape_words(problem.space, best.tree), best


def test_nested_rules_come_back_with_their_round_thresholds():
    columns, values = business(1_500)
    wanted = np.where(values["calls"] > 2, values["income"] > 5_000, 2 + (values["plan"] == 0))
    score, shapes, _ = learned(columns, wanted)
    assert score > 0.99
    assert shapes["calls"] in ("over 2 or not", "under 3 or not")
    assert shapes["income"] == "over 5,000 or not"


def test_a_theme_on_a_logarithmic_scale_comes_back_on_its_own_columns():
    columns, values = business(1_500)
    logs = np.log([values["income"], values["balance"]]).T
    wanted = KMeans(4, n_init=5, random_state=0).fit_predict(logs / logs.std(axis=0))
    score, shapes, best = learned(columns, wanted)
    assert score > 0.92
    assert set(shapes) == {"income", "balance"}
    assert np.count_nonzero(best.weights) == 2


def test_the_search_itself_changes_shapes():
    columns, values = business(1_500)
    wanted = np.searchsorted([400, 1_000, 2_500], values["balance"])
    problem = define(columns, category("y", wanted))
    run = Run(problem)
    progress = run.advance(99)
    assert "balance" in shape_words(problem.space, progress.best.tree)
    assert (
        progress.best.reward
        > Run(define(columns, category("y", wanted), shapes={"balance": "straight"}))
        .advance(99)
        .best.reward
        + 0.1
    )


@pytest.mark.parametrize("strategy", ["adaptive", "paper"])
def test_a_fixed_shape_is_kept(strategy):
    columns, values = business(1_500)
    wanted = (values["income"] > 5_000).astype(int)
    _, shapes, _ = learned(
        columns[:2], wanted, strategy=strategy, shapes={"income": {"over": 4_000}}
    )
    assert shapes["income"] == "over 4,000 or not"


def test_the_papers_strategy_stays_one_straight_node():
    columns, values = business(1_500)
    _, shapes, best = learned(columns, (values["income"] > 5_000).astype(int), strategy="paper")
    assert (shapes, best.nodes, best.p) == ({}, (), 1)


def test_where_the_budget_pauses_changes_nothing():
    columns, values = business(400)
    problem = define(columns, category("y", (values["calls"] > 2) + 2 * (values["age"] > 40)))
    first = Run(problem).advance(97)
    second = Run.restore(problem, first.checkpoint, [first.journal]).advance(130)
    run = Run.restore(problem, second.checkpoint, [first.journal, second.journal])
    assert run.advance(200).best.pack() == Run(problem).advance(200).best.pack()
