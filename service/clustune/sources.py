"""Whatever a caller has a table in, as one of the two things that Clustune reads: a file or rows.

The client sends the result and `Model` reads it, so both see the same cells.
"""

import io
import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, time, timedelta
from decimal import Decimal
from pathlib import Path
from typing import IO, Any, BinaryIO, Literal, Protocol, TypedDict, cast

from pydantic import BaseModel, ValidationError

from clustune.errors import InvalidInputError
from clustune.schemas.tables import ColumnOptions, DateOrder, DecimalMark, FileFormat
lazy from clustune.frames import to_parquet


class Frame(Protocol):
    """A pandas or polars frame, or an Arrow table."""

    @property
    def columns(self) -> Any: ...


class Stream(Protocol):
    """Anything with the Arrow stream interface, such as a DuckDB relation or a Spark frame."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


type FilePath = str | os.PathLike[str]
type Data = FilePath | IO[bytes] | Frame | Stream | Sequence[Mapping[str, Any]] | Mapping[str, Any]


class Reading(TypedDict, total=False):
    """The fields of `ReadOptions`, as keyword arguments."""

    format: FileFormat
    encoding: str
    delimiter: str
    decimal: DecimalMark
    date_order: DateOrder
    sheet: str
    header_row: int
    footer_rows: int
    totals_row: Literal["drop", "keep"]
    units_row: Literal["drop", "keep"]
    missing: Sequence[str]
    columns: Mapping[str, ColumnOptions | Mapping[str, Any]]
    accept_loss: bool


@dataclass(frozen=True)
class Source:
    content: BinaryIO | str
    """A seekable file, or a JSON list of rows."""
    filename: str = ""

    def readable(self) -> BinaryIO | list[dict[str, Any]]:
        """As `clustune.tables` takes it."""
        return json.loads(self.content) if isinstance(self.content, str) else self.content


@contextmanager
def opened(data: Data) -> Iterator[Source]:
    if isinstance(data, str | os.PathLike):
        with open_file(data) as file:
            yield Source(_seekable(file), Path(data).name)
    elif hasattr(type(data), "read"):
        name = getattr(data, "name", "")
        yield Source(_seekable(cast(BinaryIO, data)), Path(name).name if type(name) is str else "")
    elif isinstance(data, Mapping) and not any(map(_is_column, data.values())):
        yield Source(to_json([data]))
    elif isinstance(data, list | tuple):
        yield Source(to_json(data))
    else:
        yield Source(to_parquet(data))


def open_file(path: FilePath) -> BinaryIO:
    try:
        return Path(path).expanduser().open("rb")
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _seekable(file: BinaryIO) -> BinaryIO:
    """A file is read from its start, and again on a retry."""
    if isinstance(file, io.TextIOBase):
        return io.BytesIO(file.read().encode())
    return file if file.seekable() and file.tell() == 0 else io.BytesIO(file.read())


def _is_column(value: object) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping)


def to_json(value: object) -> str:
    try:
        return json.dumps(value, default=_plain, separators=(",", ":"))
    except (TypeError, ValueError) as error:
        raise InvalidInputError(f"This cannot be sent as JSON: {error}.") from None


def _plain(value: Any) -> Any:
    """What stands in JSON for a value that has no JSON type."""
    pandas = sys.modules.get("pandas")
    if pandas and (value is pandas.NA or value is pandas.NaT):
        return None
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, Decimal):
        return float(value) if value.as_tuple().exponent else int(value)
    if hasattr(value, "tolist"):
        return _plain_numpy(value)
    return value.hex() if isinstance(value, bytes) else str(value)


def _plain_numpy(value: Any) -> Any:
    kind = value.dtype.kind if getattr(value, "ndim", None) == 0 else None
    if kind in ("M", "m"):  # Nanoseconds would come out as an integer.
        return value.astype(f"{kind}8[us]").tolist()
    # By way of text, so that a float32 0.1 does not become 0.10000000149.
    return float(str(value)) if kind == "f" else value.tolist()


def checked[Checked: BaseModel](model: type[Checked], fields: Mapping[str, object]) -> Checked:
    """Keyword arguments as a wire model, where no server is there to check them."""
    try:
        return model.model_validate_json(to_json(fields))
    except ValidationError as error:
        raise InvalidInputError(describe(error)) from None


def describe(error: ValidationError) -> str:
    def fault(place: Sequence[object], message: str) -> str:
        message = message.removeprefix("Value error, ").removesuffix(".")
        return f"`{'.'.join(map(str, place))}`: {message}." if place else f"{message}."

    return " ".join(fault(each["loc"], each["msg"]) for each in error.errors()[:3])
