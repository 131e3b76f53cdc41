from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.api.test_reuse import rate
from tests.calls import customers, ok, refused
from tests.servers import eventually


def revise(api, dataset_id, rows, how="rows"):
    ok(api.post(f"/datasets/{dataset_id}/{how}", json={"rows": rows}), 201)


def refresh(api, session_id, **wanted):
    return ok(api.post(f"/sessions/{session_id}/refresh", json=wanted), 201)


def name_all(api, clustering):
    names = {each["id"]: f"Kind {each['id']}" for each in clustering["clusters"]}
    for cluster, name in names.items():
        ok(api.patch(f"/clusterings/{clustering['id']}/clusters/{cluster}", json={"name": name}))
    return names


def names_in(clustering):
    return {each["id"]: each["name"] for each in clustering["clusters"]}


def best_id(api, session_id):
    return api.wait(session_id, "awaiting_feedback")["best"]["id"]


def test_more_rows_keep_ids_and_names_and_the_old_clustering_still_answers(api):
    dataset_id = api.upload(customers(300))
    session = api.search(dataset_id)
    session_id, before = session["id"], session["best"]["id"]
    names = name_all(api, session["best"])
    paths = [f"/clusterings/{before}{part}" for part in ("", "/assignments", "/export", "/model")]
    answers = [api.get(path).content for path in paths]
    revise(api, dataset_id, customers(60, seed=1))
    assert api.wait(session_id)["dataset_version"] == 1

    report = refresh(api, session_id)
    session = api.wait(session_id)
    assert (session["dataset_version"], session["row_count"]) == (2, 360)
    assert (report["before_id"], report["after_id"]) == (before, session["best"]["id"])
    assert names_in(report) == names_in(session["best"]) == names
    kept = np.equal(api.assignments(before), api.assignments(report["after_id"])[:300]).mean()
    assert kept == pytest.approx(report["kept_share"])
    assert kept >= 0.95
    assert not any(cluster["changes"] for cluster in report["clusters"])
    assert [api.get(path).content for path in paths] == answers
    assert api.read(f"/sessions/{session_id}/refreshes")["items"] == [report]

    ok(api.post(f"/sessions/{session_id}/resume", json={"budget": 60}))
    resumed = api.wait(session_id)["best"]
    assert resumed["reward"] >= session["best"]["reward"]
    assert names_in(resumed) == names
    assert np.equal(api.assignments(before), api.assignments(resumed["id"])[:300]).mean() > 0.8


def test_a_new_group_is_reported_and_takes_no_old_name(api):
    dataset_id = api.upload(customers(300))
    session = api.search(dataset_id, columns=["spend", "visits"])
    names = name_all(api, session["best"])
    newcomers = [row | {"spend": row["spend"] / 5 + 500} for row in customers(180, 1)[::3]]
    revise(api, dataset_id, newcomers)
    report = refresh(api, session["id"])
    assert [each["changes"] for each in report["clusters"]] == [[], [], [], ["new"]]
    assert (report["far_rows"], report["clusters"][3]["size_after"]) == (60, 60)
    session = api.wait(session["id"])
    assert names_in(session["best"]) == names | {3: "Cluster 3"}
    assert session["k"] == 4


def test_the_id_of_a_cluster_that_vanished_is_not_given_again(api):
    def group(at):
        return [{"x": at + row / 50, "segment": f"at {at}"} for row in range(50)]

    dataset_id = api.upload(group(0) + group(10) + group(20))
    session_id = api.search(dataset_id)["id"]
    clusters = api.assignments(api.wait(session_id)["best"]["id"])
    left = [row for at in range(3) if clusters[50 * at] != 2 for row in group(10 * at)]
    revise(api, dataset_id, left, "versions")
    assert refresh(api, session_id)["clusters"][2]["changes"] == ["vanished"]
    revise(api, dataset_id, group(40))
    assert [each["id"] for each in refresh(api, session_id)["clusters"]] == [0, 1, 3]


