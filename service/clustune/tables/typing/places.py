"""Pairs of columns whose names and values suggest a latitude and a longitude."""

import re
from collections.abc import Sequence

import pyarrow.compute as pc

from clustune.tables.typing.column import TypedColumn

_LATITUDE = re.compile(r"(?i:lat(itude)?)(?![a-z])")
_LONGITUDE = re.compile(r"(?i:longitude|long?|lng)(?![a-z])")


def longitudes(columns: Sequence[TypedColumn]) -> dict[str, str]:
    """By the name of each latitude: the longitude whose name is otherwise the same."""

    def found(word: re.Pattern[str], most: int) -> dict[str, str]:
        return {
            word.sub("", column.name).lower(): column.name
            for column in columns
            if column.rule.kind == "number" and word.search(column.name)
            if all(abs(end.as_py() or 0) <= most for end in pc.min_max(column.values).values())
        }

    east = found(_LONGITUDE, 360)
    return {name: east[rest] for rest, name in found(_LATITUDE, 90).items() if rest in east}
