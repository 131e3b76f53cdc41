import csv
import gzip
import io
from collections import Counter

import pyarrow.parquet
import pytest

from tests.calls import customers, ok, refused


@pytest.fixture(scope="module")
def best(api, dataset_id):
    return api.read(f"/sessions/{api.search(dataset_id)['id']}/best")


def test_a_clustering_explains_itself_in_the_tables_terms(api, best):
    rows, assigned = customers(), api.assignments(best["id"])
    assert api.read(f"/clusterings/{best['id']}") == best
    assert {cluster["id"]: cluster["size"] for cluster in best["clusters"]} == Counter(assigned)
    spend = next(column for column in best["columns"] if column["name"] == "spend")
    for cluster, cell in zip(best["clusters"], spend["clusters"], strict=True):
        own = [row["spend"] for row, at in zip(rows, assigned, strict=True) if at == cluster["id"]]
        assert cell["mean"] == pytest.approx(sum(own) / len(own))
        assert cluster["description"]
        for example in cluster["typical"] + cluster["borderline"]:
            assert assigned[example["row"]] == cluster["id"]
            assert example["values"] == rows[example["row"]]
    assert best["view"]["clusters"] == [assigned[row] for row in best["view"]["rows"]]
    assert best["indices"]["purity"] > 0.8


def test_any_two_clusterings_of_a_table_can_be_compared(api, dataset_id, best):
    path = f"/clusterings/{best['id']}"
    assert api.read(path, against=best["id"])["comparison"]["moved_rows"] == 0
    other = api.search(dataset_id, columns=["age", "height"])["best"]["id"]
    comparison = api.read(path, against=other)["comparison"]
    pairs = Counter(zip(api.assignments(other), api.assignments(best["id"]), strict=True))
    assert {(flow["before"], flow["after"]): flow["rows"] for flow in comparison["flows"]} == pairs
    foreign = api.search(api.upload(customers(seed=1)))["best"]["id"]
    assert "other rows" in refused(api.get(path, params={"against": foreign}), 422)


def test_names_follow_a_cluster_to_later_clusterings_only(api):
    session = api.search(dataset_id := api.upload())
    session_id = session["id"]

    def later():
        """A later clustering, in which cluster 0 has the same rows."""
        ok(api.post(f"/datasets/{dataset_id}/rows", json={"rows": customers(3, seed=1)}), 201)
        return ok(api.post(f"/sessions/{session_id}/refresh"), 201)["after_id"]

    def change(clustering_id, **fields):
        return ok(api.patch(f"/clusterings/{clustering_id}/clusters/0", json=fields))

    def named(clustering_id):
        cluster = api.read(f"/clusterings/{clustering_id}")["clusters"][0]
        return cluster["name"], cluster["note"]

    first = session["best"]["id"]
    change(first, name="Regulars")
    assert change(first, note="Call them")["name"] == "Regulars"
    second = later()
    assert named(second) == ("Regulars", "Call them")
    change(second, name="Lapsed", note=None)
    assert named(later()) == ("Lapsed", None)
    assert named(first) == ("Regulars", "Call them")
    assert api.read(f"/sessions/{session_id}")["best"]["clusters"][0]["name"] == "Lapsed"
    refused(api.patch(f"/clusterings/{first}/clusters/77", json={"name": "x"}), 404)


def test_a_clusters_rows_are_paged(api, best):
    cluster = best["clusters"][1]
    path = f"/clusterings/{best['id']}/clusters/{cluster['id']}/rows"
    members = [row for row, at in enumerate(api.assignments(best["id"])) if at == cluster["id"]]
    page = api.read(path, offset=2, limit=5)
    assert page["total"] == len(members)
    assert [each["row"] for each in page["rows"]] == members[2:7]
    assert [each["values"] for each in page["rows"]] == [customers()[row] for row in members[2:7]]
    assert api.read(path, order="distance")["rows"][0]["row"] == cluster["typical"][0]["row"]