def test_a_replacement_with_other_columns(api):
    dataset_id = api.upload(customers(300))
    session = api.search(dataset_id)
    rows = [
        {name: row[name] for name in reversed(row) if name != "height"} | {"shoe": at % 7}
        for at, row in enumerate(customers(240, seed=1))
    ]
    revise(api, dataset_id, rows, "versions")
    report = refresh(api, session["id"])
    assert not report["same_rows"]
    assert report["kept_share"] > 0.9
    assert "height" in report["notes"][0]
    assert "shoe" in report["notes"][1]
    assert api.wait(session["id"])["best"]["weights"]["shoe"] == 0


def test_another_unit_changes_nothing(api):
    dataset_id = api.upload(customers(300))
    session = api.search(dataset_id)
    in_cents = [row | {"spend": round(100 * row["spend"])} for row in customers(300, seed=1)]
    revise(api, dataset_id, in_cents, "versions")
    reused = api.search(dataset_id, reuse=session["id"], budget=1)
    assert reused["reused"]["columns_rescaled"] == {"spend": 100}
    assert reused["best"]["reward"] > 0.8 * session["best"]["reward"]
    report = refresh(api, session["id"])
    assert not any(cluster["changes"] for cluster in report["clusters"])
    assert report["kept_share"] > 0.95
    assert "'spend' are 100 times" in report["notes"][0]


def test_a_rated_session_keeps_its_result_until_its_answers_change(api):
    dataset_id = api.upload()
    session_id = api.start_rating(dataset_id)
    first = rate(api, session_id, 4)["id"]
    rate(api, session_id, 2)
    ok(api.say(session_id, kind="rows", first=0, second=3, together=True), 201)
    old = best_id(api, session_id)
    revise(api, dataset_id, customers(24, seed=1))
    after = refresh(api, session_id)["after_id"]
    assert best_id(api, session_id) == after
    assert len(api.assignments(api.proposal(session_id)["id"])) == 144
    assert api.read(f"/sessions/{session_id}/feedback")["total"] == 3

    weights = api.read(f"/clusterings/{after}")["weights"]
    heaviest = max(weights, key=weights.get)
    ok(api.delete(f"/sessions/{session_id}/feedback/{first}"))
    ok(api.say(session_id, kind="column", column=heaviest, remark="ignore"), 201)
    assert api.wait(session_id, "awaiting_feedback")["best"]["weights"][heaviest] == 0
    ok(api.say(session_id, clustering_id=old, rating=5), 201)
    api.wait(session_id, "awaiting_feedback")


def test_a_paused_session_stays_paused_and_heeds_its_next_answer(api):
    dataset_id = api.upload()
    session_id = api.start_rating(dataset_id)
    api.proposal(session_id)
    ok(api.post(f"/sessions/{session_id}/pause"))
    revise(api, dataset_id, customers(24, seed=1))
    refresh(api, session_id)
    weights = api.wait(session_id, "paused")["best"]["weights"]
    heaviest = max(weights, key=weights.get)
    ok(api.say(session_id, kind="column", column=heaviest, remark="ignore"), 201)
    assert api.wait(session_id, "awaiting_feedback")["best"]["weights"][heaviest] == 0


def test_a_labelled_session_with_answers_keeps_its_result(api):
    dataset_id = api.upload()
    session = api.search(dataset_id)
    ok(api.say(session["id"], clustering_id=session["best"]["id"], rating=3), 201)
    rate(api, session["id"], 5)
    api.proposal(session["id"])
    revise(api, dataset_id, customers(24, seed=1))
    assert refresh(api, session["id"])["after_id"] == best_id(api, session["id"])


