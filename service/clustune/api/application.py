"""The routers, the middleware and the page as one application."""

from fastapi import APIRouter, Depends, FastAPI
from starlette.types import Lifespan

from clustune.api import (
    access,
    clusterings,
    datasets,
    evaluations,
    feedback,
    handover,
    insights,
    orders,
    page,
    problems,
    results,
    reuse,
    server,
    sessions,
    sharing,
    spec,
    versions,
)
from clustune.api.guard import Guard
from clustune.api.observe import Observe
from clustune.api.waiting import Waiters
from clustune.ops.runtime.service import Service

ROUTERS: tuple[APIRouter, ...] = (
    sessions.router,
    feedback.router,
    orders.router,
    clusterings.router,
    results.router,
    insights.router,
    handover.router,
    datasets.router,
    versions.router,
    reuse.router,
    evaluations.router,
    sharing.router,
    server.router,
)


def routes(lifespan: Lifespan[FastAPI] | None = None) -> FastAPI:
    """The routes alone, which is enough to write the spec."""
    app = spec.Documented(
        title="Clustune",
        summary="Learns the column weights of a distance from labels or a few ratings.",
        version=server.VERSION,
        lifespan=lifespan,
        # FastAPI's own documentation pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        separate_input_output_schemas=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.include_router(server.public)
    for router in ROUTERS:
        app.include_router(
            router,
            dependencies=[Depends(access.enforce)],
            responses=problems.documented(401, 403, 503),
        )
    return app


def create_api(service: Service, lifespan: Lifespan[FastAPI]) -> FastAPI:
    app = routes(lifespan)
    app.state.service = service
    app.state.waiters = Waiters(service)
    problems.install(app)
    public = {"/healthz", "/readyz", "/metrics", "/openapi.json", *page.mount(app)}
    app.add_middleware(Guard, service=service, public=public)
    app.add_middleware(Observe, service=service)
    return app
