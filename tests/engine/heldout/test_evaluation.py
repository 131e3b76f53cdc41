import numpy as np
import pytest
from scipy.stats import ttest_rel
from sklearn.neighbors import KNeighborsClassifier

from clustune.engine.base.options import Plan
from clustune.engine.heldout.evaluation import Evaluation, Record, paired_t_test
from clustune.engine.heldout.folds import stratified_folds
from clustune.errors import InvalidInputError
from tests.engine.problems import buried, category, define, number

PLAN = Plan(strategies=("adaptive", "paper"), folds=3, repeats=2, budget=60)


def test_folds_share_out_each_class():
    labels = np.repeat([0, 1, 2, -1], [50, 23, 1, 9]).astype(np.int32)
    dealt = stratified_folds(labels, 5, np.random.default_rng(0))
    assert (dealt[labels < 0] == -1).all()
    for rows in (labels == 0, labels == 1, labels >= 0):
        assert np.ptp(np.bincount(dealt[rows], minlength=5)) <= 1


def test_learned_weights_beat_equal_ones_where_one_column_matters():
    evaluation = Evaluation(define(*buried()), PLAN)
    assert evaluation.report().results == []
    evaluation.advance()
    results = {(each.contender, each.measure): each for each in evaluation.report().results}
    for measure in ("1nn", "ncc", "gain"):
        assert results["adaptive", measure].against_equal_weights.outcome == "better"
    assert len(results["paper", "1nn"].folds) == 6


def test_a_restart_after_every_step_gives_the_same_report():
    problem, plan = define(*buried(60), beam_width=20), PLAN.model_copy(update={"repeats": 1})
    whole = Evaluation(problem, plan)
    whole.advance()
    sliced, journal, stops_in_a_search = Evaluation(problem, plan), [], 0
    while not sliced.finished:
        progress = sliced.advance(keep_going=lambda: False)
        stored, sliced = sliced.record.model_dump_json(), Evaluation(problem, plan)
        sliced.skip_to(Record.model_validate_json(stored))
        journal = [*journal, progress.journal] if progress else []
        if progress:
            sliced.catch_up(progress.checkpoint, journal)
            stops_in_a_search += 1
    assert stops_in_a_search > whole.total
    assert sliced.report() == whole.report()


def test_scaling_sees_only_the_training_rows():
    columns, label = buried(60)
    evaluation = Evaluation(define(columns, label), PLAN)
    for split in range(3):
        fold = evaluation.fold(split, "adaptive")
        for feature, kept, held in zip(
            fold.problem.space.numbers, fold.problem.columns, fold.held_out, strict=True
        ):
            assert feature.low == kept.values.min()
            assert len(set(kept.values) | set(held.values)) == len(kept) + len(held) == 60


def test_equal_weights_1nn_equals_scikit_learn():
    fold = Evaluation(define(*buried()), PLAN).fold(0, "equal_weights")
    peer = KNeighborsClassifier(1, p=1).fit(fold.problem.points.numbers, fold.problem.label.codes)
    theirs = peer.score(fold.problem.space.encode(fold.held_out).numbers, fold.held_out_label.codes)
    assert fold.scores(fold.under_equal_weights(), refine=False)["1nn"] == pytest.approx(theirs)


def test_the_t_test_equals_scipy():
    own, other = np.random.default_rng(0).random((2, 20)) + np.array([[0.3], [0]])
    ours, theirs = paired_t_test(own, other, 10), ttest_rel(own, other)
    assert (ours.t, ours.p_value) == pytest.approx((theirs.statistic, theirs.pvalue))
    assert ours.corrected_p_value > ours.p_value
    assert paired_t_test(own, own, 10).outcome == "no_difference"


def test_rare_classes_blank_labels_and_a_large_k_are_evaluated():
    label = category("y", [*"ab" * 5, "rare", None])
    evaluation = Evaluation(define([number("x", range(12))], label, k=12), PLAN)
    evaluation.advance()
    assert evaluation.report().folds_done == 6


@pytest.mark.parametrize(
    ("label", "message"), [(None, "Name one"), (category("y", "aaaaaaab"), "two classes of more")]
)
def test_too_few_labels_are_refused(label, message):
    with pytest.raises(InvalidInputError, match=message):
        Evaluation(define([number("x", range(8))], label, k=2), PLAN)


def test_a_large_table_with_few_labels_keeps_them_all():
    label = category("y", [*"ab" * 100, *[None] * 99_800])
    evaluation = Evaluation(define([number("x", range(100_000))], label), PLAN)
    assert (len(evaluation.rows), np.sum(evaluation.labels >= 0)) == (20_000, 200)
