"""The stored form: each chunk of rows is one Arrow IPC stream, plain or LZ4-compressed.

Field `v3` holds the values of the fourth column, and `w3`, if present, its cells as written.
Names and rules are in the `TableInfo`.
"""

from collections.abc import Generator, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustune.engine.base.arrays import Rows
from clustune.tables.base.cells import Cells
from clustune.tables.typing.column import CATEGORY, TypedColumn

VERSION = 1
_CHUNK_BYTES = 4 * 2**20
_FEWEST_ROWS = 256  # Else a wide table's chunks would be mostly field descriptions.


def rows_per_chunk(columns: Sequence[TypedColumn]) -> int:
    parts = [part for c in columns for part in (c.values, c.written) if part is not None]
    size = sum(part.get_total_buffer_size() for part in parts)
    return max(_FEWEST_ROWS, int(_CHUNK_BYTES * len(parts[0]) / max(size, 1)))


def split(columns: Sequence[TypedColumn], rows: int) -> Iterator[list[TypedColumn]]:
    for start in range(0, len(columns[0].values), rows):
        yield [column.slice(start, rows) for column in columns]


def pack(columns: Sequence[TypedColumn], rows: int) -> Generator[bytes]:
    fields = {f"v{i}": column.values for i, column in enumerate(columns)}
    fields |= {f"w{i}": c.written for i, c in enumerate(columns) if c.written is not None}
    whole = pa.table(fields)
    many_levels = [
        i for i, c in enumerate(columns) if c.values.type == CATEGORY and c.distinct > rows // 16
    ]
    compression = None
    for start in range(0, len(whole), rows):
        chunk = whole.slice(start, rows).combine_chunks()
        for i in many_levels:
            chunk = chunk.set_column(i, f"v{i}", _with_own_levels(chunk.column(i)))
        # Measurements hardly shrink, and load with no copy if they are left as they are.
        if start == 0 and len(_stream(chunk, "lz4")) < 0.75 * chunk.nbytes:
            compression = "lz4"
        yield _stream(chunk, compression)


def _stream(chunk: pa.Table, compression: str | None) -> bytes:
    options = pa.ipc.IpcWriteOptions(compression=compression, use_threads=False)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, chunk.schema, options=options) as writer:
        writer.write_table(chunk)
    return bytes(sink.getvalue().to_pybytes())


def _with_own_levels(categories: Cells) -> pa.Array:
    return pc.dictionary_encode(categories.combine_chunks().dictionary_decode())


def unpack(chunk: bytes, positions: Sequence[int] | None = None) -> pa.Table:
    """The fields of the columns at `positions`, or of all."""
    fields = None
    if positions is not None:
        wanted = {f"{part}{i}" for i in positions for part in "vw"}
        names = pa.ipc.open_stream(chunk).schema.names
        fields = [i for i, name in enumerate(names) if name in wanted]
    options = pa.ipc.IpcReadOptions(included_fields=fields, use_threads=False)
    return pa.ipc.open_stream(chunk, options=options).read_all()


def json_rows(
    columns: Sequence[TypedColumn], indices: Sequence[int] | Rows
) -> list[dict[str, Any]]:
    rows = pa.array(np.asarray(indices, np.int64))
    names = [column.name for column in columns]
    values = [column.take(rows).json_values() for column in columns]
    return [dict(zip(names, row, strict=True)) for row in zip(*values, strict=True)]
