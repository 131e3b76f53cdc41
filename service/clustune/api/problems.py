"""Every error leaves as an RFC 9457 problem document."""

import errno
import json
import logging
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from clustune import errors
from clustune.schemas.common import ProblemDetails

log = logging.getLogger(__name__)

MEDIA_TYPE = "application/problem+json"

_STATUSES = (
    (errors.ForbiddenError, 403),
    (errors.NotFoundError, 404),
    (errors.ConflictError, 409),
    (errors.TooLargeError, 413),
    (errors.InvalidInputError, 422),
    (errors.UnavailableError, 503),
    (errors.SchemaVersionError, 503),
)
_MEANINGS = {
    400: "The body cannot be parsed.",
    401: "A live bearer token is needed.",
    403: "The caller needs more access or, without tokens, another Host or Origin.",
    404: "Nothing that the caller may see has that id.",
    409: "The resource's state does not allow this.",
    413: "The body or the table is past a limit.",
    422: "The request or the table cannot be used as it is.",
    503: "The database is down or the server is full; try again.",
}
_MAX_FAULTS = 10


def problem(
    status: int, detail: str, headers: Mapping[str, str] | None = None, **members: object
) -> Response:
    title = HTTPStatus(status).phrase
    document = {"type": "about:blank", "title": title, "status": status, "detail": detail}
    return Response(json.dumps(document | members), status, headers, MEDIA_TYPE)


def from_error(error: errors.ClustuneError) -> Response:
    status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)
    if status == 503:
        log.warning("unavailable", extra={"reason": str(error.__cause__ or error)})
    if isinstance(error, errors.AmbiguousInputError):
        return problem(status, str(error), option=error.option, choices=error.choices)
    return problem(status, str(error), {"Retry-After": "1"} if status == 503 else None)


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The `responses` of a route that can fail in these ways."""
    schema = {"$ref": f"#/components/schemas/{ProblemDetails.__name__}"}
    return {
        status: {"description": _MEANINGS[status], "content": {MEDIA_TYPE: {"schema": schema}}}
        for status in statuses
    }


def _fault(error: Mapping[str, Any], tagged: bool) -> dict[str, str]:
    place, *path = map(str, error["loc"])
    message = error["msg"].removeprefix("Value error, ")
    if error["type"] == "json_invalid":
        return {"field": place, "message": f"not valid JSON ({error['ctx']['error']})"}
    if error["type"] == "extra_forbidden":
        message = "there is no such field; check its spelling"
    elif isinstance(error.get("input"), bytes):
        message = "send a JSON object with the header `Content-Type: application/json`"
    # pydantic puts a union's tag before the field, and `rating.rating` would only confuse.
    if tagged and path and place == "body":
        del path[0]
    return {"field": ".".join(path) or place, "message": message}


def install(app: FastAPI) -> None:
    @app.exception_handler(errors.ClustuneError)
    async def _ours(_: Request, error: errors.ClustuneError) -> Response:
        return from_error(error)

    @app.exception_handler(RequestValidationError)
    async def _invalid(request: Request, error: RequestValidationError) -> Response:
        tagged = request.url.path.endswith("/feedback")
        faults = [_fault(fault, tagged) for fault in error.errors()[:_MAX_FAULTS]]
        detail = " ".join(f"`{fault['field']}`: {fault['message']}." for fault in faults)
        return problem(422, detail, errors=faults)

    @app.exception_handler(HTTPException)
    async def _http(request: Request, error: HTTPException) -> Response:
        detail = error.detail
        if error.status_code in (404, 405):
            detail = f"There is no {request.method} {request.url.path}. See /openapi.json."
        return problem(error.status_code, detail, error.headers)

    @app.exception_handler(ClientDisconnect)
    async def _gone(_: Request, error: ClientDisconnect) -> Response:
        return problem(400, "The connection closed before the body ended. Send it again.")

    @app.exception_handler(Exception)
    async def _bug(_: Request, error: Exception) -> Response:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            return problem(503, "The server's temporary folder is full. Free space, or set TMPDIR.")
        return problem(500, "Clustune hit an internal error. The server's log has the details.")
