"""Measures what a workbook would unpack to, before it is read."""

import re
import subprocess
import sys
import zipfile
from collections.abc import Iterable, Iterator
from functools import reduce
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from clustune.errors import TooLargeError
from clustune.tables.base.limits import Limits

_BLOCK_BYTES = 2**18
_SHEET_CELL_BYTES = 32  # What the reader allocates for each cell of a sheet's bounding box.
_ADDRESS = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)["']""")
_FILLED_CELL = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]+)(\d+)["'][^<>]*+(?<!/)>(?!\s*+</)""")
_UNNUMBERED_ROW = re.compile(rb"<(?:\w+:)?row(?=[\s/>])(?![^<>]*\sr\s*=)")
_UNNUMBERED_CELL = re.compile(rb"<(?:\w+:)?c(?=[\s/>])(?![^<>]*\sr\s*=)")
_ROW_END = re.compile(rb"</(?:\w+:)?row\s*>")
_SHARED_TEXT = re.compile(rb"""t\s*=\s*["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})""")
_SHARED_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si\s*/>")
_INTERPRETER_BYTES = 2**26
_TRIAL = """
import contextlib, io, sys
from python_calamine import CalamineError, CalamineWorkbook
content = io.BytesIO(sys.stdin.buffer.read())
with contextlib.suppress(ImportError, ValueError):
    import resource
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[1]),) * 2)
with contextlib.suppress(CalamineError):
    CalamineWorkbook.from_filelike(content)
"""


def is_xlsx(file: BinaryIO) -> bool:
    file.seek(0)
    if file.read(2) != b"PK":
        return False
    with zipfile.ZipFile(file) as archive:
        names = [name.lower() for name in archive.namelist()]
    if not any(name.endswith(("workbook.xml", "content.xml")) for name in names):
        raise zipfile.BadZipFile("it has no workbook part")
    return any(name.endswith("workbook.xml") for name in names)


def check_by_trial(file: BinaryIO, limits: Limits) -> None:
    """The reader unpacks every sheet of an xls or ods file as it opens it, and aborts its process
    if memory runs out. So another process, with no more than the limit, opens the file first."""
    file.seek(0)
    command = [sys.executable, "-P", "-c", _TRIAL, str(limits.unpacked_bytes + _INTERPRETER_BYTES)]
    if subprocess.run(command, input=file.read(), capture_output=True, check=False).returncode:
        raise TooLargeError(
            "The workbook is damaged, or its sheets reach too far for a file of this size. Clear "
            "stray cells, or save the table as CSV."
        )


def check_size(file: BinaryIO, limits: Limits) -> None:
    """The reader allocates every cell up to the farthest one, each with its own copy of its text.

    It cannot be stopped midway, so both are measured first.
    """
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        limits.check_bytes(sum(member.file_size for member in members))
        shared = [m for m in members if "sharedstrings" in m.filename.lower()]
        lengths = _text_lengths(b"".join(map(archive.read, shared)))
        size = 0
        for member in members:
            extent = _Extent()
            for block in blocks(archive, member):
                extent.add(block)
                if lengths.max() > 2 * _SHEET_CELL_BYTES:
                    used = np.array(_SHARED_TEXT.findall(block), "S9").astype(np.int64)
                    size += int(lengths.take(used, mode="clip").sum())
            limits.check_bytes(size)
            rows, columns = extent.size(blocks(archive, member))
            size += rows * columns * _SHEET_CELL_BYTES
            if size > limits.unpacked_bytes:
                raise TooLargeError(
                    f"A sheet reaches to row {rows:,} and column {columns:,}, too "
                    "far for a file of this size. Clear stray cells, or save the table as CSV."
                )


def _text_lengths(shared_strings: bytes) -> NDArray[np.int64]:
    ends = np.fromiter((match.end() for match in _SHARED_END.finditer(shared_strings)), np.int64)
    return np.append(np.diff(ends, prepend=0), 0)


def blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """Pieces of a part, cut between cells."""
    with archive.open(member) as part:
        rest = b""
        while block := part.read(_BLOCK_BYTES):
            block = rest + block
            cut = block.rfind(b"c>") + 2
            cut = cut if cut > 1 else len(block)
            yield block[:cut]
            rest = block[cut:]
        yield rest


class _Extent:
    """How far a sheet's values reach, at most. Cells that are only coloured take no room, but a
    row or cell without an address follows the last one that has any."""

    def __init__(self) -> None:
        self._filled = 0, 0
        self._unnumbered_rows = self._unnumbered_cells = self._in_open_row = 0

    def size(self, again: Iterable[bytes]) -> tuple[int, int]:
        """Rows and columns. The sheet is read `again` only if some cells lack an address."""
        if not self._unnumbered_cells:
            return self._filled
        rows, columns = reduce(_farthest, map(_ADDRESS.findall, again), self._filled)
        return rows + self._unnumbered_rows, columns + self._unnumbered_cells

    def add(self, block: bytes) -> None:
        self._filled = _farthest(self._filled, _FILLED_CELL.findall(block))
        self._unnumbered_rows += len(_UNNUMBERED_ROW.findall(block))
        if _UNNUMBERED_CELL.search(block):
            counts = [len(_UNNUMBERED_CELL.findall(row)) for row in _ROW_END.split(block)]
            counts[0] += self._in_open_row
            self._unnumbered_cells = max(self._unnumbered_cells, *counts)
            self._in_open_row = counts[-1]


def _farthest(corner: tuple[int, int], references: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    if not references:
        return corner
    letters, digits = map(set, zip(*references, strict=True))
    row = max(corner[0], *(int(text[:12]) for text in digits))
    return row, max(corner[1], *map(column_number, letters))


def column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1][:8]))
