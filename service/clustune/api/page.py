"""The analyst's page: static files that are clients of the public API."""

from pathlib import Path

from fastapi import FastAPI

WEB = Path(__file__).parents[1] / "web"


def mount(app: FastAPI) -> set[str]:
    """Returns the paths served. API routes are matched first."""
    app.frontend("/", directory=WEB, fallback=None)
    return {"/", *(f"/{file.relative_to(WEB).as_posix()}" for file in WEB.rglob("*.*"))}
