"""Dates and times as people write them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clustune.errors import AmbiguousInputError
from clustune.schemas.tables import DateOrder
from clustune.tables.base.cells import TIMESTAMP, Cells, quoted, sample

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_MONTH_NUMBERS = {
    spelling: number
    for number, month in enumerate(_MONTHS, 1)
    for spelling in (month, month[:3], month[:4], str(number), f"{number:02}")
}

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_TIME = (
    r"(?:(?:t|,? +(?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,6})\d*)?)?"
    r"[ \x{202f}\x{a0}]?(?:(?P<half>[ap])\.?m\.?)? ?(?:z|utc|gmt)?"
    r"(?:(?P<sign>[-+])(?P<zone_hour>\d\d):?(?P<zone_minute>\d\d)?)?)?"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = r"(?P<month>\d\d?)"
_NAME = r"(?P<month>(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FULL_YEAR = r"(?P<year>\d{4})"
_SEP = r"(?:[-/]|\. ?)"

_CLEAR_LAYOUTS = (
    f"{_FULL_YEAR}{_SEP}{_MONTH}{_SEP}{_DAY}",
    rf"{_DAY}\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
    f"{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}",
    f"{_FULL_YEAR}[-/ ]{_NAME}[-/ ]{_DAY}",
    f"{_NAME},?[-/ ]{_FULL_YEAR}",
    r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d)",
    r"(?P<month>\d\d)[-/](?P<year>(?:19|20)\d\d)",
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)",
)
_ORDERED_LAYOUTS: dict[DateOrder, str] = {
    "day_first": f"{_DAY}{_SEP}{_MONTH}{_SEP}{_YEAR}",
    "month_first": f"{_MONTH}{_SEP}{_DAY}{_SEP}{_YEAR}",
    "year_first": rf"(?P<year>\d\d){_SEP}{_MONTH}{_SEP}{_DAY}",
}
_VERSION = r"^(\d\.\d\d?|\d\d\.\d)\.\d\d$"  # 1.2.10 is a release, not a day.


def _whole_cell(layout: str) -> str:
    return f"^{_WEEKDAY}{layout}{_TIME}$"


_ANY_LAYOUT = "|".join(map(_whole_cell, (*_CLEAR_LAYOUTS, *_ORDERED_LAYOUTS.values())))


@dataclass(frozen=True)
class Dates:
    """Moments in UTC, null where a cell is no date, and the order that was needed."""

    values: Cells
    order: DateOrder | None = None
    is_iso: bool = False


def may_be_dates(text: Cells) -> bool:
    """A quick look at a few cells, which spares other columns the full parse."""
    cells = sample(text)
    if not pc.any(pc.match_substring_regex(cells, r"\d\d")).as_py():
        return False
    if pc.any(pc.match_substring_regex(cells, _VERSION)).as_py():
        return False
    if pc.all(pc.utf8_is_digit(cells)).as_py():
        return False
    readable = pc.match_substring_regex(pc.utf8_lower(cells), _ANY_LAYOUT)
    return bool(2 * pc.sum(readable).as_py() >= len(cells))


def read_dates(name: str, text: Cells, preferred: DateOrder | None) -> Dates:
    """Read in the order that fits most cells; `preferred` settles a tie."""
    for iso_type in (TIMESTAMP, pa.timestamp("us", "UTC")):
        try:
            text.slice(0, 16).cast(iso_type)  # A failing cast is slow: fail on a few cells.
            return Dates(within_calendar(text.cast(iso_type).cast(TIMESTAMP)), is_iso=True)
        except pa.ArrowInvalid:
            continue
    encoded = pc.dictionary_encode(text.combine_chunks())
    spellings = pc.utf8_lower(encoded.dictionary)
    values = pa.nulls(len(spellings), TIMESTAMP)
    for layout in _CLEAR_LAYOUTS:
        if values.null_count:
            values = pc.coalesce(values, _parse(spellings, layout))
    order = None
    if values.null_count:
        ordered, order = _read_ordered(name, spellings, preferred)
        values = pc.coalesce(values, ordered)
    return Dates(within_calendar(pa.chunked_array([values.take(encoded.indices)])), order)


def _read_ordered(
    name: str, spellings: pa.Array, preferred: DateOrder | None
) -> tuple[pa.Array, DateOrder | None]:
    readings = {order: _parse(spellings, layout) for order, layout in _ORDERED_LAYOUTS.items()}
    fewest = min(reading.null_count for reading in readings.values())
    fitting = [order for order, reading in readings.items() if reading.null_count == fewest]
    if fewest == len(spellings):
        return readings["day_first"], None
    if preferred is not None and preferred in fitting:
        return readings[preferred], preferred
    day_first, month_first = readings["day_first"], readings["month_first"]
    if fitting[:2] != ["day_first", "month_first"]:
        return readings[fitting[0]], fitting[0]
    if day_first.equals(month_first):
        return day_first, None
    differs = pc.fill_null(pc.not_equal(day_first, month_first), True)
    example = spellings.filter(pc.and_(differs, pc.is_valid(day_first)))[0]
    raise AmbiguousInputError(
        f"Column {quoted(name)} holds {quoted(example)}, which may have the day or the month "
        f"first. Set `date_order` to {' or '.join(fitting)}.",
        "date_order",
        tuple(fitting),
    )


def _parse(spellings: pa.Array, layout: str) -> pa.Array:
    pattern = _whole_cell(layout)
    matches = pc.match_substring_regex(spellings, pattern)  # Far quicker than extracting.
    if not pc.any(matches).as_py():
        return pa.nulls(len(spellings), TIMESTAMP)
    found = pc.extract_regex(spellings.filter(matches), pattern)
    parts = dict(zip(found.type.names, found.flatten(), strict=True))

    def number(part: str) -> NDArray[np.int64]:
        return np.asarray(pc.utf8_lpad(parts[part], 1, "0").cast(pa.int64()))

    def equals(part: str, text: str) -> NDArray[np.bool_]:
        return np.asarray(pc.equal(parts[part], text))

    year = number("year")
    century = np.where(year < 69, 2000, 1900)  # As POSIX reads two-digit years.
    year = year + century * (np.asarray(pc.utf8_length(parts["year"])) == 2)
    spelling = pc.index_in(parts["month"], value_set=pa.array(list(_MONTH_NUMBERS)))
    month = np.asarray(pc.fill_null(pa.array(list(_MONTH_NUMBERS.values())).take(spelling), 0))
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (number("day") - 1 if "day" in parts else 0)
    hour, minute, second = number("hour"), number("minute"), number("second")
    valid = (month > 0) & (days.astype("datetime64[M]") == months)
    valid &= (hour < 24) & (minute < 60) & (second < 61)
    hour = np.where(equals("half", ""), hour, hour % 12 + 12 * equals("half", "p"))
    zone = (60 * number("zone_hour") + number("zone_minute")) * np.where(equals("sign", "-"), -1, 1)
    fraction = np.asarray(pc.utf8_rpad(parts["fraction"], 6, "0").cast(pa.int64()))
    micros = ((60 * hour + minute - zone) * 60 + second) * 10**6 + fraction
    moments = pa.array(days.astype("datetime64[us]") + micros, TIMESTAMP, mask=~valid)
    return pc.replace_with_mask(pa.nulls(len(spellings), TIMESTAMP), matches, moments)


def within_calendar(moments: Cells) -> Cells:
    """Null for moments outside the years 1 to 9999."""
    micros = moments.cast(pa.int64())
    inside = pc.and_(
        pc.greater_equal(micros, -62135596800 * 10**6), pc.less(micros, 253402300800 * 10**6)
    )
    return moments if pc.all(inside).as_py() else pc.if_else(inside, moments, None)


def as_days_if_whole(moments: Cells) -> Cells:
    days = moments.cast(pa.date32(), safe=False)
    return days if days.cast(TIMESTAMP).equals(moments) else moments
