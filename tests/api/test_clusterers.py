"""Each clusterer, strategy and metric, from the request to the prediction."""

import numpy as np
import pytest
from sklearn import metrics

from tests.calls import customers, ok, refused
from tests.engine.by_feedback.rig import rival_groupings

GRAPHS = ["nearest_neighbour", "mutual_neighbour", "knn_graph"]


def rings(count=150, seed=0):
    """Synthetic rows on two rings, beside a column of noise."""
    rng = np.random.default_rng(seed)
    rows = []
    for row, angle in enumerate(np.linspace(0, 2 * np.pi, count, endpoint=False)):
        radius = rng.normal(3 if row % 3 else 1, 0.03)
        x, y, ring = radius * np.cos(angle), radius * np.sin(angle), "outer" if row % 3 else "inner"
        rows.append({"x": x, "y": y, "noise": rng.random(), "ring": ring})
    return rows


def predict(api, clustering_id, rows, **params):
    return ok(api.post(f"/clusterings/{clustering_id}/predict", json={"rows": rows}, params=params))


@pytest.fixture(scope="module")
def rings_id(api):
    return api.upload(rings())


@pytest.mark.parametrize("clusterer", GRAPHS)
def test_a_graph_parts_two_rings_and_places_new_rows(api, rings_id, clusterer):
    best = api.search(rings_id, label="ring", clusterer=clusterer)["best"]
    assert best["reward"] == pytest.approx(1)
    new = rings(60, seed=1)
    clusters = predict(api, best["id"], new)["clusters"]
    assert metrics.adjusted_rand_score([row["ring"] for row in new], clusters) == 1


def test_kmeans_cannot_part_two_rings(api, rings_id):
    assert api.search(rings_id, label="ring")["best"]["reward"] < 0.5


@pytest.mark.parametrize(
    "options",
    [
        *({"clusterer": each} for each in ("split_merge", *GRAPHS)),
        {"strategy": "hill_climbing", "budget": 300},
        {"strategy": "density"},
        {"metric": "euclidean"},
        {"metric": "minkowski", "p": 3.5},
    ],
    ids=lambda options: next(iter(options.values())),
)
def test_a_label_is_learned_and_both_classifiers_label_new_rows(api, dataset_id, options):
    best = api.search(dataset_id, **options)["best"]
    assert best["reward"] > 0.5
    assert predict(api, best["id"], customers())["clusters"] == api.assignments(best["id"])
    new = customers(seed=1)
    for classifier in ("ncc", "1nn"):
        labels = predict(api, best["id"], new, classifier=classifier)["labels"]
        assert metrics.accuracy_score([row["segment"] for row in new], labels) > 0.8


@pytest.mark.parametrize("clusterer", ["split_merge", *GRAPHS])
def test_ratings_steer_each_clusterer(api, clusterer):
    """Two simulated analysts want different groupings of one table, and each gets their own."""
    columns, groupings = rival_groupings(ks=(2, 2), rows=160)
    rows = [{column.name: column.values[row] for column in columns} for row in range(160)]
    dataset_id = api.upload(rows)
    for wanted in groupings:
        session_id = api.start(dataset_id, clusterer=clusterer, k=2)
        for _ in range(4):
            shown = api.proposal(session_id)["id"]
            score = metrics.adjusted_rand_score(wanted, api.assignments(shown))
            ok(api.say(session_id, clustering_id=shown, rating=round(1 + 4 * max(score, 0))), 201)
        best = api.wait(session_id, "awaiting_feedback")["best"]["id"]
        assert metrics.adjusted_rand_score(wanted, api.assignments(best)) > 0.9
        assert predict(api, best, rows)["clusters"] == api.assignments(best)


def test_splintering_wins_no_reward(api, rings_id):
    options = {"clusterer": "nearest_neighbour", "columns": ["x", "y"]}
    whole, splintered = (
        api.search(rings_id, label="ring", threshold=threshold, **options)["best"]
        for threshold in (0.1, 0.001)
    )
    assert (len(whole["clusters"]), whole["reward"]) == (2, pytest.approx(1))
    count, labels = len(splintered["clusters"]), [row["ring"] for row in rings()]
    purity = metrics.homogeneity_score(labels, api.assignments(splintered["id"]))
    assert count > 8
    assert purity > 0.5
    assert splintered["reward"] == pytest.approx(purity * np.log(2) / np.log(count), abs=1e-4)


def test_a_table_past_a_clusterers_limit_is_refused(api):
    wanted = {"dataset_id": api.upload(rings(5_001)), "label": "ring", "clusterer": "knn_graph"}
    for path in ("/sessions", "/evaluations"):
        assert "at most 5,000 rows" in refused(api.post(path, json=wanted), 422)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"metric": "minkowski"}, "needs `p`"),
        ({"metric": "minkowski", "p": 0.5}, "greater than or equal to 1"),
        ({"p": 3}, "minkowski"),
        ({"threshold": 0.1}, "has no `threshold`"),
    ],
)
def test_options_that_do_not_fit_are_refused(api, dataset_id, options, cause):
    assert cause in refused(api.post("/sessions", json={"dataset_id": dataset_id} | options), 422)


def test_the_indices_equal_scikit_learns(api, dataset_id):
    session = api.search(dataset_id, metric="euclidean", columns=["spend", "visits", "height"])
    best, rows = api.read(f"/sessions/{session['id']}/best"), customers()
    values = np.array([[row[name] for name in best["weights"]] for row in rows])
    weighted = values / np.ptp(values, axis=0) * np.sqrt(list(best["weights"].values()))
    clusters, classes = api.assignments(best["id"]), [row["segment"] for row in rows]
    theirs = {
        "silhouette": metrics.silhouette_score(weighted, clusters),
        "davies_bouldin": metrics.davies_bouldin_score(weighted, clusters),
        "calinski_harabasz": metrics.calinski_harabasz_score(weighted, clusters),
        "adjusted_rand_index": metrics.adjusted_rand_score(classes, clusters),
        "normalized_mutual_information": metrics.normalized_mutual_info_score(classes, clusters),
    }
    assert {name: best["indices"][name] for name in theirs} == pytest.approx(theirs, rel=1e-4)
    leading = {cell["levels"][0]["level"] for cell in best["label"]["clusters"]}
    assert (best["label"]["name"], leading) == ("segment", set(classes))
