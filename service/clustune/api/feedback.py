"""Giving, listing and undoing answers."""

from typing import Annotated

from fastapi import APIRouter, Body

from clustune.api.params import Caller, OnlyOnce, Paging, TheService
from clustune.api.problems import documented
from clustune.engine.answers import NewFeedback
from clustune.ops.sessions import feedback
from clustune.schemas.common import Page
from clustune.schemas.feedback import Feedback

router = APIRouter(prefix="/sessions/{session_id}/feedback", tags=["feedback"])


@router.post("", status_code=201, responses=documented(409))
def give_feedback(
    service: TheService,
    session_id: str,
    said: Annotated[NewFeedback, Body()],
    caller: Caller,
    once: OnlyOnce,
) -> Feedback:
    """Answers once the feedback is durable. The session is queued in the same transaction."""
    return feedback.give(service, session_id, said, caller, once)


@router.get("")
def list_feedback(service: TheService, session_id: str, paging: Paging) -> Page[Feedback]:
    """The whole log, oldest first, undone entries included."""
    return feedback.page(service, session_id, paging.offset, paging.limit)


@router.delete("/{feedback_id}", responses=documented(409))
def undo_feedback(
    service: TheService, session_id: str, feedback_id: str, caller: Caller
) -> Feedback:
    """The entry stays in the log, marked as undone, and the session goes on without it."""
    return feedback.undo(service, session_id, feedback_id, caller)
