"""New rows, versions and the stored form."""

import json
from pathlib import Path

import numpy as np
import pytest

from clustune.errors import ClustuneError, InvalidInputError
from clustune.schemas.tables import ColumnOptions, ColumnRule, TableInfo
from clustune.tables import StoredTable, read_columns, read_table
from clustune.tables.demo import demo_rows
from clustune.tables.storage import chunks
from clustune.tables.storage.layers import Layer
from tests.tables.helpers import column_file, file, info, notes, read, values, words

GERMAN = (
    "code;price;day;plan;vip\n007;1.234,5 €;13.02.2024;1;True\n"
    "12;2 €;01.03.2024;2;False\n12;;;1;True\n"
)


def test_new_rows_follow_the_rules_alone_and_are_matched_by_name():
    rules = [ColumnRule(**json.loads(r.model_dump_json())) for r in read(GERMAN).rules()]
    new = "vip;extra;plan;day;price;code\nTRUE;x;3;01.02.2024;1.234;99\n"
    code, price, day, plan, vip = read_columns(rules, file(new))
    assert (words(code), words(vip), price.values[0], plan.values[0]) == (["99"], ["True"], 1234, 3)
    assert day.values[0] == np.datetime64("2024-02-01", "s").astype(int)


def test_new_rows_in_plainly_another_spelling_are_read_in_theirs():
    rules = read("x;y\n1,5;2,5\n").rules(["x", "y"])
    assert [c.values[0] for c in read_columns(rules, file("x,y\n1.234,0.5\n"))] == [1.234, 0.5]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"plan": 1}, "lack 'price'"),
        ({"plan": "gold", "price": 1}, "'plan' holds numbers, but row 1 has 'gold'"),
        ({"plan": 1, "price": "$5"}, "is in €"),
    ],
)
def test_new_rows_that_do_not_fit_are_refused(row, message):
    with pytest.raises(InvalidInputError, match=message):
        read_columns(read(GERMAN).rules(["price", "plan"]), [row])


def test_a_kind_chosen_for_one_session_reads_new_rows_alike():
    table, kinds = read(GERMAN), {"plan": "category"}
    assert words(table.columns(["plan"], kinds)[0]) == ["1", "2", "1"]
    for source in ([{"plan": 2.0}], file("plan\n2.0\n")):
        assert words(read_columns(table.rules(["plan"], kinds), source)[0]) == ["2"]
    assert info(table, "plan").kind == "number"


@pytest.mark.parametrize(
    "cells", [["1,234", "2,5"], ["1.1", "1.10", "2"], ["13/01/2024", "01/02/2024"], ["007", "8"]]
)
def test_a_change_of_kind_can_be_undone(cells):
    table = read(column_file(cells))
    other = "number" if info(table).kind == "category" else "category"
    changed = table.retyped({"x": ColumnOptions(kind=other)})
    assert (info(changed).kind, info(changed).distinct) == (other, len(cells))
    assert changed.retyped({"x": ColumnOptions(kind=info(table).kind)}).rows() == table.rows()


def test_appended_rows_keep_the_tables_kinds_and_uses():
    table = read(GERMAN).retyped({"day": ColumnOptions(used=False)})
    row = {"vip": False, "plan": 2.5, "day": "2024-05-06 07:08", "price": 3, "code": 5}
    longer = table.appended([row])
    assert values(longer, "code") == ["007", "12", "12", "5"]
    assert values(longer, "plan") == [1, 2, 1, 2.5]
    assert values(longer, "vip") == ["True", "False", "True", "False"]
    assert values(longer, "day")[2:] == [None, "2024-05-06T07:08:00"]
    assert (longer.used_names, table.row_count) == (table.used_names, 3)
    with pytest.raises(InvalidInputError, match="table lacks: 'more'"):
        table.appended([row | {"more": 1}])


def test_a_column_that_was_empty_takes_its_kind_from_appended_rows():
    longer = read("x,n\n,1\n,2\n").appended([{"x": 1.5, "n": 3}])
    assert (info(longer).kind, values(longer)) == ("number", [None, None, 1.5])


def test_a_replacement_may_have_other_columns():
    table = read(GERMAN).replaced(file("code;price;size\n12;1.234;S\n13;5;M\n"))
    assert table.rows()[0] == {"code": "12", "price": 1234, "size": "S"}
    assert "No longer in the table: 'day', 'plan', 'vip'. New in the table: 'size'" in notes(table)


@pytest.fixture
def stored(monkeypatch):
    monkeypatch.setattr(chunks, "_CHUNK_BYTES", 1)
    rows = [row | {"town": f"t{i % 300}"} for i, row in enumerate(demo_rows())]
    rows[700]["age"] = "old"
    table = read_table(rows)
    layers, packed = table.packed("")
    parts, fetched = list(packed), []

    def fetch(_, index):
        fetched.append(index)
        return parts[index]

    description = TableInfo.model_validate_json(table.info.model_dump_json())
    return rows, table, StoredTable(description, layers, fetch), fetched


def test_a_page_fetches_only_its_chunks(stored):
    rows, _, kept, fetched = stored
    assert kept.rows(500, 20) == rows[500:520]
    assert fetched == [1, 2]
    assert kept.rows_at([1199, 3, 700, 3]) == [rows[1199], rows[3], rows[700], rows[3]]
    assert kept.rows(5000, 10) == []


def test_a_loaded_table_is_the_table_that_was_stored(stored):
    rows, table, kept, _ = stored
    assert kept.load().rows() == rows
    assert kept.load().retyped({}).info.columns == table.info.columns
    town, age = kept.load(["age", "town"]).columns(["town", "age"])
    np.testing.assert_array_equal(town.codes, table.label("town").codes)
    np.testing.assert_array_equal(age.values, table.columns(["age"])[0].values)


def test_version_1_still_opens():
    folder = Path(__file__).parent / "stored"
    description = TableInfo.model_validate_json((folder / "version1.json").read_text())
    layers = [Layer("", description.chunk_rows)]
    kept = StoredTable(description, layers, lambda *_: (folder / "version1.arrows").read_bytes())
    assert kept.load().rows() == read(GERMAN).rows()


def test_a_newer_stored_form_is_refused():
    with pytest.raises(ClustuneError, match="Upgrade"):
        StoredTable(read(GERMAN).info.model_copy(update={"version": 99}), [], bytes)
