"""A dataset's versions, and moving a session from one to another."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from clustune.api import uploads
from clustune.api.params import Caller, OnlyOnce, Paging, TheService
from clustune.api.problems import documented
from clustune.api.responses import FILES, attachment
from clustune.ops.datasets import versions
from clustune.ops.refresh import refreshes
from clustune.ops.results import exports
from clustune.schemas.common import Page
from clustune.schemas.datasets import Dataset
from clustune.schemas.refreshes import DatasetVersion, NewRefresh, Refresh
from clustune.schemas.tables import ExportFormat

router = APIRouter(tags=["versions"])

Number = Annotated[int, Path(ge=1, lt=2**31)]


@router.post(
    "/datasets/{dataset_id}/rows",
    status_code=201,
    responses=documented(409),
    openapi_extra=uploads.DOCUMENTED,
)
def append_rows(
    service: TheService, dataset_id: str, upload: uploads.Sent, once: uploads.SentOnce
) -> Dataset:
    """A new version with these rows after the others, read by the dataset's own rules."""
    return versions.add(service, dataset_id, upload, "append", once)


@router.post(
    "/datasets/{dataset_id}/versions",
    status_code=201,
    responses=documented(409),
    openapi_extra=uploads.DOCUMENTED,
)
def replace_rows(
    service: TheService, dataset_id: str, upload: uploads.Sent, once: uploads.SentOnce
) -> Dataset:
    """A new version with only these rows. Columns of the same name keep their kind and use."""
    return versions.add(service, dataset_id, upload, "replace", once)


@router.get("/datasets/{dataset_id}/versions")
def list_versions(service: TheService, dataset_id: str, paging: Paging) -> Page[DatasetVersion]:
    """Newest first."""
    return versions.page(service, dataset_id, paging.offset, paging.limit)


@router.get(
    "/datasets/{dataset_id}/versions/{version}/export", response_class=Response, responses=FILES
)
def export_version(
    service: TheService,
    dataset_id: str,
    version: Number,
    file_format: Annotated[ExportFormat, Query(alias="format")] = "csv",
) -> Response:
    """Its rows as they were read, streamed."""
    return attachment(exports.version(service, dataset_id, version, file_format))


@router.post(
    "/datasets/{dataset_id}/versions/{version}/restore", status_code=201, responses=documented(409)
)
def restore_version(
    service: TheService, dataset_id: str, version: Number, once: OnlyOnce
) -> Dataset:
    """A new version with that one's rows and kinds. To a refresh it is a replacement."""
    return versions.restore(service, dataset_id, version, once)


@router.delete(
    "/datasets/{dataset_id}/versions/{version}", status_code=204, responses=documented(409)
)
def delete_version(service: TheService, dataset_id: str, version: Number) -> None:
    """Any but the latest, unless a session or an evaluation has results on it."""
    versions.delete(service, dataset_id, version)


@router.post("/sessions/{session_id}/refresh", status_code=201, responses=documented(409))
def refresh_session(
    service: TheService,
    session_id: str,
    caller: Caller,
    once: OnlyOnce,
    wanted: NewRefresh | None = None,
) -> Refresh:
    """Move a session to a later version of its dataset. Clusters keep their ids and names."""
    return refreshes.refresh(service, session_id, wanted or NewRefresh(), caller, once)


@router.get("/sessions/{session_id}/refreshes")
def list_refreshes(service: TheService, session_id: str, paging: Paging) -> Page[Refresh]:
    """Newest first."""
    return refreshes.page(service, session_id, paging.offset, paging.limit)
