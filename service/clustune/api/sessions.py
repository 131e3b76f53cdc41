"""Sessions and their searches."""

import math
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from functools import partial

from fastapi import APIRouter, Response
from fastapi.sse import KEEPALIVE_COMMENT, EventSourceResponse, format_sse_event
from starlette.concurrency import run_in_threadpool

from clustune.api import spec
from clustune.api.params import Caller, OnlyOnce, Paging, RowPaging, TheService, TheWaiters, Wait
from clustune.api.problems import documented
from clustune.errors import NotFoundError, UnavailableError
from clustune.ops.sessions import sessions, trace
from clustune.schemas.common import Page, Status
from clustune.schemas.search import History, OpenList, QValue, VisitedState
from clustune.schemas.sessions import NewSession, Resume, Session, SessionChange

router = APIRouter(prefix="/sessions", tags=["sessions"])

_DATA = {
    "type": "string",
    "contentMediaType": "application/json",
    "contentSchema": spec.reference(Session),
}
_EVENT = {"type": "object", "properties": {"data": _DATA}}


@router.post("", status_code=201, responses=documented(404, 409))
def create_session(
    service: TheService, wanted: NewSession, caller: Caller, once: OnlyOnce
) -> Session:
    """Start a search. With `label` the reward is information gain; without it, feedback."""
    return sessions.create(service, wanted, caller, once)


@router.get("")
def list_sessions(
    service: TheService, paging: Paging, dataset_id: str | None = None, status: Status | None = None
) -> Page[Session]:
    """Newest first."""
    return sessions.page(service, dataset_id, status, paging.offset, paging.limit)


@router.get("/{session_id}")
async def get_session(
    service: TheService, waiters: TheWaiters, session_id: str, wait: Wait = 0
) -> Session:
    look = partial(sessions.get, service, session_id)
    return await waiters.until(session_id, look, lambda session: not session.is_searching, wait)


@router.patch("/{session_id}")
def change_session(service: TheService, session_id: str, change: SessionChange) -> Session:
    """Rename a session."""
    return sessions.change(service, session_id, change)


@router.delete("/{session_id}", status_code=204)
def delete_session(service: TheService, session_id: str) -> None:
    """Its clusterings and feedback go with it. It may be running."""
    sessions.delete(service, session_id)


@router.post("/{session_id}/pause")
def pause_session(service: TheService, session_id: str, once: OnlyOnce) -> Session:
    """Nothing moves from the answer on. A finished or failed session stays as it is."""
    return sessions.pause(service, session_id, once)


@router.post("/{session_id}/resume")
def resume_session(
    service: TheService, session_id: str, once: OnlyOnce, resume: Resume | None = None
) -> Session:
    """Go on with a paused or failed session or, given more `budget`, with any."""
    return sessions.resume(service, session_id, (resume and resume.budget) or 0, once)


@router.get(
    "/{session_id}/events",
    response_class=Response,
    responses={200: {"content": {"text/event-stream": {"schema": _EVENT}}}},
)
async def watch_session(service: TheService, waiters: TheWaiters, session_id: str) -> Response:
    """Server-sent events, each holding the session: one at once and one for each change.
    The stream ends after the first in which it is neither queued nor running."""
    look = partial(sessions.get, service, session_id)
    waiters.check_room()
    await run_in_threadpool(look)

    async def events() -> AsyncIterator[bytes]:
        sent = None
        # A client that reconnects after the stream ends is told the cause.
        with suppress(NotFoundError, UnavailableError):
            async with aclosing(waiters.watch(session_id, look, math.inf)) as states:
                async for session in states:
                    event = format_sse_event(data_str=session.model_dump_json())
                    yield KEEPALIVE_COMMENT if event == sent else event
                    sent = event
                    if not session.is_searching:
                        return

    return EventSourceResponse(events(), headers={"X-Accel-Buffering": "no"})


@router.get("/{session_id}/history")
def get_history(service: TheService, session_id: str) -> History:
    return trace.history(service, session_id)


@router.get("/{session_id}/states")
def list_visited_states(
    service: TheService, session_id: str, paging: RowPaging
) -> Page[VisitedState]:
    """The state that each evaluation reached, in order."""
    return trace.visited_states(service, session_id, paging.offset, paging.limit)


@router.get("/{session_id}/q-values")
def list_q_values(service: TheService, session_id: str, paging: RowPaging) -> Page[QValue]:
    """Each pair of state and action, in the order in which they were first tried."""
    return trace.q_values(service, session_id, paging.offset, paging.limit)


@router.get("/{session_id}/open-list")
def get_open_list(service: TheService, session_id: str) -> OpenList:
    return trace.open_list(service, session_id)
