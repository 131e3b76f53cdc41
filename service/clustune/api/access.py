"""Holds a member to what is theirs or shared with them. Every data route depends on `enforce`.

A route needs access to each thing whose id is in its path: to view it for GET, to edit it for any
other method, and otherwise only as `_needed` says. An id in the query or the body needs viewing.
Lists are cut down in the store.
"""

from collections.abc import Iterator
from contextlib import suppress

from fastapi import Request
from starlette.concurrency import run_in_threadpool

from clustune.api.params import TheService
from clustune.ops.runtime import sharing
from clustune.ops.runtime.service import Service
from clustune.store.access import Level, caller

ID_FIELDS = frozendict(
    dataset_id="dataset",
    session_id="session",
    clustering_id="clustering",
    evaluation_id="evaluation",
    import_id="import",
    reuse="session or import",
    against="clustering",
    better="clustering",
    worse="clustering",
)
"""The names under which a request gives an id, or a list of them. A test finds any other."""


async def enforce(request: Request, service: TheService) -> None:
    if caller.get().is_admin:
        return
    fields: list[tuple[str, object]] = list(request.query_params.multi_items())
    # Only where FastAPI has read the body: any other is an upload, which holds rows.
    if request.scope["route"].body_field:
        with suppress(ValueError):
            if isinstance(body := await request.json(), dict):
                fields += body.items()
    await run_in_threadpool(lambda: sharing.check(service, [*_needs(service, request, fields)]))


def _needs(
    service: Service, request: Request, fields: list[tuple[str, object]]
) -> Iterator[sharing.Need]:
    for name, its_id in request.path_params.items():
        if name in ID_FIELDS:
            yield ID_FIELDS[name], its_id, _needed(service, request)
    for name, value in fields:
        if name in ID_FIELDS:
            given = value if isinstance(value, list) else [value]
            for its_id in dict.fromkeys(each for each in given if isinstance(each, str) and each):
                yield ID_FIELDS[name], its_id.encode(errors="replace").decode(), Level.VIEW


def _needed(service: Service, request: Request) -> Level:
    _, _, _, *below = request.scope["route"].path.split("/")
    match request.method, below:
        case ("GET" | "HEAD", _) | ("POST", ["predict" | "ranking" | "segment-counts"]):
            return Level.VIEW
        case "POST", ["feedback"]:
            return Level.RATE
        case "DELETE", ["feedback", _] if sharing.is_own_answer(service, **request.path_params):
            return Level.RATE
        case ("DELETE", [] | ["versions", _]) | (_, ["shares"]):
            return Level.OWN
    return Level.EDIT
