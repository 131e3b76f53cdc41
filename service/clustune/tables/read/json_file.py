"""JSON files: a list of rows, JSON Lines, and the other forms that data frames are written in."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, TextIO

import pyarrow.compute as pc
from pydantic_core import from_json

from clustune.errors import InvalidInputError
from clustune.schemas.tables import ReadOptions
from clustune.tables.base.cells import RawTable
from clustune.tables.base.limits import Limits
from clustune.tables.read.header import ROW_NAMES, unique_names
from clustune.tables.read.records import read_records
from clustune.tables.read.text import check_length, open_text

_BLOCK_SIZE = 2**20
_BYTES_PER_CHARACTER = 8  # Of the objects that parsed text becomes.
_WRAPPERS = ("rows", "data", "records", "items", "results", "value")
_LIST = re.compile(r'\s*(\{\s*("name"\s*:\s*("(\\.|[^"\\])*+"|null)\s*,\s*)?"rows"\s*:\s*)?\[')
_LINE_END = re.compile(r"\}(?=[ \t]*\n\s*\{)")
_LAST_ROW_END = re.compile(r"(?s).*\}(\s*,)(?=\s*\{)")


def read_json(file: BinaryIO, options: ReadOptions, limits: Limits) -> RawTable:
    with open_text(file, options.encoding) as text:
        raw = read_records(_rows(text, limits), limits)
    for column in raw.columns:
        if column.is_text:
            check_length(pc.max(pc.utf8_length(column.cells)).as_py() or 0)
    return raw


def _rows(text: TextIO, limits: Limits) -> Iterator[Any]:
    """The parser gets a long list a block at a time, cut where a row seems to end.

    In one call, 300,000 rows of 20 columns take twice the memory, and the gap grows with the file.
    """
    rest = text.read(_BLOCK_SIZE)
    opening = _LIST.match(rest)
    start = opening[0] if opening else "["  # JSON Lines are a list without its punctuation.
    rest, lines, is_whole = rest.removeprefix(start), 0, True
    while True:
        rest = rest if opening else _LINE_END.sub("},", rest)
        if not (more := text.read(max(_BLOCK_SIZE, len(rest)))):
            break
        if cut := _LAST_ROW_END.match(rest):
            try:
                rows = from_json(f"[{rest[: cut.start(1)]}]")
            except ValueError:
                pass  # The cut fell within a row, or the fault is reported below.
            else:
                yield from rows
                lines, is_whole = lines + rest.count("\n", 0, cut.end()), False
                rest = rest[cut.end() :]
        rest += more
        limits.check_bytes(_BYTES_PER_CHARACTER * len(rest))
    document = _parsed(start + (rest if opening else f"{rest.rstrip().rstrip(',')}]"), lines)
    if isinstance(document, dict):
        document = document["rows"]
    elif not opening and is_whole and len(document) == 1:
        document = _as_rows(document[0])
    yield from _named(document) if is_whole else document


def _parsed(text: str, lines_before: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        fault = "it goes on after its rows" if error.msg == "Extra data" else error.msg
        raise InvalidInputError(
            f"Line {lines_before + error.lineno:,} is not valid JSON: {fault}. Correct it."
        ) from None
    except RecursionError, ValueError:
        raise InvalidInputError("A JSON row is too deep, or a number too long.") from None


def _named(rows: list[Any], names: list[Any] | None = None) -> list[Any]:
    """Rows that are lists, as objects. Without `names`, a first row of words alone has them."""
    if not rows or not all(isinstance(row, list) for row in rows):
        return rows
    if names is None:
        are_words = [all(isinstance(cell, str) for cell in row) for row in rows[:2]]
        names, rows = (rows[0], rows[1:]) if are_words == [True, False] else (None, rows)
    keys = unique_names([""] * len(rows[0]) if names is None else list(map(str, names)))
    if any(len(row) != len(keys) for row in rows):
        raise InvalidInputError("The JSON lists differ in length. Give each column every row.")
    return [dict(zip(keys, row, strict=True)) for row in rows]


def _as_rows(document: Any) -> list[Any]:
    """The rows of a lone object: each `orient` of pandas, an API's wrapper, or just one row."""
    if not isinstance(document, dict) or not document:
        return [document]
    for key in _WRAPPERS:
        rows, names = document.get(key), document.get("columns")
        if isinstance(rows, list) and all(isinstance(row, dict | list) for row in rows[:1]):
            rows = _named(rows, names if isinstance(names, list) else None)
            return _with_index(document.get("index"), rows)
    parts = list(document.values())
    if all(isinstance(part, list) for part in parts):
        if len(parts) == 1 and all(isinstance(row, dict) for row in parts[0]):
            return list(parts[0])
        if len(set(map(len, parts))) > 1:
            raise InvalidInputError("The JSON lists differ in length. Give each column every row.")
        return _named(list(map(list, zip(*parts, strict=True))), list(document))
    if not all(isinstance(part, dict) for part in parts):
        is_series = len(parts) > 1 and _are_positions(document)
        return [{"value": value} for value in parts] if is_series else [document]
    inner = list(dict.fromkeys(key for part in parts for key in part))
    if 2 * sum(map(len, parts)) <= len(parts) * len(inner):
        # Objects with little in common are sparse rows, or the nested parts of one row.
        return parts if _are_positions(document) else [document]
    crossed = [{name: part.get(key) for name, part in document.items()} for key in inner]
    if _likeness_to_rows(inner, crossed) > _likeness_to_rows(list(document), parts):
        return _with_index(inner, crossed)
    return _with_index(list(document), parts)


def _are_positions(keys: Iterable[str]) -> bool:
    return all(key.isdecimal() for key in keys)


def _likeness_to_rows(index: list[str], rows: list[dict[str, Any]]) -> tuple[bool, bool, int]:
    """Rows have one type in each column, are often numbered, and usually outnumber the columns."""
    types = {(name, type(v)) for row in rows[:100] for name, v in row.items() if v is not None}
    are_alike = len(types) == len({name for name, _ in types})
    return _are_positions(index), are_alike, len(rows)


def _with_index(index: Any, rows: list[Any]) -> list[Any]:
    """An index of names is kept as a column; one of numbers only counts the rows."""
    if not isinstance(index, list) or len(index) != len(rows) or _are_positions(map(str, index)):
        return rows
    return [
        {ROW_NAMES: name, **row} if isinstance(row, dict) else row
        for name, row in zip(index, rows, strict=True)
    ]
