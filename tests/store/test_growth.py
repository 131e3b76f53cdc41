"""A version stores what changed, and one that nothing uses can be deleted."""

import sqlalchemy as sa

from clustune.store.schema import version_parts
from tests.calls import customers, ok, refused


def stored_bytes(store):
    with store.read() as db:
        return db.scalar(sa.select(sa.func.sum(sa.func.length(version_parts.c.data))))


def append(api, path, rows):
    ok(api.post(f"{path}/rows", json={"rows": rows}), 201)


def test_appends_and_changes_of_a_column_do_not_copy_the_table(settings, store, serve):
    api, rows = serve(settings), customers(21_000)
    path = f"/datasets/{api.upload(rows[:20_000])}"
    table = stored_bytes(store)
    for start in range(20_000, 21_000, 50):
        append(api, path, rows[start : start + 50])
    appended = stored_bytes(store)
    assert appended < 1.5 * table
    ok(api.patch(path, json={"columns": {"height": {"used": False}}}))
    assert stored_bytes(store) == appended
    ok(api.patch(path, json={"columns": {"age": {"kind": "category"}}}))
    assert appended < stored_bytes(store) < appended + table / 3
    rows = [row | {"age": str(row["age"])} for row in rows]
    assert api.read(f"{path}/rows", offset=19_990, limit=2000)["rows"] == rows[19_990:]


def test_unused_versions_are_deleted_and_the_others_stay_whole(settings, store, serve):
    api, first, second = serve(settings), customers(3000), customers(3010, seed=1)
    path = f"/datasets/{(dataset_id := api.upload(first))}"
    session_id = api.search(dataset_id, budget=5)["id"]
    ok(api.post(f"{path}/versions", json={"rows": second[:3000]}), 201)
    append(api, path, second[3000:])
    both = stored_bytes(store)
    assert "latest" in refused(api.delete(f"{path}/versions/3"), 409)
    assert "session" in refused(api.delete(f"{path}/versions/1"), 409)

    ok(api.delete(f"{path}/versions/2"), 204)
    assert [each["version"] for each in api.read(f"{path}/versions")["items"]] == [3, 1]
    refused(api.get(f"{path}/rows?version=2"), 404)
    refused(api.delete(f"{path}/versions/2"), 404)
    assert not ok(api.post(f"/sessions/{session_id}/refresh"), 201)["same_rows"]
    refused(api.delete(f"{path}/versions/1"), 409)

    ok(api.delete(f"/sessions/{session_id}"), 204)
    wanted = {"dataset_id": dataset_id, "dataset_version": 1, "label": "segment", "budget": 1}
    evaluation = ok(api.post("/evaluations", json=wanted | {"folds": 2}), 201)["id"]
    refused(api.delete(f"{path}/versions/1"), 409)
    ok(api.delete(f"/evaluations/{evaluation}"), 204)
    ok(api.delete(f"{path}/versions/1"), 204)
    assert stored_bytes(store) < 0.6 * both
    assert api.read(f"{path}/rows", limit=10_000)["rows"] == second
    ok(api.delete(path), 204)
    assert stored_bytes(store) is None
