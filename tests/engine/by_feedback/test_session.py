from itertools import combinations

import numpy as np
import pytest

from benchmarks.ratings import saying
from benchmarks.ratings.analysts import Analyst, ari
from benchmarks.ratings.tasks import planted
from clustune.engine.by_feedback.outlook import outlook
from clustune.engine.kernels.tree import walk
from clustune.engine.run import Run
from tests.engine.by_feedback.rig import GROUPINGS, Session, ids_of
from tests.engine.problems import category, cluster, customers, define, number, numbers

KINDS = {
    "stars": lambda shown: saying.stars(shown, 5),
    "preference": lambda shown: saying.prefer(shown, shown, tie=True),
    "cluster": lambda shown: saying.on_cluster(shown, "merge", *shown.ids[:2].tolist()),
    "column": lambda _: saying.on_column("x2", "ignore"),
    "rows": lambda _: saying.on_rows(0, 1, together=True),
    "skip": saying.skip,
}


@pytest.mark.parametrize("kind", KINDS)
def test_undoing_the_last_answer_restores_the_session(kind):
    session = Session().rate(GROUPINGS[1], 2)
    before = session.outcome()
    session.say(KINDS[kind](session.shown)).log.pop()
    assert session.say().outcome() == before


def test_undoing_an_earlier_answer_equals_never_having_said_it():
    session = Session().rate(GROUPINGS[1], 1).say(saying.on_column("x2", "ignore"))
    del session.rate(GROUPINGS[1], 3).log[1]
    assert session.say().outcome() == Session().say(*session.log).outcome()


def test_a_session_restored_before_every_answer_takes_the_same_path():
    kept, restored = Session(), Session()
    for answer in KINDS.values():
        restored.run = Run.restore(restored.problem, restored.now.checkpoint, restored.journal)
        for session in (kept, restored):
            session.say(answer(session.shown))
        assert restored.outcome() == kept.outcome()
        assert restored.now.evaluations == kept.now.evaluations


def test_a_slice_may_end_after_any_answer():
    whole = Session().rate(GROUPINGS[2], 3)
    run, statuses = Run(whole.problem), []
    for _ in range(4):
        progress = run.advance(whole.problem.default_budget, whole.log, lambda: False)
        statuses.append(progress.status)
    assert statuses == ["running", "running", "running", "awaiting_feedback"]
    assert progress.best.pack() == whole.now.best.pack()


def test_proposals_differ_visibly_and_are_what_their_trees_give():
    session = Session(customers(200)[0])
    shown = [c for answer in session.rate(customers(200)[1], 10).log for c in answer.shown.values()]
    assert all(ari(a.assignments, b.assignments) < 0.9 for a, b in combinations(shown, 2))
    for each in (*shown, session.now.best):
        assert each.k == 3
        assert each.weights.sum() == pytest.approx(1)
        nearest = walk(each.tree, session.problem.points)
        assert np.array_equal(nearest, each.assignments)


@pytest.mark.parametrize("seed", range(3))
def test_similar_clusterings_keep_their_ids(seed):
    session, compared = Session(seed=seed), 0
    for _ in range(12):
        best, shown = session.now.best, session.shown
        session.rate(GROUPINGS[seed], 1)
        for before, after in ((best, session.now.best), (shown, session.shown), (best, shown)):
            if ari(before.assignments, after.assignments) > 0.6:
                compared += 1
                assert np.mean(ids_of(before) == ids_of(after)) > 0.7
    assert compared > 10


def test_the_outlook_settles_as_answers_agree():
    session = Session()
    assert session.now.outlook.settled == 0
    assert session.rate(GROUPINGS[2], 2).now.outlook.more_answers_help
    outlook = session.rate(GROUPINGS[2], 6).now.outlook
    assert outlook.settled > 0.9
    assert not outlook.more_answers_help


def test_a_result_that_nobody_liked_is_not_just_called_settled():
    shown = Session().shown
    lukewarm = [saying.stars(shown, rating) for rating in (1, 2, 3, 2, 3)]
    assert "which column matters" in outlook(0.9, lukewarm, False, []).advice


