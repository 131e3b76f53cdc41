"""Units, multiples, times, placeholders, codes, tick boxes and scales."""

import pytest

from clustune.errors import AmbiguousInputError, InvalidInputError
from clustune.schemas.tables import ColumnOptions, ColumnRule
from clustune.tables import export_rows, read_columns, read_table
from tests.tables.helpers import column_file, file, info, notes, read, values, words

AMOUNTS = [f"{100 + 7.25 * row}" for row in range(70)]


@pytest.mark.parametrize(
    ("cells", "expected", "unit"),
    [
        (["PLN 1413.54", "PLN -3", "(PLN 4.10)"], [1413.54, -3, -4.1], "PLN"),
        (["1 413,54 CZK", "12 CZK"], [1413.54, 12], "CZK"),
        (["R$ 1.413,54", "R$ 2,00"], [1413.54, 2], "R$"),
        (["kr. 12,50", "kr. 3"], [12.5, 3], "kr."),
        (["€79.9M", "€651K", "€0", "€1.1bn", "€5m"], [79900000, 651000, 0, 11e8, 5e6], "€"),
        (["950", "1.2k", "3M", "12"], [950, 1200, 3e6, 12], None),
        (["2.5 million USD", "300 USD"], [2.5e6, 300], "USD"),
        (["$ 1,200.50", "$ (4.10)", "$ -"], [1200.5, -4.1, 0], "$"),
        (["199,-", "2,50", "3-"], [199, 2.5, -3], None),
        (["12.50 CR", "3.00 DR"], [-12.5, 3], None),
        (["72.4 kg", "80kg", "500 g", "61 kg", "70"], [72.4, 80, 0.5, 61, 70], "kg"),
        (["1.82m", "1.7 m", "175 cm"], [1.82, 1.7, 1.75], "m"),
        (["-3.5 °C", "21°C"], [-3.5, 21], "°C"),
        (["54 m²", "120 m²"], [54, 120], "m²"),
        (["36 months", "1 month", "2 years", "60 months"], [36, 1, 24, 60], "months"),
        (["3 rooms", "1 room", "2 rooms"], [3, 1, 2], "rooms"),
        (["45 min", "2 hours", "30 min"], [45, 120, 30], "min"),
        (["09:30", "17:45", "37:30"], [9.5, 17.75, 37.5], "hours"),
        (["12:30 AM", "2:15 pm", "11:00:00 PM"], [0.5, 14.25, 23], "hours"),
        (["12:54:00", "08:30:00"], [12.9, 8.5], "hours"),
        (["0:03:21", "59:30", "1:02:03"], [201, 3570, 3723], "seconds"),
        (["1 day, 1:00:00.5", "2 days 00:00:01", "5:00:00"], [90000.5, 172801, 18000], "seconds"),
        (["-1 days +23:00:00", "0 days 00:01:00"], [-3600, 60], "seconds"),
        (["1h 30m", "45m", "2h", "PT1M5S"], [5400, 2700, 7200, 65], "seconds"),
        (["'-4.0", "2.5", "'+3"], [-4, 2.5, 3], None),
    ],
)
def test_quantities_are_numbers_in_one_unit(cells, expected, unit):
    table = read(column_file(cells))
    assert (info(table).kind, values(table), info(table).rule.unit) == ("number", expected, unit)
    for cell, value in zip(cells, expected, strict=True):
        for new in (cell, value):
            assert read_columns(table.rules(["x"]), [{"x": new}])[0].values[0] == value


@pytest.mark.parametrize(
    "cells",
    [
        ["12A", "14B", "3A"],
        ["12B", "14B", "3B"],
        ["1st", "2nd", "3rd"],
        ["Q1", "Q2", "Q3"],
        ["SKU 12", "SKU 14"],
        ["PLN 5", "CZK 5"],
        ["5 kg", "5 km"],
        ["1", "2", "3", "4 plus"],
        ["12 Main", "5 High", "7 Park"],
        ["1-2 years", "3-5 years"],
    ],
)
def test_names_with_digits_stay_words(cells):
    table = read(column_file(cells * 5))
    assert (info(table).kind, values(table)) == ("category", cells * 5)


