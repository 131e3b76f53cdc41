"""Reads the values of orders and options, as they are typed."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from clustune.errors import InvalidInputError

BLANK = "(blank)"


def threshold(text: str) -> float | str:
    """A number, or else a date for the server to read."""
    with suppress(ValueError):
        if math.isfinite(number := float(text)):
            return number
    return text


def share(text: str) -> float:
    """`0.05` or `5%`."""
    if isinstance(number := threshold(text.removesuffix("%")), str):
        raise InvalidInputError(f"{text!r} is not a share of the rows. Write it as 5% or 0.05.")
    return number / 100 if text.endswith("%") else number


def shape(text: str) -> str | dict[str, float | str]:
    """`log`, or `over:2`."""
    word, _, value = text.partition(":")
    return {"over": threshold(value)} if word == "over" else text


def conditions(text: str, columns: Sequence[str]) -> list[dict[str, Any]]:
    """`tenure under 3 and region is north or south`."""
    column = f"(?:{_any_of(columns)})"
    pattern = f"({column}|.+?) (over|under|is) (.+?)(?: and (?={column} (?:over|under|is) )|$)"
    found = re.findall(pattern, text.strip())
    if not found:
        raise InvalidInputError(
            f"{text!r} is not a rule. Write it as `tenure under 3 and region is north or south`."
        )
    return [_condition(*each) for each in found]


def _condition(column: str, test: str, value: str) -> dict[str, Any]:
    if test != "is":
        return {"column": column, test: threshold(value)}
    levels = [None if level == BLANK else level for level in value.split(" or ")]
    return {"column": column, "levels": levels}


def division(text: str, columns: Sequence[str]) -> dict[str, Any]:
    """`by age, income into 3` or `by age at 40`. Every part may be left out."""
    column = f"(?:{_any_of(columns)}|[^,]+?)"
    pattern = rf"(?: by ({column}(?:, ?{column})*))??(?: at (\S+))?(?: into (\d{{1,9}}))?"
    if not (found := re.fullmatch(pattern, f" {text}".rstrip())):
        raise InvalidInputError("Write it as `split 2 by age, income into 3`, or `by age at 40`.")
    by, at, into = found.groups()
    return {
        "by": by and re.findall(f"({column})(?:, ?|$)", by),
        "at": at and threshold(at),
        "into": into and int(into),
    }


def _any_of(columns: Sequence[str]) -> str:
    """Tried before any other text, since a name may itself hold `is`, `at` or a comma."""
    return "|".join(map(re.escape, sorted(columns, key=len, reverse=True)))
