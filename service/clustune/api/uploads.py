"""Rows in a request: a multipart `file`, JSON rows, or a file as the whole body."""

import hashlib
import json
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack
from dataclasses import replace
from tempfile import SpooledTemporaryFile
from typing import Annotated, Any, BinaryIO, cast

from fastapi import Depends, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

from clustune.api import spec
from clustune.api.guard import allow_upload
from clustune.api.params import IdempotencyKey, once_for
from clustune.errors import InvalidInputError
from clustune.ops.datasets.storage import Upload
from clustune.ops.runtime.service import Once
from clustune.schemas.datasets import JsonRows
from clustune.schemas.tables import ReadOptions

_IN_MEMORY = 2**20
_TEXT = rb'("(?:[^"\\]|\\.){1,1200}"|null)'
_JSON_START = re.compile(rb'\s*\{\s*(?:"name"\s*:\s*' + _TEXT + rb'\s*,\s*)?"rows"\s*:\s*\[')
_JSON_END = re.compile(rb'\]\s*(?:,\s*"name"\s*:\s*' + _TEXT + rb"\s*)?\}\s*\Z")
_PLAIN_OPTIONS = {
    name: schema
    for name, schema in ReadOptions.model_json_schema()["properties"].items()
    if name not in ("missing", "columns")
}
_FIELDS: dict[str, Any] = {
    "name": {"type": "string", "description": "A name for the table; by default the file's."},
    "options": {
        "type": "string",
        "description": "Read options as one JSON object, the only way to give `missing` and "
        "`columns`.",
        "contentMediaType": "application/json",
        "contentSchema": spec.reference(ReadOptions),
    },
    **_PLAIN_OPTIONS,
}
_FILE = {"type": "string", "format": "binary"}

DOCUMENTED: dict[str, Any] = {
    "parameters": [
        {"name": name, "in": "query", "schema": schema} for name, schema in _FIELDS.items()
    ],
    "requestBody": {
        "required": True,
        "content": {
            "multipart/form-data": {
                "schema": {
                    "type": "object",
                    "properties": {"file": _FILE, **_FIELDS},
                    "required": ["file"],
                }
            },
            "application/json": {"schema": spec.reference(JsonRows)},
            "application/octet-stream": {"schema": _FILE},
        },
    },
}
"""The `openapi_extra` of a route that takes `Sent`."""


async def _upload(request: Request) -> AsyncIterator[Upload]:
    allow_upload(request.scope)
    fields = {name: value for name, value in request.query_params.items() if name in _FIELDS}
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    async with AsyncExitStack() as cleanup:
        if media_type == "multipart/form-data":
            form = dict(await cleanup.enter_async_context(request.form(max_files=1, max_fields=50)))
            if not isinstance(file := form.pop("file", None), UploadFile):
                raise InvalidInputError(
                    "The form has no `file`. Send the table in that field, as with "
                    "`curl -F file=@table.csv`."
                )
            fields |= cast(dict[str, str], form)
        else:
            file = UploadFile(cast(BinaryIO, SpooledTemporaryFile(_IN_MEMORY)), size=0)  # noqa: SIM115
            cleanup.push_async_callback(file.close)
            async for chunk in request.stream():
                await file.write(chunk)
            await file.seek(0)
        name = fields.pop("name", "")[:200] or None
        upload = Upload(file.file, file.filename or name or "", name, _read_options(fields))
        yield await _json_rows(upload, file) if media_type == "application/json" else upload


def _read_options(fields: Mapping[str, str]) -> ReadOptions:
    plain = {name: value for name, value in fields.items() if name != "options" and value != ""}
    base = _parsed(ReadOptions, fields.get("options") or "{}")
    return _parsed(ReadOptions, base.model_dump(exclude_unset=True) | plain)


async def _json_rows(upload: Upload, file: UploadFile) -> Upload:
    """A large body is left to the table reader, which never holds all of it as Python objects."""
    start, size = await file.read(_IN_MEMORY), file.size or 0
    if size <= _IN_MEMORY:
        body = _parsed(JsonRows, start)
        return replace(upload, source=body.rows, name=body.name or upload.name)
    await file.seek(size - 2048)
    opening, closing = _JSON_START.match(start), _JSON_END.search(await file.read())
    if not (opening and closing):
        raise InvalidInputError('Send the JSON as {"name": "…", "rows": […]}, with nothing else.')
    named = _parsed(JsonRows, b'{"rows": [], "name": %s}' % (opening[1] or closing[1] or b"null"))
    options = upload.options.model_copy(update={"format": "json"})
    return replace(upload, name=named.name or upload.name, options=options)


def _parsed[Model: BaseModel](model: type[Model], given: str | bytes | dict[str, Any]) -> Model:
    try:
        if isinstance(given, dict):
            return model.model_validate(given)
        return model.model_validate_json(given)
    except ValidationError as error:
        place = "body" if model is JsonRows else "options"
        faults = error.errors(include_input=False)
        raise RequestValidationError([f | {"loc": (place, *f["loc"])} for f in faults]) from None


Sent = Annotated[Upload, Depends(_upload)]


def _digest(upload: Upload) -> bytes:
    """Of the content and not of the body, since each retry has another multipart boundary."""
    if isinstance(upload.source, list):
        digest = hashlib.sha256(json.dumps(upload.source).encode())
    else:
        file = cast(Any, upload.source)
        file.seek(0)
        digest = hashlib.file_digest(file, "sha256")
    digest.update(ascii((upload.name, upload.filename, upload.options)).encode())
    return digest.digest()


async def _once(request: Request, upload: Sent, key: IdempotencyKey = None) -> Once | None:
    return None if key is None else once_for(request, key, await run_in_threadpool(_digest, upload))


SentOnce = Annotated[Once | None, Depends(_once)]
