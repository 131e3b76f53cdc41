"""Tables that stay where they are: a query's rows, and a sample of any number of rows.

This runs in the caller's process. The server never opens an address that a caller gave it.
"""

import os
from collections.abc import Callable, Iterable, Sized
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import sqlalchemy as sa
from pyarrow import dataset

from clustune.engine.base.arrays import Rows
from clustune.errors import InvalidInputError
from clustune.frames import arrow_stream

BATCH_ROWS = 20_000


def sample(data: object, rows: int, seed: int = 0) -> pa.Table:
    """A uniform sample, in the table's order, for which little more than `rows` rows are held.
    `data` has the Arrow stream interface, or is the path of a Parquet file or folder."""
    try:
        if isinstance(data, str | os.PathLike):
            files = dataset.dataset(Path(data).expanduser(), partitioning="hive")
            reader = files.scanner(batch_readahead=0, fragment_readahead=0).to_reader()
        elif hasattr(type(data), "collect_batches"):
            frames = data.collect_batches()  # type: ignore[attr-defined]
            schema = pa.table(data.head(0).collect()).schema  # type: ignore[attr-defined]
            batches = (batch for frame in frames for batch in pa.table(frame).to_batches())
            reader = pa.RecordBatchReader.from_batches(schema, batches)
        else:
            reader = arrow_stream(data)
        # Arrow cannot pick rows from the string views that Polars gives.
        fields = (
            f.with_type(pa.string()) if f.type == pa.string_view() else f for f in reader.schema
        )
        plain = pa.schema(fields)
        tables = (pa.Table.from_batches([batch]).cast(plain) for batch in reader)
        return _drawn(tables, plain.empty_table(), pa.Table.take, pa.concat_tables, rows, seed)
    except (pa.ArrowException, FileNotFoundError) as error:
        raise InvalidInputError(f"The table cannot be read: {error}.") from None


def read_query(
    url: str, query: str, sample: int | None = None, seed: int = 0
) -> dict[str, list[Any]]:
    """A query's columns, or those of a `sample` of its rows. `url` is SQLAlchemy's. Nothing is
    committed."""
    try:
        engine = sa.create_engine(url, poolclass=sa.NullPool)
    except sa.exc.ArgumentError, ValueError:
        raise InvalidInputError(
            "That is not the URL of a database that has a driver here. Write it as in "
            "postgresql://user@host/name or sqlite:///file.db."
        ) from None
    except ImportError as error:
        raise InvalidInputError(
            f"That database needs the driver {error.name}. Install it."
        ) from None
    try:
        with engine.connect() as db:
            options = {"yield_per": BATCH_ROWS, "no_parameters": True}
            found = db.exec_driver_sql(query, execution_options=options)
            names = list(found.keys())
            if len(set(names)) < len(names):
                raise InvalidInputError("Two of the query's columns have one name. Rename one.")
            batches = map(list, found.partitions(BATCH_ROWS))
            rows = (
                found.all() if sample is None else _drawn(batches, [], _take, _join, sample, seed)
            )
    except sa.exc.SQLAlchemyError as error:
        raise InvalidInputError(f"The query failed: {getattr(error, 'orig', error)}") from None
    return {name: [row[at] for row in rows] for at, name in enumerate(names)}


def _drawn[Part: Sized](
    parts: Iterable[Part],
    empty: Part,
    take: Callable[[Part, Rows], Part],
    join: Callable[[list[Part]], Part],
    rows: int,
    seed: int,
) -> Part:
    """Each row draws a key and the lowest stay, so it matters not where the parts end."""
    if rows < 1 or seed < 0:
        raise InvalidInputError("A sample needs at least one row, and a seed of 0 or more.")
    rng, bar, count = np.random.default_rng(seed), 1.0, 0
    held, keys = [empty], [np.empty(0)]

    def thinned() -> tuple[Part, Any]:
        every = np.concatenate(keys)
        lowest = np.sort(np.argsort(every)[:rows])
        return take(join(held), lowest), every[lowest]

    for part in parts:
        drawn = rng.random(len(part))
        if len(under := np.flatnonzero(drawn < bar)):
            held.append(take(part, under))
            keys.append(drawn[under])
        if (count := count + len(under)) >= 2 * rows:
            kept, lowest = thinned()
            held, keys, bar, count = [kept], [lowest], lowest.max(), rows
    return thinned()[0]


def _take(rows: list[Any], places: Rows) -> list[Any]:
    return [rows[at] for at in places.tolist()]


def _join(parts: list[list[Any]]) -> list[Any]:
    return [row for part in parts for row in part]
