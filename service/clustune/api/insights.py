"""A closer look at a clustering: every column, what drives it, one row, and its stability."""

from typing import Annotated

from fastapi import APIRouter, Path

from clustune.api.params import Paging, TheService
from clustune.engine.base.findings import ColumnProfile
from clustune.ops.results import insights
from clustune.schemas.common import Page
from clustune.schemas.explanations import Influence, RowExplanation, Stability

router = APIRouter(prefix="/clusterings/{clustering_id}", tags=["results"])


@router.get("/columns")
def list_profiles(service: TheService, clustering_id: str, paging: Paging) -> Page[ColumnProfile]:
    """The profile of every column of the table, clustered by or not, in the table's order."""
    return insights.columns(service, clustering_id, paging.offset, paging.limit)


@router.get("/influence")
def get_influence(service: TheService, clustering_id: str) -> Influence:
    """How much each column that is clustered by drives the clustering."""
    return insights.influence(service, clustering_id)


@router.get("/rows/{row}")
def explain_row(
    service: TheService, clustering_id: str, row: Annotated[int, Path(ge=0, lt=2**31)]
) -> RowExplanation:
    """Why a row, counted from 0, is in its cluster, and how near it is to the next."""
    return insights.row(service, clustering_id, row)


@router.get("/stability")
def get_stability(service: TheService, clustering_id: str) -> Stability:
    """Hennig's bootstrap Jaccard index for each cluster."""
    return insights.stability(service, clustering_id)
