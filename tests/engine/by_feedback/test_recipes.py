"""Themes and rules: groupings that a table does not suggest by itself."""

import numpy as np
import pytest
from scipy.stats import rankdata
from sklearn.cluster import KMeans

from benchmarks.ratings import saying
from clustune.engine.by_feedback.recipes.population import Population
from clustune.engine.by_feedback.recipes.rules import Rules
from clustune.engine.by_feedback.recipes.themes import Themes
from clustune.engine.by_feedback.sample import Sample
from clustune.engine.encoding.shaping import shape_words
from clustune.engine.kernels.tree import walk
from tests.engine.by_feedback.rig import Session
from tests.engine.problems import business, number

COLUMNS, VALUES = business(1_500)
RULE = (VALUES["calls"] > 2) + 2 * (VALUES["income"] > 5_000)


def theme(scale):
    matrix = np.transpose([scale(VALUES[name]) for name in ("income", "balance")])
    return KMeans(3, n_init=10, random_state=0).fit_predict(matrix / matrix.std(axis=0))


@pytest.mark.parametrize(("scale", "words"), [(rankdata, "by rank"), (np.asarray, None)])
def test_named_columns_and_stars_find_a_theme_and_its_scale(scale, words):
    session = Session(COLUMNS, matters=["income", "balance"]).rate(theme(scale), 8)
    assert session.score(theme(scale)) > 0.9
    assert shape_words(session.problem.space, session.now.best.tree).get("balance") == words


def test_named_columns_and_stars_find_a_rule():
    assert Session(COLUMNS, k=4, matters=["calls", "income"]).rate(RULE, 10).score(RULE) > 0.85


def test_stars_alone_find_a_rule():
    assert Session(COLUMNS, k=4).rate(RULE, 20).score(RULE) > 0.8


def test_the_first_proposal_is_built_on_the_named_columns():
    session = Session(COLUMNS, matters=["age", "rate"])
    assert session.shown.weights[[3, 4]].sum() > 0.99


@pytest.mark.parametrize("seed", range(3))
def test_a_skewed_column_gives_no_cluster_of_a_few_rows_beside_all_the_others(seed):
    rng = np.random.default_rng(seed)
    reach = rng.pareto(0.7, 400)
    columns = [
        number(f"count{at}", (reach * rng.lognormal(0, 0.3, 400)).round()) for at in range(4)
    ]
    now = Session(columns, k=[2, 3, None][seed], seed=seed).now
    assert all(each.sizes.min() > 4 for each in (now.best, *now.proposals))


@pytest.mark.parametrize("family", [Themes, Rules])
def test_a_recipes_tree_gives_its_groups(family):
    session = Session(COLUMNS, k=5)
    sample = Sample(session.problem, np.arange(300))
    own = family(sample, session.constraints)
    digits = np.random.default_rng(0).integers(
        2**16, size=(30, own.redrawn.shape[1]), dtype=np.uint16
    )
    for row, groups in zip(digits, own.groups(digits), strict=True):
        assert np.mean(walk(own.tree(row), sample.unshaped) == groups) > 0.995


def test_searching_near_an_answer_does_not_make_it_likelier_beforehand():
    session = Session(COLUMNS, k=4)
    sample = Sample(session.problem, np.arange(500))
    log = [saying.stars(session.fitted(RULE), 5)]

    def share_on_calls(counts):
        population = Population(sample, Rules(sample, session.constraints), 0)
        while not population.follows(log, counts):
            pass
        _, members, prior = population.kind(log, 1)
        uses = np.array([population.features(at)[2] for at in members])
        return np.exp(prior[uses]).sum() / np.exp(prior).sum(), uses.mean()

    (before, drawn), (after, grown) = share_on_calls([0]), share_on_calls([0, 1, 1, 1])
    assert grown > drawn + 0.1
    assert after == pytest.approx(before, abs=0.07)
