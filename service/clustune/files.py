"""Writing a result file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path
from typing import BinaryIO, cast, get_args

from clustune.errors import InvalidInputError
from clustune.schemas.tables import ExportFormat
from clustune.sources import FilePath

type Target = FilePath | BinaryIO


@contextmanager
def replacing(path: Target) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block ends well."""
    if not isinstance(path, str | os.PathLike):
        yield path
        return
    target = Path(path).expanduser()
    try:
        if target.exists() and not target.is_file():  # A pipe or a device is written to.
            with target.open("wb") as stream:
                yield stream
            return
        target = target.resolve()
        draft = target.with_name(f".clustune-{secrets.token_hex(6)}.part")
        file = draft.open("xb")
        try:
            with file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        if error.strerror is None or isinstance(error, BrokenPipeError):
            raise
        raise InvalidInputError(
            f"Cannot write {path}: {error.strerror}. Choose another path."
        ) from None


def check_apart(*given: object) -> None:
    """Refuse to write over an input, or twice to one file, under whatever names."""
    files = [Path(path).expanduser() for path in given if isinstance(path, str | os.PathLike)]
    for first, second in combinations(files, 2):
        both_exist = first.exists() and second.exists()
        if first.samefile(second) if both_exist else first.resolve() == second.resolve():
            raise InvalidInputError(
                f"Writing {second} would replace {first}. Choose another name for it."
            )


def format_of(path: Target | None, given: str | None = None) -> ExportFormat:
    """The format that is asked for, or else the one that the name implies."""
    ending = Path(path).suffix if isinstance(path, str | os.PathLike) else ""
    chosen = given or ending.lower().removeprefix(".") or "csv"
    if chosen not in get_args(ExportFormat):
        raise InvalidInputError(
            f"Tables are not written as {chosen!r}. Use csv, xlsx or parquet, as the file's "
            "ending or as the format."
        )
    return cast(ExportFormat, chosen)
