"""What a session's search has been through."""

from clustune.schemas.common import Reply


class HistoryPoint(Reply):
    evaluation: int
    reward: float


class History(Reply):
    points: list[HistoryPoint]
    """One for each new best."""


class OpenState(Reply):
    key: int
    reward: float
    weights: dict[str, float]


class OpenList(Reply):
    """The states from which the search goes on."""

    states: list[OpenState]


class VisitedState(OpenState):
    """What one evaluation reached. A state that is met again has the same `key`."""

    evaluation: int
    parent: int | None
    """The key of the state that `action` was taken from; null for a start."""
    action: str


class QValue(Reply):
    state: int
    action: str
    value: float
    visits: int
