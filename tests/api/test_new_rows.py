"""New rows that are unlike the training rows are refused, flagged or noted."""

import io
import json

import pandas as pd
import pytest

from clustune import Model
from clustune.errors import InvalidInputError
from tests import calls
from tests.calls import ok, refused


def customers(count, seed=0):
    channels = {"low": "web", "middle": "shop", "high": "phone"}
    return [row | {"channel": channels[row["segment"]]} for row in calls.customers(count, seed)]


@pytest.fixture
def path(api):
    """Of a clustering in which `spend` and `channel` count, and `height` does not."""
    session_id = api.start_rating(api.upload(customers(300)))
    for column, remark in (("height", "ignore"), ("spend", "matters"), ("channel", "matters")):
        ok(api.say(session_id, kind="column", column=column, remark=remark), 201)
    best = api.wait(session_id, "awaiting_feedback")["best"]
    assert (
        best["weights"]["height"] == 0 < min(best["weights"]["spend"], best["weights"]["channel"])
    )
    return f"/clusterings/{best['id']}"


def predict(api, path, rows):
    """The server and the downloaded model must agree."""
    answer = ok(api.post(f"{path}/predict", json={"rows": rows}))
    offline = Model(api.get(f"{path}/model").content).predict(rows)
    assert offline.model_dump(mode="json", exclude_none=True) == answer
    return answer


def test_a_wholly_blank_column_is_refused_from_twenty_rows(api, path):
    model = Model(api.get(f"{path}/model").content)
    for column in ("spend", "channel"):
        rows = [row | {column: None} for row in customers(20, seed=1)]
        assert column in refused(api.post(f"{path}/predict", json={"rows": rows}), 422)
        with pytest.raises(InvalidInputError, match=column):
            model.predict(rows)
        few = predict(api, path, rows[:19])
        assert (few["blank"], few["unseen"]) == ({column: list(range(19))}, {})


def test_a_column_without_weight_may_be_blank_or_lacking(api, path):
    rows = customers(200, seed=1)
    whole = predict(api, path, rows)
    assert (whole["notes"], whole["blank"]) == ([], {})
    assert predict(api, path, [row | {"height": None} for row in rows]) == whole
    assert (
        predict(api, path, [{k: v for k, v in row.items() if k != "height"} for row in rows])
        == whole
    )


def test_blanks_and_shifts_are_noted_by_name(api, path):
    rows = customers(200, seed=1)
    gappy = predict(api, path, [r | {"spend": None} if at < 80 else r for at, r in enumerate(rows)])
    assert gappy["blank"] == {"spend": list(range(80))}
    (note,) = gappy["notes"]
    assert "'spend' is blank in 40%" in note
    moved = [row | {"spend": 1.5 * row["spend"], "channel": "web", "height": 1} for row in rows]
    notes = predict(api, path, moved)["notes"]
    assert [note.split(":")[0] for note in notes] == [
        "'spend' has shifted",
        "'channel' has shifted",
    ]
    download = api.post(f"{path}/predict?download=csv", json={"rows": moved})
    assert json.loads(download.headers["Clustune-Notes"]) == notes


@pytest.mark.parametrize(("kind", "read"), [("xlsx", pd.read_excel), ("parquet", pd.read_parquet)])
def test_a_typed_download_has_numbers_as_numbers(api, path, kind, read):
    table = pd.DataFrame(customers(30, seed=1)).assign(code="007", extra=1.5)
    table.loc[3, "spend"] = None
    file = {"file": ("new.csv", table.to_csv(index=False))}
    content = io.BytesIO(api.post(f"{path}/predict?download={kind}", files=file).content)
    saved = read(content, **{"dtype": object, "engine": "openpyxl"} if kind == "xlsx" else {})
    names = ["spend", "age", "extra", "code"]
    assert saved.loc[0, names].tolist() == table.loc[0, names].tolist()
    assert saved.index[saved.blank == "true"].tolist() == [3]
