"""Parquet files."""

import base64
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
lazy from pyarrow import parquet

from clustune.errors import InvalidInputError
from clustune.schemas.tables import ColumnRule
from clustune.tables.base.cells import (
    TIMESTAMP,
    Cells,
    RawColumn,
    RawTable,
    column_of_values,
    join_columns,
)
from clustune.tables.base.limits import CELL_BYTES, Limits

_BATCH_CELLS = 2**21
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def read_parquet(file: BinaryIO, limits: Limits) -> RawTable:
    try:
        parts = list(_batches(file, limits))
    except (pa.ArrowException, OSError, ValueError, OverflowError, KeyError) as error:
        raise InvalidInputError(
            f"The file is not readable Parquet ({str(error)[:200]}). Write it again."
        ) from None
    columns = [join_columns(part) for part in zip(*parts, strict=True)]
    return RawTable([replace(c, name=_PANDAS_INDEX.sub("index", c.name)) for c in columns])


def _batches(file: BinaryIO, limits: Limits) -> Iterator[list[RawColumn]]:
    metadata = parquet.read_metadata(file)
    groups = [metadata.row_group(i) for i in range(metadata.num_row_groups)]
    width = metadata.num_columns
    limits.check_shape(sum(group.num_rows for group in groups), width)
    limits.check_bytes(sum(group.total_byte_size for group in groups))
    # Asking for a damaged column's metadata aborts the process, whereas a scan raises an error.
    parquet.ParquetFile(file, metadata=metadata, pre_buffer=False).scan_contents(batch_size=256)
    stored = [group.column(i) for group in groups for i in range(width)]
    limits.check_bytes(sum(column.total_uncompressed_size for column in stored))
    limits.check_bytes(sum(column.num_values for column in stored) * CELL_BYTES)

    # Repeated text is read as a dictionary, so that it is measured before it is spelled out.
    text = [column for column in stored if column.physical_type == "BYTE_ARRAY"]
    prefixed = [c for c in text if any(name.startswith("DELTA") for name in c.encodings)]
    encoded = {c.path_in_schema for c in text} - {c.path_in_schema for c in prefixed}
    fixed = sum(metadata.schema.column(i).length or 0 for i in range(width))
    widest_row = fixed + max((column.total_uncompressed_size for column in prefixed), default=0)
    rows = min(_BATCH_CELLS // max(width, 1), limits.unpacked_bytes // (4 * widest_row + 1))
    # Spark's and Hive's timestamps would overflow as nanoseconds, outside 1677 to 2262.
    reader = parquet.ParquetFile(
        file, metadata=metadata, read_dictionary=sorted(encoded), coerce_int96_timestamp_unit="us"
    )
    categories = _categories(metadata.metadata or {})
    size = 0
    for batch in reader.iter_batches(max(rows, 1), use_threads=False):
        table = pa.table(batch)
        table.validate(full=True)
        while any(pa.types.is_struct(field.type) for field in table.schema):
            table = table.flatten()
        size += sum(_spelled_size(chunk) for cells in table.columns for chunk in cells.chunks)
        limits.check_bytes(size)
        columns = map(_column, table.column_names, table.columns, strict=False)
        yield [replace(column, declared=categories.get(column.name)) for column in columns]


def _categories(metadata: Mapping[bytes, bytes]) -> dict[str, ColumnRule]:
    """The columns that were categorical in the frame that was written, even those of numbers."""
    written = metadata.get(b"ARROW:schema")
    schema = pa.ipc.read_schema(pa.py_buffer(base64.b64decode(written))) if written else ()
    names = [field.name for field in schema if pa.types.is_dictionary(field.type)]
    return {name: ColumnRule(name=name, kind="category") for name in names}


def _spelled_size(array: pa.Array) -> int:
    if pa.types.is_dictionary(array.type) and not pa.types.is_primitive(array.type.value_type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(_spelled_size, array.flatten()))
    return _spelled_size(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)


def _column(name: str, cells: Cells) -> RawColumn:
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    kind = cells.type
    if pa.types.is_date(kind) or pa.types.is_timestamp(kind):
        return RawColumn(name, cells.cast(TIMESTAMP, safe=False))
    if pa.types.is_duration(kind):
        micros = cells.cast(pa.duration("us"), safe=False).cast(pa.int64())
        return RawColumn(name, pc.divide(micros.cast(pa.float64(), safe=False), 1e6))
    if isinstance(kind, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        item = kind.value_type
        if pa.types.is_floating(item) or pa.types.is_integer(item):
            return RawColumn(
                name, cells.cast(pa.list_(pa.float32() if item == pa.float16() else item))
            )
    if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
        return column_of_values(name, cells.to_pylist())
    if pa.types.is_float32(kind):  # By way of text, so that 0.1 does not become 0.10000000149.
        return RawColumn(name, cells.cast(pa.string()).cast(pa.float64()))
    if pa.types.is_floating(kind):
        return RawColumn(name, cells.cast(pa.float64()))
    if pa.types.is_decimal(kind):
        text = cells.cast(pa.string())
        return RawColumn(name, text.cast(pa.float64()) if kind.scale else text)
    try:
        return RawColumn(name, cells.cast(pa.int64() if pa.types.is_integer(kind) else pa.string()))
    except pa.ArrowInvalid:  # Integers past int64, or bytes that are not text.
        return column_of_values(name, cells.to_pylist())
