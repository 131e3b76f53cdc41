"""Numbers as people write them."""

import math
import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustune.errors import AmbiguousInputError
from clustune.schemas.tables import DecimalMark
from clustune.tables.base.cells import Cells, filled_count, quoted, sample, without

# These mean "no value" among numbers and dates only: `NA` is also Namibia.
MISSING_MARKERS = (
    *("", "?", "-", "--", "---", "–", "—", ".", "..", "...", "\\N", "<NA>", "NaT", "n.a.", "N.A."),
    *("NA", "na", "N/A", "n/a", "N/a", "NaN", "nan", "NAN", "NULL", "null", "Null", "(null)"),
    *("None", "none", "NONE", "nil", "missing", "Missing", "unknown", "Unknown", "(blank)"),
    *("#N/A", "#NA", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)

SPACE = r" \x{a0}\x{202f}\x{2009}"
_UNIT = r"%|(?:US|R|A|C|CA|AU|NZ|HK)?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|kr|zł"
_CODE = r"^(0\d+|\+?\d{16,}|\+\d{9,})$"  # Leading zeros, card numbers, telephone numbers.
_MAYBE_THOUSANDS = r"^[-+]?[1-9]\d{0,2}\.\d{3}$"
_CHARACTERS = {pa.int64(): set("-0123456789"), pa.float64(): set("-0123456789.+eE")}
_FULL_WIDTH = {chr(ord(character) + 0xFEE0): character for character in "0123456789.,+-%"}
_SWAPPED_MARKS = bytes.maketrans(b",.", b".,")
_PLAIN = r"^-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def _written_with(decimal: str, thousands: str) -> str:
    group = f"[{thousands}'’{SPACE}]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    digits = rf"(?:{whole}(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    return rf"^(?:[-+]?{digits}|\({digits}\)|{digits}-)$"


_WRITTEN_WITH: dict[DecimalMark, str] = {".": _written_with(".", ","), ",": _written_with(",", ".")}


@dataclass(frozen=True)
class Numbers:
    """Values, null where a cell is no number, and what their spelling showed."""

    values: Cells
    decimal: DecimalMark | None = None
    units: tuple[str, ...] = ()


def plain_numbers(text: Cells, arrow_type: pa.DataType | None = None) -> Cells | None:
    """The values, if every cell is blank or a number as a program writes it.

    Cells that are known to be fractions (`arrow_type` float64) are not searched for codes.
    """
    if arrow_type != pa.float64() and any(map(_may_hold_codes, text.chunks)):
        return None
    candidates = (pa.int64(), pa.float64()) if arrow_type is None else (arrow_type,)
    # A failing cast is slow, so a few cells are tried first.
    start = "".join(filter(None, text.slice(0, 8).to_pylist()))
    for candidate in candidates:
        if not _CHARACTERS[candidate].issuperset(start):
            continue
        try:
            values = text.cast(candidate)
        except pa.ArrowInvalid:
            continue
        if candidate == pa.float64():
            return values if math.isfinite(pc.sum(values).as_py() or 0) else None
        low, high = (bound.as_py() or 0 for bound in pc.min_max(values).values())
        return values if max(-low, high) < 10**15 else None
    return None


def _may_hold_codes(text: pa.Array) -> bool:
    """Whether a cell starts like 007, 0x1F or +49, all of which a cast would accept."""
    _, offsets, content = text.buffers()
    if content is None or content.size < 2:
        return False
    bounds = np.frombuffer(offsets, np.int32, len(text) + 1, 4 * text.offset)
    starts = bounds[:-1][np.diff(bounds) > 1]
    characters = np.frombuffer(content, np.uint8)
    first = characters[starts]
    after_zero = characters[starts[first == ord("0")] + 1]
    return bool((first == ord("+")).any() or (after_zero != ord(".")).any())


def shows_decimal_point(text: Cells) -> bool:
    """Whether plain numbers have a point that cannot be a thousands separator."""
    start = filter(None, text.slice(0, 8).to_pylist())
    if any("." in cell and not re.match(_MAYBE_THOUSANDS, cell.strip()) for cell in start):
        return True
    dotted = pc.utf8_trim_whitespace(text.filter(pc.match_substring(text, ".")))
    return pc.all(pc.match_substring_regex(dotted, _MAYBE_THOUSANDS)).as_py() is False


def has_codes(text: Cells) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, _CODE)).as_py())


def are_codes(text: Cells) -> bool:
    """Codes are long, or padded to one width. A stray 08 among amounts is only an 8."""
    codes = text.filter(pc.match_substring_regex(text, _CODE))
    if not len(codes):
        return False
    widths = pc.min_max(pc.binary_length(text))
    is_padded = widths["min"] == widths["max"] and len(codes) > 1
    is_long = pc.max(pc.binary_length(codes)).as_py() > 4
    return is_padded or is_long or 10 * len(codes) > filled_count(text)


def may_be_numbers(text: Cells) -> bool:
    """A quick look at a few cells, which spares columns of words the full parse."""
    cells = _without_units(sample(text))[0]
    readable = pc.match_substring_regex(cells, "|".join(_WRITTEN_WITH.values()))
    return bool(3 * (pc.sum(readable).as_py() or 0) >= len(cells))


