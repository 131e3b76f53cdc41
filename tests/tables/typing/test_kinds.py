import numpy as np
import pytest

from clustune.errors import AmbiguousInputError, InvalidInputError
from clustune.tables import label_leak_notes, read_table
from clustune.tables.demo import demo_rows
from tests.tables.helpers import column_file, info, notes, read, values, words


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234,567", "12"], [1234567, 12]),
        (["1.234,5", "0,25"], [1234.5, 0.25]),
        (["1 234,5", "1\u202f000"], [1234.5, 1000]),
        (["1'234.5", "1,23,456"], [1234.5, 123456]),
        (["$1,200.50", "-$3", "($4.10)", "$-5"], [1200.5, -3, -4.1, -5]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["12.5%", "7 %"], [12.5, 7]),
        (["−3", "+4", "5-", ".5", "1E3", "\uff11\uff12"], [-3, 4, -5, 0.5, 1000, 12]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1", "?", "NA", "n/a", "", "#DIV/0!"], [1, None, None, None, None, None]),
    ],
)
def test_numbers_as_people_write_them(cells, expected):
    table = read(column_file(cells))
    assert (info(table).kind, values(table)) == ("number", expected)


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "12", "7"],
        ["0x1F", "12"],
        ["12345678901234567890", "12345678901234567891"],
        ["+4915112345678", "+4915112345679"],
        ["NA", "DE", "FR"],
        ["$5", "€5"],
        ["12%", "0.12"],
        ["1", "2", "3", "4+"] * 5,
        ["1.2.10", "1.3.11"],
        ["hid", "hId"],
    ],
)
def test_codes_stay_as_written(cells):
    table = read(column_file(cells))
    assert (info(table).kind, values(table)) == ("category", cells)
    assert words(table.label("x")) == cells


@pytest.mark.parametrize(
    ("cell", "delimiter", "readings"),
    [("1,234", "\t", {".": 1234, ",": 1.234}), ("1.234", ";", {".": 1.234, ",": 1234})],
)
def test_a_mark_that_can_be_read_both_ways_is_asked_about(cell, delimiter, readings):
    content = column_file([cell, "12"], delimiter=delimiter)
    with pytest.raises(AmbiguousInputError, match=f"'x' holds '{cell}'") as raised:
        read(content)
    assert {
        mark: values(read(content, decimal=mark))[0] for mark in raised.value.choices
    } == readings


def test_other_columns_settle_a_spelling_with_a_note():
    table = read("x;y;a;b\n1.234;0,5;01/02/2024;13/02/2024\n")
    assert table.rows() == [{"x": 1234, "y": 0.5, "a": "2024-02-01", "b": "2024-02-13"}]
    assert "'x', 'a': could be read in two ways" in notes(table)


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *(
            (day, "2024-03-25")
            for day in (
                *("2024-03-25", "2024/3/25", "25.03.2024", "25/3/24", "3/25/2024", "25-Mar-24"),
                *("25 March 2024", "Mar 25th, 2024", "Monday, March 25, 2024", "25MAR2024"),
            )
        ),
        ("2024-03", "2024-03-01"),
        ("March 2024", "2024-03-01"),
        ("2024-03-25 14:05", "2024-03-25T14:05:00"),
        ("3/25/2024 12:05:09 AM", "2024-03-25T00:05:09"),
        ("3/25/2024 2:05 pm", "2024-03-25T14:05:00"),
        ("2024-03-25T14:05:00.25Z", "2024-03-25T14:05:00.250000"),
        ("2024-03-25T14:05:00+02:00", "2024-03-25T12:05:00"),
        ("Mon, 25 Mar 2024 14:05:00 -0130", "2024-03-25T15:35:00"),
    ],
)
def test_dates_in_their_usual_spellings(cell, expected):
    table = read(column_file([cell, "NA"]))
    assert (info(table).kind, values(table)) == ("date", [expected, None])
    (column,) = table.columns(["x"])
    assert column.is_date
    assert column.values[0] == np.datetime64(expected, "us").astype(int) / 1e6


def test_eight_digits_are_a_day_only_under_a_dates_name():
    assert read("order_date,amount\n20240325,20240325\n").rows() == [
        {"order_date": "2024-03-25", "amount": 20240325}
    ]


def test_one_column_of_decimal_commas():
    assert values(read("x\n1,5\n2\n3,25\n")) == [1.5, 2, 3.25]


def test_day_or_month_first_is_asked_about():
    content = column_file(["01/02/2024", "03/04/2024"])
    with pytest.raises(AmbiguousInputError, match="date_order") as raised:
        read(content)
    firsts = [values(read(content, date_order=order))[0] for order in raised.value.choices]
    assert firsts == ["2024-02-01", "2024-01-02"]


