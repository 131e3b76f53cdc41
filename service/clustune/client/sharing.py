"""Calls that share what the caller owns."""

from typing import Literal

from clustune.client.connection import Connection, Ref, route
from clustune.schemas.sharing import Access, Sharing

type Kind = Literal["dataset", "session", "evaluation", "import"]

_ROUTES = {
    "dataset": "/datasets/{}/shares",
    "session": "/sessions/{}/shares",
    "evaluation": "/evaluations/{}/shares",
    "import": "/imports/{}/shares",
}


class SharingCalls(Connection):
    def shares(self, kind: Kind, which: Ref) -> Sharing:
        """Its owner, this caller's access and, for the owner, whom it is shared with."""
        return self._get(Sharing, route(_ROUTES[kind], which))

    def share(
        self,
        kind: Kind,
        which: Ref,
        member: str | None = None,
        access: Access = "view",
        *,
        everyone: bool = False,
    ) -> Sharing:
        """With one `member` or with `everyone`. The access `none` takes a share back."""
        change = {"member": member, "everyone": everyone, "access": access}
        return self._write(Sharing, route(_ROUTES[kind], which), change, "PATCH")
