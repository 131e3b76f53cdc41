import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.calls import FEATURES, customers, ok, refused
from tests.servers import eventually

ENDLESS = {"label": "segment", "budget": 1_000_000}


def test_a_label_teaches_which_columns_matter(api, dataset_id):
    session = api.search(dataset_id, budget=300)
    assert (session["evaluations"], session["k"], session["k_source"]) == (300, 3, "classes")
    weights = session["best"]["weights"]
    assert set(weights) == set(FEATURES)
    assert sum(weights.values()) == pytest.approx(1)
    assert max(weights, key=weights.get) in ("spend", "visits")
    rewards = [
        point["reward"] for point in api.read(f"/sessions/{session['id']}/history")["points"]
    ]
    assert rewards == sorted(rewards)
    assert rewards[-1] == pytest.approx(session["best"]["reward"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"label": "nothing"}, "nothing"),
        ({"columns": ["spend", "wages"]}, "wages"),
        ({"columns": []}, "No column"),
        ({"columns": ["channel"], "k": 4}, "3 distinct rows"),
        ({"k": 1}, "`k`"),
        ({"k": 1001}, "CLUSTUNE_MAX_K"),
        ({"beam_width": 1001}, "CLUSTUNE_MAX_BEAM_WIDTH"),
        ({"budget": 1_000_001}, "CLUSTUNE_MAX_BUDGET"),
        ({"metric": "minkowski"}, "needs `p`"),
        ({"p": 3}, "minkowski"),
        ({"lable": "segment"}, "`lable`: there is no such field"),
    ],
)
def test_a_bad_session_is_refused_and_stores_nothing(api, dataset_id, options, cause):
    before = api.read("/sessions")["total"]
    assert cause in refused(api.post("/sessions", json={"dataset_id": dataset_id, **options}), 422)
    assert api.read("/sessions")["total"] == before


def test_a_label_needs_two_classes(api):
    dataset_id = api.upload([row | {"segment": "all"} for row in customers(9)])
    response = api.post("/sessions", json={"dataset_id": dataset_id, "label": "segment"})
    assert "one class" in refused(response, 422)


def test_a_column_that_gives_the_label_away_is_pointed_out(api):
    dataset_id = api.upload([row | {"tier": row["segment"].upper()} for row in customers()])
    assert any("tier" in note for note in api.search(dataset_id)["notes"])


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "euclidean", "strategy": "paper", "beam_width": 4, "seed": 7},
        {"metric": "minkowski", "p": 3, "strategy": "hill_climbing"},
        {"representations": [{"kind": "pca", "columns": ["age", "height"], "components": 1}]},
        {"clusterer": "knn_graph", "neighbours": 3},
    ],
    ids=lambda options: next(iter(options)),
)
def test_options_reach_the_engine_and_are_shown(api, dataset_id, options):
    session = api.search(dataset_id, **options)
    assert options.items() <= session["options"].items()
    assert session["best"]["weights"] != api.search(dataset_id)["best"]["weights"]


def test_a_session_may_read_a_column_as_another_kind(api, dataset_id):
    session = api.search(dataset_id, columns=["age", "spend"], kinds={"age": "category"})
    assert session["kinds"] == {"age": "category"}
    profiles = api.read(f"/sessions/{session['id']}/best")["columns"]
    assert {each["name"]: each["kind"] for each in profiles}["age"] == "category"


def test_more_budget_ends_where_one_longer_search_does(api, dataset_id):
    session_id = api.search(dataset_id, budget=100)["id"]
    resumed = ok(api.post(f"/sessions/{session_id}/resume", json={"budget": 150}))
    assert (resumed["status"], resumed["budget"]) == ("queued", 250)
    assert api.outcome(session_id) == api.outcome(api.search(dataset_id, budget=250)["id"])


def test_pauses_and_short_slices_change_nothing(api, dataset_id, settings, serve):
    calm = api.search(dataset_id, budget=1500)["id"]
    sliced = serve(settings, slice_seconds=0.001)
    session_id = sliced.start(sliced.upload(), label="segment", budget=1500)
    for _ in range(4):
        paused = ok(sliced.post(f"/sessions/{session_id}/pause"))
        assert sliced.read(f"/sessions/{session_id}", wait=5) == paused
        ok(sliced.post(f"/sessions/{session_id}/resume"))
    assert sliced.outcome(session_id) == api.outcome(calm)
    for path, stretch in (("states", {"offset": 333, "limit": 400}), ("q-values", {})):
        page = sliced.read(f"/sessions/{session_id}/{path}", **stretch)
        assert page == api.read(f"/sessions/{calm}/{path}", **stretch)
        assert page["items"]


def test_the_search_can_be_inspected(api, dataset_id):
    session = api.search(dataset_id, budget=200)
    path = f"/sessions/{session['id']}"
    states = api.read(f"{path}/states", limit=1000)["items"]
    assert [state["evaluation"] for state in states] == list(range(1, 201))
    assert api.read(f"{path}/states", offset=200)["items"] == []
    keys = {state["key"] for state in states}
    assert {value["state"] for value in api.read(f"{path}/q-values")["items"]} <= keys
    open_keys = {state["key"] for state in api.read(f"{path}/open-list")["states"]}
    assert open_keys
    assert open_keys <= keys


def test_events_follow_a_search_to_its_end(api, dataset_id):
    session_id = api.start(dataset_id, **ENDLESS)
    seen = []
    with api.stream("GET", f"/sessions/{session_id}/events") as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        for line in stream.iter_lines():
            if line.startswith("data:"):
                seen.append(json.loads(line[5:]))
                if len({session["evaluations"] for session in seen}) == 3:
                    api.post(f"/sessions/{session_id}/pause")
    assert seen[-1]["status"] == "paused"
    assert seen[0]["evaluations"] < seen[-1]["evaluations"]


def test_deleting_a_running_session_ends_its_waits(api, dataset_id):
    session_id = api.start(dataset_id, **ENDLESS)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.get, f"/sessions/{session_id}?wait=100")
        eventually(lambda: api.read(f"/sessions/{session_id}")["evaluations"])
        ok(api.delete(f"/sessions/{session_id}"), 204)
        refused(waiting.result(30), 404)
    refused(api.delete(f"/sessions/{session_id}"), 404)


def test_sessions_are_listed_by_dataset_and_status(api):
    dataset_id = api.upload()
    done = api.search(dataset_id)
    paused = api.start(dataset_id, **ENDLESS)
    api.post(f"/sessions/{paused}/pause")
    assert ok(api.patch(f"/sessions/{paused}", json={"name": "Later"}))["name"] == "Later"
    listed = api.read("/sessions", dataset_id=dataset_id)["items"]
    assert [session["id"] for session in listed] == [paused, done["id"]]
    assert api.read("/sessions", dataset_id=dataset_id, status="finished")["items"] == [done]
