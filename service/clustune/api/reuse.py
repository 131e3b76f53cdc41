"""Sources for reuse: past sessions, and session files."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from starlette.datastructures import UploadFile

from clustune.api.guard import allow_upload
from clustune.api.params import Caller, IdempotencyKey, Paging, TheService, once_for
from clustune.api.problems import documented
from clustune.api.responses import json_file
from clustune.errors import InvalidInputError, TooLargeError
from clustune.ops.results import exports
from clustune.ops.reuse import candidates, session_files
from clustune.ops.reuse.session_format import MOST_BYTES
from clustune.schemas.common import Page
from clustune.schemas.reuse import Candidate, ImportedSession

router = APIRouter(tags=["reuse"])

_FORM_BYTES = 4096
_FILE = {"type": "string", "format": "binary"}
_FORM = {"type": "object", "properties": {"file": _FILE}, "required": ["file"]}
_DOCUMENTED: dict[str, Any] = {
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {"schema": _FORM},
            "application/json": {"schema": {"type": "object"}},
        },
    }
}


async def _sent_file(request: Request) -> bytes:
    allow_upload(request.scope)
    received = 0

    async def receive() -> Any:
        nonlocal received
        message = await request.receive()
        if (received := received + len(message.get("body", b""))) > MOST_BYTES + _FORM_BYTES:
            raise TooLargeError(
                f"A session file has at most {MOST_BYTES:,} bytes. Tables go to POST /datasets."
            )
        return message

    bounded = Request(request.scope, receive)
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        return await bounded.body()
    async with bounded.form(max_files=1, max_fields=10) as form:
        if not isinstance(file := form.get("file"), UploadFile):
            raise InvalidInputError(
                "The form has no `file`. Send the session file in that field, as with "
                "`curl -F file=@session.json`."
            )
        return await file.read()


@router.get("/datasets/{dataset_id}/reusable")
def list_reusable(
    service: TheService,
    dataset_id: str,
    paging: Paging,
    label: Annotated[str | None, Query(description="That of the session to be started.")] = None,
) -> Page[Candidate]:
    """The sessions and imports that fit this dataset, best first, with the reasons."""
    return candidates.page(service, dataset_id, label, paging.offset, paging.limit)


@router.get(
    "/sessions/{session_id}/export", response_model=dict[str, object], responses=documented(409)
)
def export_session(service: TheService, session_id: str) -> Response:
    """What the session has learned, without its rows, as a file for POST /imports."""
    content = session_files.export(service, session_id)
    return json_file(exports.session_stem(service, session_id, "session"), content)


@router.post("/imports", status_code=201, openapi_extra=_DOCUMENTED)
def import_session(
    service: TheService,
    request: Request,
    content: Annotated[bytes, Depends(_sent_file)],
    caller: Caller,
    key: IdempotencyKey = None,
) -> ImportedSession:
    """Keep a session file as a source for `reuse`."""
    once = None if key is None else once_for(request, key, content)
    return session_files.add(service, content, caller, once)


@router.get("/imports")
def list_imports(service: TheService, paging: Paging) -> Page[ImportedSession]:
    """Newest first."""
    return session_files.page(service, paging.offset, paging.limit)


@router.get("/imports/{import_id}")
def get_import(service: TheService, import_id: str) -> ImportedSession:
    return session_files.get(service, import_id)


@router.delete("/imports/{import_id}", status_code=204)
def delete_import(service: TheService, import_id: str) -> None:
    """Sessions that reused it keep their copy."""
    session_files.delete(service, import_id)
