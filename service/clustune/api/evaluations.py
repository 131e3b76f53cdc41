"""Evaluations and verdicts."""

from functools import partial

from fastapi import APIRouter, Response
from starlette.concurrency import run_in_threadpool

from clustune.api.params import Caller, OnlyOnce, Paging, TheService, TheWaiters, Wait
from clustune.api.problems import documented
from clustune.engine.base.findings import SegmentCounts
from clustune.ops.heldout import evaluations, verdicts
from clustune.schemas.common import Page
from clustune.schemas.evaluations import Evaluation, NewEvaluation, SegmentCountsQuery, Verdict

router = APIRouter(tags=["evaluations"])


@router.post("/evaluations", status_code=201, responses=documented(404))
def create_evaluation(
    service: TheService, wanted: NewEvaluation, caller: Caller, once: OnlyOnce
) -> Evaluation:
    """Cross-validate strategies against equal weights. Scaling and search see no held-out row."""
    return evaluations.create(service, wanted, caller, once)


@router.get("/evaluations")
def list_evaluations(
    service: TheService, paging: Paging, dataset_id: str | None = None
) -> Page[Evaluation]:
    """Newest first."""
    return evaluations.page(service, dataset_id, paging.offset, paging.limit)


@router.get("/evaluations/{evaluation_id}")
async def get_evaluation(
    service: TheService, waiters: TheWaiters, evaluation_id: str, wait: Wait = 0
) -> Evaluation:
    look = partial(evaluations.get, service, evaluation_id)
    return await waiters.until(evaluation_id, look, lambda job: not job.is_searching, wait)


@router.post("/evaluations/{evaluation_id}/pause")
def pause_evaluation(service: TheService, evaluation_id: str, once: OnlyOnce) -> Evaluation:
    return evaluations.pause(service, evaluation_id, once)


@router.post("/evaluations/{evaluation_id}/resume")
def resume_evaluation(service: TheService, evaluation_id: str, once: OnlyOnce) -> Evaluation:
    """Go on with a paused or failed evaluation."""
    return evaluations.resume(service, evaluation_id, once)


@router.delete("/evaluations/{evaluation_id}", status_code=204)
def delete_evaluation(service: TheService, evaluation_id: str) -> None:
    """It may be running."""
    evaluations.delete(service, evaluation_id)


@router.post("/sessions/{session_id}/verdict", status_code=201, responses=documented(409))
def request_verdict(
    service: TheService, session_id: str, caller: Caller, once: OnlyOnce
) -> Verdict:
    """Test a finished labelled session's result on held-out rows. A result has one verdict."""
    return verdicts.request(service, session_id, caller, once)


@router.get(
    "/sessions/{session_id}/verdict",
    response_model=Verdict,
    responses={204: {"description": "None was asked for on the session's current best."}},
)
async def get_verdict(
    service: TheService, waiters: TheWaiters, session_id: str, wait: Wait = 0
) -> Verdict | Response:
    look = partial(verdicts.get, service, session_id)
    verdict = await run_in_threadpool(look)
    if verdict and verdict.is_searching and wait:
        verdict = await waiters.until(verdict.id, look, lambda v: not (v and v.is_searching), wait)
    return verdict or Response(status_code=204)


@router.post("/datasets/{dataset_id}/segment-counts")
def get_segment_counts(
    service: TheService, dataset_id: str, query: SegmentCountsQuery
) -> SegmentCounts:
    """How well each k tells a label on held-out rows, with a recommendation. It takes seconds."""
    return evaluations.segment_counts(service, dataset_id, query)
