"""Weka's ARFF: a header that declares each column, then dense or sparse rows."""

import re
from dataclasses import dataclass
from typing import BinaryIO, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustune.errors import InvalidInputError
from clustune.schemas.tables import ColumnRule, DateOrder, Kind, ReadOptions
from clustune.tables.base.cells import RawColumn, RawTable, counted, quoted
from clustune.tables.base.limits import Limits
from clustune.tables.read.text import open_text, read_lines

_BLOCK_SIZE = 2**22
_SINGLE, _DOUBLE = r"'((?:[^'\\]|\\.)*)'", r'"((?:[^"\\]|\\.)*)"'
_ATTRIBUTE = re.compile(rf"@attribute\s+(?:{_SINGLE}|{_DOUBLE}|([^\s{{]+))\s*(\{{.*|\w+)", re.I)
_CELL = rf"\s*(?:{_SINGLE}|{_DOUBLE}|([^,]*?))\s*,"
_SPARSE_CELL = re.compile(rf"(\d{{1,9}})\s+({_SINGLE}|{_DOUBLE}|[^,}}]*)")
_FIRST_LEVEL = re.compile(rf"\{{\s*({_SINGLE}|{_DOUBLE}|[^,}}]*)")
_TRAILING_COMMENT = rf"""^((?:{_SINGLE}|{_DOUBLE}|[^'"%])*)\s%.*$"""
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


def read_arff(file: BinaryIO, options: ReadOptions, limits: Limits) -> RawTable:
    with open_text(file, options.encoding) as text:
        attributes, line = _read_header(text, limits)
        parts: list[list[pa.Array]] = [[] for _ in attributes]
        rows = 0
        while block := read_lines(text, _BLOCK_SIZE):
            lines = pc.utf8_trim_whitespace(pc.split_pattern(pa.array([block]), "\n").flatten())
            is_data = pc.match_substring_regex(lines, "^[^%]")
            numbers = line + 1 + np.flatnonzero(is_data)
            rows += len(numbers)
            limits.check_shape(rows, len(attributes))
            cells = _split(lines.filter(is_data), attributes)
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
    return RawTable(
        [
            RawColumn(attribute.rule.name, pa.chunked_array(part, pa.string()), attribute.rule)
            for attribute, part in zip(attributes, parts, strict=True)
        ]
    )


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
            return _Attribute(ColumnRule(name=name, kind="category"), levels[1])
        if kind := _KINDS.get(match[4].lower()):
            pattern = line[match.end() :].lstrip(" \t'\"") if kind == "date" else ""
            order = _DATE_ORDERS.get(pattern[:1])
            rule = ColumnRule(name=name, kind=kind, decimal=".", date_order=order, lenient=True)
            return _Attribute(rule, "0" if kind == "number" else "?")
    raise InvalidInputError(
        f"Line {number:,} cannot be read: {quoted(line)}. An attribute has a name and one of "
        "numeric, real, integer, string, date or {a, b, c}."
    )


def _split(lines: pa.Array, attributes: list[_Attribute]) -> pa.Array:
    if pc.any(pc.match_substring(lines, "%")).as_py():
        lines = pc.replace_substring_regex(lines, _TRAILING_COMMENT, r"\1")
    if pc.any(pc.starts_with(lines, "{")).as_py():
        lines = pa.array([_dense(line, attributes) for line in lines.to_pylist()])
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
