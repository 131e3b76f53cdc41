"""A typed table in memory."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import pyarrow as pa

from clustune.engine.base.arrays import Rows
from clustune.engine.base.columns import Column, NumberColumn, reads_as_classes
from clustune.engine.base.options import LabelKind
from clustune.errors import InvalidInputError
from clustune.schemas.tables import (
    ColumnOptions,
    ColumnRule,
    Kind,
    ReadOptions,
    TableInfo,
)
from clustune.tables.base.ahead import one_ahead
from clustune.tables.base.cells import (
    TIMESTAMP,
    RawTable,
    counted,
    filled_count,
    listed,
    quoted,
    spell,
    stacked,
)
from clustune.tables.base.limits import Limits
from clustune.tables.read.formats import Source, read_cells
from clustune.tables.storage import chunks
from clustune.tables.storage.layers import Layer, stack
from clustune.tables.storage.spill import spilled
from clustune.tables.typing import usefulness
from clustune.tables.typing.changes import check_no_loss, check_readable, with_kind
from clustune.tables.typing.column import TypedColumn
from clustune.tables.typing.description import describe
from clustune.tables.typing.few_rows import read_few_rows
from clustune.tables.typing.kinds import type_columns
from clustune.tables.typing.rules import as_words
from clustune.tables.typing.vectors import DOUBLES

_DEFAULT_LIMITS = Limits()
_NO_OPTIONS = ReadOptions()
_NO_OVERRIDE = ColumnOptions()


class Table:
    """Typed columns and what is known of them. A table never changes."""

    def __init__(
        self, info: TableInfo, columns: Sequence[TypedColumn], layers: Sequence[Layer] = ()
    ) -> None:
        """`layers` are those from which all of it was loaded, if it was."""
        self.info = info
        self._layers = layers
        self._columns = {column.name: column for column in columns}

    @property
    def row_count(self) -> int:
        return self.info.row_count

    @cached_property
    def used_names(self) -> list[str]:
        return [column.name for column in self.info.columns if column.used]

    def columns(
        self,
        names: Sequence[str] | None = None,
        kinds: Mapping[str, Kind] | None = None,
        *,
        spill: bool = False,
    ) -> list[Column]:
        """The engine's input: the named columns, or else the used ones. With `spill`, their numbers
        are kept out of memory."""
        columns = (column.for_engine() for column in self._select(names, kinds))
        return spilled(columns) if spill else list(columns)

    def rules(
        self, names: Sequence[str] | None = None, kinds: Mapping[str, Kind] | None = None
    ) -> list[ColumnRule]:
        """The rules by which `read_columns` reads new rows as `columns` gives these."""
        return [column.rule for column in self._select(names, kinds)]

    def label(self, name: str, kind: LabelKind | None = "classes") -> Column:
        """Without a `kind`, a number column is a number unless it holds a few whole ones."""
        (column,) = self._select([name], None)
        is_number = column.rule.kind == "number"
        if kind == "number" and not is_number:
            raise InvalidInputError(
                f"The label {quoted(name)} is not a number column. Change its kind, or leave "
                "`label_kind` out."
            )
        if is_number and kind != "classes":
            (number,) = self.columns([name])
            assert isinstance(number, NumberColumn)
            if kind == "number" or not reads_as_classes(number.values):
                return number
        return with_kind(column, "category").categories()

    def rows(self, offset: int = 0, limit: int | None = None) -> list[dict[str, Any]]:
        return self.rows_at(range(self.row_count)[offset:][:limit])

    def rows_at(self, indices: Sequence[int] | Rows) -> list[dict[str, Any]]:
        return chunks.json_rows(list(self._columns.values()), indices)

    def packed(self, holder: str, base: Table | None = None) -> tuple[list[Layer], Iterator[bytes]]:
        """The stored form: its layers, and the chunks that `holder` must keep for them. What
        `base`, a table that was loaded whole, already has is not packed again."""
        below = base._layers if base else ()
        old = list(base._columns.values()) if base and below else []
        layers, packed = stack(
            below, old, list(self._columns.values()), holder, self.info.chunk_rows
        )
        return layers, one_ahead(packed)

    def batches(self) -> Iterator[list[TypedColumn]]:
        return chunks.split(list(self._columns.values()), self.info.chunk_rows)

    def check_kinds(self, kinds: Mapping[str, Kind]) -> None:
        """Stop if reading these columns as these kinds would lose values."""
        self._check_no_loss(self._select(list(kinds), kinds))

    def retyped(self, overrides: Mapping[str, ColumnOptions], accept_loss: bool = False) -> Table:
        """The table with other kinds or uses for some columns."""
        check_names(list(overrides), list(self._columns))
        merged = dict(self.info.overrides)
        for name, override in overrides.items():
            changes = override.model_dump(exclude_none=True)
            merged[name] = merged.get(name, _NO_OVERRIDE).model_copy(update=changes)
        kinds = {name: override.kind for name, override in overrides.items() if override.kind}
        columns = self._select(list(self._columns), kinds)
        if not accept_loss:
            self._check_no_loss(columns)
        return Table(describe(columns, self.info.file_notes, merged, self._descriptions()), columns)

    def appended(
        self,
        source: Source,
        name: str = "",
        options: ReadOptions | None = None,
        limits: Limits = _DEFAULT_LIMITS,
    ) -> Table:
        """The table with more rows, read by its own rules. Columns are matched by name."""
        options = options or _NO_OPTIONS
        rules = self.rules(list(self._columns))
        raw = _read_for(rules, source, name, options, limits)
        if extra := [column.name for column in raw.columns if column.name not in self._columns]:
            raise InvalidInputError(
                f"The new rows have columns that the table lacks: {listed(extra)}. Remove them, "
                "or upload a replacement for the whole table."
            )
        limits.check_shape(self.row_count + raw.row_count, len(rules))
        added = _follow(rules, raw, options, open_kinds=self._empty_names())
        columns = list(map(_joined, self._columns.values(), added, strict=True))
        notes = [*raw.notes, f"Appended {counted(raw.row_count, 'row')}."]
        return self._next_version(columns, notes, {}, raw).retyped(
            options.columns, options.accept_loss
        )

    def replaced(
        self,
        source: Source,
        name: str = "",
        options: ReadOptions | None = None,
        limits: Limits = _DEFAULT_LIMITS,
    ) -> Table:
        """Other rows in place of these. Columns of the same name keep their kind and use."""
        options = options or _NO_OPTIONS
        empty = self._empty_names()
        rules = [
            column.rule.model_copy(update={"lenient": True})
            for column in self._columns.values()
            if column.name not in empty
        ]
        raw = read_cells(source, name, options, limits, _verbatim(rules, options))
        columns = _type_checked(raw, options, rules)
        names = {column.name for column in columns}
        if gone := [old for old in self._columns if old not in names]:
            raw.notes.append(f"No longer in the table: {listed(gone)}.")
        if new := [column.name for column in columns if column.name not in self._columns]:
            raw.notes.append(f"New in the table: {listed(new)}.")
        return self._next_version(columns, raw.notes, options.columns, raw)

    def _check_no_loss(self, columns: Sequence[TypedColumn]) -> None:
        check_no_loss(c for c in columns if c.rule.kind != self._columns[c.name].rule.kind)

    def _descriptions(self) -> dict[str, str | None]:
        return {column.name: column.description for column in self.info.columns}

    def _empty_names(self) -> set[str]:
        """The columns that have neither a value nor a chosen kind, and so no kind to keep."""
        chosen = {name for name, override in self.info.overrides.items() if override.kind}
        return {column.name for column in self.info.columns if not column.distinct} - chosen

    def _next_version(
        self,
        columns: list[TypedColumn],
        notes: list[str],
        overrides: Mapping[str, ColumnOptions],
        raw: RawTable,
    ) -> Table:
        used = frozenset(self.used_names)
        overrides = {**self.info.overrides, **overrides}
        descriptions = self._descriptions() | _described(raw)
        return Table(describe(columns, notes, overrides, descriptions, used), columns)

    def _select(
        self, names: Sequence[str] | None, kinds: Mapping[str, Kind] | None
    ) -> list[TypedColumn]:
        names, kinds = self.used_names if names is None else names, kinds or {}
        check_names([*names, *kinds], [column.name for column in self.info.columns])
        return [with_kind(self._columns[name], kinds.get(name)) for name in names]


def read_table(
    source: Source,
    name: str = "",
    options: ReadOptions | None = None,
    limits: Limits = _DEFAULT_LIMITS,
) -> Table:
    """Read a file or JSON rows. `name` is the file's name, where `source` is not a path."""
    options = options or _NO_OPTIONS
    raw = read_cells(source, name, options, limits, _verbatim([], options))
    columns = _type_checked(raw, options, [])
    table = Table(describe(columns, raw.notes, options.columns, _described(raw)), columns)
    if table.used_names or table.row_count > usefulness.SMALL_TABLE:
        return table
    # A few rows of words, all different, are more likely categories than nothing at all.
    words = [
        c.name for c in table.info.columns if c.kind == "text" and c.name not in options.columns
    ]
    return table.retyped(dict.fromkeys(words, ColumnOptions(kind="category")))


