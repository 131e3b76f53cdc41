"""Each kind of answer, alone, leads to whichever of three rival groupings it speaks for."""

import numpy as np
import pytest

from benchmarks.ratings import saying
from benchmarks.ratings.analysts import ari
from tests.engine.by_feedback.rig import COLUMNS, GROUPINGS, Session, rival_groupings
from tests.engine.problems import category

each_grouping = pytest.mark.parametrize("which", range(3))


@each_grouping
def test_stars_for_proposals(which):
    assert Session().rate(GROUPINGS[which], 5).score(GROUPINGS[which]) > 0.95


@each_grouping
def test_stars_for_a_clustering_that_was_not_proposed(which):
    session, wanted = Session(), GROUPINGS[which]
    assert session.say(saying.stars(session.clustering(wanted), 5)).score(wanted) > 0.95


@each_grouping
def test_preferences_between_offered_pairs(which):
    session, wanted = Session(proposals="pairs"), GROUPINGS[which]
    for _ in range(5):
        pair = sorted(session.now.proposals, key=lambda shown: -ari(shown.assignments, wanted))
        assert ari(pair[0].assignments, pair[1].assignments) < 0.9
        better, worse = (ari(shown.assignments, wanted) for shown in pair)
        session.say(saying.prefer(*pair, tie=bool(better - worse < 0.1)))
    assert session.score(wanted) > 0.95


@each_grouping
def test_a_tie_between_two_groupings_speaks_for_the_third(which):
    session = Session()
    others = [session.clustering(groups) for at, groups in enumerate(GROUPINGS) if at != which]
    assert session.say(saying.prefer(*others, tie=True)).score(GROUPINGS[which]) > 0.95


def halved(which):
    """A column of noise, cut at its median."""
    return (COLUMNS[6 + which % 2].values > 0).astype(int)


@each_grouping
def test_a_kept_cluster_is_evidence_about_the_others(which):
    session, wanted = Session(), GROUPINGS[which]
    shown = session.fitted(np.where(wanted == 0, 0, 1 + halved(which)))
    assert session.say(saying.on_cluster(shown, "keep", 0)).score(wanted) > 0.95


@each_grouping
def test_a_merge_is_evidence_about_the_others(which):
    session, wanted = Session(), GROUPINGS[which]
    shown = session.fitted(np.where(wanted == 0, 0, 2) + halved(which))
    assert session.say(saying.on_cluster(shown, "merge", 0, 1)).score(wanted) > 0.95


@each_grouping
def test_a_column_that_matters(which):
    assert (
        Session().say(saying.on_column(f"x{2 * which}", "matters")).score(GROUPINGS[which]) > 0.95
    )


@each_grouping
@pytest.mark.parametrize("rows", [240, 5_000], ids=["sampled rows", "rows beyond the sample"])
def test_rows_that_belong_together_or_apart(which, rows):
    columns, groupings = rival_groupings(rows=rows)
    wanted = groupings[which]
    pairs = [
        saying.on_rows(row, row + 1, bool(wanted[row] == wanted[row + 1])) for row in range(12)
    ]
    assert Session(columns).say(*pairs).score(wanted) > 0.95


def test_a_skip_brings_another_proposal_and_teaches_nothing():
    session = Session().rate(GROUPINGS[1], 3)
    before = session.now
    session.say(saying.skip(session.shown))
    assert ari(session.shown.assignments, before.proposals[0].assignments) < 0.9
    assert session.score(before.best.assignments) > 0.95
    assert session.now.outlook.settled == pytest.approx(before.outlook.settled, abs=0.05)


@pytest.mark.parametrize("clusterer", ["kmeans", "split_merge", "knn_graph"])
def test_a_column_that_is_left_out_has_no_weight_however_much_it_was_liked(clusterer):
    session = Session(clusterer=clusterer).rate(GROUPINGS[0], 4)
    session.say(saying.on_column("x0", "ignore"))
    for _ in range(3):
        assert all(each.weights[0] == 0 for each in (session.now.best, session.shown))
        session.rate(GROUPINGS[0], 1)


def test_the_latest_remark_on_a_column_stands():
    session = Session().say(saying.on_column("x0", "ignore"), saying.on_column("x0", "matters"))
    assert session.now.best.weights[0] > 0.1


def test_the_last_column_is_kept_and_that_is_said():
    session = Session(COLUMNS[:2]).say(
        saying.on_column("x0", "ignore"), saying.on_column("x1", "ignore")
    )
    assert session.now.best.weights.tolist() == [0, 1]
    assert "'x1' is still used" in session.now.outlook.advice


@each_grouping
def test_each_analyst_has_a_scale_of_their_own(which):
    """A generous analyst's worst is a stern one's best."""
    session, wanted = Session(), GROUPINGS[which]
    liked, other = session.clustering(wanted), session.clustering(GROUPINGS[which - 1])
    rng = np.random.default_rng(0)
    junk = [session.clustering(rng.permutation(wanted)) for _ in range(4)]
    session.say(
        *(saying.stars(each, 4, analyst="generous") for each in (*junk, other)),
        *(saying.stars(each, 1, analyst="stern") for each in junk),
        saying.stars(liked, 4, analyst="stern"),
    )
    assert session.score(wanted) > 0.95


@pytest.mark.parametrize(("label_share", "winner"), [(0.9, 0), (0.1, 1)])
def test_the_label_share_decides_between_a_label_and_answers(label_share, winner):
    session = Session(label=category("y", GROUPINGS[0]), label_share=label_share)
    assert session.score(GROUPINGS[0]) > 0.95
    session.say(
        saying.stars(session.now.best, 1), saying.stars(session.clustering(GROUPINGS[1]), 5)
    )
    assert session.score(GROUPINGS[winner]) > 0.95


@pytest.mark.parametrize("which", range(3))
def test_answers_choose_k(which):
    columns, groupings = rival_groupings(ks=(2, 3, 5))
    session = Session(columns, k=None).rate(groupings[which], 8)
    assert session.now.best.k == (2, 3, 5)[which]
    assert session.score(groupings[which]) > 0.9
