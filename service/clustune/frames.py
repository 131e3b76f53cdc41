"""Data frames as Parquet, which keeps their types. Neither pandas nor polars is imported."""

import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from clustune.errors import InvalidInputError

_UNCONVERTIBLE = (pa.ArrowException, OverflowError, TypeError, ValueError)


def to_parquet(frame: object, names: Sequence[str] = ()) -> io.BytesIO:
    """An index is left out: results are matched to rows by position."""
    try:
        columns = [(name, _storable(cells)) for name, cells in _columns(frame)]
        table = pa.table([cells for _, cells in columns], names or [name for name, _ in columns])
    except (UnicodeError, pa.ArrowException) as error:
        raise InvalidInputError(f"The frame cannot be read: {error}.") from None
    repeating = [field.name for field in table.schema if not pa.types.is_primitive(field.type)]
    file = io.BytesIO()
    parquet.write_table(table, file, use_dictionary=repeating, write_statistics=False)
    file.seek(0)
    return file


def _columns(frame: Any) -> Iterator[tuple[str, Any]]:
    if hasattr(type(frame), "collect_schema") and hasattr(type(frame), "collect"):
        frame = frame.collect()
    if hasattr(type(frame), "iter_columns"):
        yield from ((series.name, _from_polars(series)) for series in frame.iter_columns())
    elif isinstance(frame, Mapping) or hasattr(type(frame), "itertuples"):
        yield from ((_name(name), _from_values(values)) for name, values in frame.items())
    elif isinstance(frame, pa.Table | pa.RecordBatch):
        yield from zip(frame.column_names, frame.columns, strict=True)
    else:
        yield from _columns(arrow_stream(frame).read_all())


def arrow_stream(frame: object) -> pa.RecordBatchReader:
    if not hasattr(type(frame), "__arrow_c_stream__"):
        raise InvalidInputError(
            f"A table cannot be read from this {type(frame).__name__}. Give a path, a pandas or "
            "polars frame, an Arrow stream, or a list of rows as dictionaries."
        )
    return pa.RecordBatchReader.from_stream(frame)


def _name(name: object) -> str:
    if isinstance(name, tuple):
        return ".".join(str(part) for part in name if part != "")
    return str(name)


def _from_polars(series: Any) -> Any:
    # Arrow would get pointers for the first, and has no type for the others.
    if str(series.dtype) in ("Object", "Int128", "UInt128"):
        return _from_values(series.to_list())
    return series.to_arrow()


def _from_values(values: Any) -> Any:
    """A pandas series, an array or a list."""
    dtype = getattr(values, "dtype", None)
    if hasattr(dtype, "fill_value"):
        values = values.sparse.to_dense()
    if hasattr(dtype, "categories"):
        levels, codes = _from_values(values.cat.categories), values.cat.codes.to_numpy()
        return pa.DictionaryArray.from_arrays(codes, _whole(levels), mask=codes < 0)
    try:
        cells = pa.array(values, from_pandas=True)
        if not isinstance(cells.type, pa.BaseExtensionType):
            return cells
    except UnicodeError:
        raise
    except _UNCONVERTIBLE:
        pass
    # Mixed objects, periods, intervals: as they print, to be typed as a file's cells are.
    return pa.array([None if is_missing(value) else str(value) for value in values], pa.string())


def is_missing(value: Any) -> bool:
    is_nan = isinstance(value, float) and value != value
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def _whole(cells: Any) -> Any:
    return cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells


def _storable(cells: Any) -> Any:
    """Parquet keeps only dictionaries of text, and a dictionary is read as a category."""
    kind = cells.type
    if pa.types.is_dictionary(kind):
        cells = _whole(cells)
        levels = cells.dictionary.cast(pa.string())
        return pa.DictionaryArray.from_arrays(cells.indices.cast(pa.int32()), levels)
    if pa.types.is_struct(kind) and not kind.num_fields:
        return pa.nulls(len(cells))
    is_text = pa.types.is_string(kind) or pa.types.is_large_string(kind)
    # Digits that someone kept as text are codes. Other text is typed as a file's cells are.
    if is_text and pc.all(pc.utf8_is_digit(cells)).as_py():
        return _storable(pc.dictionary_encode(cells))
    return cells
