"""Dates and times as people write them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from clustune.errors import AmbiguousInputError
from clustune.schemas.tables import ColumnRule, DateOrder
from clustune.tables.base.cells import TIMESTAMP, Cells, quoted, sample, share_matching

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july", "august"),
    *("september", "october", "november", "december"),
)
_MONTH_NUMBERS = {
    spelling: number
    for number, month in enumerate(_MONTHS, 1)
    for spelling in (month, month[:3], month[:4], str(number), f"{number:02}")
}

# Hours from UTC. Where zones share a name, the most populous has it, but CST is America's.
_ZONES = {
    "z": 0,
    "utc": 0,
    "gmt": 0,
    "wet": 0,
    "west": 1,
    "bst": 1,
    "cet": 1,
    "cest": 2,
    "eet": 2,
    "eest": 3,
    "msk": 3,
    "ist": 5.5,
    "sgt": 8,
    "hkt": 8,
    "jst": 9,
    "kst": 9,
    "aest": 10,
    "aedt": 11,
    "nzst": 12,
    "nzdt": 13,
    "adt": -3,
    "ast": -4,
    "edt": -4,
    "est": -5,
    "cdt": -5,
    "cst": -6,
    "mdt": -6,
    "mst": -7,
    "pdt": -7,
    "pst": -8,
    "akdt": -8,
    "akst": -9,
    "hst": -10,
}
_POSIX_LAST_YEAR = 2068
_OF_THE_PAST = re.compile(r"(?i)birth|born|dob|geburt|naissance|nacimiento")

_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_TIME = (
    r"(?:(?:t|,? +(?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,6})\d*)?)?"
    r"[ \x{202f}\x{a0}]?(?:(?P<half>[ap])\.?m\.?)? ?"
    f"(?P<zone>{'|'.join(_ZONES)})? ?"
    r"(?:(?P<sign>[-+])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?)?(?: \([a-z ]+\)| utc)?)?"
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
    last_year: int | None = None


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


def read_dates(text: Cells, rule: ColumnRule) -> Dates:
    """Read in the order that fits most cells; the rule's settles a tie."""
    for iso_type in (TIMESTAMP, pa.timestamp("us", "UTC")):
        try:
            text.slice(0, 16).cast(iso_type)  # A failing cast is slow: fail on a few cells.
            return Dates(within_calendar(text.cast(iso_type).cast(TIMESTAMP)), is_iso=True)
        except pa.ArrowInvalid:
            continue
    encoded = pc.dictionary_encode(text.combine_chunks())
    spellings = pc.utf8_lower(encoded.dictionary)
    last_year = rule.last_year
    values, order = _read_spellings(spellings, rule, last_year or _POSIX_LAST_YEAR)
    this_year = date.today().year
    latest = pc.max(pc.year(values)).as_py() or 0
    if last_year is None and rule.version > 1 and latest > this_year:
        # Two-digit years lie in the past if they are births, or if that brings them together.
        past, _ = _read_spellings(spellings, rule, this_year)
        if not past.equals(values):
            is_past = _OF_THE_PAST.search(rule.name) or _span(past) < _span(values)
            values, last_year = (past, this_year) if is_past else (values, _POSIX_LAST_YEAR)
    moments = within_calendar(pa.chunked_array([values.take(encoded.indices)]))
    return Dates(moments, order, last_year=last_year)


def _span(moments: pa.Array) -> int:
    low, high = (bound.as_py() or 0 for bound in pc.min_max(moments.cast(pa.int64())).values())
    return int(high - low)


def _read_spellings(
    spellings: pa.Array, rule: ColumnRule, last_year: int
) -> tuple[pa.Array, DateOrder | None]:
    values = pa.nulls(len(spellings), TIMESTAMP)
    for layout in _CLEAR_LAYOUTS:
        if values.null_count:
            values = pc.coalesce(values, _parse(spellings, layout, last_year))
    if not values.null_count:
        return values, None
    ordered, order = _read_ordered(spellings, rule, last_year)
    return pc.coalesce(values, ordered), order


def _read_ordered(
    spellings: pa.Array, rule: ColumnRule, last_year: int
) -> tuple[pa.Array, DateOrder | None]:
    readings = {
        order: _parse(spellings, layout, last_year) for order, layout in _ORDERED_LAYOUTS.items()
    }
    fewest = min(reading.null_count for reading in readings.values())
    fitting = [order for order, reading in readings.items() if reading.null_count == fewest]
    if fewest == len(spellings):
        return readings["day_first"], None
    if rule.date_order is not None and rule.date_order in fitting:
        return readings[rule.date_order], rule.date_order
    first, last = readings[fitting[0]], readings[fitting[-1]]
    # Any 25/03/24 could begin with its year, but only dashes or a far shorter period suggest it.
    suggests_year = share_matching(spellings, r"^\d\d-\d\d-") or 4 * _span(last) < _span(first)
    rivals = [o for o in fitting[1:] if o != "year_first" or (suggests_year and rule.version > 1)]
    rival = next((readings[o] for o in rivals if not readings[o].equals(first)), None)
    if rival is None:
        return first, None if "month_first" in rivals else fitting[0]
    differs = pc.fill_null(pc.not_equal(first, rival), True)
    example = spellings.filter(pc.and_(differs, pc.is_valid(first)))[0]
    units = " or the ".join(order.removesuffix("_first") for order in fitting)
    raise AmbiguousInputError(
        f"Column {quoted(rule.name)} holds {quoted(example)}, which may have the {units} first. "
        f"Set `date_order` to {' or '.join(fitting)}.",
        "date_order",
        tuple(fitting),
    )


def _parse(spellings: pa.Array, layout: str, last_year: int) -> pa.Array:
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

    def looked_up(part: str, table: Mapping[str, float]) -> NDArray[Any]:
        at = pc.index_in(parts[part], value_set=pa.array(list(table)))
        return np.asarray(pc.fill_null(pa.array(list(table.values())).take(at), 0))

    year, month = number("year"), looked_up("month", _MONTH_NUMBERS)
    is_short = np.asarray(pc.utf8_length(parts["year"])) == 2
    year = np.where(is_short, last_year - (last_year - year) % 100, year)
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    day = number("day") if "day" in parts else np.ones_like(year)
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    hour, minute, second = number("hour"), number("minute"), number("second")
    valid = (month > 0) & (days.astype("datetime64[M]") == months)
    valid &= (hour < 24) & (minute < 60) & (second < 61)
    hour = np.where(equals("half", ""), hour, hour % 12 + 12 * equals("half", "p"))
    zone = (60 * number("zone_hour") + number("zone_minute")) * np.where(equals("sign", "-"), -1, 1)
    zone = np.where(equals("sign", ""), 60 * looked_up("zone", _ZONES), zone).astype(np.int64)
    fraction = np.asarray(pc.utf8_rpad(parts["fraction"], 6, "0").cast(pa.int64()))
    micros = ((60 * hour + minute - zone) * 60 + second) * 10**6 + fraction
    moments = pa.array(days + micros.astype("timedelta64[us]"), TIMESTAMP, mask=~valid)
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
