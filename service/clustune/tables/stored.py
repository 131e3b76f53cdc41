"""A table whose chunks are kept elsewhere and fetched as needed."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from clustune.engine.base.arrays import Rows
from clustune.errors import ClustuneError
from clustune.schemas.tables import TableInfo
from clustune.tables.storage import chunks
from clustune.tables.table import Table, check_names
from clustune.tables.typing.column import TypedColumn


class StoredTable:
    """`fetch(i)` returns the i-th item of the table's `chunks()`."""

    def __init__(self, info: TableInfo, fetch: Callable[[int], bytes]) -> None:
        if info.version > chunks.VERSION:
            raise ClustuneError("A newer Clustune stored this table. Upgrade Clustune to open it.")
        self.info = info
        self.cell_count = info.row_count * len(info.columns)
        self._fetch = fetch
        self._chunk_count = -(-info.row_count // info.chunk_rows)

    def load(self, names: Sequence[str] | None = None) -> Table:
        """All rows of the named columns, or of all columns."""
        positions = None
        if names is not None:
            present = [column.name for column in self.info.columns]
            check_names(names, present)
            wanted = set(names)
            positions = [i for i, name in enumerate(present) if name in wanted]
        parts = [chunks.unpack(self._fetch(i), positions) for i in range(self._chunk_count)]
        return Table(self.info, self._columns(pa.concat_tables(parts), positions))

    def rows(self, offset: int = 0, limit: int | None = None) -> list[dict[str, Any]]:
        return self.rows_at(range(self.info.row_count)[offset:][:limit])

    def rows_at(self, indices: Sequence[int] | Rows) -> list[dict[str, Any]]:
        chunk_of, within = np.divmod(np.asarray(indices, np.int64), self.info.chunk_rows)
        if not len(within):
            return []
        parts = [
            chunks.unpack(self._fetch(chunk)).take(within[chunk_of == chunk])
            for chunk in np.unique(chunk_of).tolist()
        ]
        asked_order = np.argsort(np.argsort(chunk_of, kind="stable"))
        return chunks.json_rows(self._columns(pa.concat_tables(parts)), asked_order)

    def batches(self) -> Iterator[list[TypedColumn]]:
        for chunk in range(self._chunk_count):
            yield self._columns(chunks.unpack(self._fetch(chunk)))

    def _columns(
        self, fields: pa.Table, positions: Sequence[int] | None = None
    ) -> list[TypedColumn]:
        by_name = dict(zip(fields.column_names, fields.columns, strict=True))
        return [
            TypedColumn(self.info.columns[i].rule, by_name[f"v{i}"], by_name.get(f"w{i}"))
            for i in (range(len(self.info.columns)) if positions is None else positions)
        ]
