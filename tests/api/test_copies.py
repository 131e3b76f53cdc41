import json

import pytest

from tests.calls import customers, ok, refused


def imported(api, session_id):
    file = api.get(f"/sessions/{session_id}/export").content
    return file, f"/imports/{ok(api.post('/imports', content=file), 201)['id']}/copy"


def told(api, session_id):
    best = api.read(f"/sessions/{session_id}/best", wait=170)
    clusters = [(each["id"], each["name"], each["note"]) for each in best["clusters"]]
    orders = [each["text"] for each in api.read(f"/sessions/{session_id}/orders")["orders"]]
    return api.assignments(best["id"]), clusters, orders


def test_the_same_rows_give_the_same_clustering_with_its_names_notes_and_orders(api):
    session = api.start_rating(api.upload(), k=7, name="Spring")
    for said in ({"remark": "merge", "other": 1, "cluster": 0}, {"remark": "split", "cluster": 2}):
        ok(api.say(session, kind="cluster", clustering_id=api.proposal(session)["id"], **said), 201)
    ok(api.say(session, clustering_id=api.proposal(session)["id"], rating=4), 201)
    best = api.read(f"/sessions/{session}/best", wait=170)["id"]
    naming = {"name": "Regulars", "note": "Write in May"}
    ok(api.patch(f"/clusterings/{best}/clusters/0", json=naming))
    file, path = imported(api, session)
    assert b"Regulars" not in file

    copy = ok(api.post(path, json={"dataset_id": api.upload()}), 201)
    assert (copy["name"], copy["answers"]) == ("Spring", 3)
    assignments, clusters, orders = told(api, copy["id"])
    assert (assignments, clusters, orders) == told(api, session)
    assert (0, *naming.values()) in clusters
    assert "Keep the merged cluster" in orders
    later = api.assignments(api.proposal(copy["id"])["id"])
    assert [each == 0 for each in later] == [each == 0 for each in assignments]


@pytest.mark.parametrize(
    "options", [{"clusterer": "knn_graph"}, {"representations": [{"kind": "pca"}], "k": 9}]
)
def test_any_clusterer_and_representation_is_copied(api, dataset_id, options):
    session = api.search(dataset_id, **options)["id"]
    copy = ok(api.post(imported(api, session)[1], json={"dataset_id": api.upload()}), 201)
    assert told(api, copy["id"]) == told(api, session)


def test_one_other_cell_keeps_the_seal_shut(api, dataset_id):
    file, path = imported(api, api.search(dataset_id)["id"])
    rows = customers()
    rows[7]["spend"] += 0.01
    assert "very rows" in refused(api.post(path, json={"dataset_id": api.upload(rows)}), 409)
    bare = ok(api.post("/imports", json=json.loads(file) | {"sealed": None}), 201)["id"]
    assert "reuse" in refused(
        api.post(f"/imports/{bare}/copy", json={"dataset_id": dataset_id}), 409
    )
