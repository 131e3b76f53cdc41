import pytest

from tests.calls import FEATURES, customers, ok, refused


def rate(api, session_id, stars):
    return ok(api.say(session_id, clustering_id=api.proposal(session_id)["id"], rating=stars), 201)


def gains(api, session):
    return [point["reward"] for point in api.read(f"/sessions/{session['id']}/history")["points"]]


@pytest.fixture(scope="module")
def source(api, dataset_id):
    return api.search(dataset_id, name="spring", budget=200)


def test_the_first_evaluation_has_the_source_s_result(api, dataset_id, source):
    session = api.search(dataset_id, reuse=source["id"], budget=1, seed=5)
    assert api.assignments(session["best"]["id"]) == api.assignments(source["best"]["id"])
    reused = session["reused"]
    assert (reused["source_id"], reused["source_name"]) == (source["id"], "spring")
    assert reused["same_rows"]
    assert reused["columns_matched"] == FEATURES
    assert reused["states"] > 1
    assert min(reused["q_values"], reused["advantages"]) > 0


def test_nothing_is_reused_unasked(api, dataset_id, source):
    again = api.search(dataset_id, budget=200)
    assert again["reused"] is None
    assert api.outcome(again["id"])[:3] == api.outcome(source["id"])[:3]
    assert gains(api, again) == gains(api, source)


def test_new_rows_with_columns_added_dropped_and_reordered(api, source):
    rows = [
        {"shoe": at % 7} | {name: row[name] for name in reversed(row) if name != "height"}
        for at, row in enumerate(customers(150, seed=1))
    ]
    session = api.search(api.upload(rows), reuse=source["id"], budget=1)
    reused = session["reused"]
    assert (reused["columns_added"], reused["columns_dropped"]) == (["shoe"], ["height"])
    assert not reused["same_rows"]
    assert session["best"]["reward"] > 0.8 * source["best"]["reward"]
    old, new = (api.assignments(each["best"]["id"])[:120] for each in (source, session))
    assert sum(a == b for a, b in zip(old, new, strict=True)) > 100


@pytest.mark.parametrize(
    "options",
    [
        {"k": 2},
        {"k": 7},
        {"metric": "euclidean", "strategy": "paper"},
        {"clusterer": "split_merge"},
        {"clusterer": "knn_graph"},
    ],
    ids=str,
)
def test_with_other_options(api, dataset_id, source, options):
    best = api.search(dataset_id, reuse=source["id"], budget=20, **options)["best"]
    assert len(best["clusters"]) == options.get("k", len(best["clusters"]))
    assert best["reward"] > 0.3


def test_the_source_is_unchanged_and_may_be_deleted(api):
    old, new = api.upload(), api.upload(customers(seed=2))
    source = api.search(old)["id"]
    paths = [f"/sessions/{source}{part}" for part in ("", "/states", "/q-values", "/open-list")]
    before = [api.read(path) for path in paths]
    whole = api.search(new, reuse=source, budget=60)["id"]
    half = api.search(new, reuse=source, budget=3)["id"]
    assert [api.read(path) for path in paths] == before

    ok(api.delete(f"/datasets/{old}?force=true"), 204)
    ok(api.post(f"/sessions/{half}/resume", json={"budget": 57}))
    assert api.outcome(half) == api.outcome(whole)
    assert source in refused(api.post("/sessions", json={"dataset_id": new, "reuse": source}), 404)


def test_no_column_in_common(api, source):
    dataset_id = api.upload([{"x": at % 9, "y": at % 4} for at in range(30)])
    wanted = {"dataset_id": dataset_id, "k": 2, "reuse": source["id"]}
    assert "no column in common" in refused(api.post("/sessions", json=wanted), 422)
    assert api.read("/sessions", dataset_id=dataset_id)["total"] == 0


def test_answers_are_carried_and_those_on_rows_only_to_the_same_rows(api, dataset_id):
    source = api.start_rating(dataset_id)
    rate(api, source, 4)
    undone = rate(api, source, 1)["id"]
    ok(api.delete(f"/sessions/{source}/feedback/{undone}"))
    ok(api.say(source, kind="rows", first=0, second=3, together=True), 201)
    ok(api.say(source, kind="column", column="age", remark="ignore"), 201)
    for table, answers in ((dataset_id, 3), (api.upload(customers(seed=3)), 2)):
        session = api.wait(api.start_rating(table, reuse=source), "awaiting_feedback")
        used = [session["reused"][name] for name in ("answers", "states", "q_values", "advantages")]
        assert used == [answers, 1, 0, 0]
        assert session["best"]["weights"]["age"] == 0
    second_hand = api.start_rating(dataset_id, reuse=session["id"], k=4)
    assert api.wait(second_hand, "awaiting_feedback")["reused"]["answers"] == 2


def test_another_s_taste_does_not_pull_a_result_from_its_label(api, dataset_id, source):
    rated = api.start_rating(dataset_id)
    ok(api.say(rated, kind="column", column="spend", remark="ignore"), 201)
    rate(api, rated, 5)
    session = api.search(dataset_id, reuse=rated, budget=200)
    assert session["best"]["reward"] > source["best"]["reward"] - 0.05
    assert session["best"]["weights"]["spend"] > 0


def test_the_sessions_that_fit_come_best_first(settings, serve):
    api = serve(settings)
    own, twin = api.upload(), api.upload(customers(seed=1))
    unrelated = api.upload([{"x": at % 9, "segment": "ab"[at % 2]} for at in range(30)])
    api.search(unrelated)
    api.proposal(api.start_rating(own))
    rated = api.start_rating(own)
    rate(api, rated, 5)
    other_label = api.search(own, label="channel", columns=FEATURES[:4])["id"]
    elsewhere, here = api.search(twin)["id"], api.search(own)["id"]

    items = api.read(f"/datasets/{own}/reusable", label="segment")["items"]
    assert [item["id"] for item in items] == [here, elsewhere, other_label, rated]
    assert "may not suit" in items[2]["reasons"][-1]
    assert api.read(f"/datasets/{own}/reusable")["items"][0]["id"] == rated
    refused(api.get("/datasets/nothing/reusable"), 404)
