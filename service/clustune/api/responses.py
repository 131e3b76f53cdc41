"""Answers too large to go through pydantic."""

from collections.abc import Mapping
from typing import Any

import orjson
from fastapi import Response
from fastapi.responses import StreamingResponse

from clustune.ops.results.exports import Download
from clustune.tables.write.export import MEDIA_TYPES

FILES: dict[int | str, dict[str, Any]] = {
    200: {"content": {kind.partition(";")[0]: {} for kind in MEDIA_TYPES.values()}}
}
"""The `responses` of a route that returns an `attachment`."""


def arrays(content: Mapping[str, object]) -> Response:
    """JSON written straight from numpy's arrays."""
    body = orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, media_type="application/json")


def json_file(stem: str, content: bytes) -> Response:
    disposition = f'attachment; filename="{stem}.json"'
    return Response(content, 200, {"Content-Disposition": disposition}, "application/json")


def attachment(download: Download) -> Response:
    disposition = f'attachment; filename="{download.stem}.{download.format}"'
    return StreamingResponse(
        download.content,
        media_type=MEDIA_TYPES[download.format],
        headers={"Content-Disposition": disposition},
    )
