"""Datasets."""

from typing import Annotated

from fastapi import APIRouter, Query

from clustune.api import uploads
from clustune.api.params import OnlyOnce, Paging, RowPaging, TheService
from clustune.api.problems import documented
from clustune.ops import upkeep
from clustune.ops.datasets import datasets
from clustune.schemas.common import Page
from clustune.schemas.datasets import Dataset, DatasetChange, DatasetSummary, Rows

router = APIRouter(prefix="/datasets", tags=["datasets"])

Version = Annotated[int | None, Query(ge=1, lt=2**31, description="By default the latest.")]


@router.post("", status_code=201, openapi_extra=uploads.DOCUMENTED)
def create_dataset(service: TheService, upload: uploads.Sent, once: uploads.SentOnce) -> Dataset:
    """Upload a table. Read options go in the query or, with a form, in its fields."""
    return datasets.create(service, upload, once)


@router.post("/demo", status_code=201)
def create_demo_dataset(service: TheService, once: OnlyOnce) -> Dataset:
    """Add a synthetic table of customers that has several plausible groupings."""
    return datasets.create_demo(service, once)


@router.get("")
def list_datasets(service: TheService, paging: Paging) -> Page[DatasetSummary]:
    """Newest first."""
    return datasets.page(service, paging.offset, paging.limit)


@router.get("/{dataset_id}")
def get_dataset(service: TheService, dataset_id: str, version: Version = None) -> Dataset:
    return datasets.get(service, dataset_id, version)


@router.get("/{dataset_id}/rows")
def get_rows(
    service: TheService, dataset_id: str, paging: RowPaging, version: Version = None
) -> Rows:
    return datasets.rows(service, dataset_id, version, paging.offset, paging.limit)


@router.patch("/{dataset_id}", responses=documented(409))
def change_dataset(service: TheService, dataset_id: str, change: DatasetChange) -> Dataset:
    """Rename a dataset, or override its columns' kinds and uses."""
    return datasets.change(service, dataset_id, change)


@router.delete("/{dataset_id}", status_code=204, responses=documented(409))
def delete_dataset(
    service: TheService,
    dataset_id: str,
    force: Annotated[bool, Query(description="Delete its sessions with it.")] = False,
) -> None:
    """A dataset that has sessions is deleted only with `force`."""
    datasets.delete(service, dataset_id, with_sessions=force)
    upkeep.erase_traces(service)
