"""JSON rows: a list of objects, in memory, in a JSON file or one to a line."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any, BinaryIO, TextIO

import pyarrow as pa
from pydantic_core import from_json

from clustune.errors import InvalidInputError, TooLargeError
from clustune.schemas.tables import ReadOptions
from clustune.tables.base.cells import RawColumn, RawTable, column_of_values, join_columns
from clustune.tables.base.limits import Limits
from clustune.tables.read.text import LONGEST_LINE, open_text

_BATCH_ROWS = 1024
_BLOCK_SIZE = 2**20
_SCALAR = r'(?:"(?:[^"\\]|\\.)*+"|[-+.\w]++)'
_WRAPPER = rf'\{{\s*(?:{_SCALAR}\s*:\s*{_SCALAR}\s*,\s*)*"(?:rows|data|records|items)"\s*:\s*'
_OPENING = re.compile(rf"\s*({_WRAPPER}(?=\[\s*[{{\]]))?\[")
_BETWEEN = re.compile(r"[\s,]*")
_SHAPE = 'Give one object for each row, such as [{"age": 31, "city": "Oslo"}].'


def read_records(rows: Iterable[Any], limits: Limits) -> RawTable:
    """A key that a row lacks is a missing value. Nested objects become `outer.inner` columns."""
    parts: dict[str, list[RawColumn]] = {}
    count, remaining = 0, iter(rows)
    while batch := list(islice(remaining, _BATCH_ROWS)):
        if not all(issubclass(row_type, Mapping) for row_type in set(map(type, batch))):
            row = next(i for i, row in enumerate(batch, 1) if not isinstance(row, Mapping))
            raise InvalidInputError(f"Row {count + row:,} is not an object. {_SHAPE}")
        columns = dict(islice(_columns(batch, "", limits), limits.columns + 1))
        for name in columns:
            if name not in parts:
                parts[name] = [_nulls(name, count)] if count else []
        count += len(batch)
        limits.check_shape(count, len(parts))
        for name, part in parts.items():
            part.append(columns.get(name) or _nulls(name, len(batch)))
    return RawTable([join_columns(part) for part in parts.values()])


def _columns(
    rows: Sequence[Mapping[str, Any]], prefix: str, limits: Limits
) -> Iterator[tuple[str, RawColumn]]:
    keys = dict.fromkeys(chain.from_iterable(rows))
    limits.check_shape(len(rows), len(keys))
    for key in keys:
        name = f"{prefix}{key}".encode(errors="replace").decode()
        values = [row.get(key) for row in rows]
        first = next((value for value in values if value is not None), None)
        is_nested = isinstance(first, dict) and name.count(".") < 8
        if is_nested and all(value is None or isinstance(value, dict) for value in values):
            yield from _columns([value or {} for value in values], f"{name}.", limits)
        else:
            yield name, column_of_values(name, values)


def _nulls(name: str, count: int) -> RawColumn:
    return RawColumn(name, pa.chunked_array([pa.nulls(count, pa.string())]))


def read_json(file: BinaryIO, options: ReadOptions, limits: Limits) -> RawTable:
    with open_text(file, options.encoding) as text:
        values = _values(text)
        first = list(islice(values, 2))
        if len(first) == 1 and _is_by_column(first[0]):
            raise InvalidInputError(f"The file holds one object, not rows. {_SHAPE}")
        return read_records(chain(first, values), limits)


def _is_by_column(value: Any) -> bool:
    """Whether this is a whole table, as pandas writes one by default."""
    if not isinstance(value, dict) or not value:
        return False
    return all(
        isinstance(cell, list) or (isinstance(cell, dict) and "0" in cell)
        for cell in value.values()
    )


def _values(text: TextIO) -> Iterator[Any]:
    """The items of a list or of JSON Lines, without the whole document ever being in memory."""
    decode = json.JSONDecoder().raw_decode
    block = text.read(_BLOCK_SIZE)
    opening = _OPENING.match(block)
    at, line, in_list = opening.end() if opening else 0, 1, opening is not None
    while True:
        between = _BETWEEN.match(block, at)
        at = between.end() if between else at
        if in_list and block.startswith("]", at):
            rest = (block[at + 1 :] + text.read(_BLOCK_SIZE)).strip()
            if rest and not (opening and opening[1] and rest[0] in ",}" and "\n{" not in rest):
                raise InvalidInputError(f"The file goes on after its list of rows. {_SHAPE}")
            return
        try:
            value, at = decode(block, at)
        except json.JSONDecodeError as error:
            is_short = len(block) - at < LONGEST_LINE
            if is_short and (more := text.read(max(_BLOCK_SIZE, len(block) - at))):
                line += block.count("\n", 0, at)
                block = block[at:] + more
                values, at = _leading_values(block, in_list)
                yield from values
                continue
            if at == len(block) and not in_list:
                return
            if not is_short and error.pos > len(block) - _BLOCK_SIZE:
                raise TooLargeError(f"A row is longer than {LONGEST_LINE:,} characters.") from None
            raise InvalidInputError(
                f"Line {line + error.lineno - 1:,} is not valid JSON: {error.msg}. Correct it."
            ) from None
        except RecursionError, ValueError:
            raise InvalidInputError(f"A row is too deep, or a number too long. {_SHAPE}") from None
        yield value


def _leading_values(block: str, in_list: bool) -> tuple[list[Any], int]:
    """A block's whole rows in one quick call, if a guess at where they end proves right."""
    end = block.rfind("}," if in_list else "}\n") + 1
    rows = block[:end] if in_list else block[:end].replace("}\n", "},\n")
    try:
        return from_json(f"[{rows}]"), end
    except ValueError:
        return [], 0
