import json
from functools import reduce
from operator import getitem

import pytest

from clustune.ops.reuse.session_format import MOST_BYTES
from tests.api.test_reuse import rate
from tests.calls import customers, ok, refused


@pytest.fixture(scope="module")
def exported(api, dataset_id):
    session_id = api.search(dataset_id, name="spring")["id"]
    best = api.read(f"/sessions/{session_id}/best")["id"]
    ok(api.say(session_id, clustering_id=best, rating=5), 201)
    return api.get(f"/sessions/{session_id}/export").content


def changed(exported, path, value):
    document = json.loads(exported)
    *parents, last = [int(part) if part.isdigit() else part for part in path.split(".")]
    reduce(getitem, parents, document)[last] = value
    return json.dumps(document)


def test_another_server_reuses_a_file(exported, settings, serve):
    api = serve(settings)
    imported = ok(api.post("/imports", files={"file": ("session.json", exported)}), 201)
    assert (imported["name"], imported["label"], imported["k"]) == ("spring", "segment", 3)
    assert api.read("/imports")["items"] == [api.read(f"/imports/{imported['id']}")] == [imported]
    dataset_id = api.upload(customers(seed=1))
    (offered,) = api.read(f"/datasets/{dataset_id}/reusable", label="segment")["items"]
    assert (offered["id"], offered["kind"]) == (imported["id"], "import")

    session_id = api.start(dataset_id, label="segment", budget=1, reuse=imported["id"])
    ok(api.delete(f"/imports/{imported['id']}"), 204)
    session = api.wait(session_id)
    assert (session["reused"]["source_kind"], session["reused"]["answers"]) == ("import", 1)
    assert api.read(f"/sessions/{session_id}/best")["indices"]["purity"] > 0.85
    refused(api.get(f"/imports/{imported['id']}"), 404)
    refused(api.delete(f"/imports/{imported['id']}"), 404)


def test_a_retried_import_is_kept_once(api, exported):
    key = {"Idempotency-Key": "import-once"}
    first, second = (ok(api.post("/imports", content=exported, headers=key), 201) for _ in "12")
    assert first == second
    refused(api.post("/imports", content=changed(exported, "name", "other"), headers=key), 422)


def test_a_file_names_no_row_person_or_rare_value(api):
    rows = [row | {"email": f"person{at}@example.org"} for at, row in enumerate(customers())]
    rows[7] |= {"channel": "carrier pigeon", "spend": 987654.32}
    session_id = api.start_rating(api.upload(rows))
    shown = api.proposal(session_id)["id"]
    ok(api.patch(f"/clusterings/{shown}/clusters/0", json={"name": "Suspects", "note": "Ring"}))
    ok(api.say(session_id, clustering_id=shown, rating=3, analyst="first.last"), 201)
    ok(api.say(session_id, kind="rows", first=7, second=9, together=False), 201)
    rate(api, session_id, 2)
    text = api.get(f"/sessions/{session_id}/export").text
    for secret in ("example.org", "pigeon", "98765", "Suspects", "Ring", "first.last", "middle"):
        assert secret not in text
    experience = json.loads(text)["experience"]
    assert {answer["kind"] for answer in experience["answers"]} == {"Stars"}
    spend = experience["space"]["numbers"][0]
    assert not {spend["low"], spend["median"]} & {row["spend"] for row in rows}
    ok(api.post("/imports", content=text), 201)


def test_clusters_too_small_to_hide_their_rows_are_not_exported(api):
    session_id = api.search(api.upload(customers(9)), k=6, budget=5)["id"]
    assert "fewer than 5 rows" in refused(api.get(f"/sessions/{session_id}/export"), 409)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("kind", "model", "no session file"),
        ("format", 3, "Upgrade"),
        ("format", "1", "`format`"),
        ("script", "x", "`script`"),
        ("experience.p", float("nan"), "not JSON"),
        ("experience.states", [], "`experience.states`"),
        ("experience.states.0.weights", [1], "5 weights"),
        ("experience.states.0.weights.0", -1, "weights"),
        ("experience.states.0.centres.1", [0.5], "centres"),
        ("experience.states.0.centres.0.0", 1e300, "centres"),
        ("experience.states.0.ids", [0, 0, 1], "distinct id"),
        ("experience.answers.0.rating", 6, "rating"),
        ("experience.answers.0.kind", "__class__", "answers"),
        ("experience.space.numbers.0.span", 0, "positive span"),
        ("experience.space.numbers.0.low", "inf", "finite"),
        ("experience.space.numbers.0.name", "visits", "distinct name"),
    ],
)
def test_a_damaged_file_is_refused_with_the_place(api, exported, path, value, message):
    before = api.read("/imports")["total"]
    assert message in refused(api.post("/imports", content=changed(exported, path, value)), 422)
    assert api.read("/imports")["total"] == before


@pytest.mark.parametrize("content", [b"", b"a,b\n1,2\n", b"\x80\x04\x95", b"[]", b"[" * 5_000])
def test_other_files_are_refused(api, content):
    assert "/export" in refused(api.post("/imports", content=content), 422)


def test_oversized_files_are_refused(api, exported):
    for content in (
        b" " * (MOST_BYTES + 1) + exported,
        changed(exported, "experience.answers", [{}] * 300_000),
        changed(exported, "experience.answers", [0] * 300_000),
    ):
        assert "at most" in refused(api.post("/imports", content=content), 413)
    wrong = changed(exported, "experience.states.0.weights", ["x"] * 1_000_000)
    assert "`weights.0`" in refused(api.post("/imports", content=wrong), 422)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("experience.states.0.weights", [0] * 5),
        ("experience.states.0.centres", [[-10] * 8] * 3),
        ("experience.states.0.q_values", {"sharpen": 1e9, "unknown": -1e9}),
        ("experience.states.0.ids", [999_999, 5, 0]),
        ("experience.answers.0.clustering.centres", [[10] * 8] * 3),
        ("experience.action_advantages", {"sharpen": [1e9, 0]}),
        ("experience.column_advantages", {"age": 1e9}),
        ("experience.space.numbers.0.span", 1e308),
        ("experience.space.numbers.0.span", 5e-324),
        ("experience.space.categories.0.levels", ["a\0", "a\0", None]),
        ("experience.space.inputs", {"a\0": "date"}),
    ],
)
def test_a_valid_file_of_nonsense_does_not_break_a_search(api, dataset_id, exported, path, value):
    imported = ok(api.post("/imports", content=changed(exported, path, value)), 201)["id"]
    session_id = api.start(dataset_id, label="segment", budget=50, reuse=imported)
    best = api.wait(session_id)["best"]
    assert len(best["clusters"]) == 3
    ok(api.say(session_id, clustering_id=best["id"], rating=4), 201)
    api.wait(session_id, "awaiting_feedback")
    assert api.get(f"/sessions/{session_id}/export").status_code == 200
    api.read(f"/datasets/{dataset_id}/reusable")
