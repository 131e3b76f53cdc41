"""Headers of several rows, preambles, totals, and files from other tools."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from clustune.errors import AmbiguousInputError, InvalidInputError, TooLargeError
from clustune.tables.read import json_file, text
from tests.tables.helpers import info, notes, read, values

ROWS = [
    {"age": 20 + row * 7 % 40, "spend": 100.25 + row * row, "plan": "ab"[row % 2]}
    for row in range(12)
]
FRAME = pd.DataFrame(ROWS)
CSV = FRAME.to_csv(index=False)
BODY = CSV.partition("\n")[2]


@pytest.mark.parametrize(
    "preamble",
    [
        "# made by tool, version 2, build 7\n",
        "# one, two, three\n# four, five, six, seven\n",
        "Report,,\nExported:,12 March,Q1\n",
        "Report,for,March\n,,\n",
        "Rows:,12,\nYear:,2024,final\n\n",
        "Staff,,\nby,the,team\nsee,,below\n",
    ],
)
def test_a_preamble_as_wide_as_the_table_is_skipped(preamble):
    assert read(preamble + CSV).rows() == ROWS


@pytest.mark.parametrize("first", ["#", "# age", "% share"])
def test_a_header_may_begin_like_a_comment(first):
    assert values(read(CSV.replace("age", first)), first) == [row["age"] for row in ROWS]


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("2023,,Plan\nAge,Spend,\n", ["2023 Age", "2023 Spend", "Plan"]),
        ("Now,Now,Plan\nAge,Spend,\n", ["Now Age", "Now Spend", "Plan"]),
        ("Title,,\n,,\nNow,,Plan\nAge,Spend,\n", ["Now Age", "Now Spend", "Plan"]),
        ("Age,Spend?,Plan?\n,Open-Ended Response,Response\n", ["Age", "Spend?", "Plan?"]),
    ],
)
def test_two_rows_of_names_are_joined(header, names):
    table = read(header + BODY)
    assert (list(table.rows()[0]), table.row_count) == (names, 12)


def test_groups_above_repeated_names_are_joined():
    table = read(",2023,,2024,\nShop,Sales,Visits,Sales,Visits\n" + "a,1,2,3,4\nb,5,6,7,9\n")
    assert list(table.rows()[0]) == [
        "Shop",
        "2023 Sales",
        "2023 Visits",
        "2024 Sales",
        "2024 Visits",
    ]


@pytest.mark.parametrize("codes", ["", '"{""ImportId"":""a""}","{""ImportId"":""b""}",{}\n'])
def test_a_surveys_questions_describe_its_columns(codes):
    table = read(
        f"Progress,Q1,UserLanguage\nProgress,What do you spend?,User Language\n{codes}{BODY}"
    )
    assert values(table, "Q1") == [row["spend"] for row in ROWS]
    for version in (table, table.retyped({}), table.appended(table.rows())):
        assert info(version, "Q1").description == "What do you spend?"


def test_a_survey_of_words_alone():
    rows = "".join(f"2024-01-0{day},R_{day},Agree\n" for day in range(1, 6))
    table = read(f"StartDate,ResponseId,Q1\nStart Date,Response ID,Tea?\n{rows}")
    assert (table.row_count, info(table, "Q1").description) == (5, "Tea?")


def test_a_row_with_every_box_ticked_is_no_header():
    ticks = ["Oven,Grill,Wok", ",Grill,", "Oven,,Wok", "Oven,Grill,Wok"]
    assert read("\n".join(["Oven,Grill,Wok", *ticks])).row_count == 4
    rows = [f"{1000 + 7 * at},{row}" for at, row in enumerate(ticks)]
    table = read("\n".join(["Respondent ID,Own?,,", ",Oven,Grill,Wok", *rows]))
    assert (table.row_count, table.used_names) == (4, ["Own? Oven", "Own? Grill", "Own? Wok"])


def test_two_levels_of_columns_from_pandas():
    frame = pd.concat({"Now": FRAME}, axis=1).rename_axis("shop")
    table = read(frame.to_csv())
    assert (list(table.rows()[0])[:2], table.row_count) == (["shop", "Now age"], 12)


@pytest.mark.parametrize(
    ("content", "option", "choice"),
    [
        (CSV.replace("plan\n", "plan\n-,-,\n"), "units_row", "drop"),
        (CSV + "# end, of, file\n", "footer_rows", 1),
    ],
)
def test_full_rows_that_are_no_data_are_asked_about(content, option, choice):
    with pytest.raises(AmbiguousInputError, match=option):
        read(content)
    assert read(content, **{option: choice}).rows() == ROWS


def sales(subtotal=None):
    """Two regions, in which every third brand, and the last, is called Total."""
    amounts = np.random.default_rng(0).integers(1, 500, (2, 30, 2))
    lines = ["brand,litres,spend"]
    for region, rows in zip(("North", "South"), amounts, strict=True):
        lines += [f"{('Esso', 'Shell', 'Total')[i % 3]},{a},{b}" for i, (a, b) in enumerate(rows)]
        if subtotal:
            lines.append(f"{subtotal.format(region)},{rows[:, 0].sum()},{rows[:, 1].sum()}")
    return "\n".join(lines), "\nTotal,{},{}".format(*amounts.sum(axis=(0, 1)))


@pytest.mark.parametrize("options", [{}, {"totals_row": "drop"}])
def test_a_brand_called_total_stays(options):
    assert read(sales()[0], **options).row_count == 60


@pytest.mark.parametrize("subtotal", [None, "{} Total", "Total {}", "Subtotal", "Total"])
def test_exactly_the_totals_that_were_shown_are_dropped(subtotal):
    content = "".join(sales(subtotal))
    shown = "3 rows of totals, at data row 31, 62, 63" if subtotal else "at data row 61"
    with pytest.raises(AmbiguousInputError, match=rf"{shown}\. Set"):
        read(content)
    assert read(content, totals_row="drop").rows() == read(sales()[0]).rows()


def test_a_total_above_its_rows_is_found():
    content, total = sales()
    content = content.replace("spend", f"spend{total}")
    assert read(content, totals_row="drop").rows() == read(sales()[0]).rows()


@pytest.mark.parametrize("delimiter", ["\t", " ", ","])
def test_row_names_from_r_are_not_used(delimiter):
    written = FRAME.set_axis([str(row * row + 3) for row in range(12)])
    table = read(written.to_csv(sep=delimiter, index_label=False, quoting=2))
    assert table.used_names == list(FRAME)
    assert values(table, "spend") == list(FRAME.spend)


def test_decimal_commas_are_not_taken_for_row_names():
    with pytest.raises(InvalidInputError, match="Line 2 has 3 cells"):
        read("id,price\n1,2,5\n2,3,75\n3,1,25\n")


@pytest.mark.parametrize(
    "content",
    [CSV.replace(",", " "), FRAME.to_string(index=False), "# note\n" + CSV.replace(",", "  ")],
)
def test_spaces_may_part_the_columns(content):
    assert read(content, name="table.txt").rows() == ROWS


def test_one_column_with_spaces_stays_one():
    assert values(read("full name\nAda King\nAlan Kay\n"), "full name") == ["Ada King", "Alan Kay"]
    assert values(read("net pay\n1 200\n2 500\n"), "net pay") == [1200, 2500]
    with pytest.raises(AmbiguousInputError, match="delimiter"):
        read("car model\nMazda 3\nPeugeot 208\n")


@pytest.mark.parametrize("index", [range(12), list("abcdefghijkl")])
@pytest.mark.parametrize("orient", ["columns", "index", "split", "records", "table", "values"])
def test_every_json_form_of_pandas(orient, index):
    table = read(FRAME.set_axis(index).to_json(orient=orient), name="upload")
    assert [[row[name] for name in table.used_names] for row in table.rows()] == [
        list(row.values()) for row in ROWS
    ]
    assert orient == "values" or table.used_names == list(FRAME)


@pytest.mark.parametrize(
    "document",
    [FRAME.to_dict("list"), {"count": 12, "data": ROWS}, [list(FRAME), *FRAME.values.tolist()]],
)
def test_other_json_tables(document):
    assert read(json.dumps(document)).rows() == ROWS


def test_a_json_fault_far_down_is_named_by_its_line(monkeypatch):
    monkeypatch.setattr(json_file, "_BLOCK_SIZE", 100)
    line = '{"id": 1, "parts": [{"id": 2}, {"id": 3}]}\n'
    assert read(line * 500).row_count == 500
    with pytest.raises(InvalidInputError, match="Line 401 is not valid"):
        read(line * 400 + '{"id": }\n' + line * 50)


@pytest.mark.parametrize(
    "content",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"\xff\xd8\xff\xe0\0\x10JFIF",
        b"%PDF-1.7\n%\xe2\xe3\n1 0 obj\n",
        b'<?xml version="1.0"?>\n<svg width="1">\n<path d="M1,2"/>\n</svg>',
        b"<!DOCTYPE html>\n<html>\n<p>Sign in</p>",
        b"SQLite format 3\0\x10\0\x01",
    ],
)
@pytest.mark.parametrize("options", [{}, {"encoding": "cp1252"}])
def test_what_is_no_table_is_called_so(content, options):
    with pytest.raises(InvalidInputError, match="not a table"):
        read(content, **options)


def test_one_row_is_called_one_row():
    with pytest.raises(InvalidInputError, match="only one row"):
        read("1.5,2,3\n")
    assert "only one row" in notes(read("a,b\n1,2\n"))


@pytest.mark.parametrize("form", ["x\n{}\nb\n", '[{{"x": "{}"}}]'])
def test_the_longest_line_is_as_stated(form, monkeypatch):
    monkeypatch.setattr(text, "LONGEST_LINE", 1000)
    assert values(read(form.format("a" * 1000)))[0] == "a" * 1000
    with pytest.raises(TooLargeError, match="longer than 1,000"):
        read(form.format("a" * 1001))


@pytest.mark.parametrize(
    "row",
    ["1\t'a b'\t2", "1 'a b'  2", "1,'a b',2, {0.5}", "1,'a b',2%why", "{0 1,1 'a b',2 2},{3}"],
)
def test_arff_rows_as_weka_reads_them(row):
    head = "@relation r\n@attribute a real\n@attribute b {c, 'a b'} % two\n@attribute c real\n@data"
    table = read(f"{head}\n{row}\n3,c,4\n")
    assert table.rows() == [{"a": 1, "b": "a b", "c": 2}, {"a": 3, "b": "c", "c": 4}]
    assert ("weights" in notes(table)) == row.endswith("}")


@pytest.mark.parametrize(
    ("pattern", "cell", "expected"),
    [
        ("yyyyMMddHHmm", "202401020304", "2024-01-02T03:04:00"),
        ("yyyy", "1999", "1999-01-01"),
        ('"EEE MMM dd HH:mm:ss yyyy"', "'Tue Jan 02 03:04:05 2024'", "2024-01-02T03:04:05"),
        ("\"yyyy-MM-dd'T'HH\"", "2024-01-02T03", "2024-01-02T03:00:00"),
        ("HH:mm", "14:30", 14.5),
    ],
)
def test_arff_date_patterns(pattern, cell, expected):
    table = read(f"@relation r\n@attribute x date {pattern}\n@data\n{cell}\n?\n")
    assert values(table) == [expected, None]


def test_int96_keeps_far_years():
    frame = pd.DataFrame({"x": np.array(["9999-12-31", "1500-01-02"], "datetime64[us]")})
    frame.to_parquet(content := io.BytesIO(), use_deprecated_int96_timestamps=True)
    assert values(read(content.getvalue())) == ["9999-12-31", "1500-01-02"]
