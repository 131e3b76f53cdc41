"""What a server says about itself."""

from typing import Literal

from clustune.schemas.common import Reply


class Health(Reply):
    status: Literal["ok"] = "ok"


class Readiness(Reply):
    database: Literal["ok"] = "ok"
    queue: Literal["ok", "down"]
    """While the queue is down, writes are still accepted."""
    compiled: bool
    """Whether this process has its numeric code ready. Until then the first answers are slow."""


class ServerInfo(Reply):
    version: str
    caller: str | None
    """The name of the token that was sent; null on a server without tokens."""
    is_admin: bool = True
    """False for a member, who sees only their own and what is shared with them."""
    limits: dict[str, float]
