import csv
import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pytest

from clustune.engine.base.columns import CategoryColumn
from clustune.errors import InvalidInputError
from clustune.tables import MEDIA_TYPES, export_records, export_rows, read_table
from clustune.tables.demo import demo_rows
from clustune.tables.storage import chunks
from tests.tables.helpers import read

RISKY = ["=1+1", "+A1", "-2+3", "@SUM(A1)"]


def exported(rows, file_format):
    table = read_table(rows)
    return b"".join(export_rows(table.batches(), {}, file_format, table.row_count))


@pytest.mark.parametrize("file_format", MEDIA_TYPES)
def test_rows_come_back_with_their_clusters_a_batch_at_a_time(file_format, monkeypatch):
    monkeypatch.setattr(chunks, "_CHUNK_BYTES", 1)
    rows = [
        row | {"cluster": "mine", "seen": f"2024-01-02T03:04:{i % 60:02}", "zip": f"0{i % 9}"}
        for i, row in enumerate(demo_rows()[:600])
    ]
    rows[400]["age"] = "old"
    table, ids = read_table(rows), np.arange(600, dtype=np.int32) % 2
    extra = {"cluster": ids, "name": CategoryColumn("", ids, ("A & B", "<C>")), "far": ids / 4}
    parts = list(export_rows(table.batches(), extra, file_format, 600))
    assert len(parts) >= 3
    assert read(b"".join(parts)).rows() == [
        row | {"cluster_2": i % 2, "name": ("A & B", "<C>")[i % 2], "far": i % 2 / 4}
        for i, row in enumerate(rows)
    ]


def test_csv_holds_no_formula_and_keeps_signed_numbers():
    rows = [{"=x": text, "n": -1.5} for text in [*RISKY, "-5", "+", "a=b"]]
    header, *cells = csv.reader(io.StringIO(exported(rows, "csv").decode()))
    assert header == ["'=x", "n"]
    assert cells == [[text, "-1.5"] for text in [*(f"'{r}" for r in RISKY), "-5", "+", "a=b"]]


def test_xlsx_text_stays_text_for_another_reader():
    rows = [{"=x": text, "n": -1.5, "day": "2024-01-02", "card": 2**60} for text in RISKY]
    header, *cells = openpyxl.load_workbook(io.BytesIO(exported(rows, "xlsx"))).active.rows
    assert {row[0].data_type for row in (header, *cells)} == {"s"}
    assert [[cell.value for cell in row] for row in cells] == [
        [text, -1.5, datetime.datetime(2024, 1, 2), str(2**60)] for text in RISKY
    ]


def test_xlsx_survives_characters_that_xml_forbids():
    rows = [{"x": "a\x01b"}, {"x": "_x0041_"}]
    assert read(exported(rows, "xlsx")).rows() == rows


def test_too_many_rows_for_xlsx_are_refused_before_the_first_byte():
    with pytest.raises(InvalidInputError, match="CSV or Parquet"):
        export_rows(read_table([{"x": 1}]).batches(), {}, "xlsx", 1_048_576)


@pytest.mark.parametrize("file_format", MEDIA_TYPES)
def test_a_small_table_of_records(file_format):
    profiles = [{"name": "Young", "size": 12, "age": 24.5}, {"name": "Old", "size": 3, "age": None}]
    assert read(b"".join(export_records(profiles, file_format))).rows() == profiles


def test_a_sheet_of_few_but_long_cells_gets_zip64(monkeypatch):
    rows = [{"x": letter * 9000} for letter in "abc"]
    with monkeypatch.context() as patch:
        patch.setattr(zipfile, "ZIP64_LIMIT", 20_000)
        content = exported(rows, "xlsx")
    assert read(content).rows() == rows
