"""Blocks: what a vector, a text, a set or a place becomes. Each is some coordinates that share one
scale and one weight, so that the gap between two rows is the straight line between them."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat
lazy from sklearn.decomposition import TruncatedSVD
lazy from sklearn.feature_extraction.text import TfidfTransformer
lazy from sklearn.preprocessing import normalize

from clustune.engine.base.arrays import Floats, Mask
from clustune.engine.base.columns import (
    CategoryColumn,
    Column,
    NumberColumn,
    TermsColumn,
    VectorColumn,
)
from clustune.engine.encoding.features import NumberFeature
from clustune.engine.encoding.terms import Counts, commonest_terms, count_terms, terms_in
from clustune.errors import InvalidInputError

type Axes = tuple[tuple[FiniteFloat, ...], ...]
"""[coordinate, dimension]. Without any, the dimensions are the coordinates."""

MOST_COORDINATES = 32
WORD_COORDINATES = 16
"""Further axes of a text tell more of its wording than of its subject."""
FITTED_ROWS = 10_000
FITTED_CELLS = 8_000_000
_CELLS_AT_ONCE = 2_000_000


class Block(BaseModel, frozen=True):
    @property
    def name(self) -> str:
        """That of its weight."""
        raise NotImplementedError

    @property
    def width(self) -> int:
        raise NotImplementedError

    @property
    def shares(self) -> dict[str, float]:
        """Of the user's columns."""
        return {self.name: 1.0}

    def coordinates(self, table: Mapping[str, Column]) -> Floats:
        """[row, coordinate], with NaN for a missing value."""
        raise NotImplementedError

    @cached_property
    def sources(self) -> dict[str, dict[str, float]]:
        """Features are matched between tables by name, so the names tell one fit from another."""
        fit = hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:8]
        return {f"{self.name} [{fit}.{at + 1}]": self.shares for at in range(self.width)}

    def derive(self, table: Mapping[str, Column]) -> list[NumberColumn]:
        columns = np.ascontiguousarray(self.coordinates(table).T)
        return [NumberColumn(*named) for named in zip(self.sources, columns, strict=True)]

    def features(self, columns: Sequence[NumberColumn]) -> list[NumberFeature]:
        """Together they vary no more than one number that is spread evenly over its range."""
        own = [NumberFeature.fit(column) for column in columns]
        spreads = [f.span * f.scale(c.values).std() for f, c in zip(own, columns, strict=True)]
        spans = [feature.span for feature, spread in zip(own, spreads, strict=True) if spread]
        span = float(max(np.sqrt(12) * np.linalg.norm(spreads), *spans)) if spans else 1.0
        return [feature.model_copy(update={"span": span, "block": self.name}) for feature in own]


