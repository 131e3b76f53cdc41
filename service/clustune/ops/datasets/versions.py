"""New versions of a dataset: appended rows, or a replacement."""

from typing import Literal

from clustune.ops.datasets import datasets, storage
from clustune.ops.datasets.storage import Upload
from clustune.ops.runtime.lookup import find_dataset
from clustune.ops.runtime.service import Once, Service, Transaction
from clustune.schemas.common import Page
from clustune.schemas.datasets import Dataset
from clustune.schemas.refreshes import DatasetVersion
from clustune.store import datasets as stored_datasets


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
    old = storage.table(service, dataset.version_id).load()
    revise = old.appended if origin == "append" else old.replaced
    table = revise(upload.source, upload.filename, upload.options, storage.limits(service))
    with storage.staged(service, table) as version_id:

        def effect(transaction: Transaction) -> Dataset:
            datasets.add_version(transaction, dataset, version_id, origin)
            return datasets.describe(find_dataset(transaction.db, dataset_id))

        return service.write_once(once, Dataset, effect)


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
