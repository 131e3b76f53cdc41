"""What every record has, and what it may ask of the engine."""

from collections.abc import Hashable, Sequence
from typing import Annotated, Any, ClassVar, Protocol

from pydantic import BaseModel, ConfigDict, Field

from clustune.engine.base.options import Condition

Id = Annotated[str, Field(min_length=1, max_length=64)]
Name = Annotated[str, Field(min_length=1, max_length=200)]
ColumnName = Annotated[str, Field(max_length=10_000)]
Index = Annotated[int, Field(ge=0, lt=2**31, strict=True)]


class Checks(Protocol):
    """Each raises if the session has no such thing."""

    def cluster(self, clustering_id: str, cluster: int) -> None: ...
    def column(self, name: str) -> None: ...
    def row(self, row: int) -> None: ...


class Hypotheses(Protocol):
    """The groupings that the analyst may want. A measure is an array with a value from 0 to 1
    for each of them, and the first three methods give a likelihood."""

    def given_stars(self, clustering_id: str, stars: int) -> Any: ...
    def given_preference(self, better: str, worse: str, tie: bool) -> Any: ...
    def agreeing(self, measure: Any) -> Any: ...
    def above(self, measure: Any, level: float, blur: float) -> Any: ...
    def overlap(self, clustering_id: str, cluster: int) -> Any: ...
    def togetherness(self, clustering_id: str, cluster: int, other: int) -> Any: ...
    def reliance(self, column: str) -> Any: ...
    def pairing(self, first: int, second: int) -> Any: ...


class Orders(Protocol):
    """Each changes the constraints, or raises with the reason why it cannot be met."""

    def keep(self, clustering_id: str, cluster: int) -> None: ...
    def merge(self, clustering_id: str, cluster: int, other: int) -> None: ...
    def split(
        self, clustering_id: str, cluster: int, by: Sequence[str], into: int, at: float | str | None
    ) -> None: ...
    def set_apart(self, clustering_id: str, conditions: Sequence[Condition]) -> None: ...
    def release(self, clustering_id: str, cluster: int) -> None: ...
    def use(self, column: str) -> None: ...
    def leave_out(self, column: str) -> None: ...
    def release_column(self, column: str) -> None: ...
    def resize(self, k: int | None, min_share: float | None) -> None: ...


class Said(BaseModel):
    model_config = ConfigDict(
        extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True, frozen=True
    )

    clustering_fields: ClassVar[tuple[str, ...]] = ()
    """Those that hold a clustering's id."""
    name_in_files: ClassVar[str | None] = None
    """Without one, it is no part of a session's experience."""
    is_order: ClassVar[bool] = False
    is_about_rows: ClassVar[bool] = False
    """Whether it says something about which rows go together."""

    analyst: Name | None = None
    """Who says so, on a server without tokens. With a token, its name is recorded."""

    @property
    def clustering_ids(self) -> list[str]:
        return [getattr(self, field) for field in self.clustering_fields]

    @property
    def subject(self) -> Hashable:
        """If it has one, it takes the place of earlier evidence on the same."""
        return None

    @property
    def is_evidence(self) -> bool:
        """Asked of those that have a subject."""
        return True

    def check(self, has: Checks) -> None:
        """Of all that it names but its clusterings."""

    def likelihood(self, hypotheses: Hypotheses) -> Any:
        """None if it is no evidence."""

    def order(self, orders: Orders) -> None:
        """Its effect on the constraints."""
