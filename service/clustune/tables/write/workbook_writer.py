"""Streams one sheet of xlsx.

Spreadsheet libraries take a Python call for each cell and hand over nothing until the end, so
the sheet's XML is built here a column at a time. Text is always an inline string, never a formula.
"""

import zipfile
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from clustune.errors import InvalidInputError
from clustune.tables.base.cells import TIMESTAMP, Cells, spell
from clustune.tables.typing.column import TypedColumn
from clustune.tables.write.outflow import Outflow

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767
_UNIX_EPOCH_DAY = 25_569
_FIRST_SOUND_DAY = 61  # Excel counts a 29 February 1900.
_ZIP64_CELLS = 20_000_000  # Some readers refuse ZIP64, so only a sheet that may pass 2 GiB has it.
_CONTROLS = [chr(code) for code in (*range(9), 11, 12, *range(13, 32), 0xFFFE, 0xFFFF)]

_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main"'
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_CLOSING = b"</sheetData></worksheet>"


def _relations(**targets: str) -> str:
    links = "".join(
        f'<Relationship Id="{kind}" Type="{_RELATIONS}/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


_PARTS = {
    "[Content_Types].xml": (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
        f'<Override PartName="/xl/worksheets/sheet1.xml" ContentType="{_TYPE}.worksheet+xml"/>'
        f'<Override PartName="/xl/styles.xml" ContentType="{_TYPE}.styles+xml"/></Types>'
    ),
    "_rels/.rels": _relations(officeDocument="xl/workbook.xml"),
    "xl/_rels/workbook.xml.rels": _relations(
        worksheet="worksheets/sheet1.xml", styles="styles.xml"
    ),
    "xl/workbook.xml": (
        f'<workbook {_MAIN} xmlns:r="{_RELATIONS}"><sheets>'
        '<sheet name="Clusters" sheetId="1" r:id="worksheet"/></sheets></workbook>'
    ),
    # Cell style 1 shows a date, and 2 a date and time.
    "xl/styles.xml": (
        f'<styleSheet {_MAIN}><numFmts count="2"><numFmt numFmtId="164" formatCode="yyyy-mm-dd"/>'
        '<numFmt numFmtId="165" formatCode="yyyy-mm-dd hh:mm:ss"/></numFmts>'
        '<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>'
        '<fills count="2"><fill><patternFill patternType="none"/></fill>'
        '<fill><patternFill patternType="gray125"/></fill></fills>'
        '<borders count="1"><border/></borders><cellStyleXfs count="1"><xf/></cellStyleXfs>'
        '<cellXfs count="3"><xf xfId="0"/><xf numFmtId="164" xfId="0" applyNumberFormat="1"/>'
        '<xf numFmtId="165" xfId="0" applyNumberFormat="1"/></cellXfs><cellStyles count="1">'
        '<cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>'
    ),
}


def check_fits(rows: int, columns: int) -> None:
    if rows > _MOST_ROWS or columns > _MOST_COLUMNS:
        raise InvalidInputError(
            f"An xlsx sheet holds {_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns, and this "
            f"table has {rows:,} and {columns:,}. Export it as CSV or Parquet."
        )


def write_workbook(batches: Iterator[Sequence[TypedColumn]], cells: int) -> Iterator[bytes]:
    outflow = Outflow()
    with zipfile.ZipFile(outflow, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in _PARTS.items():
            archive.writestr(name, _DECLARATION + content)
        is_huge, written = cells > _ZIP64_CELLS, 0
        with archive.open("xl/worksheets/sheet1.xml", "w", force_zip64=is_huge) as sheet:
            for count, batch in enumerate(batches):
                if count == 0:
                    written += sheet.write(_opening([column.name for column in batch]).encode())
                if batch:
                    written += sheet.write(_rows(batch))
                yield outflow.drain()
            sheet.write(_CLOSING)
            # Long text can take few cells past 2 GiB. A streamed part's sizes follow it, so they
            # can still be written as ZIP64, but zipfile has no public way to say so this late.
            if written + len(_CLOSING) > zipfile.ZIP64_LIMIT:
                vars(sheet)["_zip64"] = True
    yield outflow.drain()


def _opening(names: list[str]) -> str:
    header = "".join(_text_cells(pa.array(names, pa.string())).to_pylist())
    return (
        f'{_DECLARATION}<worksheet {_MAIN}><sheetViews><sheetView workbookViewId="0">'
        '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView>'
        '</sheetViews><sheetFormatPr defaultColWidth="19" defaultRowHeight="15"/>'
        f"<sheetData><row>{header}</row>"
    )


def _rows(batch: Sequence[TypedColumn]) -> bytes:
    cells = [pc.fill_null(_cells(column), "<c/>") for column in batch]
    rows = pc.binary_join_element_wise("<row>", *cells, "</row>", "")
    return b"".join(rows.cast(pa.binary()).to_pylist())


def _cells(column: TypedColumn) -> Cells:
    values = column.values
    if column.rule.kind == "date":
        days = pc.divide(values.cast(TIMESTAMP).cast(pa.int64()).cast("f8", safe=False), 864e8)
        serial = pc.add(days, _UNIX_EPOCH_DAY)
        cells = _number_cells(serial, f' s="{1 if values.type == pa.date32() else 2}"')
        cells = _text_where(pc.less(serial, _FIRST_SOUND_DAY), values, cells)
    elif column.rule.kind == "number":
        cells = _number_cells(values)
        if values.type == pa.int64():  # A sheet keeps 15 digits.
            cells = _text_where(pc.greater_equal(pc.abs(values), 10**15), values, cells)
    else:
        return _text_cells(
            spell(values) if column.rule.kind == "vector" else values.cast(pa.string())
        )
    odd = column.odd_cells()
    return cells if odd is None else pc.coalesce(cells, _text_cells(odd))


def _text_where(mask: Cells, values: Cells, cells: Cells) -> Cells:
    return pc.if_else(mask, _text_cells(spell(values)), cells) if pc.any(mask).as_py() else cells


def _number_cells(values: Cells, style: str = "") -> Cells:
    return pc.binary_join_element_wise(f"<c{style}><v>", values.cast(pa.string()), "</v></c>", "")


def _text_cells(text: Cells) -> Cells:
    too_long = pc.greater(pc.utf8_length(text), _LONGEST_TEXT)
    if pc.any(too_long).as_py():
        cut = pc.utf8_slice_codeunits(text, 0, _LONGEST_TEXT - 1)
        text = pc.if_else(too_long, pc.binary_join_element_wise(cut, "…", ""), text)
    if pc.any(pc.match_substring_regex(text, r"[&<>\x00-\x1f\x{fffe}\x{ffff}]|_x")).as_py():
        text = pc.replace_substring_regex(text, "_(x[0-9A-Fa-f]{4}_)", r"_x005F_\1")
        escapes = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
        for character, escape in (escapes | {c: f"_x{ord(c):04X}_" for c in _CONTROLS}).items():
            text = pc.replace_substring(text, character, escape)
    opening = '<c t="inlineStr"><is><t xml:space="preserve">'
    return pc.binary_join_element_wise(opening, text, "</t></is></c>", "")
