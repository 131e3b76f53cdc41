"""Vectors, texts, sets and places, on synthetic tables whose groups only they can tell."""

import io
import json

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from sklearn.metrics import adjusted_rand_score

import clustune
from tests.calls import ok, refused

SUBJECTS = [
    ["refund", "invoice", "charged", "payment"],
    ["parcel", "courier", "late", "delivery"],
    ["password", "login", "locked", "account"],
    ["broken", "screen", "cracked", "repair"],
]
FILLERS = ["please", "help", "today", "thanks", "again", "really", "the", "my", "order", "week"]
OPTIONS = ["Oven", "Grill", "Wok", "Toaster", "Kettle", "Blender", "Mixer", "Steamer", "Fryer"]
# The first lies across the date line, and the second around a pole.
CITIES = [(-17, 180), (89, 0), (48, 2), (-23, -46)]
PLACE = {"kind": "place", "columns": ["lat", "lon"]}
WAYS = {
    "embedding": {"columns": ["embedding", "age", "channel"]},
    "note": {"columns": ["note", "age", "channel"]},
    "owns": {"columns": ["owns", "age", "channel"]},
    "place(lat, lon)": {"columns": ["lat", "lon", "age", "channel"], "representations": [PLACE]},
}


def tickets(count=400, seed=0):
    rng, middles = np.random.default_rng(seed), np.random.default_rng(99).normal(size=(4, 96))

    def ticket(group):
        vector = (middles[group] + 1.5 * rng.normal(size=96)) * rng.lognormal()
        words = [*rng.choice(SUBJECTS[group], 3, replace=False), *rng.choice(FILLERS, 5)]
        owns = [*OPTIONS[2 * group : 2 * group + 2], *OPTIONS[8:] * int(rng.integers(2))]
        north, east = CITIES[group] + rng.uniform(-1, 1, 2) * (1, 180 if group == 1 else 3)
        return {
            "embedding": vector.round(4).tolist(),
            "note": " ".join(rng.permutation(words)),
            "owns": ";".join(rng.permutation(owns[rng.random() < 0.2 :])),
            "lat": north,
            "lon": (east + 180) % 360 - 180,
            "age": int(rng.integers(18, 80)),
            "channel": str(rng.choice(["web", "shop", "phone"])),
            "segment": "abcd"[group],
        }

    return [ticket(row % 4) for row in range(count)]


def agreement(clusters):
    return adjusted_rand_score(np.arange(len(clusters)) % 4, clusters)


def assert_one_weight(model):
    blocks = [at for at, each in enumerate(model["space"]["numbers"]) if "block" in each]
    assert len(blocks) > 1
    for node in (model, *model["nodes"], *filter(None, [model["classifier"]])):
        assert len({node["weights"][at] for at in blocks}) == 1
        assert not {shape["feature"] for shape in node.get("shapes", ())} & set(blocks)


@pytest.fixture(scope="module")
def tickets_id(api):
    return api.upload(tickets())


@pytest.fixture(scope="module", params=WAYS)
def learned(request, api, tickets_id):
    return request.param, api.search(tickets_id, **WAYS[request.param])


def test_an_upload_finds_the_kinds(api, tickets_id):
    columns = {each["name"]: each for each in api.read(f"/datasets/{tickets_id}")["columns"]}
    found = {name: (columns[name]["kind"], columns[name]["used"]) for name in list(WAYS)[:3]}
    assert found == {"embedding": ("vector", True), "note": ("text", False), "owns": ("set", True)}
    assert columns["lat"]["longitude"] == "lon"


def test_a_label_is_learned_under_one_weight(api, learned):
    name, session = learned
    best = session["best"]
    assert agreement(api.assignments(best["id"])) > 0.95
    assert set(best["weights"]) == {name, "age", "channel"}
    assert sum(best["weights"].values()) == pytest.approx(1)
    assert max(best["weights"], key=best["weights"].get) == name
    assert_one_weight(api.read(f"/clusterings/{best['id']}/model"))


