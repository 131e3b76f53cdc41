import pytest

from tests.api.test_clusterers import predict, rings
from tests.calls import customers, ok, refused

SIZES = ["small", "medium", "large"]
PRODUCTS = ["vehicle/car/hatchback", "vehicle/car/saloon", "vehicle/van", "animal/car/hatchback"]
ORDERED = {"kind": "ordered", "column": "size", "levels": SIZES}
TREE = {"kind": "tree", "column": "product"}


@pytest.fixture(scope="module")
def stock_id(api):
    rows = [
        {"size": SIZES[row % 3], "product": PRODUCTS[row % 4], "segment": "ab"[row % 2]}
        for row in range(24)
    ]
    return api.upload(rows)


def distances_from(api, clustering_id, column, value):
    query = {"query": {column: value}, "weights": "equal", "limit": 24}
    ranked = ok(api.post(f"/clusterings/{clustering_id}/ranking", json=query))["rows"]
    return {each["values"][column]: each["distance"] for each in ranked}


def test_polar_coordinates_let_kmeans_part_two_rings(api):
    polar = {"kind": "polar", "columns": ["x", "y"]}
    best = api.search(api.upload(rings()), label="ring", representations=[polar])["best"]
    assert best["reward"] == pytest.approx(1)
    assert max(best["weights"], key=best["weights"].get) == "radius(x, y)"
    new = rings(30, seed=1)
    assert predict(api, best["id"], new)["labels"] == [row["ring"] for row in new]


def test_principal_components_are_replayed_on_new_rows(api, dataset_id):
    best = api.search(dataset_id, representations=[{"kind": "pca", "components": 2}])["best"]
    assert set(best["weights"]) == {"PC1", "PC2", "channel"}
    assert predict(api, best["id"], customers(7))["clusters"] == api.assignments(best["id"])[:7]
    shown = {column["name"] for column in api.read(f"/clusterings/{best['id']}")["columns"]}
    assert {"spend", "visits"} <= shown


@pytest.mark.parametrize(
    ("representation", "levels", "expected"),
    [(ORDERED, SIZES, [0, 0.5, 1]), (TREE, PRODUCTS, [0, 1 / 3, 2 / 3, 1])],
)
def test_nearer_levels_are_closer(api, stock_id, representation, levels, expected):
    column = representation["column"]
    best = api.search(stock_id, columns=[column], representations=[representation])["best"]
    found = distances_from(api, best["id"], column, levels[0])
    assert [found[level] for level in levels] == pytest.approx(expected)
    new = [{column: levels[0]}, {column: "vehicle/car/estate"}]
    assert predict(api, best["id"], new)["unseen"] == {column: [1]}


@pytest.mark.parametrize(
    ("representations", "cause"),
    [
        ([ORDERED | {"levels": SIZES[:2]}], "lacks 'large'"),
        ([TREE | {"separator": ">"}], "not a tree"),
        ([TREE | {"column": "segment"}], "not among the columns"),
        ([TREE, TREE], "twice"),
        ([{"kind": "polar", "columns": ["size", "product"]}], "needs a number column"),
        ([{"kind": "pca"}], "pca takes 2"),
    ],
)
def test_a_representation_that_does_not_fit_is_refused(api, stock_id, representations, cause):
    wanted = {"dataset_id": stock_id, "label": "segment", "representations": representations}
    assert cause in refused(api.post("/sessions", json=wanted), 422)
