import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score, roc_auc_score

import clustune
from tests.calls import ok, refused


def sales(count, seed=0):
    """Synthetic rows. `price` and the rare `left` follow three columns; the others are noise."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({f"noise{at}": rng.normal(size=count).round(3) for at in range(5)})
    frame["area"] = rng.lognormal(4, 0.8, count).round(1)
    frame["age"] = rng.integers(0, 60, count)
    frame["town"] = rng.choice(["north", "south", "west"], count)
    score = np.log(frame.area) - 4 - (frame.age - 30) / 25 + (frame.town == "west")
    frame["price"] = (300 + 40 * score + rng.normal(0, 15, count)).round(1)
    frame["left"] = (rng.random(count) < 1 / (1 + np.exp(5.2 - 1.4 * score))).astype(int)
    return frame


FEATURES = [*sales(1).columns[:-2]]


def rows(frame):
    return frame.to_dict("records")


@pytest.fixture(scope="module")
def sold(api):
    return api.upload(rows(sales(2_000)))


def search(api, dataset_id, label, **options):
    wanted = {"dataset_id": dataset_id, "label": label, "columns": FEATURES, "budget": 120}
    session = api.wait(ok(api.post("/sessions", json=wanted | options), 201)["id"])
    return session, api.read(f"/sessions/{session['id']}/best")


def predicted(api, best, frame):
    return ok(api.post(f"/clusterings/{best['id']}/predict", json={"rows": rows(frame)}))


def test_a_number_gets_segments_that_explain_it_on_new_rows(api, sold):
    session, best = search(api, sold, "price", k=8)
    table, new = sales(2_000), sales(1_000, 1)
    by_cluster = table.price.groupby(api.assignments(best["id"]))
    assert session["label_kind"] == "number"
    assert best["reward"] == pytest.approx(
        r2_score(table.price, by_cluster.transform("mean")), abs=1e-4
    )
    for segment, (_, own) in zip(best["outcome"]["clusters"], by_cluster, strict=True):
        assert segment["value"] == pytest.approx(own.mean())
        assert segment["interval"][1] - own.mean() == pytest.approx(2 * own.sem(), rel=0.1)
        assert segment["lift"] == pytest.approx(own.mean() / table.price.mean())
        assert segment["share_of_total"] == pytest.approx(own.sum() / table.price.sum())
    values = predicted(api, best, new)["values"]
    assert r2_score(new.price, values) > 0.86
    assert (
        clustune.Model(api.get(f"/clusterings/{best['id']}/model").content).predict(new).values
        == values
    )
    file = api.post(f"/clusterings/{best['id']}/predict?download=csv", json={"rows": rows(new)})
    assert pd.read_csv(io.BytesIO(file.content)).expected.tolist() == pytest.approx(values)


def test_a_few_extreme_values_do_not_decide_the_segments(api):
    table = sales(2_000)
    table.loc[:2, "price"] = 1e9
    _, best = search(api, api.upload(rows(table)), "price", k=8)
    usual = table.price[3:]
    assert r2_score(usual, usual.groupby(api.assignments(best["id"])[3:]).transform("mean")) > 0.86


def test_a_rare_class_gets_rates_and_calibrated_probabilities(api, sold):
    session, best = search(api, sold, "left", k=6)
    outcome, new = best["outcome"], sales(8_000, 1)
    assert (session["label_kind"], outcome["case"]) == ("classes", "1")
    assert 0.02 < outcome["overall"] < 0.05
    assert sum(each["share_of_total"] for each in outcome["clusters"]) == pytest.approx(1)
    assert all(
        each["interval"][0] <= each["value"] + 1e-9 < each["interval"][1]
        for each in outcome["clusters"]
    )
    found = predicted(api, best, new)
    chances = pd.Series([found["probabilities"][str(each)]["1"] for each in found["clusters"]])
    assert roc_auc_score(new.left, chances) > 0.83
    assert (new.left.groupby(chances).transform("mean") - chances).abs().mean() < 0.015


@pytest.mark.parametrize(
    ("label", "measure", "least"), [("price", "r2", 0.75), ("left", "auc", 0.75)]
)
def test_the_verdict_and_the_segment_counts_score_held_out_rows(api, sold, label, measure, least):
    counts = ok(
        api.post(f"/datasets/{sold}/segment-counts", json={"label": label, "columns": FEATURES})
    )
    scores = {each["k"]: each["score"] for each in counts["scores"]}
    assert counts["measure"] == measure
    assert counts["recommended"] > 2
    assert scores[counts["recommended"]] > max(scores[2], least)
    path = f"/sessions/{search(api, sold, label, k=6)[0]['id']}/verdict"
    api.post(path)
    result = api.read(path, wait=170)["result"]
    assert result[measure] > least
    assert label == "price" or result["calibration_error"] < 0.05


def test_the_label_kind_overrules_either_reading(api, sold):
    session, best = search(api, sold, "left", label_kind="number", budget=5)
    assert (session["k"], best["outcome"]["case"]) == (5, None)
    assert search(api, sold, "age", label_kind="classes", budget=1)[0]["k"] == 60
    wanted = {"dataset_id": sold, "label": "town", "label_kind": "number"}
    assert "not a number column" in refused(api.post("/sessions", json=wanted), 422)


def test_an_evaluation_of_a_number_gives_r2(api, sold):
    wanted = {"dataset_id": sold, "label": "price", "columns": FEATURES, "folds": 2, "budget": 100}
    path = f"/evaluations/{ok(api.post('/evaluations', json=wanted), 201)['id']}"
    results = api.read(path, wait=170)["report"]["results"]
    r2 = {each["contender"]: each["mean"] for each in results if each["measure"] == "r2"}
    assert r2["adaptive"] > r2["equal_weights"] + 0.3
