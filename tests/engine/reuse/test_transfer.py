"""Experience on another table: it helps where it holds, and costs little where it misleads."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.ratings import saying
from benchmarks.ratings.analysts import ari
from clustune.engine.encoding.features import NumberFeature
from clustune.engine.reuse.experience import Experience, Outline
from clustune.engine.reuse.privacy import blurred
from clustune.engine.reuse.reused import prepare_reuse
from clustune.engine.reuse.transfer import Transfer, unit_change
from clustune.engine.run import Run
from clustune.errors import InvalidInputError
from tests.engine.problems import (
    buried,
    category,
    cluster,
    customers,
    define,
    number,
    numbers,
    partition,
    take,
)


def learned(problem, budget=100):
    run = Run(problem)
    return run.experience(run.advance(budget).best)


@pytest.mark.parametrize("p", [1, 2])
def test_rows_keep_their_clusters_under_another_range_and_order_of_columns(p):
    columns, _ = customers(300)
    old = define(columns, k=5, p=p)
    before = cluster(old, [0.3, 0.1, 0.2, 0.15, 0.25])
    spend, *others = take(columns, [*range(300)] * 2)
    wider = number("spend", np.append(spend.values[:300], np.nan_to_num(spend.values[300:]) * 5))
    new = define([*others[::-1], wider], k=5, p=p)
    moved = Transfer(old.space, new).clustering(before)
    known = ~np.isnan(columns[0].values)
    assert np.array_equal(moved.assignments[:300][known], before.assignments[known])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("change", "factor"),
    [
        (lambda values: values * 100, 100),
        (lambda values: values / 1000, 0.001),
        (lambda values: values * 2, 1),
        (lambda values: values + 900, 1),
        (lambda values: np.append(values, values[:100] * 10), 1),
        (lambda values: np.append(values[:100], 900 + values), 1),
        (lambda values: values[abs(values - 50) < 4], 1),
    ],
)
def test_only_a_change_of_the_whole_shape_is_another_unit(change, factor, seed):
    old, new = np.random.default_rng(seed).uniform(20, 100, (2, 300))
    was, now = (NumberFeature.fit(number("x", values)) for values in (old, change(new)))
    assert unit_change(was, now) == factor


def test_an_answer_lapses_with_the_columns_that_its_clustering_rested_on():
    columns, _ = buried()
    old = define(columns[:3], k=2)
    log = [saying.stars(cluster(old, weights), 5) for weights in ([0.9, 0.1, 0], [0.2, 0.4, 0.4])]
    experience = Run(old).experience(*log[0].shown.values(), log)
    for new in (columns[1:], [number("x0", columns[0].values + 99), *columns[1:]]):
        assert prepare_reuse(experience, define(new, k=2), same_rows=False).summary.answers == 1


def test_levels_are_matched_by_name():
    old = define([category("colour", ["red", "green"] * 10)], k=2)
    new = define([category("colour", ["green", "blue", "red", "red"])], k=2)
    moved = Transfer(old.space, new).clustering(partition(old, [0, 1] * 10, ids=[8, 3]))
    assert moved.ids[moved.assignments][[0, 2, 3]].tolist() == [3, 8, 8]


def test_a_column_of_another_kind_is_another_column():
    experience = learned(define([number("code", [1, 2] * 9)], category("y", "ab" * 9)), 5)
    with pytest.raises(InvalidInputError, match="no column in common"):
        prepare_reuse(experience, define([category("code", "12" * 9)], k=2), same_rows=False)


def test_states_pass_through_a_session_that_has_hardly_begun():
    problem = define(*buried())
    experience = learned(problem)
    run = Run(problem, prepare_reuse(experience, problem, same_rows=True))
    assert len(run.experience(run.advance(1).best).states) == len(experience.states) > 2


def another_label(columns, _label):
    return columns, category("y", columns[4].values > 0.75)


def shuffled_columns(columns, label):
    return [replace(c, name=f"x{(at + 1) % 9}") for at, c in enumerate(columns)], label


def another_unit(columns, label):
    return [number("x0", columns[0].values / 60), *columns[1:]], label


@pytest.mark.parametrize("mislead", [another_label, shuffled_columns, another_unit])
def test_misleading_experience_ends_no_worse_than_none(mislead):
    gaps = []
    for seed in range(4):
        problem = define(*buried(seed=seed), seed=seed)
        wrong = prepare_reuse(learned(define(*mislead(*buried(seed=9)))), problem, same_rows=False)
        misled, cold = (Run(problem, each).advance(300).best.reward for each in (wrong, None))
        gaps.append(misled - cold)
    assert np.mean(gaps) > -0.02


def two_groupings(seed, unit=1):
    rng = np.random.default_rng(seed)
    groupings = rng.integers(3, size=(2, 200))
    matrix = 6 * np.repeat(groupings.T, 3, axis=1) + rng.normal(size=(200, 6))
    return define(numbers(matrix * [unit, 1, 1, 1, 1, 1]), k=3), groupings


def rated(problem, wanted, answers, experience=None):
    """The agreement with the grouping that a simulated analyst wants, and the experience."""
    run, log = Run(problem, experience and prepare_reuse(experience, problem, same_rows=False)), []
    while (progress := run.advance(20_000, log)).proposals and len(log) < answers:
        shown = progress.proposals[0]
        log.append(saying.stars(shown, round(1 + 4 * max(ari(shown.assignments, wanted), 0))))
    return ari(progress.best.assignments, wanted), run.experience(progress.best, log)


@pytest.mark.parametrize("wanted", [0, 1])
def test_answers_hold_on_fresh_rows_until_the_analyst_changes_their_mind(wanted):
    (old, old_groupings), (new, groupings) = two_groupings(0), two_groupings(1)
    _, experience = rated(old, old_groupings[wanted], 6)
    assert rated(new, groupings[wanted], 0, experience)[0] > 0.95
    assert rated(new, groupings[wanted], 0, blurred(experience, old))[0] > 0.95
    assert rated(new, groupings[1 - wanted], 5, experience)[0] > 0.95
    assert rated(two_groupings(1, unit=1000)[0], groupings[wanted], 0, experience)[0] > 0.95
    assert rated(two_groupings(1, unit=60)[0], groupings[wanted], 5, experience)[0] > 0.95


def test_two_exported_centres_that_differ_by_one_row_do_not_reveal_it():
    errors = []
    for seed in range(20):
        values = np.sort(np.random.default_rng(seed).random(60))
        problem = define([number("x", values)], k=2)
        # The border between the two centres passes the row at 30.
        borders = (values[29:31] + values[30:32]) / 2
        states = [
            Outline(weights=[1], centres=[[at - 0.1], [at + 0.1]], ids=[0, 1], reward=0)
            for at in problem.space.numbers[0].scale(borders).tolist()
        ]
        shared = blurred(Experience(space=problem.space, p=1, states=states), problem)
        without, within = (state.centres[0][0] for state in shared.states)
        errors.append(abs(31 * within - 30 * without - values[30]))
    assert np.median(errors) > 0.2
