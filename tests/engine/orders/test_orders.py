import numpy as np
import pytest

from benchmarks.ratings import saying
from benchmarks.ratings.analysts import ari
from clustune.errors import ConflictError
from tests.engine.by_feedback.rig import COLUMNS, GROUPINGS, Session, ids_of, rival_groupings
from tests.engine.problems import category, number


def in_force(session):
    return sorted(about for about, _ in session.constraints.orders)


def refused(session, answer):
    with pytest.raises(ConflictError) as caught:
        session.run.book.after(session.constraints, answer, len(session.log))
    return str(caught.value)


def test_a_merge_joins_two_clusters_and_moves_no_other_row():
    session = Session(k=4)
    before = session.shown
    one, other = before.ids[:2].tolist()
    after = session.say(saying.on_cluster(before, "merge", one, other)).shown
    assert np.array_equal(ids_of(after), np.where(ids_of(before) == other, one, ids_of(before)))
    assert session.now.best.k == 3


def test_a_split_at_a_threshold_parts_only_its_cluster():
    session = Session()
    before = session.shown
    split = saying.on_cluster(before, "split", before.ids[0], by=["x7"], at=0.25)
    after, inside = ids_of(session.say(split).shown), before.assignments == 0
    assert np.array_equal(after[~inside], ids_of(before)[~inside])
    assert ari(after[inside], (COLUMNS[7].values[inside] > 0.25).astype(int)) == 1


def test_a_split_goes_by_the_named_columns():
    session = Session()
    whole = session.fitted(GROUPINGS[0])
    after = session.say(saying.on_cluster(whole, "split", 1, by=["x4", "x5"], into=3)).shown
    inside = GROUPINGS[0] == 1
    assert ari(after.assignments[inside], GROUPINGS[2][inside]) > 0.95


def test_a_rule_takes_exactly_its_rows_and_the_threshold_is_not_under_itself():
    months = np.arange(240) % 12
    session = Session([*COLUMNS, number("tenure", months)])
    before = session.shown
    rule = saying.answer(
        "rule", clustering_id=before, conditions=[{"column": "tenure", "under": 3}]
    )
    after = ids_of(session.say(rule).shown)
    assert np.array_equal(after == 3, months < 3)
    assert np.array_equal(after[months >= 3], ids_of(before)[months >= 3])


def test_ratings_improve_the_rest_beside_a_kept_cluster():
    columns, groupings = rival_groupings(ks=(3, 3, 3), rows=600)
    wanted = np.where(groupings[0] == 0, 3, groupings[1])
    session = Session(columns, k=4)
    start = session.fitted(np.where(groupings[0] == 0, 3, groupings[2]))
    session.say(saying.on_cluster(start, "keep", 3)).rate(wanted, 8)
    assert ari(start.assignments, wanted) < 0.5
    assert session.score(wanted) > 0.95


def test_a_later_order_replaces_one_that_it_contradicts_and_a_repeat_counts_once():
    session = Session()
    shown = session.shown
    keep = saying.on_cluster(shown, "keep", shown.ids[0])
    assert in_force(session.say(keep, saying.on_cluster(shown, "keep", shown.ids[0]))) == [
        "cluster"
    ]
    session.say(saying.on_cluster(shown, "split", shown.ids[0]))
    assert [words for _, words in session.constraints.orders.values()] == [
        "Keep the parts of the split apart",
        "Make 4 clusters",
    ]
    parts = [lock.id for lock in session.constraints.locks.each]
    session.say(saying.on_cluster(session.shown, "merge", *parts))
    assert [lock.is_exact for lock in session.constraints.locks.each] == [True]
    assert ari(session.shown.assignments, shown.assignments) == 1


def test_a_released_cluster_can_change_again():
    session = Session()
    shown = session.fitted(GROUPINGS[0])
    session.say(saying.on_cluster(shown, "keep", 0)).rate(GROUPINGS[1], 6)
    assert session.score(GROUPINGS[1]) < 0.6
    session.say(saying.on_cluster(shown, "release", 0))
    assert session.rate(GROUPINGS[1], 6).score(GROUPINGS[1]) > 0.95


def test_k_changes_without_losing_the_answers():
    columns, groupings = rival_groupings(ks=(3, 4, 3))
    session = Session(columns).rate(groupings[1], 6)
    assert session.say(saying.answer("sizes", k=4)).score(groupings[1]) > 0.95


@pytest.mark.parametrize("label", [None, category("y", GROUPINGS[0])], ids=["rated", "labelled"])
def test_options_bind_from_the_first_clustering(label):
    session = Session(label=label, matters=["x7"], min_share=0.3)
    best, rng = session.now.best, np.random.default_rng(0)
    shuffled = [c.take(rng.permutation(240)) if c.name == "x7" else c for c in COLUMNS]
    moved = session.problem.assign(best, session.problem.space.encode(shuffled)) != best.assignments
    assert moved.mean() >= 0.05
    assert best.sizes.min() >= 72
    assert session.now.status == ("finished" if label else "awaiting_feedback")


def test_an_order_that_cannot_be_met_says_why():
    session = Session([*COLUMNS, number("flat", np.ones(240))], k=2)
    shown = session.shown
    one, other = shown.ids.tolist()
    assert "one cluster" in refused(session, saying.on_cluster(shown, "merge", one, other))
    assert "differ too little" in refused(
        session, saying.on_cluster(shown, "split", one, by=["flat"])
    )
    assert "one side of 99" in refused(
        session, saying.on_cluster(shown, "split", one, by=["x0"], at=99)
    )
    assert "cannot each hold 30%" in refused(session, saying.answer("sizes", k=4, min_share=0.3))
    session.say(saying.on_column("x0", "ignore"))
    split = saying.on_cluster(session.shown, "split", one, by=["x0"])
    assert "left out" in refused(session, split)


def test_a_left_out_column_stays_out_when_a_labelled_search_goes_on():
    session = Session(label=category("y", GROUPINGS[0])).say(saying.on_column("x0", "ignore"))
    more = session.run.advance(1_300, session.log)
    assert more.evaluations == 1_300
    assert session.run.search.best.weights[0] == more.best.weights[0] == 0


@pytest.mark.parametrize("clusterer", ["split_merge", "knn_graph"])
def test_a_labelled_session_still_runs_its_clusterer_for_an_answer(clusterer):
    session = Session(label=category("y", GROUPINGS[0]), clusterer=clusterer)
    session.say(saying.stars(session.now.best, 1)).rate(GROUPINGS[1], 5)
    shown = [each for answer in session.log for each in answer.shown.values()]
    assert max(ari(each.assignments, GROUPINGS[1]) for each in shown) > 0.9


def test_undo_is_exact_at_the_end_of_the_budget():
    session = Session()
    budget, first = session.now.evaluations + 60, saying.stars(session.shown, 2)
    once = Session().run.advance(budget, [first])
    for rating in (1, 3, 4, 5):
        session.run.advance(budget, [saying.stars(session.shown, rating)])
    again = session.run.advance(budget, [first])
    assert (again.best.pack(), again.proposals[0].pack()) == (
        once.best.pack(),
        once.proposals[0].pack(),
    )
