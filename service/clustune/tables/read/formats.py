"""From a file of any format to named columns of cells."""

import gzip
import io
import re
import zlib
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, cast

from clustune.errors import InvalidInputError
from clustune.schemas.tables import FileFormat, ReadOptions
from clustune.tables.base.cells import RawTable
from clustune.tables.base.limits import Limits
from clustune.tables.read.arff import read_arff
from clustune.tables.read.delimited import read_delimited
from clustune.tables.read.header import name_columns
from clustune.tables.read.json_file import read_json
from clustune.tables.read.parquet import read_parquet
from clustune.tables.read.records import read_records
from clustune.tables.read.workbook import read_workbook

type Source = str | Path | BinaryIO | Sequence[Mapping[str, Any]]

_SUFFIXES: dict[str, FileFormat] = {
    ".arff": "arff",
    ".json": "json",
    ".jsonl": "json",
    ".ndjson": "json",
}
_SIGNATURES: tuple[tuple[bytes, FileFormat], ...] = (
    (rb"PK\x03\x04|\xd0\xcf\x11\xe0", "xlsx"),
    (rb"PAR1[\x00-\x1f]", "parquet"),
    (rb'(\xef\xbb\xbf)?\s*(\[\s*[{\[\]]|\{\s*")', "json"),
    (rb"(?i)(\xef\xbb\xbf)?(\s++|%[^\r\n]*+)*+@relation", "arff"),
)
_NO_TABLES = (
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\x00|MM\x00\*",
        "a picture",
    ),
    (rb"%PDF-", "a PDF document"),
    (rb"\{\\rtf", "a text document"),
    (rb"(\xef\xbb\xbf)?\s*(<[?!][^>]*>\s*)*<svg", "an SVG picture"),
    (rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|!--|html|table)", "a web page or an XML document"),
)
# Zero bytes belong in text only as UTF-16 or UTF-32, which has a mark or starts with plain letters.
_BINARY = re.compile(rb"(?s)(?!\xff\xfe|\0{0,2}\xfe\xff|\0{0,3}([\t-~]\0{1,3}){3}).*\0")


def read_cells(
    source: Source, name: str, options: ReadOptions, limits: Limits, verbatim: Collection[str]
) -> RawTable:
    """`verbatim` names the columns whose text must not be made into numbers on the way."""
    if isinstance(source, str | Path):
        with Path(source).open("rb") as file:
            return read_cells(file, name or Path(source).name, options, limits, verbatim)
    if isinstance(source, Sequence):
        raw = read_records(source, limits)
    else:
        raw = _read_file(source, name, options, limits, verbatim)
    if not raw.row_count:
        message = "The table is empty: it has no rows of data, at most one of names. Add its rows."
        raise InvalidInputError(" ".join([message, *raw.notes]))
    return name_columns(raw)


def _read_file(
    file: BinaryIO, name: str, options: ReadOptions, limits: Limits, verbatim: Collection[str]
) -> RawTable:
    size = file.seek(0, io.SEEK_END)
    limits = limits.for_file(size)
    limits.check_bytes(size)
    if _start(file).startswith(b"\x1f\x8b"):
        file = _gunzipped(file, limits)
    match options.format or _format(_start(file), name, options.encoding):
        case "arff":
            return read_arff(file, options, limits)
        case "json":
            return read_json(file, options, limits)
        case "csv":
            return read_delimited(file, options, limits, verbatim)
        case "xlsx":
            return read_workbook(file, options, limits)
        case "parquet":
            return read_parquet(file, limits)


def _start(file: BinaryIO) -> bytes:
    file.seek(0)
    start = file.read(2**16)
    file.seek(0)
    return start


def _format(start: bytes, name: str, encoding: str | None) -> FileFormat:
    for signature, file_format in _SIGNATURES:
        if re.match(signature, start):
            return file_format
    found = (what for signature, what in _NO_TABLES if re.match(signature, start, re.DOTALL))
    is_wide = (encoding or "").lower().startswith(("utf-16", "utf-32", "utf_16", "utf16"))
    if what := next(found, "binary data" if _BINARY.match(start) and not is_wide else None):
        raise InvalidInputError(
            f"The file is {what}, not a table. Upload CSV, a workbook, Parquet, JSON or ARFF."
        )
    return _SUFFIXES.get(Path(name.lower().removesuffix(".gz")).suffix, "csv")


def _gunzipped(file: BinaryIO, limits: Limits) -> BinaryIO:
    """Unpacks once without keeping anything, so that a huge content is refused unread."""
    content = gzip.GzipFile(fileobj=file, mode="rb")
    try:
        while content.read(2**20):
            limits.check_bytes(content.tell())
    except OSError, EOFError, zlib.error:
        raise InvalidInputError("The gzip file is damaged or cut short. Pack it again.") from None
    return cast(BinaryIO, content)