def test_an_impossible_day_is_an_odd_cell():
    table = read(column_file([*(f"2023-02-{day}" for day in range(10, 30))]))
    assert (values(table)[-1], info(table).missing) == ("2023-02-29", 1)
    assert "'2023-02-29' in row 20" in notes(table)


def test_blanks_are_counted_and_no_row_is_dropped():
    table = read("n,word,k\n1.5,a,1\n,b,2\n2.5,,1\n")
    assert [column.missing for column in table.info.columns] == [1, 1, 0]
    number, word = table.columns(["n", "word"])
    np.testing.assert_array_equal(number.values, [1.5, np.nan, 2.5])
    assert words(word) == ["a", "b", None]


def test_more_spellings_of_missing_can_be_named():
    table = read("x,y\n-999,NA\n2,DE\n", missing=["-999", "NA"])
    assert table.rows() == [{"x": None, "y": None}, {"x": 2, "y": "DE"}]


ROWS = range(60)


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("x", [14.62] * 60, "one value"),
        ("x", [None] * 60, "no values"),
        ("x", [row + 1 for row in ROWS], "numbers the rows"),
        ("index", [0, 1, 2, 3, 4], "numbers the rows"),
        ("CustomerID", [row * 37 % 1009 for row in ROWS], "identifier"),
        ("store_id", [row % 7 for row in ROWS], "identifiers"),
        ("x", [f"C-{row}" for row in ROWS], "identifier"),
        ("x", [f"called about order {row}" for row in ROWS], "free text"),
        ("x", [row * 1e-12 for row in ROWS], None),
        ("salary", [30_000 + row * row for row in ROWS], None),
        ("amount_paid", [row * 37 % 1009 for row in ROWS], None),
        ("year", [1960 + row for row in ROWS], None),
        ("x", [1, 2, 3, 4, 5], None),
        ("x", ["a", "b", "c", "a", "d"], None),
        ("x", [f"town {row % 700}" for row in range(3000)], None),
    ],
)
def test_what_stays_out_of_the_distance_is_said_and_kept(name, cells, reason):
    table = read_table([{name: cell, "other": row % 2} for row, cell in enumerate(cells)])
    assert values(table, name) == cells
    assert (name in table.used_names) == (reason is None)
    if reason:
        assert reason in info(table, name).reason
        assert reason in notes(table)


def test_a_small_table_of_words_alone_stays_usable():
    table = read("x\nant\nbee\ncat\ndog\nelk\n")
    assert (table.used_names, info(table).kind) == (["x"], "category")


def test_kind_and_use_can_be_overridden():
    overrides = {"a": {"kind": "category"}, "b": {"kind": "number"}, "id": {"used": True}}
    table = read("id,a,b,c\n1,1.50,007,1\n2,2,08,2\n", columns=overrides | {"c": {"used": False}})
    assert table.rows()[0] == {"id": 1, "a": "1.50", "b": 7, "c": 1}
    assert table.used_names == ["id", "a", "b"]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [({"y": {"used": True}}, "no column 'y'"), ({"x": {"kind": "number"}}, "no number in it")],
)
def test_an_override_that_cannot_hold_is_refused(overrides, message):
    with pytest.raises(InvalidInputError, match=message):
        read(column_file(["a", "b"]), columns=overrides)


def test_a_label_may_be_coded_as_numbers_and_a_measurement_is_a_number():
    assert words(read(column_file(["0", "1.0", "", "1"])).label("x")) == ["0", "1", None, "1"]
    demo = read_table(demo_rows())
    assert demo.label("annual_spend_eur", None).values.dtype.kind == "f"
    assert "2" in demo.label("household_size", None).levels
    with pytest.raises(InvalidInputError, match="not a number column"):
        demo.label("region", "number")


def test_only_columns_that_give_away_the_label_are_pointed_out():
    random = np.random.default_rng(0)
    rows = [
        {
            "churned": int(churned),
            "status": "left" if churned else random.choice(["new", "loyal"]).item(),
            "refund": churned * (1 + random.random()),
            "related": churned + random.normal(0, 0.5),
            "unique": f"c{row}",
        }
        for row, churned in enumerate(np.sort(random.random(400) < 0.1).tolist())
    ]
    table = read_table(rows)
    found = label_leak_notes(table.columns(list(rows[0])), table.label("churned"))
    assert [note.split()[0] for note in found] == ["'status'", "'refund'"]


def test_the_demo_table_is_seeded_and_leaves_out_its_id_alone():
    assert demo_rows() == demo_rows() != demo_rows(seed=1)
    table = read_table(demo_rows())
    assert [column.name for column in table.info.columns if not column.used] == ["customer_id"]