def read_columns(
    rules: Sequence[ColumnRule],
    source: Source,
    name: str = "",
    options: ReadOptions | None = None,
    limits: Limits = _DEFAULT_LIMITS,
) -> list[Column]:
    """Read new rows by a table's rules: one column for each rule, with the rows' own levels."""
    options = options or _NO_OPTIONS
    columns = read_few_rows(rules, source) if not options.missing else {}
    if rest := [rule for rule in rules if rule.name not in columns]:
        raw = _read_for(rest, source, name, options, limits)
        columns |= {column.name: column.for_engine() for column in _follow(rest, raw, options)}
    return [columns[rule.name] for rule in rules]


def check_names(wanted: Sequence[str], names: Sequence[str]) -> None:
    present = set(names)
    if unknown := [name for name in wanted if name not in present]:
        raise InvalidInputError(
            f"The table has no column {listed(unknown)}. Its columns are {listed(names)}."
        )


def _described(raw: RawTable) -> dict[str, str | None]:
    return {column.name: column.description for column in raw.columns if column.description}


def _verbatim(rules: Sequence[ColumnRule], options: ReadOptions) -> set[str]:
    """The columns that a reader must leave as text, however much they look like numbers."""
    chosen = {name for name, override in options.columns.items() if override.kind}
    return chosen | {rule.name for rule in rules if rule.kind != "number"}


