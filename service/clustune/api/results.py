"""Using a clustering: browsing and exporting its rows, assigning new ones, and ranking."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from clustune.api import uploads
from clustune.api.params import RowPaging, TheService
from clustune.api.responses import FILES, arrays, attachment, json_file
from clustune.ops.results import exports, models, predictions
from clustune.schemas.clusterings import ClusterRows
from clustune.schemas.predictions import (
    Classifier,
    ClusteringRankingQuery,
    DatasetRankingQuery,
    Prediction,
    Ranking,
)
from clustune.schemas.tables import ExportFormat

router = APIRouter(tags=["results"])

Format = Annotated[ExportFormat, Query(alias="format")]


@router.post(
    "/clusterings/{clustering_id}/predict",
    response_model=Prediction,
    responses=FILES,
    openapi_extra=uploads.DOCUMENTED,
)
def predict(
    service: TheService,
    clustering_id: str,
    upload: uploads.Sent,
    classifier: Classifier = "ncc",
    download: Annotated[
        ExportFormat | None, Query(description="Get the rows back as a file, with their clusters.")
    ] = None,
) -> Response:
    """Assign new rows, read by the dataset's own rules. `classifier` decides only the labels."""
    if download is not None:
        assigned = exports.predicted_rows(service, clustering_id, upload, classifier, download)
        return attachment(assigned)
    return arrays(predictions.predict(service, clustering_id, upload, classifier))


@router.get("/clusterings/{clustering_id}/clusters/{cluster_id}/rows")
def get_cluster_rows(
    service: TheService,
    clustering_id: str,
    cluster_id: int,
    paging: RowPaging,
    order: Literal["table", "distance"] = "table",
) -> ClusterRows:
    """A cluster's rows, in the table's order or nearest to the centre first."""
    return exports.cluster_rows(
        service, clustering_id, cluster_id, order, paging.offset, paging.limit
    )


@router.get("/clusterings/{clustering_id}/export", response_class=Response, responses=FILES)
def export_rows(service: TheService, clustering_id: str, file_format: Format = "csv") -> Response:
    """The table's rows with `cluster`, `cluster_name` and `distance`, streamed."""
    return attachment(exports.rows(service, clustering_id, file_format))


@router.get("/clusterings/{clustering_id}/profiles", response_class=Response, responses=FILES)
def export_profiles(
    service: TheService, clustering_id: str, file_format: Format = "csv"
) -> Response:
    """One line for each cluster, then one for all rows."""
    return attachment(exports.profiles(service, clustering_id, file_format))


@router.get("/clusterings/{clustering_id}/model", response_model=dict[str, object])
def download_model(service: TheService, clustering_id: str) -> Response:
    """Scaling, weights, centres and names: the file that `clustune.Model.load` reads."""
    stem = exports.stem(service, clustering_id, "model")
    return json_file(stem, models.model_file(service, clustering_id))


@router.post("/clusterings/{clustering_id}/ranking")
def rank_by_clustering(
    service: TheService, clustering_id: str, query: ClusteringRankingQuery
) -> Ranking:
    """The table's rows by distance to a query row, under learned or equal weights."""
    return predictions.rank_by_clustering(service, clustering_id, query)


@router.post("/datasets/{dataset_id}/ranking")
def rank_by_dataset(service: TheService, dataset_id: str, query: DatasetRankingQuery) -> Ranking:
    """The table's rows by distance to a query row, under equal weights. It needs no session."""
    return predictions.rank_by_dataset(service, dataset_id, query)
