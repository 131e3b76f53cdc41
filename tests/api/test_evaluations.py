import numpy as np
import pytest
from scipy.stats import ttest_rel

from tests.calls import Api, customers, ok, refused
from tests.servers import eventually, server_thread

SMALL = {"label": "segment", "folds": 3, "budget": 40}
ENDLESS = {"folds": 2, "budget": 500_000}


def start(api, dataset_id, **options):
    """The path of a new evaluation."""
    wanted = {"dataset_id": dataset_id} | SMALL | options
    return f"/evaluations/{ok(api.post('/evaluations', json=wanted), 201)['id']}"


def finish(api, path):
    job = api.read(path, wait=170)
    assert (job["status"], job["done"]) == ("finished", job["total"]), job
    return job


def by_name(job):
    return {(each["contender"], each["measure"]): each for each in job["report"]["results"]}


def test_every_strategy_is_compared_with_equal_weights(api, dataset_id):
    strategies = ["adaptive", "paper", "hill_climbing", "density"]
    job = finish(api, start(api, dataset_id, strategies=strategies, repeats=2, name="all four"))
    assert (job["name"], job["k"], job["total"], job["report"]["rows"]) == ("all four", 3, 30, 120)
    results = by_name(job)
    assert {contender for contender, _ in results} == {"equal_weights", *strategies}
    for (contender, measure), result in results.items():
        own, equal = result["folds"], results["equal_weights", measure]["folds"]
        assert len(own) == 6
        assert result["mean"] == pytest.approx(np.mean(own))
        assert result["deviation"] == pytest.approx(np.std(own, ddof=1))
        if (difference := result["against_equal_weights"]) is None:
            assert contender == "equal_weights"
        elif difference["t"] is not None:
            assert difference["p_value"] == pytest.approx(ttest_rel(own, equal).pvalue)
    for measure in ("ncc", "gain"):
        assert results["adaptive", measure]["against_equal_weights"]["outcome"] == "better"


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "minkowski", "p": 3},
        {"clusterer": "split_merge"},
        {"clusterer": "knn_graph"},
        {"representations": [{"kind": "pca", "components": 2}]},
    ],
)
def test_an_evaluation_takes_a_sessions_options(api, dataset_id, options):
    job = finish(api, start(api, dataset_id, columns=["spend", "visits", "channel"], **options))
    assert by_name(job)["adaptive", "ncc"]["mean"] > 0.8


def test_a_pause_and_a_restart_change_no_result(settings, serve):
    options = {"budget": 400, "strategies": ["adaptive", "hill_climbing"]}
    hurried = settings.model_copy(update={"slice_seconds": 1e-6})
    with server_thread(hurried) as server, Api(server.url) as first:
        dataset_id = first.upload()
        path = start(first, dataset_id, **options)
        eventually(lambda: first.read(path)["done"] >= 2, pause=0.002)
        paused = ok(first.post(f"{path}/pause"))

    second = serve(settings)
    assert second.read(path) == paused
    ok(second.post(f"{path}/resume"))
    calm = finish(second, start(second, dataset_id, **options))
    assert finish(second, path)["report"] == calm["report"]


def test_a_running_evaluation_shows_its_progress_and_can_be_deleted(api):
    dataset_id = api.upload()
    path = start(api, dataset_id, **ENDLESS)
    eventually(lambda: api.read(path)["done"])
    (listed,) = api.read("/evaluations", dataset_id=dataset_id)["items"]
    assert (listed["done"], listed["total"], listed["report"]["results"]) == (1, 4, [])
    ok(api.delete(path), 204)
    for call in (api.get(path), api.delete(path), api.post(f"{path}/resume")):
        refused(call, 404)
    assert api.read("/evaluations", dataset_id=dataset_id)["total"] == 0


def test_a_long_search_lets_others_work_and_goes_with_its_dataset(settings, serve):
    api = serve(settings, concurrency=1)
    dataset_id = api.upload()
    path = start(api, dataset_id, **ENDLESS)
    eventually(lambda: api.read(path)["done"])
    api.search(dataset_id)
    assert api.read(path)["done"] == 1
    ok(api.delete(f"/datasets/{dataset_id}?force=true"), 204)
    refused(api.get(path), 404)


def test_a_retry_starts_no_second_evaluation(api):
    wanted, key = {"dataset_id": api.upload()} | SMALL, {"Idempotency-Key": "one evaluation"}
    first, second = (ok(api.post("/evaluations", json=wanted, headers=key), 201) for _ in range(2))
    assert first == second
    assert api.read("/evaluations", dataset_id=wanted["dataset_id"])["total"] == 1


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        (120, {"label": "nothing"}, "nothing"),
        (120, {"folds": 1}, "folds"),
        (120, {"strategies": []}, "strategies"),
        (120, {"budget": 500_000}, "`budget` × `folds`"),
        (120, {"k": 121}, "distinct rows"),
        (12, {"folds": 10}, "10 folds need 20 labelled rows"),
    ],
)
def test_a_plan_that_cannot_run_is_refused(api, rows, options, cause):
    wanted = {"dataset_id": api.upload(customers(rows))} | SMALL | options
    assert cause in refused(api.post("/evaluations", json=wanted), 422)
    assert api.read("/evaluations", dataset_id=wanted["dataset_id"])["total"] == 0


def test_a_session_is_not_an_evaluation(api, dataset_id):
    session_id = api.search(dataset_id)["id"]
    refused(api.delete(f"/evaluations/{session_id}"), 404)
    api.wait(session_id)
