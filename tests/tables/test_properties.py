"""Properties of the typing step."""

import contextlib
import csv
import io
import json
from unittest import mock

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from clustune.engine.base.columns import NumberColumn
from clustune.errors import ClustuneError
from clustune.schemas.tables import ReadOptions
from clustune.tables import MEDIA_TYPES, StoredTable, export_rows, read_columns, read_table
from clustune.tables.read import csv_parser
from tests.tables.helpers import column_file, file, info, read, values, words

seeded = settings(max_examples=100, derandomize=True, deadline=None, database=None)
SETTLED = {"header_row": 1, "footer_rows": 0, "totals_row": "keep", "units_row": "keep"}
PIECES = [*"0159.,-+e%$ /:?x\n\"'é", "NA", "000", "2024-01-", "1/2/", "inf", "true", "Mar"]
messy_text = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
json_cells = st.one_of(messy_text, st.none(), st.booleans(), st.integers(), st.floats())
number_text = st.one_of(st.integers(-9, 9999), st.floats(-99, 99).map(lambda x: round(x, 3)))
mostly_numbers = st.lists(st.one_of(*[number_text.map(str)] * 9, messy_text), min_size=1)


def as_csv(cells):
    content = io.StringIO()
    csv.writer(content).writerows([("group", "x"), *(("a", cell) for cell in cells)])
    return content.getvalue()


def assert_same(column, other):
    if isinstance(column, NumberColumn):
        np.testing.assert_array_equal(column.values, other.values)
    else:
        assert words(column) == words(other)


@seeded
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_floats_are_read_to_the_last_bit(numbers):
    assert values(read(as_csv(map(repr, numbers)), **SETTLED)) == numbers


@seeded
@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1),
    st.sampled_from([",.", ".,", " ,", "'."]),
    st.sampled_from(["{}", "${}", "{} €", "{}%", " {} "]),
)
def test_an_amount_is_the_same_in_every_spelling(cents, marks, frame):
    marks = str.maketrans(",.", marks)
    cells = [frame.format(f"{amount / 100:,.2f}".translate(marks)) for amount in cents]
    assert values(read(column_file(cells), **SETTLED)) == [amount / 100 for amount in cents]


@seeded
@given(
    st.lists(st.dates().filter(lambda day: day.year >= 1000), min_size=1),
    st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%B %d, %Y"]),
)
def test_a_day_is_the_same_in_every_spelling(days, spelling):
    order = "month_first" if spelling.startswith("%m") else "day_first"
    table = read(column_file([day.strftime(spelling) for day in days]), date_order=order)
    assert values(table) == [day.isoformat() for day in days]


@seeded
@given(mostly_numbers, st.randoms(use_true_random=False))
def test_neither_row_order_nor_block_size_changes_a_reading(cells, random):
    options = SETTLED | {"decimal": ".", "date_order": "day_first"}
    table = read(as_csv(cells), **options)
    order = random.sample(range(len(cells)), len(cells))
    with mock.patch.multiple(csv_parser, _BLOCK_SIZE=16, _BLOCK_SIZE_PER_COLUMN=1):
        shuffled = read(as_csv([cells[row] for row in order]), **options)
    assert info(shuffled).kind == info(table).kind
    assert shuffled.rows() == table.rows_at(order)


@seeded
@given(st.one_of(st.lists(json_cells, min_size=1), mostly_numbers))
def test_any_cells_are_stored_exported_and_read_again_alike(cells):
    rows, options = (
        [{"x": cell} for cell in cells],
        ReadOptions(decimal=",", date_order="day_first"),
    )
    table = read_table(rows, options=options)
    assert table.row_count == len(rows)
    json.dumps(table.rows(), allow_nan=False)
    layers, packed = table.packed("")
    parts = list(packed)
    stored = StoredTable(table.info, layers, lambda _, at: parts[at])
    assert stored.rows() == table.rows()
    (column,), rules = stored.load().columns(["x"]), table.rules(["x"])
    assert_same(read_columns(rules, rows)[0], column)
    assert_same(read_columns(rules, rows[-1:])[0], column.take([-1]))
    assert table.appended(rows).rows() == table.rows() * 2
    for file_format in MEDIA_TYPES:
        assert b"".join(export_rows(stored.batches(), {}, file_format, len(rows)))


@seeded
@given(
    st.sampled_from(["", "a,b\n", "a;b\n1;2\n", "[{", "@relation r\n@attribute a real\n@data\n"]),
    st.lists(st.sampled_from([*PIECES, *",,;\t\r\n\n{}\\\0", "Total"]), max_size=30),
)
def test_any_text_gives_a_table_or_a_message(start, pieces):
    with contextlib.suppress(ClustuneError):
        table = read_table(file(start + "".join(pieces)))
        assert len(table.rows()) == table.row_count > 0
