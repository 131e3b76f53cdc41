import gzip

import pytest

from clustune.errors import AmbiguousInputError, InvalidInputError
from clustune.tables.read import csv_parser
from tests.tables.helpers import info, notes, read, values

CLEAN = "city,price,count\nOslo,1234.5,3\nZürich,7.25,10\nOslo,-0.5,8\nRome,19,4\n"
SAVED = {
    "semicolons": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "gzip": gzip.compress(CLEAN.encode()),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "title": "Sales, by city\nAs of March\n\n" + CLEAN,
    "padded title": "Sales,,\n,,\n" + CLEAN,
    "blank rows": "\n" + CLEAN.replace("\nOslo", "\n\n,,\n  \nOslo") + ",,\n\n",
    "blank columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "delimiter after the header": CLEAN.replace("count", "count,"),
    "delimiter after the rows": CLEAN.replace("\n", ",\n").replace("count,", "count"),
    "padding": CLEAN.replace(",", " , ").replace("\n", "\u00a0\n"),
    "padded quotes": "\n".join('"' + r.replace(",", '", "') + '"' for r in CLEAN.splitlines()),
    "thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "header again": CLEAN.replace("Rome", "city,price,count\nRome"),
    "decomposed accent": CLEAN.replace("ü", "u\u0308"),
}


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(csv_parser, "_BLOCK_SIZE", 64)
    monkeypatch.setattr(csv_parser, "_BLOCK_SIZE_PER_COLUMN", 1)


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content):
    assert read(content).rows() == read(CLEAN).rows()
    assert read(CLEAN).rows(1, 1) == [{"city": "Zürich", "price": 7.25, "count": 10}]


@pytest.mark.parametrize(
    ("content", "option", "choice"),
    [
        (CLEAN.encode("cp1252"), "encoding", "cp1252"),
        (CLEAN.encode("utf-16"), "encoding", "utf-16"),
        (CLEAN + "Total,1260.25,25\n", "totals_row", "drop"),
        (CLEAN + ",1260.25,25\n", "totals_row", "drop"),
        (CLEAN.replace("count\n", "count\n,EUR,pieces\n"), "units_row", "drop"),
        (CLEAN + "\nSource: our books\n", "footer_rows", "1"),
        (CLEAN + "Source: our books,,\nAll prices net,,\n", "footer_rows", "2"),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(content, option, choice):
    with pytest.raises(AmbiguousInputError, match=option) as raised:
        read(content)
    assert raised.value.option == option
    assert choice in raised.value.choices
    settled = read(content, **{option: choice})
    assert settled.rows() == read(CLEAN).rows()
    assert settled.info.notes or option == "encoding"


@pytest.mark.parametrize("footer", ["", "\n,,"])
def test_a_semicolon_before_a_closing_quote_is_no_delimiter(footer):
    rows = "".join(f'{row},"y,&amp;",2\n' for row in range(5))
    assert values(read(f'a,"x,&amp;",b\n{rows}{footer}'), "x,&amp;") == ["y,&amp;"] * 5


def test_cells_of_several_lines_do_not_count_against_their_delimiter():
    rows = "".join(f'{row},5;"one\ntwo\nthree"\n' for row in range(5))
    assert values(read(f"x;note, long\n{rows}")) == [0.5, 1.5, 2.5, 3.5, 4.5]


def test_a_totals_row_can_be_kept():
    assert read(CLEAN + "Total,1260.25,25\n", totals_row="keep").row_count == 5


def test_a_file_without_a_header_loses_no_row():
    content = CLEAN.split("\n", 1)[1]
    with pytest.raises(AmbiguousInputError, match="header_row"):
        read(content)
    assert values(read(content, header_row=0), "column_3") == [3, 10, 8, 4]


@pytest.mark.parametrize("header", ["city,2023,2024", "0,1,2"])
def test_years_and_positions_are_column_names(header):
    assert list(read(CLEAN.replace("city,price,count", header)).rows()[0]) == header.split(",")


def test_empty_and_repeated_names_are_made_unique():
    table = read(",a,a,a_2\nx,1,2,3\ny,4,5,6\n")
    assert table.rows()[0] == {"column_1": "x", "a": 1, "a_3": 2, "a_2": 3}
    assert "'a_3'" in notes(table)


def test_skipped_rows_are_announced():
    assert "'Sales'" in notes(read(SAVED["padded title"]))
    assert "1 blank row" in notes(read("x\n1\n\n2\n"))


@pytest.mark.parametrize("row", ["Oslo,1", "Oslo,1,5,2", "Oslo, Norway,1,"])
@pytest.mark.usefixtures("small_blocks")
def test_a_ragged_row_is_named_by_its_line(row):
    content = 'Title\ncity,price,count\n"two\nlines",1,2\n' + "Rome,2,3\n" * 80
    with pytest.raises(InvalidInputError, match="Line 85 has"):
        read(f"{content}{row}\nRome,4,5\n")


@pytest.mark.parametrize("later", ["3,c", '3,"c"'])
def test_an_unclosed_quote_swallows_no_rows(later):
    with pytest.raises(InvalidInputError, match="Line 3 opens a quote"):
        read(f'n,x\n1,a\n2,"b\n{later}\n4,d\n')


@pytest.mark.usefixtures("small_blocks")
def test_quotes_hold_delimiters_and_line_ends_across_blocks():
    text = 'say ""a"", "" b\n' * 70 + "end"
    table = read("n,x\n" + f'1,"{text}"\n2,5" nail\n' * 3)
    assert values(table) == [text.replace('""', '"'), '5" nail'] * 3


@pytest.mark.parametrize(
    ("odd", "kind", "expected"),
    [("2.7", "number", 2.7), ("n/a", "number", None), ("lots", "number", "lots")],
)
def test_a_first_odd_value_in_row_50_000(odd, kind, expected, monkeypatch):
    monkeypatch.setattr(csv_parser, "_BLOCK_SIZE", 2**16)
    table = read("n,x\n" + "".join(f"1,{row % 90}\n" for row in range(49_999)) + f"1,{odd}\n")
    assert info(table).kind == kind
    assert table.rows(49_998) == [{"n": 1, "x": 48}, {"n": 1, "x": expected}]
    assert ("'lots' in row 50,000" in notes(table)) == (odd == "lots")


@pytest.mark.usefixtures("small_blocks")
def test_late_evidence_changes_how_earlier_blocks_are_read():
    table = read("zip;x\n" + "90210;1.250\n" * 40 + "01234;1.250,5\n")
    assert table.rows(39) == [{"zip": "90210", "x": 1250}, {"zip": "01234", "x": 1250.5}]


@pytest.mark.parametrize("content", ["", "\n\n", "a,b\n"])
def test_an_empty_file_is_refused(content):
    with pytest.raises(InvalidInputError, match="empty"):
        read(content)


@pytest.mark.parametrize("encoding", ["klingon", "zlib", "rot13"])
def test_an_unknown_encoding_is_refused(encoding):
    with pytest.raises(InvalidInputError, match="no encoding"):
        read(CLEAN, encoding=encoding)
