import gzip
import json

import pytest

from tests.calls import customers, ok, refused

CSV = b"id,price,city\n007,1.5,Oslo\n008,,Rome\n009,4,Oslo\n"
ROWS = [
    {"id": "007", "price": 1.5, "city": "Oslo"},
    {"id": "008", "price": None, "city": "Rome"},
    {"id": "009", "price": 4, "city": "Oslo"},
]


@pytest.mark.parametrize(
    "request_parts",
    [
        {"files": {"file": ("t.csv", CSV)}},
        {"files": {"file": ("t.csv.gz", gzip.compress(CSV))}},
        {"content": CSV, "headers": {"Content-Type": "text/csv"}},
        {"json": {"name": "t", "rows": ROWS}},
    ],
    ids=["form", "gzip", "body", "json"],
)
def test_rows_come_back_as_they_were_read(api, request_parts):
    dataset = ok(api.post("/datasets", **request_parts), 201)
    assert dataset["row_count"] == 3
    assert {"name": "price", "kind": "number", "missing": 1}.items() <= dataset["columns"][
        1
    ].items()
    assert api.read(f"/datasets/{dataset['id']}") == dataset
    assert api.read(f"/datasets/{dataset['id']}/rows")["rows"] == ROWS
    assert api.read(f"/datasets/{dataset['id']}/rows", offset=1, limit=1)["rows"] == ROWS[1:2]


@pytest.mark.parametrize("order", [("name", "rows"), ("rows", "name")])
def test_a_large_json_body_keeps_its_name_and_rows(api, order):
    parts = {"name": 'big "one"', "rows": [{"x": row, "text": "é" * 200} for row in range(3000)]}
    dataset = ok(api.post("/datasets", json={key: parts[key] for key in order}), 201)
    assert (dataset["name"], dataset["row_count"]) == ('big "one"', 3000)


def test_an_ambiguous_file_names_the_option_that_settles_it(api):
    file = {"file": ("t.csv", "city,n\nKöln,1\nBonn,2\n".encode("cp1252"))}
    problem = ok(api.post("/datasets", files=file), 422)
    assert problem["option"] == "encoding"
    assert "cp1252" in problem["choices"]
    for settled in (
        {"data": {"encoding": "cp1252"}},
        {"params": {"encoding": "cp1252"}},
        {"data": {"options": json.dumps({"encoding": "cp1252"})}},
    ):
        dataset = ok(api.post("/datasets", files=file, **settled), 201)
        assert api.read(f"/datasets/{dataset['id']}/rows")["rows"][0]["city"] == "Köln"


@pytest.mark.parametrize(
    ("request_parts", "cause"),
    [
        ({"files": {"file": ("t.csv", b"")}}, "empty"),
        ({"files": {"table": ("t.csv", CSV)}}, "no `file`"),
        ({"files": {"file": ("t.csv", CSV)}, "data": {"decimals": ","}}, "decimals"),
        ({"json": {"rows": []}}, "empty"),
        ({"json": {"name": "no rows"}}, "rows"),
        ({"content": b"{", "headers": {"Content-Type": "application/json"}}, "JSON"),
    ],
)
def test_a_bad_upload_is_refused_and_stores_nothing(api, request_parts, cause):
    before = api.read("/datasets")["total"]
    assert cause in refused(api.post("/datasets", **request_parts), 422)
    assert api.read("/datasets")["total"] == before


def test_overriding_columns_makes_a_version_and_leaves_sessions_theirs(api):
    dataset_id = api.upload()
    before = api.search(dataset_id)
    change = {"name": "renamed", "columns": {"age": {"used": False}, "visits": {"kind": "text"}}}
    changed = ok(api.patch(f"/datasets/{dataset_id}", json=change))
    assert (changed["name"], changed["version"]) == ("renamed", 2)
    assert api.read(f"/datasets/{dataset_id}", version=1)["columns"][2]["used"]
    after = api.search(dataset_id)
    assert set(after["best"]["weights"]) == {"spend", "height", "channel"}
    compared = api.read(f"/clusterings/{after['best']['id']}", against=before["best"]["id"])
    assert compared["comparison"]["against"] == before["best"]["id"]
    assert "no version 3" in refused(api.get(f"/datasets/{dataset_id}?version=3"), 404)


def test_lists_are_paged_newest_first(api):
    made = [api.upload(customers(6)) for _ in range(3)]
    first, second = (api.read("/datasets", offset=offset, limit=2) for offset in (0, 2))
    assert [each["id"] for each in first["items"] + second["items"]][:3] == made[::-1]
    assert first["total"] == second["total"] == api.read("/datasets", offset=9999)["total"]


def test_a_dataset_in_use_is_deleted_only_by_force(api):
    dataset_id = api.upload()
    done = api.search(dataset_id)
    running = api.start(dataset_id, label="segment", budget=1_000_000)
    assert "force=true" in refused(api.delete(f"/datasets/{dataset_id}"), 409)
    ok(api.delete(f"/datasets/{dataset_id}?force=true"), 204)
    for path in (
        f"/datasets/{dataset_id}/rows",
        f"/sessions/{running}",
        f"/clusterings/{done['best']['id']}/assignments",
    ):
        assert "deleted" in refused(api.get(path), 404)


def test_the_demo_can_be_rated(api):
    dataset = ok(api.post("/datasets/demo"), 201)
    assert len(api.proposal(api.start(dataset["id"]))["clusters"]) >= 2


MOSTLY_WORDS = [{"x": "many" if row % 3 else str(row % 4), "y": row % 7} for row in range(200)]


def test_a_kind_that_loses_values_is_taken_only_when_told_to(api):
    path = f"/datasets/{ok(api.post('/datasets', json={'rows': MOSTLY_WORDS}), 201)['id']}"
    change = {"columns": {"x": {"kind": "number"}}}
    problem = ok(api.patch(path, json=change), 422)
    assert "lose 133 of its 200 values" in problem["detail"]
    assert (problem["option"], api.read(path)["version"]) == ("accept_loss", 1)
    assert ok(api.patch(path, json=change | {"accept_loss": True}))["columns"][0]["missing"] == 133


@pytest.mark.parametrize(("path", "more"), [("/sessions", {}), ("/evaluations", {"folds": 2})])
def test_so_is_a_kind_for_one_session(api, path, more):
    dataset = ok(api.post("/datasets", json={"rows": MOSTLY_WORDS}), 201)
    wanted = {"dataset_id": dataset["id"], "label": "y", "kinds": {"x": "number"}, "k": 2}
    wanted |= {"budget": 5, **more}
    assert "lose 133 of its 200 values" in refused(api.post(path, json=wanted), 422)
    assert api.post(path, json=wanted | {"accept_loss": True}).is_success