def test_the_model_file_predicts_as_the_server_does(api, learned):
    path, new = f"/clusterings/{learned[1]['best']['id']}", tickets(60, seed=1)
    new.append(new[0] | {"embedding": None, "note": None, "owns": None, "lat": None})
    served = ok(api.post(f"{path}/predict", json={"rows": new}))
    assert agreement(served["clusters"][:60]) > 0.9
    model = clustune.Model(api.get(f"{path}/model").content)
    assert model.predict(new).clusters == served["clusters"]
    assert model.weights == pytest.approx(learned[1]["best"]["weights"])


def test_a_session_file_starts_another_session(api, tickets_id, learned):
    name, session = learned
    file = api.get(f"/sessions/{session['id']}/export").raise_for_status().content
    assert not any(word.encode() in file for word in (*SUBJECTS[0], *OPTIONS))
    imported = ok(api.post("/imports", content=file), 201)
    again = api.search(tickets_id, budget=1, reuse=imported["id"], **WAYS[name])
    assert again["reused"]["columns_dropped"] == []
    assert agreement(api.assignments(again["best"]["id"])) > 0.95


def test_sql_is_refused_and_the_report_is_not(api, learned):
    name, path = learned[0], f"/clusterings/{learned[1]['best']['id']}"
    assert name in refused(api.get(f"{path}/sql", params={"dialect": "duckdb"}), 422)
    has_rules = "<h2>Rules</h2>" in api.get(f"{path}/report").raise_for_status().text
    assert has_rules == name.startswith("place")
    if not has_rules:
        assert name in refused(api.get(f"{path}/rules"), 409)


def test_a_refresh_keeps_the_clusters(api, learned):
    name, dataset_id = learned[0], api.upload(tickets(200))
    uses = {each: {"used": each in WAYS[name]["columns"]} for each in tickets(1)[0]}
    ok(api.patch(f"/datasets/{dataset_id}", json={"columns": uses}))
    session = api.search(dataset_id, **WAYS[name] | {"columns": None})
    ok(api.post(f"/datasets/{dataset_id}/rows", json={"rows": tickets(200, seed=2)}), 201)
    ok(api.post(f"/sessions/{session['id']}/refresh", json={}), 201)
    best = api.wait(session["id"])["best"]
    assert len(clusters := api.assignments(best["id"])) == 400
    assert agreement(clusters) > 0.95
    assert_one_weight(api.read(f"/clusterings/{best['id']}/model"))


@pytest.mark.parametrize("name", WAYS)
def test_five_ratings_of_a_simulated_analyst_find_the_groups(api, tickets_id, name):
    session_id = api.start_rating(tickets_id, k=4, **WAYS[name])
    for _ in range(5):
        shown = api.proposal(session_id)["id"]
        assert_one_weight(api.read(f"/clusterings/{shown}/model"))
        stars = 1 + round(4 * max(agreement(api.assignments(shown)), 0))
        ok(api.say(session_id, kind="rating", clustering_id=shown, rating=stars), 201)
    api.proposal(session_id)
    assert agreement(api.assignments(api.read(f"/sessions/{session_id}")["best"]["id"])) >= 0.9


@pytest.mark.parametrize("name", ["embedding", "note", "owns"])
def test_a_block_that_matters_moves_rows(api, tickets_id, name):
    best = api.search(tickets_id, label="channel", columns=[name, "age"], matters=[name])["best"]
    assert api.read(f"/clusterings/{best['id']}/influence")["columns"][name] >= 0.05
    assert_one_weight(api.read(f"/clusterings/{best['id']}/model"))


@pytest.mark.parametrize(
    ("name", "telling"),
    [("note", SUBJECTS), ("owns", [OPTIONS[at : at + 2] for at in range(0, 8, 2)])],
)
def test_clusters_are_described_by_their_own_terms(api, tickets_id, name, telling):
    best = api.search(tickets_id, **WAYS[name])["best"]
    shown, clusters = api.read(f"/clusterings/{best['id']}"), api.assignments(best["id"])
    (profile,) = (each for each in shown["columns"] if each["name"] == name)
    for cluster, cell in zip(shown["clusters"], profile["clusters"], strict=True):
        own = telling[clusters.index(cluster["id"]) % 4]
        assert {each["level"] for each in cell["levels"][: len(own)]} == set(own)
        assert any(term in cluster["description"] for term in own)


