"""The orders in force, and pinning a result."""

from fastapi import APIRouter

from clustune.api.params import TheService
from clustune.api.problems import documented
from clustune.ops.sessions import orders, sessions
from clustune.schemas.feedback import Orders, Pin
from clustune.schemas.sessions import Session

router = APIRouter(prefix="/sessions/{session_id}", tags=["feedback"])


@router.get("/orders")
def get_orders(service: TheService, session_id: str) -> Orders:
    """What every proposal and the result must meet."""
    return orders.get(service, session_id)


@router.put("/result", responses=documented(409))
def pin_result(service: TheService, session_id: str, pin: Pin) -> Session:
    """`/best` is that clustering from now on, and downloads, reuse and refresh follow it."""
    return sessions.pin(service, session_id, pin.clustering_id)


@router.delete("/result")
def unpin_result(service: TheService, session_id: str) -> Session:
    """`/best` is the search's own best again."""
    return sessions.pin(service, session_id, None)