def _type_checked(
    raw: RawTable, options: ReadOptions, rules: Sequence[ColumnRule]
) -> list[TypedColumn]:
    check_names(list(options.columns), [column.name for column in raw.columns])
    columns = type_columns(raw, options, {rule.name: rule for rule in rules})
    for column in columns:
        check_readable(column)
    return columns


def _read_for(
    rules: Sequence[ColumnRule], source: Source, name: str, options: ReadOptions, limits: Limits
) -> RawTable:
    raw = read_cells(source, name, options, limits, _verbatim(rules, options))
    present = {column.name for column in raw.columns}
    if lacking := [rule.name for rule in rules if rule.name not in present]:
        raise InvalidInputError(
            f"The new rows lack {listed(lacking)}. Add each such column, blank if its values "
            "are unknown."
        )
    return raw


def _follow(
    rules: Sequence[ColumnRule],
    raw: RawTable,
    options: ReadOptions,
    open_kinds: Collection[str] = (),
) -> list[TypedColumn]:
    by_name = {column.name: column for column in raw.columns}
    wanted = replace(raw, columns=[by_name[rule.name] for rule in rules])
    spelling = options.model_copy(update={"columns": {}})
    return type_columns(wanted, spelling, {r.name: r for r in rules if r.name not in open_kinds})


def _joined(old: TypedColumn, new: TypedColumn) -> TypedColumn:
    if not filled_count(old.values):
        old = TypedColumn(new.rule, pa.chunked_array([pa.nulls(len(old.values), new.values.type)]))
    rule, parts = old.rule, [old.values, new.values]
    if rule.kind == "category":
        text = stacked([part.cast(pa.string()) for part in parts])
        return as_words(text, rule)
    if old.values.type != new.values.type:
        wider = {"date": TIMESTAMP, "vector": DOUBLES}.get(rule.kind, pa.float64())
        parts = [part.cast(wider, safe=False) for part in parts]
    values = stacked(parts)
    if old.written is None and new.written is None:
        return TypedColumn(rule, values)
    texts = [spell(part.raw().cells) for part in (old, new)]
    rule = rule.model_copy(update={"lenient": rule.lenient or new.rule.lenient})
    return TypedColumn(rule, values, stacked(texts))
