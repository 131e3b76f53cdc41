"""Where a command's table comes from, and where its files go."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from clustune.cli.terminal import Screen
from clustune.errors import InvalidInputError
lazy from clustune import files
lazy from clustune.files import replacing

STANDARD = Path("-")


def table_in(path: Path) -> Path | BinaryIO:
    """Something that can be read more than once."""
    if path == STANDARD:
        return io.BytesIO(sys.stdin.buffer.read())
    return io.BytesIO(path.read_bytes()) if path.is_fifo() else path


def check_apart(*paths: Path | None) -> None:
    files.check_apart(*(path for path in paths if path != STANDARD))


@contextmanager
def file_out(path: Path | None, is_text: bool, as_json: bool = False) -> Iterator[BinaryIO]:
    """Standard output, unless there is a path."""
    if path is not None and path != STANDARD:
        with replacing(path) as file:
            yield file
    elif as_json:
        raise InvalidInputError("--json prints on standard output. Give the file a place with -o.")
    elif not sys.stdout.isatty():
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    elif is_text:
        yield (held := io.BytesIO())
        Screen(sys.stdout).lines(held.getvalue().decode().removesuffix("\n").split("\n"))
    else:
        raise InvalidInputError("That format is not for a terminal. Name a file with -o.")
