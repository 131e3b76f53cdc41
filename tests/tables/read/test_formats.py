import datetime
import decimal
import io
import json

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from clustune.errors import AmbiguousInputError, InvalidInputError
from clustune.tables import read_table
from clustune.tables.read import json_file
from tests.tables.helpers import info, read, values

ROWS = [
    {"zip": "01234", "price": 1.5, "count": 3, "day": "2024-01-02", "vip": True},
    {"zip": "90210", "price": None, "count": 10, "day": "2024-03-04", "vip": False},
]
NATIVE = [{**row, "day": datetime.date.fromisoformat(row["day"])} for row in ROWS]
GRID = [list(NATIVE[0]), *(list(row.values()) for row in NATIVE)]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def parquet_file(table, **options):
    parquet.write_table(table, content := io.BytesIO(), **options)
    return content.getvalue()


FILES = {
    "csv": "zip,price,count,day,vip\n01234,1.5,3,2024-01-02,true\n90210,,10,2024-03-04,false",
    "json": json.dumps(ROWS, indent=1),
    "json body": json.dumps({"name": 'Zürich "A"', "rows": ROWS}),
    "json lines": "\n".join(map(json.dumps, ROWS)),
    "xlsx": workbook(Data=GRID, Empty=[]),
    "xlsx with margins": workbook(Data=[[], [None, "Report"], [], *([None, *r] for r in GRID)]),
    "parquet": parquet_file(pa.Table.from_pylist(NATIVE)),
}


@pytest.mark.parametrize("content", FILES.values(), ids=FILES)
def test_every_format_gives_the_same_table_whatever_the_file_is_called(content):
    table = read(content, name="upload")
    assert json.dumps(table.rows()) == json.dumps(ROWS)
    kinds = [column.kind for column in table.info.columns]
    assert kinds == ["category", "number", "number", "date", "category"]


def test_a_path_is_read(tmp_path):
    (tmp_path / "t.csv").write_text(FILES["csv"])
    assert read_table(tmp_path / "t.csv").rows() == ROWS


@pytest.mark.parametrize("name", ["json", "xlsx", "parquet"])
def test_a_file_cut_short_is_refused(name):
    with pytest.raises(InvalidInputError, match=f"(?i){name}"):
        read(FILES[name][:-30])


def test_a_workbook_with_several_sheets_offers_them():
    content = workbook(First=GRID, Second=[["x"], [1], [2]])
    for options in ({}, {"sheet": "Third"}):
        with pytest.raises(AmbiguousInputError) as raised:
            read(content, **options)
        assert (raised.value.option, raised.value.choices) == ("sheet", ("First", "Second"))
    assert values(read(content, sheet="Second")) == [1, 2]


def test_a_sheets_header_row_counts_from_the_top():
    assert read(FILES["xlsx with margins"], header_row=4).rows() == ROWS


def test_real_numbers_among_text_take_no_decimal_mark():
    cells = [1.234, "2,5", "1.000,5", "n/a"]
    expected = [1.234, 2.5, 1000.5, None]
    assert values(read_table([{"x": cell} for cell in cells])) == expected
    assert values(read(workbook(Data=[["x"], *([cell] for cell in cells)]))) == expected


def test_parquet_types():
    noon = datetime.datetime(2024, 1, 2, 12, tzinfo=datetime.UTC)
    columns = {
        "single": pa.array([0.1], pa.float32()),
        "money": [decimal.Decimal("1.10")],
        "huge": pa.array([2**64 - 1], pa.uint64()),
        "moment": pa.array([noon], pa.timestamp("ns", "Europe/Oslo")),
        "level": pa.array([1]).dictionary_encode(),
        "nested": [{"a": 1, "tags": ["x"]}],
        "nothing": pa.nulls(1),
    }
    assert read(parquet_file(pa.table(columns))).rows()[0] == {
        "single": 0.1,
        "money": 1.1,
        "huge": str(2**64 - 1),
        "moment": "2024-01-02T12:00:00",
        "level": "1",
        "nested.a": 1,
        "nested.tags": '["x"]',
        "nothing": None,
    }


@pytest.mark.parametrize("as_lines", [False, True])
def test_json_keys_and_types_may_change_far_down(as_lines, monkeypatch):
    monkeypatch.setattr(json_file, "_BLOCK_SIZE", 500)
    rows = [{"x": row, "s": "},"} for row in range(3000)] + [{"x": 0.5, "late": {"y": "a"}}]
    table = read("\n".join(map(json.dumps, rows)) if as_lines else json.dumps(rows))
    assert values(table) == [row["x"] for row in rows]
    assert values(table, "late.y") == [None] * 3000 + ["a"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[1, 2]", "Row 1 is not an object"),
        ('{"x": 1}\n{"x": }\n', "Line 2"),
        ('[{"x": 1}]\n[{"x": 2}]', "goes on"),
        ('[{"x": ' + "[" * 100_000, "too deep"),
        ('[{"x": "\\ud800"}]', "surrogate"),
        ('{"x": [1, 2], "y": [3]}', "differ in length"),
        ("[{}]", "empty"),
    ],
    ids=lambda text: text[:20],
)
def test_json_that_is_no_table_is_refused(content, message):
    with pytest.raises(InvalidInputError, match=message):
        read(content, name="table.json")


ARFF = r"""% A comment
@RELATION things
@attribute 'unit price' integer [1,10]
@attribute class {1, 2, 'a, \'b\''}
@attribute day date "yyyy-MM-dd"
@attribute note string
@data
% Another
 2.5, 2, 2024-01-02, "50% off" % and one more
?,'a, \'b\'',?,NA

{2 2024-03-04, 3 'x y'}
"""


def test_arff_keeps_the_declared_kinds():
    table = read(ARFF)
    assert [list(row.values()) for row in table.rows()] == [
        [2.5, "2", "2024-01-02", "50% off"],
        [None, "a, 'b'", None, "NA"],
        [0, "1", "2024-03-04", "x y"],
    ]
    assert table.used_names[:3] == ["unit price", "class", "day"]


def test_a_declared_category_may_still_be_an_identifier():
    names = [f"animal{row}" for row in range(30)]
    rows = "".join(f"{name},{len(name)}\n" for name in names)
    table = read(
        f"@relation z\n@attribute x {{{','.join(names)}}}\n@attribute n real\n@data\n{rows}"
    )
    assert (info(table).kind, table.used_names) == ("category", ["n"])


def test_arff_declares_the_order_of_its_dates():
    table = read("@relation r\n@attribute x date 'dd/MM/yyyy'\n@data\n01/02/2024\n")
    assert values(table) == ["2024-02-01"]


@pytest.mark.parametrize("row", ["1,2", "{9 1}"])
def test_a_ragged_arff_row_is_named_by_its_line(row):
    with pytest.raises(InvalidInputError, match="Line 13 has"):
        read(ARFF + row)


def test_a_merged_cell_speaks_for_all_its_rows():
    book = openpyxl.load_workbook(io.BytesIO(FILES["xlsx with margins"]))
    book["Data"].merge_cells("C5:C6")
    book.save(content := io.BytesIO())
    assert values(read(content.getvalue()), "price") == [1.5, 1.5]


def test_damaged_parquet_metadata_is_an_error_and_not_an_abort():
    content = parquet_file(pa.table({"zip": ["a", "b"]}), store_schema=False)
    optional, required = b"%\x02\x18\x03zip", b"%\x00\x18\x03zip"
    with pytest.raises(InvalidInputError, match="not readable Parquet"):
        read(content.replace(optional, required))
