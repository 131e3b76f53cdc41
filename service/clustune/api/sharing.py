"""Sharing. Each kind of thing that has an owner has the same two routes."""

from typing import Annotated

from fastapi import APIRouter, Path

from clustune.api.params import TheService
from clustune.api.problems import documented
from clustune.ops.runtime import sharing
from clustune.schemas.sharing import ShareChange, Sharing

router = APIRouter(tags=["sharing"])


def _add_routes(kind: str) -> None:
    path, named = f"/{kind}s/{{{kind}_id}}/shares", Path(alias=f"{kind}_id")

    @router.get(path, name=f"get_{kind}_shares")
    def get(service: TheService, its_id: Annotated[str, named]) -> Sharing:
        """Its owner, the caller's access and, for the owner, whom it is shared with."""
        return sharing.get(service, kind, its_id)

    @router.patch(path, name=f"share_{kind}", responses=documented(409))
    def change(service: TheService, its_id: Annotated[str, named], wanted: ShareChange) -> Sharing:
        """Set one member's access, or everyone's. Other shares stay as they are."""
        return sharing.change(service, kind, its_id, wanted)


for _kind in ("dataset", "session", "evaluation", "import"):
    _add_routes(_kind)
