"""Parameters that several routes share."""

import hashlib
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Header, Query, Request

from clustune.api.waiting import Waiters
from clustune.ops.runtime.service import Once, Service

# These are coroutines, since FastAPI would give a plain function a thread.


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def _waiters(request: Request) -> Waiters:
    waiters: Waiters = request.app.state.waiters
    return waiters


async def _caller(request: Request) -> str | None:
    caller: str | None = request.scope.get("clustune.caller")
    return caller


IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="A repeat with the same key gets the first answer and has no second effect.",
    ),
]


def once_for(request: Request, key: str, body: bytes) -> Once:
    """Keys are each caller's own. `body` is the request's body, or a digest of it."""
    target = f"{request.method} {request.scope['path']!r} {request.scope['query_string']!r}"
    return Once(
        hashlib.sha256(ascii((request.scope.get("clustune.caller"), key)).encode()).hexdigest(),
        hashlib.sha256(target.encode() + body).hexdigest(),
    )


async def _once(request: Request, key: IdempotencyKey = None) -> Once | None:
    return None if key is None else once_for(request, key, await request.body())


@dataclass(frozen=True)
class Stretch:
    offset: int
    limit: int


Offset = Annotated[int, Query(ge=0, lt=2**31)]


async def _stretch(
    offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> Stretch:
    return Stretch(offset, limit)


async def _row_stretch(
    offset: Offset = 0, limit: Annotated[int, Query(ge=1, le=10_000)] = 100
) -> Stretch:
    return Stretch(offset, limit)


TheService = Annotated[Service, Depends(_service)]
TheWaiters = Annotated[Waiters, Depends(_waiters)]
Caller = Annotated[str | None, Depends(_caller)]
OnlyOnce = Annotated[Once | None, Depends(_once)]
Paging = Annotated[Stretch, Depends(_stretch)]
RowPaging = Annotated[Stretch, Depends(_row_stretch)]
Wait = Annotated[
    float,
    Query(
        ge=0,
        allow_inf_nan=False,
        description="Seconds to wait while the session is queued or running.",
    ),
]