def test_a_running_search_goes_on_on_the_new_version(api):
    dataset_id = api.upload()
    session_id = api.start(dataset_id, label="segment", budget=500_000)
    revise(api, dataset_id, customers(24, seed=1))
    eventually(lambda: api.read(f"/sessions/{session_id}")["best"])
    after = api.read(f"/clusterings/{refresh(api, session_id)['after_id']}")
    eventually(lambda: api.read(f"/sessions/{session_id}")["evaluations"] > 1)
    session = ok(api.post(f"/sessions/{session_id}/pause"))
    assert session["budget"] < 500_000
    assert session["best"]["reward"] >= after["reward"]
    assert len(api.assignments(session["best"]["id"])) == 144
    ok(api.delete(f"/datasets/{dataset_id}?force=true"), 204)


@pytest.mark.parametrize(
    "options",
    [
        {"clusterer": "split_merge"},
        {"clusterer": "knn_graph"},
        {"representations": [{"kind": "pca"}]},
        {"strategy": "paper", "metric": "euclidean"},
    ],
    ids=str,
)
def test_other_methods_refresh_and_export_too(api, options):
    dataset_id = api.upload(customers(300))
    session_id = api.search(dataset_id, budget=30, **options)["id"]
    revise(api, dataset_id, customers(60, seed=1))
    report = refresh(api, session_id)
    assert report["kept_share"] >= 0.95
    assert api.wait(session_id)["best"]["id"] == report["after_id"]
    ok(api.post("/imports", content=api.get(f"/sessions/{session_id}/export").content), 201)


def test_a_refused_refresh_leaves_the_session_as_it_was(api):
    dataset_id = api.upload()
    session = api.search(dataset_id)
    path = f"/sessions/{session['id']}/refresh"
    assert "already on version 1" in refused(api.post(path), 409)
    revise(api, dataset_id, [{"spend": at} for at in range(30)], "versions")
    assert "lacks the label" in refused(api.post(path), 422)
    revise(api, dataset_id, [{"x": x, "segment": "ab"[x % 2]} for x in range(30)], "versions")
    assert "no column in common" in refused(api.post(path), 422)
    revise(api, dataset_id, customers(1), "versions")
    refused(api.post(path), 422)
    refused(api.post(path, json={"dataset_version": 9}), 404)
    assert api.wait(session["id"])["best"] == session["best"]
    ok(api.post(f"/sessions/{session['id']}/resume", json={"budget": 5}))
    assert api.wait(session["id"])["evaluations"] == 65


def test_a_retried_refresh_happens_once_and_k_can_be_set(api):
    dataset_id = api.upload()
    session_id = api.search(dataset_id)["id"]
    revise(api, dataset_id, customers(24, seed=1))
    sent = {"json": {"k": 5}, "headers": {"Idempotency-Key": session_id}}
    first, second = (ok(api.post(f"/sessions/{session_id}/refresh", **sent), 201) for _ in "12")
    assert first == second
    assert list(names_in(api.wait(session_id)["best"])) == [0, 1, 2, 3, 4]
    assert api.read(f"/sessions/{session_id}/refreshes")["total"] == 1
    assert api.wait(session_id)["k_source"] == "given"


def test_appended_rows_may_lack_the_label_or_bring_a_new_class_and_level(api):
    dataset_id = api.upload()
    session_id = api.search(dataset_id)["id"]
    for change in ({"segment": None}, {"segment": "royal", "channel": "fax"}):
        revise(api, dataset_id, [row | change for row in customers(12, seed=1)])
        assert refresh(api, session_id)["kept_share"] >= 0.95
    ok(api.post(f"/sessions/{session_id}/resume", json={"budget": 20}))
    assert len(api.wait(session_id)["best"]["clusters"]) == 3


def test_of_refreshes_at_the_same_moment_one_happens(api):
    dataset_id = api.upload()
    session_id = api.start_rating(dataset_id, k=None)
    rate(api, session_id, 4)
    revise(api, dataset_id, customers(24, seed=1))
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(api.post, [f"/sessions/{session_id}/refresh"] * 3))
    assert sorted(reply.status_code for reply in replies) == [201, 409, 409]
    (report,) = api.read(f"/sessions/{session_id}/refreshes")["items"]
    assert best_id(api, session_id) == report["after_id"]
