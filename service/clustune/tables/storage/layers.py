"""A version of a table as layers of chunks, so that it stores only what differs from the last.

A layer has some columns, from one row to what was then the table's end. It covers older layers.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from clustune.tables.base.cells import Cells
from clustune.tables.storage import chunks
from clustune.tables.typing.column import CATEGORY, TypedColumn

type Fetch = Callable[[str, int], bytes]
"""Gives the chunk that a holder has at a position."""


@dataclass(frozen=True)
class Layer:
    holder: str
    chunk_rows: int
    first_chunk: int = 0
    first_row: int = 0
    columns: Sequence[int] | None = None
    """The table's position for each column of the chunks. None stands for all, in order."""


def _visible(
    layers: Sequence[Layer], positions: Sequence[int], stop: int
) -> Iterator[tuple[Layer, int, dict[int, int]]]:
    """Newest first: a layer, the row up to which it shows, and its columns that show that far,
    each from its position in the table to that in the chunks."""
    covered_from = dict.fromkeys(positions, stop)
    for layer in reversed(layers):
        by_stop: dict[int, dict[int, int]] = {}
        held = enumerate(layer.columns) if layer.columns else zip(positions, positions, strict=True)
        for own, position in held:
            if covered_from.get(position, 0) > layer.first_row:
                by_stop.setdefault(covered_from[position], {})[position] = own
                covered_from[position] = layer.first_row
        for until, columns in by_stop.items():
            yield layer, until, columns


def read(
    layers: Sequence[Layer], fetch: Fetch, positions: Sequence[int], start: int, stop: int
) -> dict[str, Cells]:
    """Those rows of the columns at `positions`, as fields named by the table's positions."""
    fields: dict[str, Cells] = {}
    for layer, until, columns in _visible(layers, positions, stop):
        low, high = max(start - layer.first_row, 0), until - layer.first_row
        if low >= high:
            continue
        first, skipped = divmod(low, layer.chunk_rows)
        found = pa.concat_tables(
            chunks.unpack(fetch(layer.holder, layer.first_chunk + at), list(columns.values()))
            for at in range(first, -(-high // layer.chunk_rows))
        ).slice(skipped, high - low)
        by_name = dict(zip(found.column_names, found.columns, strict=True))
        for position, own in columns.items():
            for part in "vw":
                if (cells := by_name.get(f"{part}{own}")) is not None:
                    name = f"{part}{position}"
                    later = fields[name].chunks if name in fields else []
                    fields[name] = pa.chunked_array([*cells.chunks, *later]) if later else cells
    return fields


def stack(
    layers: Sequence[Layer],
    old: Sequence[TypedColumn],
    new: Sequence[TypedColumn],
    holder: str,
    chunk_rows: int,
) -> tuple[list[Layer], Generator[bytes]]:
    """The layers of the columns `new`, given those of `old`, and the chunks for `holder`."""
    count, everything = len(new[0].values), range(len(new))
    kept = {at for at, pair in enumerate(zip(old, new, strict=False)) if _begins_with(*pair)}
    wanted = [([at for at in everything if at not in kept], 0)]
    if kept and count > (old_count := len(old[0].values)):
        wanted.append((sorted(kept), _merged_start(layers, old_count, count)))
    stacked, packed, first_chunk = [*layers], [], 0
    for positions, first_row in wanted:
        if positions:
            rows = min(chunk_rows, count - first_row)
            named = None if len(positions) == len(new) else positions
            stacked.append(Layer(holder, rows, first_chunk, first_row, named))
            packed.append(chunks.pack([new[at].slice(first_row, count) for at in positions], rows))
            first_chunk += -(-(count - first_row) // rows)
    showing = {id(layer) for layer, _, _ in _visible(stacked, everything, count)}
    return [layer for layer in stacked if id(layer) in showing], (*each for each in packed)


def _merged_start(layers: Sequence[Layer], start: int, count: int) -> int:
    """Added rows take in earlier additions that are no larger, as a binary counter carries. So
    many appends make few layers, and a row is written again only a few times."""
    for earlier in sorted({layer.first_row for layer in layers} - {0}, reverse=True):
        if start - earlier > count - start:
            break
        start = earlier
    return start


def _begins_with(old: TypedColumn, new: TypedColumn) -> bool:
    start = new.slice(0, len(old.values))
    return _same(old.values, start.values) and _same(old.written, start.written)


def _same(one: Cells | None, other: Cells | None) -> bool:
    if one is None or other is None:
        return one is other
    if one.type == other.type == CATEGORY:
        one, other = one.cast(pa.string()), other.cast(pa.string())
    return bool(one.equals(other))
