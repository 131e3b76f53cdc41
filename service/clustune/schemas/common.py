"""What every resource's models are built from."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from clustune.engine.answers.said import ColumnName, Id, Index, Name
lazy from clustune.schemas import display

__all__ = [
    "SEARCHING",
    "Body",
    "ColumnName",
    "Count",
    "FieldProblem",
    "Id",
    "Index",
    "Name",
    "Page",
    "ProblemDetails",
    "Reply",
    "Status",
]

Count = Annotated[int, Field(ge=1, lt=2**31, strict=True)]

Status = Literal["queued", "running", "awaiting_feedback", "paused", "finished", "failed"]


SEARCHING = ("queued", "running")


class Body(BaseModel):
    """A request's body. A misspelt field is refused, since ignoring it would change the result."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Reply(BaseModel):
    """An answer's body. Unknown fields are ignored, so that a client can read a newer server."""

    model_config = ConfigDict(use_attribute_docstrings=True, from_attributes=True)

    def __repr__(self) -> str:
        return f"<{line}>" if (line := display.line(self)) else super().__repr__()

    def __str__(self) -> str:
        return display.line(self) or super().__str__()

    def _repr_html_(self) -> str | None:
        return display.html(self)

    def to_pandas(self) -> Any:
        """A session's or a clustering's clusters, or rules, one in each row."""
        return display.frame(display.records(self))


class Page[Item](Reply):
    """One stretch of a list."""

    # Else pydantic parses the source of each module that writes `Page[…]`, half a second in all.
    model_config = ConfigDict(use_attribute_docstrings=False)

    items: list[Item]
    total: int
    offset: int
    limit: int


class FieldProblem(Reply):
    field: str
    message: str


class ProblemDetails(BaseModel):
    """An RFC 9457 problem document. `detail` names the cause and the remedy."""

    model_config = ConfigDict(use_attribute_docstrings=True)

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[FieldProblem] | None = None
    """The fields of the request that are at fault."""
    option: str | None = None
    """For a file that can be read in several ways: the read option that settles it."""
    choices: list[str] | None = None
    """The values that `option` can take."""
