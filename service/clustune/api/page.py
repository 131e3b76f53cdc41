"""The analyst's page: static files that are clients of the public API."""

import mimetypes
from pathlib import Path

from fastapi import FastAPI

WEB = Path(__file__).parents[1] / "web"

# Windows's registry can name other types, with which a browser refuses the files.
_TYPES = frozendict(js="text/javascript", css="text/css", html="text/html", svg="image/svg+xml")


def mount(app: FastAPI) -> set[str]:
    """Returns the paths served. API routes are matched first."""
    for ending, media_type in _TYPES.items():
        mimetypes.add_type(media_type, f".{ending}")
    app.frontend("/", directory=WEB, fallback=None)
    return {"/", *(f"/{file.relative_to(WEB).as_posix()}" for file in WEB.rglob("*.*"))}