@pytest.mark.parametrize(("known", "new"), [("5 kg", "5 km"), ("PLN 5", "CZK 5"), ("5", "5 kg")])
def test_new_rows_in_another_unit_are_refused(known, new):
    with pytest.raises(InvalidInputError, match="Column 'x'"):
        read_columns(read(column_file([known])).rules(["x"]), [{"x": new}])


@pytest.mark.parametrize("stand_in", ["inf", "-Infinity", "TBD", "on request", "<0.5"])
def test_a_frequent_stand_in_leaves_amounts_numbers(stand_in):
    table = read(column_file([stand_in] * 20 + AMOUNTS))
    assert (info(table).kind, info(table).missing, info(table).used) == ("number", 20, True)
    assert f"20 cells without a number, first '{stand_in}'" in notes(table)


def test_one_cell_does_not_give_a_column_its_unit():
    table = read(column_file(["170 cm", *AMOUNTS]))
    assert (info(table).rule.unit, info(table).missing) == (None, 1)


def test_a_zero_date_is_missing():
    table = read(column_file(["0000-00-00"] * 9 + ["2024-01-02", "2024-03-04"] * 6))
    assert (info(table).kind, info(table).missing) == ("date", 9)


@pytest.mark.parametrize(
    ("marker", "written", "others"),
    [
        ("-9999", "-9999.0", AMOUNTS),
        ("-9999.0", -9999, [1, 2, 3]),
        ("-9999", "-9.999,00", ["1,5", "2,5", "3"]),
        ("9999-12-31", "31.12.9999", ["13.01.2024", "14.01.2024"]),
    ],
)
def test_a_missing_value_is_pointed_out_and_matched_by_value(marker, written, others):
    content = column_file([written, *others])
    assert f"'{marker.removesuffix('.0')}' is kept as a value" in notes(read(content))
    table = read(content, missing=[marker])
    assert (values(table)[0], info(table).missing) == (None, 1)


def test_a_stray_leading_zero_makes_no_code():
    assert values(read(column_file(["08", *range(5, 600, 20)])))[:2] == [8, 5]
    assert info(read(column_file([f"{row:03}" for row in range(98, 200)]))).kind != "number"


@pytest.mark.parametrize(
    ("name", "first", "used"),
    [
        *((name, 25306, False) for name in ("customerid", "PLZ", "InvoiceNo", "stockcode")),
        *((name, 7700900108, False) for name in ("Mobile", "phone_number", "Home Tel")),
        *((name, 25306, True) for name in ("amountpaid", "mobile", "invoice_total", "lipid")),
        *((name, 3, True) for name in ("lines_of_code", "number", "visit_no")),
    ],
)
def test_codes_are_told_from_amounts_by_name_and_shape(name, first, used):
    table = read(column_file([first + row % 20 * 37 for row in range(60)], name))
    assert info(table, name).used == used


@pytest.mark.parametrize(
    ("zone", "hour"),
    [("GMT+1", "20:49"), ("GMT+5:30", "16:19"), ("UTC-01:00", "22:49"), ("CEST", "19:49")],
)
def test_a_forms_timestamp_is_read_in_its_zone(zone, hour):
    assert values(read(column_file([f"2024/03/22 9:49:17 PM {zone}"]))) == [f"2024-03-22T{hour}:17"]


@pytest.mark.parametrize(
    ("name", "years", "century"),
    [("date_of_birth", [52, 63], 1900), ("hired", [65, 98], 1900), ("due", [20, 55], 2000)],
)
def test_two_digit_years_land_in_their_century(name, years, century):
    table = read(column_file([f"04/21/{year}" for year in years], name))
    assert values(table, name) == [f"{century + year}-04-21" for year in years]
    again = read_columns(table.rules([name]), [{name: f"04/21/{years[0]}"}])
    assert again[0].values[0] == table.columns([name])[0].values[0]


