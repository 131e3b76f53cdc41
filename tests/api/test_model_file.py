import pytest

from clustune.model import Model
from tests.api.test_clusterers import predict
from tests.calls import customers, ok, refused

CHANNELS = {"kind": "ordered", "column": "channel", "levels": ["shop", "phone", "web"]}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"clusterer": "knn_graph", "metric": "minkowski", "p": 3},
        {"representations": [{"kind": "polar", "columns": ["age", "height"]}, {"kind": "pca"}]},
        {"representations": [CHANNELS]},
    ],
)
def test_the_file_answers_as_the_server_does(api, dataset_id, options):
    best = api.search(dataset_id, **options)["best"]
    named = best["clusters"][1]["id"]
    ok(api.patch(f"/clusterings/{best['id']}/clusters/{named}", json={"name": "Regulars"}))
    answer = api.get(f"/clusterings/{best['id']}/model")
    assert answer.headers["content-disposition"].endswith('.json"')
    model = Model(answer.content)
    assert model.weights == pytest.approx(best["weights"])
    assert model.names[named] == "Regulars"
    rows = customers(30, seed=1)
    rows += [rows[0] | odd for odd in ({"channel": "pigeon"}, {"spend": 1e9}, {"visits": None})]
    assert model.predict(rows).model_dump(mode="json") == predict(api, best["id"], rows)


def test_only_a_graph_clusterers_file_holds_the_training_rows(api, dataset_id):
    plain, graph = (
        api.read(f"/clusterings/{api.search(dataset_id, clusterer=each)['best']['id']}/model")
        for each in ("kmeans", "nearest_neighbour")
    )
    assert plain["members"] is None
    assert len(graph["members"]["numbers"]) == 120
    refused(api.get("/clusterings/nothing/model"), 404)