def read_plain(text: Cells, preferred: DecimalMark | None = None) -> Numbers | None:
    """The quick way, for bare digits with a decimal mark that leaves no doubt."""
    values = plain_numbers(text)
    if values is not None:
        if values.type == pa.int64():
            return Numbers(values)
        return Numbers(values, ".") if preferred == "." or shows_decimal_point(text) else None
    start = sample(text)
    if not pc.any(pc.match_substring(start, ",")).as_py() or has_codes(start):
        return None
    pointed = with_marks_swapped(text)
    values = plain_numbers(pointed, pa.float64())
    return Numbers(values, ",") if values is not None and shows_decimal_point(pointed) else None


def with_marks_swapped(text: Cells) -> Cells:
    """Points for commas and commas for points, in one pass over the bytes."""

    def swapped(chunk: pa.Array) -> pa.Array:
        validity, offsets, content = chunk.buffers()
        content = pa.py_buffer(bytes(content or b"").translate(_SWAPPED_MARKS))
        buffers = [validity, offsets, content]
        return pa.Array.from_buffers(pa.string(), len(chunk), buffers, offset=chunk.offset)

    return pa.chunked_array(list(map(swapped, text.chunks)), pa.string())


def read_numbers(name: str, text: Cells, preferred: DecimalMark | None) -> Numbers:
    """Read with the decimal mark that fits most cells; `preferred` settles a tie."""
    encoded = pc.dictionary_encode(text.combine_chunks())
    spellings = pa.chunked_array([encoded.dictionary])
    bare, units = _without_units(spellings)
    point, comma = _parse(bare, "."), _parse(bare, ",")
    decimal: DecimalMark | None
    if point.null_count != comma.null_count:
        decimal = "." if point.null_count < comma.null_count else ","
    elif point.equals(comma):
        decimal = None
    elif preferred:
        decimal = preferred
    else:
        differs = pc.fill_null(pc.not_equal(point, comma), True)
        example = spellings.filter(pc.and_(differs, pc.is_valid(point)))[0]
        raise AmbiguousInputError(
            f"Column {quoted(name)} holds {quoted(example)}, whose mark may be a decimal mark or "
            "a thousands separator. Set `decimal` to the file's decimal mark, '.' or ','.",
            "decimal",
            (".", ","),
        )
    values = comma if decimal == "," else point
    found = pc.unique(units.filter(pc.is_valid(values))).drop_null().to_pylist()
    if found == ["%"] and _has_fractions(values.filter(pc.is_null(units))):
        found.append("fractions of 1")
    return Numbers(values.take(encoded.indices), decimal, tuple(sorted(found)))


def _has_fractions(values: Cells) -> bool:
    """Beside 12%, a bare 0.12 may well be the same share."""
    return bool(0 < (pc.max(pc.abs(values)).as_py() or 0) < 1)


def _without_units(text: Cells) -> tuple[Cells, Cells]:
    """The cells without their percent or currency sign, and the signs."""
    if not pc.any(pc.match_substring_regex(text, r"[^-+.,\d]")).as_py():
        return text, pa.chunked_array([pa.nulls(len(text), pa.string())])
    if pc.any(pc.match_substring_regex(text, f"[{''.join(_FULL_WIDTH)}]")).as_py():
        for wide, narrow in _FULL_WIDTH.items():
            text = pc.replace_substring(text, wide, narrow)
    units = pc.struct_field(pc.extract_regex(text, f"(?P<unit>{_UNIT})"), 0)
    gap = f"[{SPACE}]*"
    at_an_end = rf"^([-+(−]?){gap}(?:{_UNIT}){gap}|{gap}(?:{_UNIT})(\)?)$"
    bare = pc.replace_substring_regex(text, at_an_end, r"\1\2")
    return pc.replace_substring_regex(bare, "^[−–]", "-"), units


def _parse(bare: Cells, decimal: DecimalMark) -> Cells:
    text = pc.if_else(pc.match_substring_regex(bare, _WRITTEN_WITH[decimal]), bare, None)
    text = pc.replace_substring(text, "," if decimal == "." else ".", "")
    text = pc.replace_substring(text, decimal, ".")
    if pc.all(pc.match_substring_regex(text, _PLAIN)).as_py() is False:
        text = pc.replace_substring_regex(text, r"^\((.*)\)$|^(.*)-$", r"-\1\2")
        text = pc.replace_substring_regex(text, f"['’{SPACE}]", "")
    return finite(text.cast(pa.float64()))


def finite(values: Cells) -> Cells:
    """Null in place of NaN and infinity."""
    if math.isfinite(pc.sum(values).as_py() or 0):
        return values
    return pc.if_else(pc.is_finite(values), values, None)


def narrowed(values: Cells) -> Cells:
    """Whole numbers as integers, however the file spelled or stored them."""
    if values.type != pa.float64() or not filled_count(values) or (values[0].as_py() or 0) % 1:
        return values
    is_whole = pc.max(pc.abs(values)).as_py() < 2**53 and values.equals(pc.floor(values))
    return values.cast(pa.int64()) if is_whole else values


def without_markers(text: Cells) -> Cells:
    return without(text, MISSING_MARKERS)
