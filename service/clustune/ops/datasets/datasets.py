"""Uploading, listing, changing and deleting datasets."""

from pathlib import PurePosixPath

from clustune.errors import ConflictError
from clustune.ops.datasets import storage
from clustune.ops.datasets.storage import Upload
from clustune.ops.runtime.lookup import find_dataset, required
from clustune.ops.runtime.service import Once, Service, Transaction
from clustune.schemas.common import Page
from clustune.schemas.datasets import Dataset, DatasetChange, DatasetSummary, Rows
from clustune.schemas.refreshes import Origin
from clustune.store import datasets, jobs, sessions
from clustune.store.database import Row, new_id
from clustune.tables import read_table
from clustune.tables.demo import demo_rows


def create(service: Service, upload: Upload, once: Once | None = None) -> Dataset:
    if earlier := service.replay(once, Dataset):
        return earlier
    table = read_table(upload.source, upload.filename, upload.options, storage.limits(service))
    name = upload.name or PurePosixPath(upload.filename).name[:200] or "Untitled table"
    dataset_id = new_id()
    with storage.staged(service, table) as version_id:

        def effect(transaction: Transaction) -> Dataset:
            datasets.add(transaction.db, dataset_id, name)
            datasets.attach_version(transaction.db, version_id, dataset_id, 1)
            return describe(find_dataset(transaction.db, dataset_id))

        created = service.write_once(once, Dataset, effect)
    del table
    storage.return_memory(created.row_count * created.column_count)
    return created


def create_demo(service: Service, once: Once | None = None) -> Dataset:
    return create(service, Upload(demo_rows(), name="Demo customers (synthetic)"), once)


def get(service: Service, dataset_id: str, version: int | None = None) -> Dataset:
    with service.database.read() as db:
        return describe(find_dataset(db, dataset_id, version))


def page(service: Service, offset: int, limit: int) -> Page[DatasetSummary]:
    with service.database.read() as db:
        found, total = datasets.page(db, offset, limit)
    return Page(items=[_summary(row) for row in found], total=total, offset=offset, limit=limit)


def rows(service: Service, dataset_id: str, version: int | None, offset: int, limit: int) -> Rows:
    with service.database.read() as db:
        dataset = find_dataset(db, dataset_id, version)
    found = storage.table(service, dataset.version_id).rows(offset, limit)
    return Rows.model_construct(rows=found, total=dataset.row_count, offset=offset, limit=limit)


def change(service: Service, dataset_id: str, wanted: DatasetChange) -> Dataset:
    with service.database.read() as db:
        dataset = find_dataset(db, dataset_id)
    if wanted.columns:
        old = storage.table(service, dataset.version_id).load()
        table = old.retyped(wanted.columns, wanted.accept_loss)
        with (
            storage.staged(service, table, dataset.rows_id, base=old) as version_id,
            service.transaction() as transaction,
        ):
            add_version(transaction, dataset, version_id, "retype")
    if wanted.name is not None:
        with service.database.write() as db:
            datasets.change(db, dataset_id, name=wanted.name)
    return get(service, dataset_id)


def add_version(transaction: Transaction, dataset: Row, version_id: str, origin: Origin) -> None:
    """Make a staged version the one after `dataset.version`, from which it was derived."""
    db = transaction.db
    if required(datasets.lock(db, dataset.id), "dataset", dataset.id).version != dataset.version:
        raise ConflictError("Someone changed this dataset meanwhile. Send the change again.")
    datasets.attach_version(db, version_id, dataset.id, dataset.version + 1, origin)
    datasets.change(db, dataset.id, version=dataset.version + 1)


def delete(service: Service, dataset_id: str, with_sessions: bool) -> None:
    with service.database.write() as db:
        required(datasets.lock(db, dataset_id), "dataset", dataset_id)
        job_ids = jobs.ids_of_dataset(db, dataset_id)
        if job_ids and not with_sessions:
            raise ConflictError(
                "This dataset is in use by sessions or other jobs, yours or others', with their "
                "feedback. Delete those first, or add ?force=true to delete them with it."
            )
        version_ids = datasets.version_ids(db, dataset_id)
        problem_ids = sessions.problem_ids(db, job_ids)
        datasets.delete(db, dataset_id)
    service.forget({*job_ids, *version_ids, *problem_ids})
    for version_id in version_ids:
        storage.remove(service, version_id)


def describe(dataset: Row) -> Dataset:
    description = dataset.description
    return Dataset(
        **dict(_summary(dataset)), columns=description["columns"], notes=description["notes"]
    )


def _summary(dataset: Row) -> DatasetSummary:
    return DatasetSummary(**dataset._asdict(), column_count=len(dataset.description["columns"]))
