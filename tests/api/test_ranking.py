import numpy as np
import pytest

from tests.calls import customers, ok, refused

TABLE_1 = [(1.9, 1.7), (2.1, 2.1), (2.6, 3.0), (2.2, 2.5), (1.8, 2.0)]
"""Of Chowdhary's lecture "Machine Learning (Clustering Algorithms)"."""
QUERY = {"query": {"A1": 2.5, "A2": 2.9}, "scaled": False}


@pytest.fixture(scope="module")
def path(api):
    return f"/datasets/{api.upload([{'A1': x, 'A2': y} for x, y in TABLE_1])}/ranking"


def test_the_lectures_table_2(api, path):
    ranked = ok(api.post(path, json=QUERY | {"p": 2}))["rows"]
    assert [each["row"] + 1 for each in ranked] == [3, 4, 2, 5, 1]
    distances = [each["distance"] for each in ranked]
    assert distances == pytest.approx([0.141, 0.500, 0.894, 1.140, 1.341], abs=1e-3)


@pytest.mark.parametrize("p", [1, 3.5, 400])
def test_any_exponent_gives_minkowskis_distance(api, path, p):
    gaps = np.abs(np.array(TABLE_1[0]) - (2.5, 2.9))
    farthest = ok(api.post(path, json=QUERY | {"p": p}))["rows"][-1]
    assert farthest["distance"] == pytest.approx(np.linalg.norm(gaps, p), rel=1e-4)


def test_learned_weights_bring_rows_of_the_same_class_nearer(api, dataset_id):
    path = f"/clusterings/{api.search(dataset_id)['best']['id']}/ranking"

    def alike(query, weights):
        ranked = ok(api.post(path, json={"query": query, "weights": weights, "limit": 40}))["rows"]
        return np.mean([each["values"]["segment"] == query["segment"] for each in ranked])

    leads = [alike(query, "learned") - alike(query, "equal") for query in customers(9, seed=1)]
    assert np.mean(leads) > 0.1


def test_a_table_of_one_row_can_be_ranked(api):
    path = f"/datasets/{api.upload([{'A1': 2.5, 'A2': 1.9}])}/ranking"
    (only,) = ok(api.post(path, json=QUERY | {"columns": ["A1", "A2"]}))["rows"]
    assert only["distance"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({}, "either `query`"),
        ({"query": {"A1": 1}}, "A2"),
        ({"query": {"A1": 1, "A2": "many"}}, "many"),
        ({"row": 0, "columns": ["A3"]}, "A3"),
        ({"row": 0, "p": 0.5}, "greater than or equal to 1"),
    ],
)
def test_a_bad_query_is_refused(api, path, query, cause):
    assert cause in refused(api.post(path, json=query), 422)
