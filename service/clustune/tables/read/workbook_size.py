"""Measures what a workbook would unpack to, before it is read."""

import re
import zipfile
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from clustune.errors import TooLargeError
from clustune.tables.base.limits import Limits

_BLOCK_BYTES = 2**18
_SHEET_CELL_BYTES = 32  # What the reader allocates for each cell of a sheet's bounding box.
_REFERENCE = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]*)(\d+)["'][^<>]*+(?<!/)>""")
_UNNUMBERED_ROW = re.compile(rb"<(?:\w+:)?row(?=[\s/>])(?![^<>]*\sr\s*=)")
_UNNUMBERED_CELL = re.compile(rb"<(?:\w+:)?c(?=[\s/>])(?![^<>]*\sr\s*=)")
_ROW_END = re.compile(rb"</(?:\w+:)?row\s*>")
_SHARED_TEXT = re.compile(rb"""t\s*=\s*["']s["'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})""")
_SHARED_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si\s*/>")


def check_size(file: BinaryIO, limits: Limits) -> None:
    """The reader allocates every cell up to the farthest one, each with its own copy of its text.

    It cannot be stopped midway, so both are measured first.
    """
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        limits.check_bytes(sum(member.file_size for member in members))
        if not any(member.filename.lower().endswith("workbook.xml") for member in members):
            raise zipfile.BadZipFile("it has no workbook part")
        shared = [m for m in members if "sharedstrings" in m.filename.lower()]
        lengths = _text_lengths(b"".join(map(archive.read, shared)))
        size = 0
        for member in members:
            extent = _Extent()
            for block in _blocks(archive, member):
                extent.add(block)
                if lengths.max() > 2 * _SHEET_CELL_BYTES:
                    used = np.array(_SHARED_TEXT.findall(block), "S9").astype(np.int64)
                    size += int(lengths.take(used, mode="clip").sum())
            limits.check_bytes(size)
            size += extent.rows * extent.columns * _SHEET_CELL_BYTES
            if size > limits.unpacked_bytes:
                raise TooLargeError(
                    f"A sheet reaches to row {extent.rows:,} and column {extent.columns:,}, too "
                    "far for a file of this size. Clear stray cells, or save the table as CSV."
                )


def _text_lengths(shared_strings: bytes) -> NDArray[np.int64]:
    ends = np.fromiter((match.end() for match in _SHARED_END.finditer(shared_strings)), np.int64)
    return np.append(np.diff(ends, prepend=0), 0)


def _blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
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
    """How far a sheet reaches, at most. A row or cell without an address follows the last one."""

    def __init__(self) -> None:
        self._row = self._column = 0
        self._unnumbered_rows = self._unnumbered_cells = self._in_open_row = 0

    @property
    def rows(self) -> int:
        return self._row + self._unnumbered_rows

    @property
    def columns(self) -> int:
        return self._column + self._unnumbered_cells

    def add(self, block: bytes) -> None:
        if references := _REFERENCE.findall(block):
            letters, digits = map(set, zip(*references, strict=True))
            self._row = max(self._row, *(int(text[:12]) for text in digits))
            self._column = max(self._column, *map(_column_number, letters))
        self._unnumbered_rows += len(_UNNUMBERED_ROW.findall(block))
        if _UNNUMBERED_CELL.search(block):
            counts = [len(_UNNUMBERED_CELL.findall(row)) for row in _ROW_END.split(block)]
            counts[0] += self._in_open_row
            self._unnumbered_cells = max(self._unnumbered_cells, *counts)
            self._in_open_row = counts[-1]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(letters.upper()[::-1][:8]))
