import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from pyarrow import parquet

from clustune.errors import InvalidInputError
from clustune.warehouse import read_query, sample
from tests.calls import customers

ROWS = 50_000
TABLE = pa.table({"n": np.arange(ROWS), "kind": ["a", "b"] * (ROWS // 2)})


def test_a_seed_draws_the_same_uniform_sample_from_any_source(tmp_path, postgres):
    parquet.write_table(TABLE, path := tmp_path / "rows.parquet", row_group_size=777)
    drawn = sample(TABLE, 2_000, seed=3)["n"].to_pylist()
    assert drawn == sorted(set(drawn))
    assert len(drawn) == 2_000
    assert np.bincount(np.array(drawn) * 4 // ROWS) == pytest.approx([500] * 4, abs=70)
    assert sample(TABLE, 2_000, seed=4)["n"].to_pylist() != drawn
    for source in (
        path,
        duckdb.read_parquet(str(path)),
        pl.read_parquet(path),
        pl.scan_parquet(path),
    ):
        assert sample(source, 2_000, seed=3)["n"].to_pylist() == drawn
    query = f"SELECT n, '5% :x' AS odd FROM generate_series(0, {ROWS - 1}) AS n"
    assert read_query(postgres.url(), query, 2_000, 3) == {"n": drawn, "odd": ["5% :x"] * 2_000}
    assert sample(TABLE, 2 * ROWS) == TABLE


def test_a_sample_holds_few_of_the_rows():
    start, held = pa.total_allocated_bytes(), []

    def batches():
        for _ in range(100):
            held.append(pa.total_allocated_bytes() - start)
            yield TABLE.take(np.arange(ROWS)).to_batches()[0]

    sample(pa.RecordBatchReader.from_batches(TABLE.schema, batches()), 1_000)
    assert max(held) < 5 * TABLE.nbytes


def test_a_query_and_a_stream_are_uploaded(client, tmp_path):
    frame, url = pd.DataFrame(customers()), f"sqlite:///{tmp_path / 'shop.db'}"
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db:
        frame.to_sql("customers", db, index=False)
    for data in (read_query(url, "SELECT * FROM customers"), duckdb.from_df(frame)):
        assert client.rows(client.upload(data), limit=120) == customers()
    with pytest.raises(InvalidInputError, match="no such table"):
        read_query(url, "SELECT * FROM absent")
    with pytest.raises(InvalidInputError, match="not the URL") as refusal:
        read_query("nothing://me:secret@/db", "SELECT 1")
    assert "secret" not in str(refusal.value)
