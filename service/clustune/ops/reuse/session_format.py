"""The session file (see docs/session-file.md), and reading one that cannot be trusted."""

from math import isfinite
from typing import Annotated, Any, Final, Literal, Self

import orjson
from pydantic import FailFast, Field, TypeAdapter, ValidationError, model_validator

from clustune.engine.reuse.experience import ClusterId, Coordinate, Data, Experience, Weight
from clustune.errors import InvalidInputError, TooLargeError
from clustune.ops.reuse.originals import MOST_SEALED_BYTES
from clustune.schemas.common import ColumnName, Index, Name

KIND: Final = "clustune-session"
FORMAT: Final = 2
MOST_BYTES = 16 * 2**20
MOST_NUMBERS = 1_500_000
"""In the weights and centres of a file that is written, which keeps it under `MOST_BYTES`."""
_MOST_ITEMS = 200_000
_AGAIN = "Export it again with GET /sessions/{id}/export, and send it unchanged."

# pydantic reports every bad item of a list, and a million reports take gigabytes. So the lists
# that may be long are first checked up to one fault, and everything else is counted.
_LONG_LISTS: dict[str, TypeAdapter[Any]] = {
    "weights": TypeAdapter(Annotated[list[Weight], FailFast()]),
    "centres": TypeAdapter(Annotated[list[Annotated[list[Coordinate], FailFast()]], FailFast()]),
    "ids": TypeAdapter(Annotated[list[ClusterId], FailFast()]),
    "levels": TypeAdapter(Annotated[list[str | None], FailFast()]),
}


class SessionFile(Data):
    kind: Literal["clustune-session"]
    format: Literal[1, 2]
    name: Name | None
    label: ColumnName | None
    evaluations: Index
    experience: Experience = Field(repr=False)
    sealed: str | None = Field(None, max_length=MOST_SEALED_BYTES, repr=False)

    @model_validator(mode="after")
    def _space_is_plain(self) -> Self:
        space = self.experience.space
        if space.derivations:
            raise ValueError("`space.derivations` must be empty")
        if not space.names or len(set(space.names)) < len(space.names):
            raise ValueError("`space` needs at least one column, and a distinct name for each")
        if not all(isfinite(each.low + each.span + each.median) for each in space.numbers):
            raise ValueError("`low`, `span` and `median` must be finite")
        return self


def read(content: bytes) -> SessionFile:
    if len(content) > MOST_BYTES:
        raise TooLargeError(f"A session file has at most {MOST_BYTES:,} bytes. {_AGAIN}")
    if content.count(b"[") + content.count(b"{") > _MOST_ITEMS:
        raise _too_many()
    try:
        document = orjson.loads(content.decode("utf-8-sig"))
    except ValueError as error:
        raise InvalidInputError(f"The file is not JSON in UTF-8 ({error}). {_AGAIN}") from None
    if not isinstance(document, dict) or document.get("kind") != KIND:
        raise InvalidInputError(
            f'This is no session file: it lacks "kind": "{KIND}". Tables go to POST /datasets, '
            "and session files come from GET /sessions/{id}/export."
        )
    if isinstance(found := document.get("format"), int) and found > FORMAT:
        raise InvalidInputError(
            f"This session file has format {found}, and this Clustune reads up to format "
            f"{FORMAT}. Upgrade Clustune."
        )
    _check_size(document)
    try:
        return SessionFile.model_validate(document)
    except ValidationError as error:
        raise _damaged(error) from None


def _check_size(document: dict[str, Any]) -> None:
    pending: list[tuple[object, object]] = [("", document)]
    count = 0
    while pending:
        key, value = pending.pop()
        if isinstance(value, list) and key in _LONG_LISTS:
            try:
                _LONG_LISTS[key].validate_python(value)
            except ValidationError as error:
                raise _damaged(error, key) from None
        elif isinstance(value, list | dict):
            if (count := count + len(value)) > _MOST_ITEMS:
                raise _too_many()
            pending += value.items() if isinstance(value, dict) else enumerate(value)


def _too_many() -> TooLargeError:
    return TooLargeError(
        f"A session file has at most {_MOST_ITEMS:,} items besides its weights, centres and "
        f"levels. {_AGAIN}"
    )


def _damaged(error: ValidationError, *within: object) -> InvalidInputError:
    fault = error.errors(include_input=False, include_url=False)[0]
    place = ".".join(str(part)[:60] for part in (*within, *fault["loc"]))
    message = fault["msg"].removeprefix("Value error, ")[:300]
    at = f" at `{place}`" if place else ""
    return InvalidInputError(f"The session file is damaged{at}: {message}. {_AGAIN}")