class Directions(Block, frozen=True):
    """Between vectors of length 1, the squared gap is twice the cosine distance."""

    kind: Literal["vector"] = "vector"
    column: str
    dimensions: int = Field(ge=1)
    axes: Axes = ()

    @classmethod
    def fit(cls, column: VectorColumn) -> Self:
        dimensions = max(column.directions.shape[1], 1)
        sample = _sample(column, min(FITTED_ROWS, FITTED_CELLS // dimensions)).directions
        centred = sample - sample.sum(axis=0) / max(len(sample), 1)
        return cls(column=column.name, dimensions=dimensions, axes=_axes(centred, MOST_COORDINATES))

    @property
    def name(self) -> str:
        return self.column

    @property
    def width(self) -> int:
        return len(self.axes) or self.dimensions

    def coordinates(self, table: Mapping[str, Column]) -> Floats:
        column = table[self.column]
        assert isinstance(column, VectorColumn)
        found, filled = np.full((len(column), self.width), np.nan), np.flatnonzero(~column.blank)
        if len(filled) and (given := column.directions.shape[1]) != self.dimensions:
            raise InvalidInputError(
                f"The vectors of {self.column!r} have {given:,} numbers, and the clustering's have "
                f"{self.dimensions:,}. Make them in the same way."
            )
        axes, step = np.array(self.axes).T, _CELLS_AT_ONCE // self.dimensions
        for start in range(0, len(filled), step):
            rows = filled[start : start + step]
            found[rows] = column.directions[rows] @ axes if self.axes else column.directions[rows]
        return found


class Terms(Block, frozen=True):
    """A text as its TF-IDF vector of length 1, or a set as a 0 or 1 for each option."""

    kind: Literal["terms"] = "terms"
    column: str
    separator: str | None = Field(None, min_length=1)
    terms: tuple[str, ...]
    rarities: tuple[FiniteFloat, ...] = ()
    """Of a text's words: the inverse document frequencies."""
    axes: Axes = ()

    @classmethod
    def fit(cls, column: TermsColumn) -> Self:
        sample, separator = _sample(column, FITTED_ROWS), column.separator
        terms = commonest_terms(column if separator else sample, separator)
        fitted = cls(column=column.name, separator=separator, terms=terms)
        if not terms:
            return fitted
        counts = count_terms(sample, separator, terms)
        if not separator:
            rarities = TfidfTransformer().fit(counts).idf_.round(4)
            fitted = fitted.model_copy(update={"rarities": tuple(rarities.tolist())})
        axes = _axes(fitted._weighted(counts), MOST_COORDINATES if separator else WORD_COORDINATES)
        return fitted.model_copy(update={"axes": axes})

    @property
    def name(self) -> str:
        return self.column

    @property
    def width(self) -> int:
        return len(self.axes) or len(self.terms) or 1

    def coordinates(self, table: Mapping[str, Column]) -> Floats:
        """A text without a known word is missing, whereas a blank set has nothing ticked."""
        weighted = self._weighted(count_terms(self._own(table), self.separator, self.terms))
        found: Floats = weighted @ np.array(self.axes).T if self.axes else weighted.toarray()
        if self.separator:
            return found
        lengths = np.linalg.norm(found, axis=1, keepdims=True)
        return found / np.where(lengths > 1e-4, lengths, np.nan)

    def unseen(self, table: Mapping[str, Column]) -> Mask:
        """The rows with an option that the fit never met, or a text with no word that it did."""
        column, known = self._own(table), set(self.terms)
        is_new = (lambda own: not known.issuperset(own)) if self.separator else known.isdisjoint
        levels = [is_new(terms_in(level, self.separator)) for level in column.levels]
        return np.array([*levels, False])[column.codes]

    def _own(self, table: Mapping[str, Column]) -> CategoryColumn:
        column = table[self.column]
        assert isinstance(column, CategoryColumn)
        return column

    def _weighted(self, counts: Counts) -> Counts:
        return normalize(counts.multiply(self.rarities).tocsr()) if self.rarities else counts


class Globe(Block, frozen=True):
    """A point on the unit sphere, so that neither the date line nor a pole parts neighbours."""

    kind: Literal["place"] = "place"
    columns: tuple[str, str]

    @property
    def name(self) -> str:
        return "place({}, {})".format(*self.columns)

    @property
    def width(self) -> int:
        return 3

    @property
    def shares(self) -> dict[str, float]:
        return dict.fromkeys(self.columns, 0.5)

    def coordinates(self, table: Mapping[str, Column]) -> Floats:
        north = _radians(table[self.columns[0]], "latitude", 90)
        east = _radians(table[self.columns[1]], "longitude", 360)
        north[np.isnan(east)] = np.nan
        around = np.cos(north)
        return np.column_stack([around * np.cos(east), around * np.sin(east), np.sin(north)])


def blocks_of(table: Mapping[str, Column]) -> list[Directions | Terms]:
    """For the columns whose kind asks for one."""
    return [
        Directions.fit(column) if isinstance(column, VectorColumn) else Terms.fit(column)
        for column in table.values()
        if isinstance(column, VectorColumn | TermsColumn)
    ]


def _radians(column: Column, what: str, most: int) -> Floats:
    assert isinstance(column, NumberColumn)
    if len(wild := column.values[np.abs(column.values) > most]):
        raise InvalidInputError(
            f"{column.name!r} is taken as a {what}, from -{most} to {most} degrees, but holds "
            f"{wild[0]:g}. A place names the latitude first. Correct the order or the value."
        )
    return np.radians(column.values)


def _sample[C: (VectorColumn, TermsColumn)](column: C, most: int) -> C:
    filled = np.flatnonzero(~column.blank)
    return column.take(np.sort(np.random.default_rng(0).permutation(filled)[:most]))


def _axes(matrix: Any, most: int) -> Axes:
    rows, dimensions = matrix.shape
    if dimensions <= most:
        return ()
    if not rows or not abs(matrix).sum():
        return tuple(map(tuple, np.eye(1, dimensions).tolist()))
    with np.errstate(divide="ignore", invalid="ignore"):  # Like rows have no variance to share out.
        axes = TruncatedSVD(min(most, rows), random_state=0).fit(matrix).components_
    return tuple(map(tuple, axes.astype(np.float64).round(6).tolist()))