def test_exports_hold_the_rows_and_the_profiles(api, dataset_id):
    clustering_id = api.search(dataset_id)["best"]["id"]
    path, assigned = f"/clusterings/{clustering_id}", api.assignments(clustering_id)
    for cluster in (0, 1):
        api.patch(f"{path}/clusters/{cluster}", json={"name": "=1+1"})
    response = api.get(f"{path}/export")
    assert response.headers["content-disposition"].endswith('.csv"')
    lines = list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))
    assert [int(line["cluster"]) for line in lines] == assigned
    assert not any(line["cluster_name"].startswith("=") for line in lines)

    table = pyarrow.parquet.read_table(io.BytesIO(api.get(f"{path}/export?format=parquet").content))
    assert table["cluster_name"].to_pylist() == ["=1+1" if c < 2 else "Cluster 2" for c in assigned]
    assert table["spend"].to_pylist() == [row["spend"] for row in customers()]

    profiles = list(csv.DictReader(io.StringIO(api.get(f"{path}/profiles").text)))
    assert [int(line["size"]) for line in profiles] == [*map(assigned.count, range(3)), 120]
    assert float(profiles[-1]["age (mean)"]) == pytest.approx(sum(table["age"].to_pylist()) / 120)
    assert api.get(f"{path}/profiles?format=xlsx").content.startswith(b"PK")


def test_the_training_rows_are_assigned_as_they_were_stored(api, best):
    path, rows = f"/clusterings/{best['id']}", customers()
    file = api.get(f"{path}/export?format=parquet").content
    for sent in ({"json": {"rows": rows}}, {"files": {"file": ("rows.parquet", file)}}):
        predicted = ok(api.post(f"{path}/predict", params={"classifier": "1nn"}, **sent))
        assert predicted["clusters"] == api.assignments(best["id"])
        assert predicted["labels"] == [row["segment"] for row in rows]


def test_odd_new_rows_are_flagged_and_lacking_columns_named(api, best):
    path = f"/clusterings/{best['id']}/predict"
    usual = customers()[best["clusters"][0]["typical"][0]["row"]]
    rows = [usual, usual | {"channel": "pigeon"}, usual | {"spend": 1e9}]
    predicted = ok(api.post(path, json={"rows": rows}))
    assert predicted["unseen"] == {"channel": [1]}
    assert predicted["far"][::2] == [False, True]
    assert "visits" in refused(api.post(path, json={"rows": [{"spend": 1}]}), 422)


@pytest.mark.parametrize("packed", [bytes, gzip.compress])
def test_an_assigned_file_comes_back_with_its_clusters(api, best, packed):
    path = f"/clusterings/{best['id']}/predict"
    sent = "code,spend,visits,age,height,channel\n007,100,10,30,170,web\n008,220,4,30,170,shop\n"
    file = {"file": ("new.csv", packed(sent.encode()))}
    answer = api.post(path, files=file, params={"download": "csv"})
    lines = list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))
    assert [(line["code"], line["label"]) for line in lines] == [("007", "low"), ("008", "high")]
    assert [int(line["cluster"]) for line in lines] == ok(api.post(path, files=file))["clusters"]


def test_without_a_label_no_labels_are_predicted(api, dataset_id):
    shown = api.proposal(api.start_rating(dataset_id))["id"]
    predicted = ok(api.post(f"/clusterings/{shown}/predict", json={"rows": customers()}))
    assert predicted["clusters"] == api.assignments(shown)
    assert "labels" not in predicted


def test_rows_are_ranked_by_distance_to_a_query(api, best):
    points = api.upload([{"x": x, "y": y} for x, y in [(9, 1), (3, 4), (1, 1), (6, 8)]])
    query = {"query": {"x": 0, "y": 0}, "p": 2, "scaled": False, "limit": 3}
    ranked = ok(api.post(f"/datasets/{points}/ranking", json=query))["rows"]
    assert [each["row"] for each in ranked] == [2, 1, 0]
    assert ranked[1] == {"row": 1, "distance": pytest.approx(5), "values": {"x": 3, "y": 4}}

    path = f"/clusterings/{best['id']}/ranking"
    learned = ok(api.post(path, json={"row": 7}))["rows"]
    assert (learned[0]["row"], learned[0]["distance"]) == (7, 0)
    assert learned != ok(api.post(path, json={"row": 7, "weights": "equal"}))["rows"]
    assert "no row 120" in refused(api.post(path, json={"row": 120}), 422)
