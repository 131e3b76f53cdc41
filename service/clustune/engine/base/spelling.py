"""Numbers and dates as a person reads them."""

from datetime import datetime, timedelta
from math import floor, log10

import numpy as np

from clustune.engine.base.columns import NumberColumn

_EPOCH = datetime(1970, 1, 1)
_DAY = 86_400
_FIRST_SECOND, _LAST_SECOND = -62_135_596_800, 253_402_300_799


def is_whole_days(column: NumberColumn) -> bool:
    return column.is_date and not np.any(column.values % _DAY > 0)


def spelled(column: NumberColumn, value: float, spread: float, whole_days: bool) -> str:
    """`spread` is that of the values among which this one must be told apart."""
    return _date(value, whole_days) if column.is_date else _rounded(value, spread)


def _date(seconds: float, whole_days: bool) -> str:
    # Databases use the last second of 9999 for "never", and a mean of those can round past it.
    moment = _EPOCH + timedelta(seconds=min(max(round(seconds), _FIRST_SECOND), _LAST_SECOND))
    return moment.date().isoformat() if whole_days else moment.isoformat()


def _rounded(value: float, spread: float) -> str:
    """Three digits, and more if the values differ only after those."""
    if not 1e-4 <= abs(value) < 1e15:
        return f"{value:.3g}"
    decimals = 2 - floor(log10(min(abs(value), spread or abs(value))))
    return (
        f"{value:,.{max(decimals, 1)}f}".rstrip("0").rstrip(".")
        if decimals > 0
        else f"{value:,.0f}"
    )
