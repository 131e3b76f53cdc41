"""A name follows the rows that it was given to."""

import numpy as np
import pytest

from clustune.engine.measures.overlap import same_clusters
from clustune.ops.results import names
from tests.api.test_refresh import name_all, names_in, refresh, revise
from tests.calls import customers, ok
from tests.engine.measures.test_compare import made


def rename(api, clustering_id, cluster, **fields):
    return ok(api.patch(f"/clusterings/{clustering_id}/clusters/{cluster}", json=fields))


def test_a_match_needs_half_of_the_rows_and_is_one_to_one():
    halves = made([0, 0, 0, 0, 1, 1, 1])
    assert same_clusters(halves, made([1, 1, 1, 1, 0, 0, 0])) == {0: 1, 1: 0}
    assert same_clusters(halves, made([2, 2, 0, 0, 1, 3, 4])) == {0: 0}
    assert same_clusters(made([0, 0, 1, 1]), made([0, 0, 0, 0], ids=[1])) == {1: 1}
    assert same_clusters(halves, made([0, 0, 0, 0, 1, 1, 1, *[0] * 20])) == {0: 0, 1: 1}


def test_a_name_is_on_a_cluster_exactly_when_that_has_its_rows(api):
    session_id = api.start_rating(api.upload())
    shown = api.proposal(session_id)
    given, first = name_all(api, shown), np.array(api.assignments(shown["id"]))
    for turn in range(10):
        ok(api.say(session_id, clustering_id=shown["id"], rating=1 if turn else 5), 201)
        shown = api.proposal(session_id)
    outcomes = set()
    for listed in api.read(f"/sessions/{session_id}/clusterings")["items"]:
        rows = np.array(api.assignments(listed["id"]))
        expected = {cluster: f"Cluster {cluster}" for cluster in names_in(listed)}
        for old, name in given.items():
            for new in expected:
                was, now = first == old, rows == new
                if 2 * np.sum(was & now) >= np.sum(was | now):
                    expected[new] = name
        assert names_in(listed) == expected
        model = api.read(f"/clusterings/{listed['id']}/model")
        assert model["names"] == {str(cluster): name for cluster, name in expected.items()}
        outcomes |= {name.split()[0] for name in expected.values()}
    assert outcomes == {"Kind", "Cluster"}


@pytest.mark.parametrize("how", ["rows", "versions"])
def test_names_hold_across_a_refresh_and_its_report_has_the_latest(api, how):
    dataset_id = api.upload(customers(300))
    session = api.search(dataset_id)
    given = name_all(api, session["best"])
    rows = [
        row | {"spend": row["spend"] * (100 if how == "versions" else 1)}
        for row in customers(600, 1)
    ]
    revise(api, dataset_id, rows[1:], how)
    report = refresh(api, session["id"])
    assert names_in(api.wait(session["id"])["best"]) == given
    rename(api, report["after_id"], 1, name="Lapsed")
    (report,) = api.read(f"/sessions/{session['id']}/refreshes")["items"]
    assert names_in(report) == given | {1: "Lapsed"}
    assert names_in(api.read(f"/clusterings/{report['before_id']}")) == given


def test_a_name_that_is_given_again_moves_and_sessions_are_compared_once(api, monkeypatch):
    dataset_id = api.upload(customers(300))
    session = api.search(dataset_id)
    rename(api, session["best"]["id"], 0, name="Regulars", note="Call them")
    revise(api, dataset_id, customers(30, 1))
    rename(api, refresh(api, session["id"])["after_id"], 1, name="Regulars")
    clusters = api.wait(session["id"])["best"]["clusters"]
    said = [(cluster["name"], cluster["note"]) for cluster in clusters[:2]]
    assert said == [("Cluster 0", "Call them"), ("Regulars", None)]
    monkeypatch.delattr(names, "same_clusters")
    assert api.wait(session["id"])["best"]["clusters"] == clusters


def test_a_report_calls_no_cluster_steady_whose_share_fell(api):
    def group(at, count):
        return [{"x": at + row / count, "segment": f"at {at}"} for row in range(count)]

    dataset_id = api.upload(group(0, 200) + group(10, 100))
    session_id = api.search(dataset_id)["id"]
    revise(api, dataset_id, group(10, 135))
    large = next(
        each for each in refresh(api, session_id)["clusters"] if each["size_before"] == 200
    )
    assert not large["steady"]
    assert "from 67% to 46%" in large["summary"]
