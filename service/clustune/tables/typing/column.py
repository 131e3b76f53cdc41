"""One typed column: its values, the rule that read them, and its other forms."""

from dataclasses import dataclass
from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustune.engine.base.columns import (
    CategoryColumn,
    Column,
    NumberColumn,
    TermsColumn,
    VectorColumn,
)
from clustune.schemas.tables import ColumnRule
from clustune.tables.base.cells import TIMESTAMP, Cells, RawColumn, spell
from clustune.tables.typing import vectors
from clustune.tables.typing.numbers import without_markers

CATEGORY = pa.dictionary(pa.int32(), pa.string())
NOT_TICKED = "not ticked"
_BOOLEANS = {"false": False, "true": True}


@dataclass(frozen=True)
class TypedColumn:
    """Numbers are int64 or float64, dates date32 or timestamp, categories a dictionary, vectors
    lists of floats, and texts and sets strings."""

    rule: ColumnRule
    values: Cells
    # The cells as written, where the values alone would lose something of them.
    written: Cells | None = None

    @property
    def name(self) -> str:
        return self.rule.name

    @cached_property
    def distinct(self) -> int:
        if self.rule.kind == "category":
            return len(self.values.combine_chunks().dictionary)
        if self.rule.kind == "vector":
            return vectors.count_distinct(self.values)
        if self.rule.kind in ("text", "set"):
            return int(pc.count_distinct(self.values).as_py())
        return self._sorted_out[0]

    @property
    def extremes(self) -> list[Any]:
        """Of three different numbers or dates or more: the two lowest and the two highest."""
        return self._sorted_out[1]

    @cached_property
    def _sorted_out(self) -> tuple[int, list[Any]]:
        ordered = np.sort(self.values.drop_null().to_numpy())  # Several times a hash's speed.
        distinct = int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(ordered))
        if distinct < 3:
            return distinct, []
        second = ordered.searchsorted(ordered[0], "right")
        return distinct, ordered[[0, second, ordered.searchsorted(ordered[-1]) - 1, -1]].tolist()

    def odd_cells(self) -> Cells | None:
        """The cells that are neither a value of the column's kind nor missing; null elsewhere."""
        if self.written is None or not self.rule.lenient:
            return None
        return pc.if_else(pc.is_null(self.values), without_markers(self.written), None)

    def raw(self) -> RawColumn:
        """The cells, to be typed again."""
        if self.written is not None:
            return RawColumn(self.name, self.written)
        if self.rule.kind == "category":
            return RawColumn(self.name, self.values.cast(pa.string()))
        return RawColumn(self.name, self.values)

    def json_values(self) -> list[Any]:
        values = spell(self.values) if self.rule.kind == "date" else self.values
        shown: list[Any] = values.to_pylist()
        if self.rule.kind == "vector":
            return [each and [x if isfinite(x or 0) else None for x in each] for each in shown]
        if self.rule.truth == ("false", "true"):
            return [_BOOLEANS.get(level, level) for level in shown]
        odd = self.odd_cells()
        if odd is None:
            return shown
        return [text or value for text, value in zip(odd.to_pylist(), shown, strict=True)]

    def slice(self, start: int, rows: int) -> TypedColumn:
        written = None if self.written is None else self.written.slice(start, rows)
        return TypedColumn(self.rule, self.values.slice(start, rows), written)

    def take(self, rows: pa.Array) -> TypedColumn:
        written = None if self.written is None else self.written.take(rows)
        return TypedColumn(self.rule, self.values.take(rows), written)

    def for_engine(self) -> Column:
        if self.rule.kind == "number":
            return NumberColumn(self.name, np.asarray(self.values.to_numpy(), np.float64))
        if self.rule.kind == "date":
            micros = self.values.cast(TIMESTAMP).cast(pa.int64()).to_numpy()
            return NumberColumn(self.name, micros / 1e6, is_date=True)
        if self.rule.kind == "vector":
            return VectorColumn(
                self.name, vectors.directions(self.values, self.rule.dimensions or 1)
            )
        whole = self.categories()
        if self.rule.kind == "category":
            return whole
        return TermsColumn(self.name, whole.codes, whole.levels, self.rule.separator)

    def categories(self) -> CategoryColumn:
        """Levels are sorted, so that codes depend on neither row order nor file format."""
        encoded = self.values.combine_chunks()
        if self.rule.tick_box:
            encoded = encoded.cast(pa.string()).fill_null(NOT_TICKED)
        if encoded.type != CATEGORY:
            encoded = pc.dictionary_encode(encoded)
        levels = encoded.dictionary.to_pylist()
        order = sorted(range(len(levels)), key=levels.__getitem__)
        ranks = np.full(len(levels) + 1, -1, np.int32)
        ranks[order] = np.arange(len(levels))
        indices = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
        return CategoryColumn(self.name, ranks[indices.to_numpy()], tuple(levels[i] for i in order))
