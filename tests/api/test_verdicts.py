import numpy as np

from tests.calls import customers, ok, refused


def verdict_on(api, session_id):
    path = f"/sessions/{session_id}/verdict"
    ok(api.post(path), 201)
    verdict = api.read(path, wait=170)
    assert (verdict["status"], verdict["done"]) == ("finished", verdict["total"]), verdict
    return verdict


def test_a_real_gain_is_confirmed_once(api, dataset_id):
    session = api.search(dataset_id)
    path = f"/sessions/{session['id']}/verdict"
    ok(api.get(path), 204)
    verdict = verdict_on(api, session["id"])
    result = verdict["result"]
    assert verdict["clustering_id"] == session["best"]["id"]
    assert result["better_than_equal_weights"]
    assert result["summary"].startswith("The learned weights are better than equal weights.")
    assert result["held_out_gain"] > result["equal_weights_gain"] + 0.3
    assert result["stability"] > 0.8
    assert [c["id"] for c in result["clusters"]] == [c["id"] for c in session["best"]["clusters"]]
    assert (result["rows"], result["searches"], result["budget"]) == (120, 20, 60)
    assert ok(api.post(path), 201) == verdict
    refused(api.get(f"/evaluations/{verdict['id']}"), 404)


def test_shuffled_labels_are_plainly_no_better(api):
    rows = customers()
    shuffled = np.random.default_rng(0).permutation([row["segment"] for row in rows]).tolist()
    dataset_id = api.upload([r | {"segment": s} for r, s in zip(rows, shuffled, strict=True)])
    session = api.search(dataset_id, k=12)
    result = verdict_on(api, session["id"])["result"]
    assert session["best"]["reward"] > 0.1
    assert not result["better_than_equal_weights"]
    assert "no better than equal weights" in result["summary"]
    assert abs(result["held_out_gain"]) < 0.1 < result["searched_gain"]


def test_a_new_best_needs_a_verdict_of_its_own(api, dataset_id):
    session_id = api.search(dataset_id, strategy="hill_climbing", budget=1)["id"]
    first = verdict_on(api, session_id)
    ok(api.post(f"/sessions/{session_id}/resume", json={"budget": 90}))
    api.wait(session_id)
    ok(api.get(f"/sessions/{session_id}/verdict"), 204)
    assert verdict_on(api, session_id)["clustering_id"] != first["clustering_id"]


def test_only_a_finished_session_with_a_label_has_one(api, dataset_id):
    rated = api.start_rating(dataset_id)
    paused = api.start(dataset_id, label="segment", budget=1_000_000)
    ok(api.post(f"/sessions/{paused}/pause"))
    assert "has none" in refused(api.post(f"/sessions/{rated}/verdict"), 409)
    assert "Resume it" in refused(api.post(f"/sessions/{paused}/verdict"), 409)
    refused(api.post("/sessions/nothing/verdict"), 404)


def test_a_session_can_be_deleted_while_its_verdict_runs(api):
    dataset_id = api.upload()
    session_id = api.search(dataset_id, budget=1_000)["id"]
    ok(api.post(f"/sessions/{session_id}/verdict"), 201)
    ok(api.delete(f"/sessions/{session_id}"), 204)
    refused(api.get(f"/sessions/{session_id}/verdict"), 404)
    ok(api.delete(f"/datasets/{dataset_id}"), 204)
