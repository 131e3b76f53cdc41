"""Clusterings."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Response
from starlette.concurrency import run_in_threadpool

from clustune.api.params import Paging, TheService, TheWaiters, Wait
from clustune.api.problems import documented
from clustune.api.responses import arrays
from clustune.errors import ConflictError
from clustune.ops.results import clusterings, explanations
from clustune.ops.sessions import sessions
from clustune.schemas.clusterings import (
    Assignments,
    ClusterChange,
    Clustering,
    ClusteringEntry,
    ClusterSummary,
    Proposal,
)
from clustune.schemas.common import SEARCHING, Page

router = APIRouter(tags=["clusterings"])

Against = Annotated[
    str | None, Query(description="The id of any clustering of the same rows, to compare with.")
]


@router.get(
    "/sessions/{session_id}/proposal",
    response_model=Proposal,
    responses={204: {"description": "No proposal is ready."}},
)
async def get_proposal(
    service: TheService,
    waiters: TheWaiters,
    session_id: str,
    wait: Wait = 0,
    against: Against = None,
) -> Proposal | Response:
    """The clustering to rate: the same one until the session gets feedback.
    It is compared with the best so far, unless `against` names another."""
    look = partial(sessions.standing, service, session_id)
    session = await waiters.until(session_id, look, lambda s: s.status not in SEARCHING, wait)
    if session.proposal_id is None:
        return Response(status_code=204)
    return await run_in_threadpool(
        explanations.proposal,
        service,
        session.proposal_id,
        session.rival_id,
        against or session.best_id,
    )


@router.get("/sessions/{session_id}/best", responses=documented(409))
async def get_best(
    service: TheService,
    waiters: TheWaiters,
    session_id: str,
    wait: Wait = 0,
    against: Against = None,
) -> Clustering:
    """The clustering with the highest reward so far."""
    look = partial(sessions.standing, service, session_id)
    session = await waiters.until(session_id, look, lambda s: s.status not in SEARCHING, wait)
    if session.best_id is None:
        raise ConflictError(
            f"This session is {session.status} and has no clustering yet. "
            + ("Add ?wait=30 to wait for one." if session.status in SEARCHING else "Resume it.")
        )
    return await run_in_threadpool(explanations.clustering, service, session.best_id, against)


@router.get("/sessions/{session_id}/clusterings")
def list_clusterings(service: TheService, session_id: str, paging: Paging) -> Page[ClusteringEntry]:
    """All that the session has proposed or held to be its best, newest first."""
    return clusterings.page(service, session_id, paging.offset, paging.limit)


@router.get("/clusterings/{clustering_id}")
def get_clustering(service: TheService, clustering_id: str, against: Against = None) -> Clustering:
    return explanations.clustering(service, clustering_id, against)


@router.get("/clusterings/{clustering_id}/assignments", response_model=Assignments)
def get_assignments(service: TheService, clustering_id: str) -> Response:
    return arrays({"clusters": clusterings.assignments(service, clustering_id)})


@router.patch("/clusterings/{clustering_id}/clusters/{cluster_id}")
def change_cluster(
    service: TheService, clustering_id: str, cluster_id: int, change: ClusterChange
) -> ClusterSummary:
    """Name or annotate a cluster, here and in the session's later clusterings."""
    return clusterings.name_cluster(service, clustering_id, cluster_id, change)
