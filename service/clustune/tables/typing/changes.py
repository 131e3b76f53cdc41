"""A column read again as another kind, and what that costs."""

from collections.abc import Iterable
from dataclasses import replace

from clustune.errors import AmbiguousInputError, InvalidInputError
from clustune.schemas.tables import Kind
from clustune.tables.base.cells import counted, filled_count, quoted
from clustune.tables.typing.column import TypedColumn
from clustune.tables.typing.inference import as_chosen
from clustune.tables.typing.rules import apply_rule, updated


def with_kind(column: TypedColumn, kind: Kind | None) -> TypedColumn:
    if kind is None or kind == column.rule.kind:
        return column
    rule = updated(column.rule, kind=kind, lenient=True, levels_from=None, truth=None)
    rule = updated(rule, tick_box=False, notation=None, unit=None if rule.notation else rule.unit)
    rule = updated(rule, dimensions=None, separator=None)
    if column.rule.levels_from:  # Its levels are in our spelling, and new rows in the file's.
        changed = apply_rule(column.raw(), updated(rule, decimal="."))
        origin = column.rule.levels_from if kind in ("category", "text", "set") else None
        rule = updated(changed.rule, decimal=rule.decimal, levels_from=origin)
        changed = replace(changed, rule=rule)
    else:
        changed = as_chosen(column.raw(), rule)
    check_readable(changed)
    return changed


def check_readable(column: TypedColumn) -> None:
    odd = column.odd_cells()
    if odd is not None and not filled_count(column.values):
        raise InvalidInputError(
            f"Column {quoted(column.name)} has no {column.rule.kind} in it: it starts with "
            f"{quoted(odd.drop_null()[0])}. Choose another kind."
        )


def check_no_loss(changed: Iterable[TypedColumn]) -> None:
    """Stop if columns that were given another kind have cells that it cannot read."""
    losses = [
        f"As a {column.rule.kind}, {quoted(column.name)} would lose {filled_count(odd):,} of its "
        f"{counted(filled_count(odd) + filled_count(column.values), 'value')}, such as "
        f"{quoted(odd.drop_null()[0])}."
        for column in changed
        if (odd := column.odd_cells()) is not None and filled_count(odd)
    ]
    if losses:
        raise AmbiguousInputError(
            f"{' '.join(losses)} They would count as missing. Choose another kind, or set "
            "`accept_loss` to go on.",
            "accept_loss",
            ("true",),
        )
