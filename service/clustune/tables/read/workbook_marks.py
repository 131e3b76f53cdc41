"""What an xlsx sheet holds beside its values: hidden rows, and formulas never worked out."""

import re
import zipfile
from dataclasses import dataclass, field
from typing import BinaryIO
from xml.etree import ElementTree

from clustune.tables.read.workbook_size import blocks, column_number

_HIDDEN_ROW = re.compile(rb'<row r="(\d{1,9})"[^<>]* hidden="(?:1|true)"')
# Some programs that write formulas without working them out save nothing, and others save 0.
_UNSAVED = re.compile(
    rb'<c r="([A-Z]+)\d+"(?![^<>]*t="str")[^<>]*+><f\b[^<>]*+>(?:[^<>]*+</f>)?'
    rb"(?:<v ?/>|<v>(0?)</v>)?</c>"
)


@dataclass
class Marks:
    """Rows and columns count from 0."""

    hidden_rows: list[int] = field(default_factory=list)
    unsaved_columns: set[int] = field(default_factory=set)
    zeroed_columns: set[int] = field(default_factory=set)


def read_marks(file: BinaryIO, sheet: str) -> Marks:
    marks = Marks()
    with zipfile.ZipFile(file) as archive:
        for block in blocks(archive, part) if (part := _part(archive, sheet)) else ():
            if b" hidden=" in block:
                marks.hidden_rows += [int(row) - 1 for row in _HIDDEN_ROW.findall(block)]
            for letters, zero in set(_UNSAVED.findall(block)) if b"<f" in block else ():
                columns = marks.zeroed_columns if zero else marks.unsaved_columns
                columns.add(column_number(letters) - 1)
    return marks


def _part(archive: zipfile.ZipFile, sheet: str) -> zipfile.ZipInfo | None:
    try:
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        fields = next(each.attrib for each in sheets if each.get("name") == sheet)
        link = next(value for name, value in fields.items() if name.endswith("}id"))
        target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
        return archive.getinfo(target[1:] if target.startswith("/") else f"xl/{target}")
    except KeyError, StopIteration, ElementTree.ParseError:
        return None
