"""A dataset's versions: appending or replacing rows, and restoring or deleting a version."""

from typing import Literal

from clustune.errors import ConflictError
from clustune.ops.datasets import datasets, storage
from clustune.ops.datasets.storage import Upload
from clustune.ops.runtime.lookup import find_dataset, required
from clustune.ops.runtime.service import Once, Service, Transaction
from clustune.schemas.common import Page
from clustune.schemas.datasets import Dataset
from clustune.schemas.refreshes import DatasetVersion
from clustune.store import datasets as stored_datasets
from clustune.tables import Table

_COMPARED_ROWS = 100


def add(
    service: Service,
    dataset_id: str,
    upload: Upload,
    origin: Literal["append", "replace"],
    once: Once | None = None,
) -> Dataset:
    if earlier := service.replay(once, Dataset):
        return earlier
    with service.database.read() as db:
        dataset = find_dataset(db, dataset_id)
        versions = stored_datasets.live_versions(db, dataset_id)
    old = storage.table(service, dataset.version_id).load()
    revise = old.appended if origin == "append" else old.replaced
    table = revise(upload.source, upload.filename, upload.options, storage.limits(service))
    if origin == "append":
        ends = {version.row_count for version in versions if version.row_count <= old.row_count}
        table.info.notes += _repeat_notes(table, old.row_count, ends)
    with storage.staged(service, table, base=old if origin == "append" else None) as version_id:

        def effect(transaction: Transaction) -> Dataset:
            datasets.add_version(transaction, dataset, version_id, origin)
            return datasets.describe(find_dataset(transaction.db, dataset_id))

        return service.write_once(once, Dataset, effect)


def _repeat_notes(table: Table, old_rows: int, ends: set[int]) -> list[str]:
    """Whether the rows after the `old_rows` came before, as a file that ended at one of `ends`."""
    count = table.row_count - old_rows

    def sample(end: int) -> list[dict[str, object]]:
        return table.rows_at(range(end - count, end, -(-count // _COMPARED_ROWS)))

    for end in sorted(ends):
        if 0 < count <= end and sample(end) == sample(table.row_count):
            return [
                f"These rows look the same as rows {end - count + 1:,} to {end:,}, which the table "
                "already had. If the file was added twice, restore the version before this one."
            ]
    return []


def restore(service: Service, dataset_id: str, version: int, once: Once | None = None) -> Dataset:
    if earlier := service.replay(once, Dataset):
        return earlier
    with service.database.read() as db:
        dataset, source = find_dataset(db, dataset_id), find_dataset(db, dataset_id, version)
    table = storage.table(service, source.version_id).load()
    table.info = table.info.model_copy(update={"notes": [f"Restored from version {version}."]})
    with storage.staged(service, table, source.rows_id, base=table) as version_id:

        def effect(transaction: Transaction) -> Dataset:
            datasets.add_version(transaction, dataset, version_id, "replace")
            # The new version stands on its source's chunks, which may have been deleted meanwhile.
            find_dataset(transaction.db, dataset_id, version)
            return datasets.describe(find_dataset(transaction.db, dataset_id))

        return service.write_once(once, Dataset, effect)


def delete(service: Service, dataset_id: str, version: int) -> None:
    with service.database.write() as db:
        latest = required(stored_datasets.lock(db, dataset_id), "dataset", dataset_id).version
        version_id = find_dataset(db, dataset_id, version).version_id
        if version == latest:
            raise ConflictError(
                f"Version {version} is the latest. Replace its rows first, or delete the dataset."
            )
        if stored_datasets.is_version_used(db, dataset_id, version_id):
            raise ConflictError(
                f"A session or an evaluation has results on version {version}. Delete that first."
            )
        stored_datasets.mark_version_deleted(db, version_id)
        storage.drop_unneeded_chunks(db, dataset_id)
    service.forget({version_id})
    service.database.compact()


def page(service: Service, dataset_id: str, offset: int, limit: int) -> Page[DatasetVersion]:
    with service.database.read() as db:
        find_dataset(db, dataset_id)
        found, total = stored_datasets.version_page(db, dataset_id, offset, limit)
    listed = [
        DatasetVersion(
            **row._asdict(),
            version=row.number,
            column_count=len(row.description["columns"]),
            notes=row.description["notes"],
        )
        for row in found
    ]
    return Page(items=listed, total=total, offset=offset, limit=limit)
