"""The analyst's page: static files that are clients of the public API."""

from importlib.util import find_spec
from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse

WEB = Path(__file__).parents[1] / "web"
PLOTLY = "/plotly.min.js"


def mount(app: FastAPI) -> set[str]:
    """Returns the paths served. API routes are matched first."""
    if not WEB.is_dir():
        return set()
    app.frontend("/", directory=WEB, fallback=None)

    @app.get(PLOTLY, include_in_schema=False)
    def plotly() -> FileResponse:
        # Found without importing the package, which is slow.
        spec = find_spec("plotly")
        assert spec is not None
        assert spec.origin is not None
        script = Path(spec.origin).parent / "package_data" / "plotly.min.js"
        return FileResponse(script, headers={"Cache-Control": "max-age=86400"})

    return {"/", PLOTLY, *(f"/{file.relative_to(WEB).as_posix()}" for file in WEB.rglob("*.*"))}
