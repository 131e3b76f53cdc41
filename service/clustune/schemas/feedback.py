"""A session's log of answers, and the orders in force. The records are in `engine/answers/`."""

from datetime import datetime

from pydantic import Field

from clustune.engine.answers import NewFeedback
from clustune.engine.base.options import OrderSubject
from clustune.schemas.common import Body, Id, Reply


class Order(Reply):
    about: OrderSubject
    text: str
    feedback_id: str | None
    """Null for one that was given at set-up, or came with `reuse`."""
    column: str | None
    clusters: list[int]
    """The ids of those that it holds, in the latest proposal."""


class Orders(Reply):
    orders: list[Order]
    """Those in force."""
    kept: list[int]
    """The clusters that have exactly their rows."""
    apart: list[int]
    """The parts of splits. They keep their rows and stay apart, and other rows may join them."""
    unmet: list[str]
    """Why orders of the log are not in force, as on a table that has changed."""
    pinned_id: str | None
    """The clustering that was made the result."""


class Pin(Body):
    clustering_id: Id


class Feedback(Reply):
    """One entry of a session's log. Undoing marks it and never removes it."""

    id: str
    session_id: str
    answer: NewFeedback
    analyst: str | None
    created_at: datetime
    undone_at: datetime | None = None
    undone_by: str | None = None
    replaced: list[Order] = Field(default_factory=list)
    """The earlier orders that it contradicted or released, and so ended."""