@pytest.mark.parametrize("rating", [1, 3, 5])
def test_equal_ratings_bring_new_proposals_and_the_advice_to_compare(rating):
    session = Session()
    for _ in range(8):
        session.say(saying.stars(session.shown, rating))
    assert (
        len({c.assignments.tobytes() for answer in session.log for c in answer.shown.values()}) == 8
    )
    assert session.now.outlook.more_answers_help
    assert "Compare two clusterings" in session.now.outlook.advice


@pytest.mark.parametrize("which", range(3))
def test_a_session_follows_an_analyst_who_drifts_to_another_grouping(which):
    session, unsure = Session().rate(GROUPINGS[which - 1], 12), False
    for _ in range(10):
        unsure |= session.rate(GROUPINGS[which], 1).now.outlook.more_answers_help
    assert unsure
    assert session.score(GROUPINGS[which]) > 0.95


def test_a_session_recovers_from_contradictions():
    session = Session()
    first, second = (session.clustering(groups) for groups in GROUPINGS[:2])
    session.say(
        *(saying.stars(first, rating) for rating in (1, 5)),
        *(saying.prefer(*pair) for pair in ((first, second), (second, first))),
        *(saying.on_rows(0, 1, together) for together in (True, False)),
        *(saying.on_cluster(first, remark, 0) for remark in ("keep", "split")),
    )
    assert 0 <= session.now.outlook.settled <= 1
    for part in session.constraints.locks.each[:1]:
        session.say(
            saying.on_cluster(session.shown, "release", part.id), saying.answer("sizes", k=3)
        )
    assert session.rate(GROUPINGS[2], 8).score(GROUPINGS[2]) > 0.95


@pytest.mark.parametrize("proposals", ["single", "pairs"])
@pytest.mark.parametrize(
    "columns",
    [
        [category("kind", "aabbaabb")],
        [number("x", [0, 1])],
        [number("x", [0, 1, 5, 6]), category("kind", "abab")],
    ],
)
def test_a_session_says_when_nothing_distinct_is_left(columns, proposals):
    session = Session(columns, k=2, proposals=proposals)
    for _ in range(8):
        session.say(*map(saying.skip, session.now.proposals))
    assert session.now.status == "finished"
    assert session.now.best.k == 2
    assert session.now.outlook.exhausted
    assert "No distinct clustering" in session.now.outlook.advice


def test_a_spent_budget_does_not_stop_the_answers_from_counting():
    session = Session()
    run, log = Run(session.problem), [saying.stars(session.clustering(GROUPINGS[2]), 5)]
    progress = run.advance(5, log)
    assert progress.evaluations == 5
    assert progress.proposals
    assert ari(progress.best.assignments, GROUPINGS[2]) > 0.95


def test_a_cluster_of_12_rows_among_100_000_can_be_found():
    rng = np.random.default_rng(0)
    wanted = np.arange(100_000) % 2
    wanted[rng.choice(len(wanted), 12, replace=False)] = 2
    centres = np.array([[0, 0, 0], [8, 8, 0], [4, 4, 40]])
    session = Session(numbers(centres[wanted] + rng.normal(size=(len(wanted), 3))))
    assert sorted(session.rate(wanted, 5).now.best.sizes)[0] == 12


def test_a_grouping_in_one_column_is_found_among_many_of_noise():
    rng = np.random.default_rng(0)
    wanted, matrix = np.arange(400) % 2, rng.normal(size=(400, 70))
    matrix[:, 65] += 6 * wanted
    assert Session(numbers(matrix), k=2).rate(wanted, 4).score(wanted) > 0.95


def test_ten_noisy_ratings_come_near_the_ceiling_and_far_above_equal_weights():
    scores = []
    for seed in range(3):
        rng = np.random.default_rng(seed)
        case = planted(seed + 1, None, rng)
        session, analyst = Session(case.columns, seed=seed), Analyst(case, (), rng)
        for _ in range(10):
            session.say(*analyst.answer(session.now.proposals))
        equal = ari(cluster(define(case.columns, k=3)).assignments, case.hidden)
        scores.append((equal, session.score(case.hidden), case.ceiling))
    equal, learned, ceiling = np.mean(scores, axis=0)
    assert equal + 0.3 < learned
    assert learned > ceiling - 0.05