def test_a_year_that_may_come_first_is_asked_about():
    content = column_file(["24-01-05", "24-02-17"])
    with pytest.raises(AmbiguousInputError, match="the day or the year") as raised:
        read(content)
    firsts = [values(read(content, date_order=order))[0] for order in raised.value.choices]
    assert firsts == ["2005-01-24", "2024-01-05"]


def test_rules_of_the_first_release_read_as_they_did():
    rules = [
        ColumnRule(name="n", kind="number", missing=("-9",), lenient=True),
        ColumnRule(name="day", kind="date"),
        ColumnRule(name="word", kind="category"),
    ]
    new = "n,day,word\n-9.0,24-01-05,'-a\n5 kg,24-01-55,\n"
    number, day, word = read_columns(rules, file(new))
    assert str(number.values.tolist()) == "[-9.0, nan]"
    assert [str(int(s) // 31557600 + 1970) for s in day.values] == ["2005", "2055"]
    assert words(word) == ["'-a", None]


def test_a_csv_export_reads_back_unchanged():
    rows = [{"=x": text, "n": -1.5} for text in ("=1+1", "-a", "@b", "'tis", "-5", "+ c")]
    table = read_table(rows)
    assert read(b"".join(export_rows(table.batches(), {}, "csv", 6))).rows() == rows


def test_tick_boxes_count_as_ticked_or_not():
    lines = ["Oven,,x,1,UK,a", ",Grill,,,,b", "Oven,Grill,x,1,UK,a"] * 2
    table = read("\n".join(["Oven,Q2,vip,member,country,plan", *lines]).replace("member,", "m,"))
    assert table.used_names == ["Oven", "Q2", "vip", "m", "plan"]
    assert words(table.columns(["Oven"])[0])[:2] == ["Oven", "not ticked"]
    assert values(table, "Oven")[:2] == ["Oven", None]
    oven, member = read_columns(table.rules(["Oven", "m"]), [{"Oven": None, "m": 1.0}])
    assert (words(oven), words(member)) == (["not ticked"], ["1"])


@pytest.mark.parametrize(
    "steps",
    [
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"],
        ["Very dissatisfied", "Somewhat dissatisfied", "Somewhat satisfied", "Very satisfied"],
        ["low", "medium", "high", "very_high"],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        ["Not at all useful", "Slightly useful", "Very useful", "Extremely useful"],
    ],
)
def test_a_scale_is_offered_in_its_order(steps):
    assert info(read(column_file(sorted(steps) * 3))).order == steps
    assert info(read(column_file([*steps, "Blue"] * 3))).order is None


MOSTLY_WORDS = [{"x": f"size {row % 3}" if row % 3 else str(row % 4)} for row in range(200)]


@pytest.mark.parametrize(
    "change",
    [
        lambda **sure: read_table(MOSTLY_WORDS).retyped(
            {"x": ColumnOptions(kind="number")}, **sure
        ),
        lambda **sure: read(
            column_file(row["x"] for row in MOSTLY_WORDS), columns={"x": {"kind": "number"}}, **sure
        ),
    ],
)
def test_a_kind_that_loses_values_needs_consent(change):
    with pytest.raises(AmbiguousInputError, match="lose 133 of its 200 values") as raised:
        change()
    assert raised.value.option == "accept_loss"
    assert info(change(accept_loss=True)).missing == 133


def test_choosing_the_kind_that_a_column_has_anyway_needs_no_consent():
    table = read(column_file(["TBD", *AMOUNTS]), columns={"x": {"kind": "number"}})
    assert info(table.retyped({"x": ColumnOptions(kind="number")})).missing == 1
