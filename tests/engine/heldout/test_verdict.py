import numpy as np
import pytest

from clustune.engine.heldout.verdict import Audit
from clustune.engine.run import Run
from tests.engine.problems import buried, category, customers, define


def verdict_on(columns, label, **options):
    problem = define(columns, label, **options)
    audit = Audit(problem, Run(problem).advance(80).best, 80)
    audit.advance()
    return audit.verdict()


def test_a_real_gain_is_confirmed():
    verdict = verdict_on(*buried())
    assert verdict.better_than_equal_weights
    assert verdict.held_out_gain > verdict.equal_weights_gain + 0.3
    assert verdict.stability > 0.8
    assert min(cluster.jaccard for cluster in verdict.clusters) > 0.8


@pytest.mark.parametrize("seed", range(6))
def test_shuffled_labels_are_no_better_than_equal_weights(seed):
    columns, label = buried()
    shuffled = label.take(np.random.default_rng(seed).permutation(len(label)))
    verdict = verdict_on(columns, shuffled, k=2 + 4 * (seed % 3), seed=seed)
    assert not verdict.better_than_equal_weights
    assert "no better than equal weights" in verdict.summary
    assert verdict.searched_gain > verdict.held_out_gain
    assert abs(verdict.held_out_gain) < 0.05


def test_groups_that_equal_weights_find_too_are_no_credit_to_the_search():
    columns, kind = customers(150)
    verdict = verdict_on(columns[:2] + columns[3:4], category("kind", kind))
    assert verdict.held_out_gain > 0.9
    assert not verdict.better_than_equal_weights
