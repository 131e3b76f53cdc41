"""Health, readiness, metrics and limits."""

from importlib.metadata import version

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from clustune.api.params import Caller, TheService
from clustune.api.problems import documented
from clustune.ops.runtime import health as checks
from clustune.schemas.server import Health, Readiness, ServerInfo
from clustune.store import access

VERSION = version("clustune")

public = APIRouter(tags=["server"])
router = APIRouter(tags=["server"])


@public.get("/healthz")
async def health() -> Health:
    """Answers as long as the process serves."""
    return Health()


@public.get("/readyz", responses=documented(503))
def readiness(service: TheService) -> Readiness:
    """Answers 200 while the database can be written to."""
    return checks.readiness(service)


@public.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(service: TheService) -> Response:
    """Counts and timings in Prometheus's text format. They hold no user's data."""
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/server")
async def server_info(service: TheService, caller: Caller) -> ServerInfo:
    """The version, the limits, and who the server takes the caller for."""
    is_admin = access.caller.get().is_admin
    return ServerInfo(
        version=VERSION, caller=caller, is_admin=is_admin, limits=service.settings.limits
    )
