import io
import json
import subprocess
import sys

import pandas as pd
import polars as pl
import pytest

from clustune import Model
from clustune.errors import InvalidInputError
from tests.calls import FEATURES, customers

ODD_ROWS = [
    {"spend": 1e6, "visits": None, "age": 30, "height": 170, "channel": "post"},
    {"spend": None, "visits": None, "age": None, "height": None, "channel": None},
]
NEW = pd.DataFrame([*customers(200, seed=9), *ODD_ROWS])


def model_of(client, session, folder):
    client.export_model(session, path := folder / "model.json")
    return Model.load(path)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"metric": "euclidean"},
        {"metric": "minkowski", "p": 3},
        {"clusterer": "split_merge"},
        {"clusterer": "knn_graph"},
        {"representations": [{"kind": "pca"}]},
        {"label": None, "k": 3, "columns": FEATURES},
    ],
    ids=str,
)
def test_it_predicts_exactly_as_the_server_does(client, dataset, options, tmp_path):
    session = client.start(dataset, **{"label": "segment", "budget": 15} | options)
    client.name_cluster(session, 0, name="First")
    model = model_of(client, session, tmp_path)
    assert model.predict(NEW) == client.predict(session, NEW)
    assert model.predict(customers()).clusters == client.assignments(session)
    assert model.weights == pytest.approx(client.clustering(session).weights)
    assert model.names[0] == "First"


def test_it_reads_and_writes_files_as_the_server_does(client, tmp_path):
    days = [f"{1 + row % 28}/{1 + row % 3}/2024" for row in range(120)]
    table = pd.DataFrame(customers()).assign(day=days)
    table.to_csv(path := tmp_path / "table.csv", index=False, sep=";", decimal=",")
    session = client.start(client.upload(path), label="segment", budget=15)
    # Alone, these rows would not say whether the day comes first.
    table[:5].to_csv(path, index=False, sep=";", decimal=",")
    model = model_of(client, session, tmp_path)
    model.export_predictions(path, ours := io.BytesIO())
    client.export_predictions(session, path, theirs := io.BytesIO())
    assert ours.getvalue() == theirs.getvalue()
    assert model.predict(path).clusters == client.assignments(session)[:5]


def test_it_takes_one_row_or_any_frame_and_flags_odd_rows(client, session, tmp_path):
    model = model_of(client, session, tmp_path)
    rows = customers(3)
    assert model.predict(pl.DataFrame(rows)) == model.predict(rows)
    odd = model.predict(ODD_ROWS[0])
    assert (odd.far, odd.unseen) == ([True], {"channel": [0]})
    with pytest.raises(InvalidInputError, match="'spend'"):
        model.predict({"age": 30})


def test_other_files_are_refused(client, session, tmp_path):
    client.export_model(session, held := io.BytesIO())
    model = json.loads(held.getvalue())
    damaged = [model | {"format": 99}, model | {"weights": [1.0]}, model | {"centres": [[0.0]]}]
    for content in ["a,b", "{}", *map(json.dumps, damaged)]:
        with pytest.raises(InvalidInputError, match="not a model"):
            Model(content)


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import clustune; clustune.Client", "fastapi numba numpy sqlalchemy pandas pyarrow"),
        ("from clustune.cli import run; run(['--help'])", "numpy pydantic httpx rich"),
        ("from clustune import Model", "fastapi httpx sqlalchemy"),
    ],
)
def test_only_what_is_needed_is_loaded(code, unwanted):
    script = f"{code}; import sys; print(*sys.modules, file=sys.stderr)"
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not set(ran.stderr.split()) & set(unwanted.split())
