"""Times of day and durations, as hours or seconds: 2:05 pm, 37:30, 1 day, 2:03:04, 1h 30m."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustune.schemas.tables import ColumnRule
from clustune.tables.base.cells import Cells, share_matching
from clustune.tables.typing.numbers import SPACE, Numbers, read_numbers

_AMOUNT = r"\d{1,9}(?:\.\d{1,9})?"
_CLOCK = (
    rf"^(?P<minus>-)?(?:p|P)?(?:(?P<days>{_AMOUNT}) ?(?:d|D|days?),? ?\+?)?T?"
    r"(?:(?P<first>\d{1,6}):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d))?(?P<fraction>\.\d+)?"
    rf"[{SPACE}]?(?i:(?P<half>[ap])\.?m\.?)?"
    rf"|(?:(?P<hours>{_AMOUNT}) ?(?i:h|hrs?|hours?),? ?)?"
    rf"(?:(?P<minutes>{_AMOUNT}) ?(?i:m|mins?|minutes?),? ?)?"
    rf"(?:(?P<seconds>{_AMOUNT}) ?(?i:s|secs?|seconds?))?)$"
)
_SURELY_CLOCK = r"\d:\d\d|\d ?[dhm][a-z]*,? ?\d|^PT?\d+[DHMS]"
_HOUR, _DAY = 3600, 86400
_MORNING = 6 * _HOUR


def may_be_clocks(text: Cells) -> bool:
    return 3 * share_matching(text, _CLOCK) >= 1 and share_matching(text, _SURELY_CLOCK) > 0


def read_clocks(text: Cells, rule: ColumnRule) -> Numbers:
    """In a column of hours, 1:30 is an hour and a half; in one of seconds, it is 90."""
    encoded = pc.dictionary_encode(text.combine_chunks())
    spellings = encoded.dictionary
    found = pc.extract_regex(spellings, _CLOCK)
    parts = dict(zip(found.type.names, found.flatten(), strict=True))
    has = {name: np.asarray(pc.fill_null(pc.not_equal(p, ""), False)) for name, p in parts.items()}
    days, first, second, third, fraction, hours, minutes, seconds = (
        np.asarray(pc.if_else(has[name], parts[name], "0").cast(pa.float64()))
        for name in ("days", "first", "second", "third", "fraction", "hours", "minutes", "seconds")
    )
    is_evening = np.asarray(pc.fill_null(pc.equal(pc.utf8_lower(parts["half"]), "p"), False))
    first = np.where(has["half"], first % 12 + 12 * is_evening, first)
    is_short = has["first"] & ~has["third"] & ~has["half"]
    has_words = has["days"] | has["hours"] | has["minutes"] | has["seconds"]
    is_clock = has["first"] | has_words
    on_clock = first * _HOUR + second * 60 + third

    unit = rule.unit
    if unit is None:
        if 2 * is_clock[np.asarray(encoded.indices.drop_null())].sum() < len(text.drop_null()):
            return Numbers(pa.chunked_array([pa.nulls(len(text), pa.float64())]))
        long = on_clock[has["third"]]
        is_daytime = len(long) and np.median(long) >= _MORNING and long.max() <= _DAY
        is_coarse = not (len(long) or has["fraction"].any())
        in_hours = has["half"].any() or is_daytime or is_coarse
        unit = "hours" if in_hours and not has_words.any() else "seconds"
    if unit == "seconds":
        on_clock = np.where(is_short, on_clock / 60, on_clock)
    total = on_clock + fraction + hours * _HOUR + minutes * 60 + seconds
    # Python and pandas write a negative duration as days back, and then hours forward.
    forward = np.where(has["days"] & has["first"], total, -total)
    total = np.where(has["minus"], forward - days * _DAY, total + days * _DAY)
    values = pa.array(total / (_HOUR if unit == "hours" else 1), mask=~is_clock)
    bare = read_numbers(rule.name, pa.chunked_array([pc.if_else(is_clock, None, spellings)]), ".")
    return Numbers(pc.coalesce(values, bare.values).take(encoded.indices), None, (unit,))
