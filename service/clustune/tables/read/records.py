"""Rows as objects, one for each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from clustune.errors import InvalidInputError
from clustune.tables.base.cells import RawColumn, RawTable, column_of_values, join_columns
from clustune.tables.base.limits import Limits

_BATCH_ROWS = 1024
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