def test_vectors_in_a_cluster_are_more_alike_than_all_are(api, tickets_id):
    best = api.search(tickets_id, **WAYS["embedding"])["best"]
    shown = api.read(f"/clusterings/{best['id']}")
    profile = shown["columns"][0]
    assert profile["kind"] == "vector"
    assert all(cell["median"] > profile["overall"]["median"] + 0.2 for cell in profile["clusters"])
    assert all(each["description"].startswith("embedding of type") for each in shown["clusters"])


def test_vectors_are_compared_by_cosine(api):
    vectors = [[1, 0], [50, 1], [1, 1], [0, 3], [-2, 0], [-9, -1]]
    rows = [{"v": v, "segment": "ab"[at > 2]} for at, v in enumerate(vectors)]
    best = api.search(api.upload(rows))["best"]
    query = {"query": {"v": [7, 0]}, "weights": "equal", "limit": 6}
    ranked = ok(api.post(f"/clusterings/{best['id']}/ranking", json=query))["rows"]
    squares = np.square([each["distance"] for each in ranked])
    found = np.array([each["values"]["v"] for each in ranked])
    cosines = found[:, 0] / np.linalg.norm(found, axis=1)
    assert squares / squares.max() == pytest.approx((1 - cosines) / 2, abs=1e-4)
    wrong = api.post(f"/clusterings/{best['id']}/predict", json={"rows": [{"v": [1, 2, 3]}]})
    assert "have 2 numbers, but that of row 1 has 3" in refused(wrong, 422)


@pytest.mark.parametrize("file_format", ["parquet", "csv", "xlsx"])
def test_vectors_of_a_parquet_file_come_back_in_an_export(api, file_format):
    vectors = [[0.5, row, -1.0] if row else None for row in range(8)]
    table = pa.table({"v": pa.array(vectors, pa.list_(pa.float32())), "segment": ["a", "b"] * 4})
    parquet.write_table(table, file := io.BytesIO())
    sent = ok(api.post("/datasets", files={"file": ("v.parquet", file.getvalue())}), 201)
    path = f"/clusterings/{api.search(sent['id'])['best']['id']}/export"
    content = api.get(path, params={"format": file_format}).raise_for_status().content
    back = ok(api.post("/datasets", files={"file": (f"v.{file_format}", content)}), 201)
    assert [row["v"] for row in api.read(f"/datasets/{back['id']}/rows")["rows"]] == vectors


def test_kinds_can_be_changed(api):
    rows = [
        {"v": [row % 3, 1], "tags": "ab"[row % 2], "segment": "ab"[row % 2]} for row in range(9)
    ]
    path = f"/datasets/{api.upload(rows)}"
    kinds = {"v": {"kind": "category"}, "tags": {"kind": "set"}}
    changed = ok(api.patch(path, json={"columns": kinds}))
    assert [each["kind"] for each in changed["columns"]] == ["category", "set", "category"]
    assert json.loads(api.read(f"{path}/rows")["rows"][2]["v"]) == [2, 1]
    ok(api.patch(path, json={"columns": {"v": {"kind": "vector"}}}))
    assert api.read(f"{path}/rows")["rows"][2]["v"] == [2, 1]
    wrong = api.patch(path, json={"columns": {"tags": {"kind": "vector"}}})
    assert "row 1 has 'a'" in refused(wrong, 422)


def test_a_place_with_its_columns_swapped_is_refused(api, tickets_id):
    swapped = {"dataset_id": tickets_id, "representations": [PLACE | {"columns": ["lon", "lat"]}]}
    assert "'lon' is taken as a latitude" in refused(api.post("/sessions", json=swapped), 422)


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["Oven", "Grill", "Oven;Grill", "Wok;Oven", "Grill;Wok;Oven"], "set"),
        ([["Oven"], ["Grill"], ["Oven", "Grill"], ["Wok", "Oven"], ["Grill", "Wok"]], "set"),
        (["Portland, OR", "Salem, OR", "Portland, ME", "Salem, MA", "Boston, MA"], "category"),
        (["a|b", "a|b|c", "a|b|d", "a", "e|f"], "category"),
        ([[1, 2], [1, 2, 3.5], [4], [5, 6], [7, 8]], "category"),
    ],
)
def test_only_options_that_combine_are_sets(api, cells, kind):
    dataset_id = api.upload([{"cell": cell} for cell in cells * 6])
    assert api.read(f"/datasets/{dataset_id}")["columns"][0]["kind"] == kind
