"""Whatever holds a table, the server reads the same one."""

import io
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from clustune.errors import InvalidInputError

COLUMNS = {
    "amount": [1.5, None, -3.25],
    "count": [1, 2, 2],
    "zip": ["01234", "00501", "01234"],
    "shop": ["a", 'é, "b"', None],
    "day": [date(2024, 2, 1), None, date(2024, 4, 3)],
}
ROWS = [dict(zip(COLUMNS, row, strict=True)) for row in zip(*COLUMNS.values(), strict=True)]
HOLDERS = {
    "pandas": pd.DataFrame(COLUMNS, index=[7, 3, 5]),
    "pandas with nullable types": pd.DataFrame(COLUMNS).convert_dtypes(),
    "pandas records": pd.DataFrame(COLUMNS).to_dict("records"),
    "polars": pl.DataFrame(COLUMNS),
    "lazy polars": pl.LazyFrame(COLUMNS),
    "arrow": pa.table(COLUMNS),
    "columns": COLUMNS,
    "rows": ROWS,
}


def read(client, table):
    dataset = client.upload(table)
    return [(column.name, column.kind) for column in dataset.columns], client.rows(dataset)


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_table_in_memory_reads_as_its_file_does(client, holder, tmp_path):
    pd.DataFrame(COLUMNS).to_csv(path := tmp_path / "table.csv", index=False)
    assert read(client, HOLDERS[holder]) == read(client, path)


def test_files_are_paths_or_open(client, tmp_path):
    (path := tmp_path / "table.csv").write_text(text := "a,b\n1,é\n2,x\n", "utf-8")
    with path.open("rb") as file:
        given = [path, str(path), file, io.BytesIO(text.encode()), io.StringIO(text)]
        assert [read(client, each)[1][0] for each in given] == [{"a": 1, "b": "é"}] * len(given)


def test_unusual_column_types_are_kept(client):
    frame = pd.DataFrame(
        {
            "grade": pd.Categorical([1, 2, 1]),
            "band": pd.cut([1, 5, 9], 2),
            "mixed": [1, "x", None],
            "price": [Decimal("1.10"), Decimal(2), None],
            "seen": [datetime(2024, 1, 1, 12), pd.NaT, datetime(2024, 1, 2)],
            0: np.float32([0.5, 1, np.nan]),
        }
    )
    columns, rows = read(client, frame)
    kinds = dict(columns)
    assert [kinds[name] for name in ("grade", "band", "price", "seen", "0")] == [
        *("category", "category", "number", "date", "number")
    ]
    assert [row["mixed"] for row in rows] == ["1", "x", None]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (np.zeros((3, 2)), "ndarray"),
        ("no-such-file.csv", "No such file"),
        ({"a": [1, 2], "b": [1]}, "cannot be read"),
        (pd.DataFrame({"a": []}), "empty"),
    ],
)
def test_what_is_no_table_is_refused(client, table, cause):
    with pytest.raises(InvalidInputError, match=cause):
        client.upload(table)
