"""Weka's ARFF: a header that declares each column, then dense or sparse rows."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import BinaryIO, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustune.errors import InvalidInputError
from clustune.schemas.tables import ColumnRule, DateOrder, Kind, ReadOptions
from clustune.tables.base.cells import Cells, RawColumn, RawTable, counted, quoted, share_matching
from clustune.tables.base.limits import Limits
from clustune.tables.read.text import open_text, read_lines

_BLOCK_SIZE = 2**22
_SINGLE, _DOUBLE = r"'((?:[^'\\]|\\.)*)'", r'"((?:[^"\\]|\\.)*)"'
_ATTRIBUTE = re.compile(rf"@attribute\s+(?:{_SINGLE}|{_DOUBLE}|([^\s{{]+))\s*(\{{.*|\w+)", re.I)
_CELL = rf"\s*(?:{_SINGLE}|{_DOUBLE}|([^,]*?))\s*,"
_SPARSE_CELL = re.compile(rf"(\d{{1,9}})\s+({_SINGLE}|{_DOUBLE}|[^,\t}}]*)")
_FIRST_LEVEL = re.compile(rf"\{{\s*({_SINGLE}|{_DOUBLE}|[^,}}]*)")
_UNQUOTED = rf"""(?:{_SINGLE}|{_DOUBLE}|[^'"%])*"""
_TOKEN = re.compile(rf"{_SINGLE}|{_DOUBLE}|[^\s,]+")
_WEIGHT = r"([^,\s])[,\s]+\{\s*[\d.]+([eE][-+]?\d+)?\s*\}$"
_JAVA_DATE_PARTS = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "DDD": "%j",
    "D": "%j",
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "h": "%I",
    "a": "%p",
    "mm": "%M",
    "ss": "%S",
    "SSS": "%f",
    "EEEE": "%A",
    "EEE": "%a",
    "Z": "%z",
    "XXX": "%z",
}
_ESCAPES = {r"\n": "\n", r"\t": "\t", r"\r": "\r"}
_DATE_ORDERS: dict[str, DateOrder] = {"d": "day_first", "M": "month_first", "y": "year_first"}
_KINDS: dict[str, Kind] = {
    "numeric": "number",
    "real": "number",
    "integer": "number",
    "date": "date",
    "string": "text",
}


@dataclass(frozen=True)
class _Attribute:
    rule: ColumnRule
    # What a sparse row means by leaving the column out.
    zero: str
    date_format: str | None = None
    # Strictly, any % starts a comment, but files do declare levels such as 10% without quotes.
    has_percent: bool = False


def read_arff(file: BinaryIO, options: ReadOptions, limits: Limits) -> RawTable:
    with open_text(file, options.encoding) as text:
        attributes, line = _read_header(text, limits)
        parts: list[list[pa.Array]] = [[] for _ in attributes]
        rows, is_weighted = 0, False
        gap = r"\s" if any(attribute.has_percent for attribute in attributes) else ""
        while block := read_lines(text, _BLOCK_SIZE):
            lines = pc.utf8_trim_whitespace(pc.split_pattern(pa.array([block]), "\n").flatten())
            is_data = pc.match_substring_regex(lines, "^[^%]")
            numbers = line + 1 + np.flatnonzero(is_data)
            rows += len(numbers)
            limits.check_shape(rows, len(attributes))
            lines = lines.filter(is_data)
            if "%" in block:
                lines = pc.replace_substring_regex(lines, f"^({_UNQUOTED}){gap}%.*$", r"\1")
                lines = pc.utf8_rtrim_whitespace(lines)
            if "{" in block and share_matching(lines, _WEIGHT):
                lines, is_weighted = pc.replace_substring_regex(lines, _WEIGHT, r"\1"), True
            cells = _split(lines, attributes)
            lengths = np.asarray(pc.list_value_length(cells))
            for row in np.flatnonzero(lengths != len(attributes))[:1]:
                raise InvalidInputError(
                    f"Line {numbers[row]:,} has {counted(lengths[row], 'value')}, but the header "
                    f"declares {len(attributes):,}. Correct the line; write ? for a missing value."
                )
            flat = _unescaped(cells.flatten()) if "\\" in block else cells.flatten()
            for i, part in enumerate(parts):
                part.append(flat.take(np.arange(i, len(flat), len(attributes))))
            line += block.count("\n")
    columns = [
        RawColumn(attribute.rule.name, _dated(part, attribute.date_format), attribute.rule)
        for attribute, part in zip(attributes, parts, strict=True)
    ]
    note = "The rows' weights are not used: each row counts once."
    return RawTable(columns, [note] if is_weighted else [])


def _dated(parts: list[pa.Array], date_format: str | None) -> Cells:
    """Dates of a declared pattern, in ISO 8601."""
    cells = pa.chunked_array(parts, pa.string())
    if date_format is None:
        return cells

    def respelled(cell: str) -> str:
        try:
            moment = datetime.strptime(cell.strip(), date_format)
        except ValueError, re.PatternError:
            return cell
        return moment.isoformat() if "%y" in date_format.lower() else moment.time().isoformat()

    encoded = pc.dictionary_encode(cells.combine_chunks())
    spellings = pa.array(map(respelled, encoded.dictionary.to_pylist()), pa.string())
    return pa.chunked_array([spellings.take(encoded.indices)])


def _read_header(text: TextIO, limits: Limits) -> tuple[list[_Attribute], int]:
    attributes: list[_Attribute] = []
    number = 0
    while line := read_lines(text, 0):
        number += 1
        keyword = line.lstrip()[:10].lower()
        if keyword.startswith("@data") and attributes:
            return attributes, number
        if keyword == "@attribute":
            attributes.append(_attribute(line.strip(), number))
            limits.check_shape(0, len(attributes))
        if number > 100_000 + 10 * limits.columns:
            break
    raise InvalidInputError(
        "The file has no @attribute lines followed by @data. If it is not ARFF, set `format`."
    )


def _attribute(line: str, number: int) -> _Attribute:
    if match := _ATTRIBUTE.match(line):
        name = re.sub(r"\\(.)", r"\1", match[1] or match[2] or match[3] or "")
        if levels := _FIRST_LEVEL.match(match[4]):
            has_percent = "%" in re.sub(f"{_SINGLE}|{_DOUBLE}", "", match[4]).partition("}")[0]
            return _Attribute(ColumnRule(name=name, kind="category"), levels[1], None, has_percent)
        if kind := _KINDS.get(match[4].lower()):
            declared = _TOKEN.search(line[match.end() :].partition(" %")[0])
            pattern = (declared[1] or declared[2] or declared[0]) if declared else ""
            rule = ColumnRule(name=name, kind=kind, decimal=".", lenient=True)
            if kind == "date" and pattern:
                return _date_attribute(rule, pattern.replace("\\", ""))
            return _Attribute(rule, "0" if kind == "number" else "?")
    raise InvalidInputError(
        f"Line {number:,} cannot be read: {quoted(line)}. An attribute has a name and one of "
        "numeric, real, integer, string, date or {a, b, c}."
    )


def _date_attribute(rule: ColumnRule, pattern: str) -> _Attribute:
    if "y" not in pattern:
        time_of_day = {"kind": "number", "notation": "clock", "unit": "hours"}
        rule = rule.model_copy(update=time_of_day if pattern[0] in "Hh" else {"kind": "category"})
    else:
        rule = rule.model_copy(update={"date_order": _DATE_ORDERS.get(pattern[0])})
    if rule.kind == "category" or re.fullmatch(r"yyyy-MM-dd(('T'| )HH:mm(:ss)?)?", pattern):
        return _Attribute(rule, "?")
    parts = re.finditer(r"'([^']*)'|([A-Za-z])\2*|.", pattern)
    return _Attribute(rule, "?", "".join(p[1] or _JAVA_DATE_PARTS.get(p[0], p[0]) for p in parts))


def _split(lines: pa.Array, attributes: list[_Attribute]) -> pa.Array:
    if pc.any(pc.starts_with(lines, "{")).as_py():
        lines = pa.array([_dense(line, attributes) for line in lines.to_pylist()])
    cells = _split_at_commas(lines)
    is_ragged = pc.not_equal(pc.list_value_length(cells), len(attributes))
    if not pc.any(is_ragged).as_py():
        return cells
    # For Weka, tabs and spaces part values as commas do.
    joined = [
        ",".join(token[0] for token in _TOKEN.finditer(line)) or line
        for line in lines.filter(is_ragged).to_pylist()
    ]
    return _split_at_commas(pc.replace_with_mask(lines, is_ragged, pa.array(joined)))


def _split_at_commas(lines: pa.Array) -> pa.Array:
    if not pc.any(pc.match_substring_regex(lines, "['\"]")).as_py():
        return pc.split_pattern(lines, ",")
    # No text holds a NUL, so it can stand for the commas that are outside quotes.
    ended = pc.binary_join_element_wise(lines, "", ",")
    marked = pc.replace_substring_regex(ended, _CELL, "\\1\\2\\3\0")
    return pc.split_pattern(pc.utf8_slice_codeunits(marked, 0, -1), "\0")


def _dense(line: str, attributes: list[_Attribute]) -> str:
    if not line.startswith("{"):
        return line
    cells = [attribute.zero for attribute in attributes]
    for match in _SPARSE_CELL.finditer(line):
        if int(match[1]) >= len(cells):
            return "," * len(cells)  # One value too many, which the caller reports by line.
        cells[int(match[1])] = match[2]
    return ",".join(cells)


def _unescaped(cells: pa.Array) -> pa.Array:
    cells = pc.replace_substring(cells, "\\\\", "\0")
    for escape, character in _ESCAPES.items():
        cells = pc.replace_substring(cells, escape, character)
    return pc.replace_substring(pc.replace_substring_regex(cells, r"\\(.)", r"\1"), "\0", "\\")
