"""Tables out, as CSV, xlsx or Parquet, a batch of rows at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv as arrow_csv
lazy from pyarrow import parquet

from clustune.engine.base.columns import CategoryColumn
from clustune.schemas.tables import ColumnRule, ExportFormat, Kind
from clustune.tables.base.cells import FORMULA_START, Cells, RawColumn, column_of_values, spell
from clustune.tables.typing.column import TypedColumn
from clustune.tables.typing.numbers import finite
from clustune.tables.write import workbook_writer
from clustune.tables.write.outflow import Outflow

type Batch = Sequence[TypedColumn]

MEDIA_TYPES: dict[ExportFormat, str] = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
}
_HARMLESS = r"^[-+]?(\d+\.?\d*|\.\d+)?([eE][-+]?\d+)?$"  # A signed number, or a sign alone.


def export_rows(
    batches: Iterable[Batch],
    extra: Mapping[str, NDArray[Any] | CategoryColumn],
    file_format: ExportFormat,
    row_count: int,
) -> Iterator[bytes]:
    """A table's rows and `extra` columns. An extra name that is taken gets a suffix: `cluster_2`.

    What cannot be exported is refused by this call, before any byte is produced.
    """
    remaining = iter(batches)
    first = next(remaining)
    taken = {column.name for column in first}
    added = []
    for name, values in extra.items():
        free, suffix = name, 1
        while free in taken:
            suffix += 1
            free = f"{name}_{suffix}"
        taken.add(free)
        added.append(as_given(RawColumn(free, _cells(values))))
    whole = _extended(chain([first], remaining), added)
    return _write(whole, file_format, row_count, len(taken))


def export_records(
    records: Sequence[Mapping[str, Any]], file_format: ExportFormat
) -> Iterator[bytes]:
    """A small table, such as the clusters' profiles, with one mapping for each row."""
    names = dict.fromkeys(chain.from_iterable(records))
    raw = [column_of_values(name, [record.get(name) for record in records]) for name in names]
    return _write(iter([list(map(as_given, raw))]), file_format, len(records), len(names))


def _cells(values: NDArray[Any] | CategoryColumn) -> Cells:
    if isinstance(values, CategoryColumn):
        codes = pa.array(values.codes, mask=values.codes < 0)
        levels = pa.array(values.levels, pa.string())
        return pa.chunked_array([pa.DictionaryArray.from_arrays(codes, levels)])
    return pa.chunked_array([pa.array(values, from_pandas=True)])


def as_given(raw: RawColumn) -> TypedColumn:
    """Cells made ready for export, without the typing step."""
    if raw.numbers is not None:
        rule = ColumnRule(name=raw.name, kind="number", lenient=True)
        return TypedColumn(rule, finite(raw.numbers), raw.cells)
    is_float = pa.types.is_floating(raw.cells.type)
    kind: Kind = "number" if is_float or pa.types.is_integer(raw.cells.type) else "text"
    kind = "vector" if pa.types.is_list(raw.cells.type) else kind
    values = finite(raw.cells) if is_float else raw.cells
    return TypedColumn(ColumnRule(name=raw.name, kind=kind), values)


def _extended(batches: Iterable[Batch], added: Batch) -> Iterator[Batch]:
    start = 0
    for batch in batches:
        rows = len(batch[0].values)
        yield [*batch, *(column.slice(start, rows) for column in added)]
        start += rows


def _write(
    batches: Iterator[Batch], file_format: ExportFormat, rows: int, columns: int
) -> Iterator[bytes]:
    match file_format:
        case "csv":
            return _csv(batches)
        case "parquet":
            return _parquet(batches)
        case "xlsx":
            workbook_writer.check_fits(rows, columns)
            return workbook_writer.write_workbook(batches, rows * columns)


def _one_type(column: TypedColumn) -> Cells:
    """A column with odd cells goes out as text, so that none is lost."""
    if column.rule.kind in ("category", "text", "set"):
        return column.values.cast(pa.string())
    odd = column.odd_cells()
    return column.values if odd is None else pc.coalesce(odd, spell(column.values))


def _csv(batches: Iterator[Batch]) -> Iterator[bytes]:
    for count, batch in enumerate(batches):
        names = _defused(pa.array([column.name for column in batch], pa.string())).to_pylist()
        table = pa.table([_csv_cells(_one_type(column)) for column in batch], names)
        sink = pa.BufferOutputStream()
        arrow_csv.write_csv(table, sink, arrow_csv.WriteOptions(include_header=count == 0))
        yield sink.getvalue().to_pybytes()


def _csv_cells(cells: Cells) -> Cells:
    if pa.types.is_list(cells.type):
        return spell(cells)
    if pa.types.is_timestamp(cells.type):
        return pc.replace_substring(spell(cells), "T", " ")  # As spreadsheets expect it.
    return _defused(cells) if pa.types.is_string(cells.type) else cells


def _defused(text: Cells) -> Cells:
    """An apostrophe before whatever a spreadsheet would run as a formula."""
    risky = pc.match_substring_regex(text, f"^{FORMULA_START}")
    if not pc.any(risky).as_py():
        return text
    risky = pc.and_not(risky, pc.match_substring_regex(text, _HARMLESS))
    return pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)


def _parquet(batches: Iterator[Batch]) -> Iterator[bytes]:
    tables = (pa.table({column.name: _one_type(column) for column in batch}) for batch in batches)
    first, outflow = next(tables), Outflow()
    repeating = [field.name for field in first.schema if not pa.types.is_floating(field.type)]
    with parquet.ParquetWriter(outflow, first.schema, use_dictionary=repeating) as writer:
        for table in chain([first], tables):
            writer.write_table(table)
            yield outflow.drain()
    yield outflow.drain()
