"""Bytes to text: one strict decode."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, TextIO

from clustune.errors import AmbiguousInputError, InvalidInputError, TooLargeError
from clustune.tables.base.cells import quoted

LONGEST_LINE = 16_000_000
_USUAL_ENCODINGS = ("cp1252", "utf-16", "latin-1", "cp1250", "cp1251", "shift_jis", "gb18030")


@contextmanager
def open_text(file: BinaryIO, encoding: str | None) -> Iterator[TextIO]:
    """The file from its start, with every line end as a newline."""
    file.seek(0)
    is_utf8 = encoding is None or encoding.lower() in ("utf-8", "utf8")
    try:
        text = io.TextIOWrapper(file, "utf-8-sig" if is_utf8 else encoding)
    except LookupError, ValueError:
        raise InvalidInputError(
            f"There is no encoding {quoted(encoding)}. Set `encoding` to one such as cp1252."
        ) from None
    try:
        yield text
    except UnicodeError:
        raise AmbiguousInputError(
            f"The file is not {encoding or 'UTF-8'} text. Save it as UTF-8, or set `encoding`: "
            "Excel on Windows writes cp1252, and utf-16 for 'Unicode text'.",
            "encoding",
            _USUAL_ENCODINGS,
        ) from None
    finally:
        text.detach()


def check_length(characters: int) -> None:
    if characters > LONGEST_LINE:
        raise TooLargeError(
            f"A line is longer than {LONGEST_LINE:,} characters. Check that the file is a table."
        )


def read_lines(text: TextIO, size: int) -> str:
    """About `size` characters, up to the end of a line; empty at the end of the file."""
    block = text.read(size)
    block += text.readline(LONGEST_LINE + 1)
    if len(block) > LONGEST_LINE:
        check_length(max(map(len, block.split("\n"))))
    if "\0" in block:
        raise UnicodeError  # Valid UTF-8, but what UTF-16 and binary files look like in it.
    return block
