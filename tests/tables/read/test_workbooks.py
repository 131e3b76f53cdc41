import datetime
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from openpyxl.styles import PatternFill

from clustune.errors import InvalidInputError, TooLargeError
from tests.tables.helpers import notes, read, values
from tests.tables.read.test_formats import ROWS, workbook

GRID = [["a", "b"], *([row, row * row] for row in range(1, 7))]


def edited(edit, grid=GRID):
    book = openpyxl.load_workbook(io.BytesIO(workbook(Empty=[], Data=grid)))
    edit(book["Data"])
    book.save(content := io.BytesIO())
    return content.getvalue()


def test_hidden_rows_are_counted_in_a_note():
    table = read(edited(lambda sheet: sheet.row_dimensions.group(3, 4, hidden=True)))
    assert table.row_count == 6
    assert "2 rows hidden" in notes(table)


def test_formulas_without_saved_values_are_named():
    table = read(workbook(Data=[["a", "twice"], [1, "=A2*2"], [2, "=A3*2"]]))
    assert "'twice': formulas without saved values" in notes(table)


def test_a_coloured_empty_cell_takes_no_room():
    def colour(sheet):
        sheet["Z1048576"].fill = PatternFill("solid", "FF0000")

    assert read(edited(colour)).row_count == 6


@pytest.mark.parametrize("row", [["a", "b"], [1.5, 2]])
def test_one_row_is_not_called_empty(row):
    with pytest.raises(InvalidInputError, match="has only one row"):
        read(workbook(Data=[row]))


def test_times_and_durations_are_quantities():
    grid = [["at", "for"]] + [
        [datetime.time(9 + days, 30), datetime.timedelta(days, 60)] for days in (0, 2)
    ]
    table = read(workbook(Data=grid))
    assert (values(table, "at"), values(table, "for")) == ([9.5, 11.5], [60, 172860])


def test_xls():
    assert read((Path(__file__).parent / "sample.xls").read_bytes()).rows() == ROWS


def ods(rows):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    return content.getvalue()


def ods_row(value, rows=1, columns=1):
    kind = "string" if isinstance(value, str) else "float"
    return (
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell '
        f'table:number-columns-repeated="{columns}" office:value-type="{kind}" '
        f'office:{"string-" * (kind == "string")}value="{value}"/></table:table-row>'
    )


def test_ods():
    assert values(read(ods(ods_row("x") + ods_row(1.5, rows=2) + ods_row(4)))) == [1.5, 1.5, 4]


def test_an_ods_file_that_repeats_without_end_is_refused():
    with pytest.raises(TooLargeError):
        read(ods(ods_row(1, rows=100_000, columns=900)))
