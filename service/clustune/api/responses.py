"""Answers too large to go through pydantic."""

import json
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any
from urllib.parse import quote

import orjson
from fastapi import Response
from fastapi.responses import StreamingResponse

from clustune.ops.results.exports import Download
from clustune.schemas.predictions import NOTES_HEADER
from clustune.tables.write.export import MEDIA_TYPES

_MOST_HEADER_BYTES = 3_000

FILES: dict[int | str, dict[str, Any]] = {
    200: {"content": {kind.partition(";")[0]: {} for kind in MEDIA_TYPES.values()}}
}
"""The `responses` of a route that returns an `attachment`."""


def arrays(content: Mapping[str, object]) -> Response:
    """JSON written straight from numpy's arrays."""
    body = orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, media_type="application/json")


def named(stem: str, ending: str) -> dict[str, str]:
    """The header that makes an answer a file. The stem holds only words and hyphens."""
    name = f"{stem}.{ending}"
    plain = name.encode("ascii", "replace").decode().replace("?", "_")
    exact = "" if name.isascii() else f"; filename*=UTF-8''{quote(name)}"
    return {"Content-Disposition": f'attachment; filename="{plain}"{exact}'}


def json_file(stem: str, content: bytes) -> Response:
    return Response(content, 200, named(stem, "json"), "application/json")


def attachment(download: Download) -> Response:
    headers = named(download.stem, download.format)
    if download.notes:
        headers[NOTES_HEADER] = _fitted(download.notes)
    return StreamingResponse(download.content, 200, headers, MEDIA_TYPES[download.format])


def _fitted(notes: Sequence[str]) -> str:
    """As JSON in ASCII, and short enough for a proxy to pass on."""
    lengths = accumulate(len(json.dumps(note)) + 2 for note in notes)
    kept = sum(length <= _MOST_HEADER_BYTES for length in lengths)
    more = f"Notes left out: {len(notes) - kept:,}. Predict without a download to see all."
    return json.dumps([*notes[:kept], more] if kept < len(notes) else notes)
