"""A table whose chunks are kept elsewhere and fetched as needed."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from clustune.engine.base.arrays import Rows
from clustune.errors import ClustuneError
from clustune.schemas.tables import TableInfo
from clustune.tables.storage import chunks
from clustune.tables.storage.layers import Fetch, Layer, read
from clustune.tables.table import Table, check_names
from clustune.tables.typing.column import TypedColumn


class StoredTable:
    """`layers`, and the chunks that `fetch` returns, are those that `Table.packed` made."""

    def __init__(self, info: TableInfo, layers: Sequence[Layer], fetch: Fetch) -> None:
        if info.version > chunks.VERSION:
            raise ClustuneError("A newer Clustune stored this table. Upgrade Clustune to open it.")
        self.info = info
        self.cell_count = info.row_count * len(info.columns)
        self._layers, self._fetch = layers, fetch

    def load(self, names: Sequence[str] | None = None) -> Table:
        """All rows of the named columns, or of all columns."""
        if names is None:
            return Table(self.info, self._columns(self._fields()), self._layers)
        present, wanted = [column.name for column in self.info.columns], set(names)
        check_names(names, present)
        positions = [i for i, name in enumerate(present) if name in wanted]
        return Table(self.info, self._columns(self._fields(positions=positions), positions))

    def rows(self, offset: int = 0, limit: int | None = None) -> list[dict[str, Any]]:
        return self.rows_at(range(self.info.row_count)[offset:][:limit])

    def rows_at(self, indices: Sequence[int] | Rows) -> list[dict[str, Any]]:
        chunk_of, within = np.divmod(np.asarray(indices, np.int64), self.info.chunk_rows)
        if not len(within):
            return []
        parts = [
            self._fields(chunk).take(within[chunk_of == chunk])
            for chunk in np.unique(chunk_of).tolist()
        ]
        asked_order = np.argsort(np.argsort(chunk_of, kind="stable"))
        return chunks.json_rows(self._columns(pa.concat_tables(parts)), asked_order)

    def batches(self) -> Iterator[list[TypedColumn]]:
        for chunk in range(-(-self.info.row_count // self.info.chunk_rows)):
            yield self._columns(self._fields(chunk))

    def _fields(self, chunk: int | None = None, positions: Sequence[int] | None = None) -> pa.Table:
        """Of one chunk's worth of rows, or of all."""
        start, stop = 0, self.info.row_count
        if chunk is not None:
            start = chunk * self.info.chunk_rows
            stop = min(start + self.info.chunk_rows, stop)
        wanted = range(len(self.info.columns)) if positions is None else positions
        return pa.table(dict(sorted(read(self._layers, self._fetch, wanted, start, stop).items())))

    def _columns(
        self, fields: pa.Table, positions: Sequence[int] | None = None
    ) -> list[TypedColumn]:
        by_name = dict(zip(fields.column_names, fields.columns, strict=True))
        return [
            TypedColumn(self.info.columns[i].rule, by_name[f"v{i}"], by_name.get(f"w{i}"))
            for i in (range(len(self.info.columns)) if positions is None else positions)
        ]
