"""Sums up typed columns: counts, use and notes."""

from collections.abc import Mapping, Sequence

from clustune.schemas.tables import (
    ColumnInfo,
    ColumnOptions,
    TableInfo,
)
from clustune.tables.storage import chunks
from clustune.tables.typing import usefulness
from clustune.tables.typing.column import TypedColumn
from clustune.tables.typing.notes import column_notes
from clustune.tables.typing.places import longitudes
from clustune.tables.typing.scales import order_of


def describe(
    columns: Sequence[TypedColumn],
    file_notes: Sequence[str],
    overrides: Mapping[str, ColumnOptions],
    descriptions: Mapping[str, str | None],
    used_before: frozenset[str] = frozenset(),
) -> TableInfo:
    """Columns that were `used_before` stay in use, unless they have become useless."""
    reasons = {
        column.name: usefulness.reason_unused(column, overrides.get(column.name, ColumnOptions()))
        for column in columns
    }
    for column in columns:
        if column.name in used_before and reasons[column.name] not in usefulness.FIRM_REASONS:
            reasons[column.name] = None
    places = longitudes(columns)
    infos = [
        ColumnInfo(
            name=column.name,
            kind=column.rule.kind,
            missing=column.values.null_count,
            distinct=column.distinct,
            used=reasons[column.name] is None,
            reason=reasons[column.name],
            description=descriptions.get(column.name),
            order=order_of(column),
            longitude=places.get(column.name),
            rule=column.rule,
        )
        for column in columns
    ]
    return TableInfo(
        version=chunks.VERSION,
        row_count=len(columns[0].values),
        chunk_rows=chunks.rows_per_chunk(columns),
        columns=infos,
        notes=[*file_notes, *column_notes(columns, infos)],
        file_notes=list(file_notes),
        overrides={name: override for name, override in overrides.items() if name in reasons},
    )
