"""Keeping and reading the rows of a dataset's versions."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field

import pyarrow

from clustune.errors import NotFoundError, UnavailableError
from clustune.ops.runtime.service import Service
from clustune.schemas.tables import ReadOptions, TableInfo
from clustune.store import datasets
from clustune.store.database import Connection, Row, new_id
from clustune.tables import Limits, Source, StoredTable, Table
from clustune.tables.storage.layers import Layer

_LONGEST_UPLOAD_SECONDS = 6 * 3600
_LARGE_TABLE_CELLS = 1_000_000
_COLUMN_INFO_BYTES = 2_000
_DELETED = "The dataset, or that version of it, has been deleted. Upload it again."


@dataclass(frozen=True)
class Upload:
    """Rows that a caller sent, not yet read."""

    source: Source
    filename: str = ""
    name: str | None = None
    options: ReadOptions = field(default_factory=ReadOptions)


def limits(service: Service) -> Limits:
    settings = service.settings
    return Limits(settings.max_rows, settings.max_columns, settings.max_unpacked_bytes)


def return_memory(cells: int) -> None:
    """Arrow and malloc each keep what a large table has freed, out of the other's reach."""
    if cells > _LARGE_TABLE_CELLS:
        pyarrow.default_memory_pool().release_unused()
        pyarrow.system_memory_pool().release_unused()


@contextmanager
def staged(
    service: Service, table: Table, rows_id: str | None = None, base: Table | None = None
) -> Iterator[str]:
    """Store a table and yield its version's id. It is removed unless the block attaches it.

    What it has in common with `base`, the version before, is not stored again.
    """
    version_id = new_id()
    layers, chunks = table.packed(version_id, base)
    try:
        with service.database.write(flush=False) as db:
            datasets.add_version(
                db,
                id=version_id,
                rows_id=rows_id or version_id,
                row_count=table.row_count,
                description=table.info.model_dump(mode="json")
                | {"layers": list(map(asdict, layers))},
            )
        for position, chunk in enumerate(chunks):
            with service.database.write(flush=False) as db:
                datasets.add_part(db, version_id, position, chunk)
        yield version_id
    finally:
        with suppress(UnavailableError):  # Upkeep will find it.
            remove(service, version_id)


def remove(service: Service, version_id: str) -> None:
    """Remove a version if it has no dataset, a part at a time so that other writers get a turn."""
    while True:
        with service.database.write(flush=False) as db:
            if not datasets.delete_last_part(db, version_id):
                datasets.delete_version(db, version_id)
                return


def remove_abandoned(service: Service) -> bool:
    """Returns whether there were any."""
    with service.database.read() as db:
        abandoned = datasets.abandoned_versions(db, _LONGEST_UPLOAD_SECONDS)
    for version_id in abandoned:
        remove(service, version_id)
    return bool(abandoned)


def _layers(version: Row) -> list[Layer]:
    """A version that names none holds all of its own chunks."""
    whole = [{"holder": version.id, "chunk_rows": version.description["chunk_rows"]}]
    return [Layer(**layer) for layer in version.description.get("layers", whole)]


def drop_unneeded_chunks(db: Connection, dataset_id: str) -> None:
    """Those of deleted versions on which no other has a layer."""
    live = datasets.live_versions(db, dataset_id)
    needed = {layer.holder for version in live for layer in _layers(version)}
    for version_id in set(datasets.version_ids(db, dataset_id)) - needed:
        datasets.delete_parts(db, version_id)


def table(service: Service, version_id: str) -> StoredTable:
    def fetch(holder: str, position: int) -> bytes:
        with service.database.read() as db:
            chunk = datasets.part(db, holder, position)
        if chunk is None:
            raise NotFoundError(_DELETED)
        return chunk

    def load() -> StoredTable:
        with service.database.read() as db:
            version = datasets.find_version(db, version_id)
        if version is None or version.description is None:
            raise NotFoundError(_DELETED)
        return StoredTable(TableInfo.model_validate(version.description), _layers(version), fetch)

    return service.results.get(
        ("table", version_id), load, lambda found: _COLUMN_INFO_BYTES * len(found.info.columns)
    )
