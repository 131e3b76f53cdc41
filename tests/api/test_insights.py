"""Every column's profile, influence, one row's reasons and stability, through the API."""

import io

import numpy as np
import pandas as pd
import pytest

from tests.calls import customers, ok, refused


def test_every_column_is_profiled_with_totals_and_an_index(api):
    rng = np.random.default_rng(0)
    rows = [
        row
        | {"note": f"n{at}", "profit": row["spend"] - 160}
        | {f"x{j}": rng.random() for j in range(30)}
        for at, row in enumerate(customers())
    ]
    best = api.search(api.upload(rows), columns=["spend", "visits"])["best"]
    path, table = f"/clusterings/{best['id']}", pd.DataFrame(rows)
    profiles = {each["name"]: each for each in api.read(f"{path}/columns")["items"]}
    assert list(profiles) == list(table.columns)
    ages = table.age.groupby(np.array(api.assignments(best["id"])))
    cells = pd.DataFrame(profiles["age"]["clusters"])
    assert cells.total.tolist() == ages.sum().tolist()
    assert cells.total_share.tolist() == pytest.approx((ages.sum() / table.age.sum()).tolist())
    assert cells["index"].tolist() == pytest.approx((100 * ages.mean() / table.age.mean()).tolist())
    assert profiles["profit"]["clusters"][0]["total_share"] is None
    assert profiles["age"]["influence"] is None
    measured = api.read(f"{path}/influence")["columns"]
    assert {each["name"]: each["influence"] for each in api.read(path)["columns"]} == measured

    saved = pd.read_csv(io.BytesIO(api.get(f"{path}/profiles").content))
    assert {name.rpartition(" (")[0] for name in saved.columns} >= set(table.columns)
    assert set(saved["segment (level)"][:3]) == {"low", "middle", "high"}
    assert saved["age (total)"].tolist() == [*ages.sum(), table.age.sum()]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"clusterer": "knn_graph"},
        {"clusterer": "split_merge"},
        {"representations": [{"kind": "pca"}]},
    ],
    ids=str,
)
def test_rows_and_clusters_are_explained_for_every_method(api, options):
    best = api.search(api.upload(), budget=20, **options)["best"]
    path = f"/clusterings/{best['id']}"
    ok(
        api.patch(
            f"{path}/clusters/{(own := api.assignments(best['id'])[5])}", json={"name": "Big"}
        )
    )
    why = api.read(f"{path}/rows/5")
    assert why["cluster"] == own != why["next_cluster"]
    assert why["summary"].startswith("It is in Big")
    assert why["reasons"][0]["value"] == customers()[5][why["reasons"][0]["column"]]
    refused(api.get(f"{path}/rows/120"), 422)
    assert next(iter(api.read(f"{path}/influence")["columns"])) in ("spend", "visits")
    trust = api.read(f"{path}/stability")["clusters"]
    assert [each["id"] for each in trust] == [each["id"] for each in best["clusters"]]
    assert all(0 < each["jaccard"] <= 1 for each in trust)
