"""What a session's rows take in memory changes nothing of its results."""

import pytest

from clustune.ops.datasets import datasets, problems, storage
from clustune.ops.results import explanations, predictions
from clustune.ops.sessions import sessions
from clustune.schemas.predictions import ClusteringRankingQuery
from clustune.schemas.sessions import NewSession
from tests.calls import customers
from tests.ops.sessions.test_search import settle


@pytest.fixture
def database():
    return "sqlite"


def upload(service):
    rows = [row | {"since": f"2020-01-{at % 28 + 1:02}"} for at, row in enumerate(customers())]
    rows[5]["spend"] = None
    return datasets.create(service, storage.Upload(rows)).id


def start(service, dataset_id, **options):
    wanted = NewSession(dataset_id=dataset_id, label="segment", budget=40, **options)
    return sessions.create(service, wanted).id


def problem_of(service, session_id):
    return problems.load(service, sessions.standing(service, session_id).problem_id)


def seen(service, session_id):
    best = settle(service, session_id).best.id
    shown = explanations.clustering(service, best)
    ranking = predictions.rank_by_clustering(service, best, ClusteringRankingQuery(row=5))
    labels = predictions.predict(service, best, storage.Upload([ranking.rows[1].values]), "1nn")
    return shown.weights, shown.clusters, shown.columns, ranking, labels["labels"]


def test_sessions_on_the_same_columns_share_them(service):
    dataset_id = upload(service)
    first, second = start(service, dataset_id, k=5), start(service, dataset_id)
    assert problem_of(service, first).points is problem_of(service, second).points
    assert seen(service, second) == seen(service, start(service, upload(service)))


@pytest.mark.parametrize(
    "options",
    [
        {"columns": ["spend", "age"]},
        {"kinds": {"age": "category"}},
        {"representations": [{"kind": "polar", "columns": ["spend", "age"]}]},
    ],
)
def test_a_session_that_reads_the_table_otherwise_is_not_given_another_ones_rows(service, options):
    dataset_id = upload(service)
    plain, other = start(service, dataset_id), start(service, dataset_id, **options)
    assert seen(service, other) == seen(service, start(service, upload(service), **options))
    service.forget({sessions.standing(service, plain).problem_id})
    assert seen(service, plain) == seen(service, start(service, upload(service)))


def test_numbers_kept_in_a_file_give_the_same_results(service, monkeypatch):
    in_memory = seen(service, start(service, upload(service)))
    monkeypatch.setattr(problems, "_MOST_CELLS_IN_MEMORY", 0)
    session_id = start(service, upload(service))
    assert "values" not in vars(problem_of(service, session_id).columns[0])
    assert seen(service, session_id) == in_memory
