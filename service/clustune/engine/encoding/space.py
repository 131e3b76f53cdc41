"""From columns in the user's units to points, by rules fitted once and replayed on new rows."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel

from clustune.engine.base.arrays import Floats, Floats32, Ints, Mask, Rows
from clustune.engine.base.columns import (
    CategoryColumn,
    Column,
    NumberColumn,
    blank_column,
    column_kind,
)
from clustune.engine.base.findings import ColumnKind
from clustune.engine.base.options import Representation
from clustune.engine.encoding.blocks import Block, Terms
from clustune.engine.encoding.features import CategoryFeature, NumberFeature
from clustune.engine.encoding.representations import (
    Branches,
    Components,
    Derivation,
    Steps,
    fit_representations,
)
from clustune.engine.kernels.points import Points
from clustune.errors import InvalidInputError

_FORMS = {"date": "number", "text": "category", "set": "category"}
"""The kinds whose columns have the form of another kind's."""

MOST_LEVELS = 1_000
SLOTS_FOR_ALL_LEVELS = 32_000
FEWEST_LEVELS = 32


class Space(BaseModel, frozen=True):
    """A feature has one weight. It is a column of the user's, or one that a derivation makes.
    The features of a block always have the same weight, which users see as one."""

    inputs: dict[str, ColumnKind]
    """The user's columns that rows must have."""
    derivations: tuple[Derivation, ...] = ()
    numbers: tuple[NumberFeature, ...]
    categories: tuple[CategoryFeature, ...]

    @classmethod
    def fit(cls, columns: Sequence[Column], representations: Sequence[Representation] = ()) -> Self:
        table = {column.name: column for column in columns}
        return cls.under(fit_representations(representations, table), columns)

    @classmethod
    def under(cls, derivations: Sequence[Derivation], columns: Sequence[Column]) -> Self:
        """Fits all but the derivations."""
        features = _derive(derivations, columns).values()
        amounts = {c.name: c for c in features if isinstance(c, NumberColumn)}
        numbers = {name: NumberFeature.fit(column) for name, column in amounts.items()}
        for derivation in derivations:
            if isinstance(derivation, Components):
                # One span for all, or a faint component would count as much as the first.
                span = max(numbers[name].span for name in derivation.names)
                for name in derivation.names:
                    numbers[name] = numbers[name].model_copy(update={"span": span})
            elif isinstance(derivation, Steps):
                whole = {"low": 0.0, "span": len(derivation.levels) - 1.0}
                numbers[derivation.column] = numbers[derivation.column].model_copy(update=whole)
            elif isinstance(derivation, Block):
                own = derivation.features([amounts[name] for name in derivation.sources])
                numbers |= {feature.name: feature for feature in own}
        categories = [c for c in features if isinstance(c, CategoryColumn)]
        most_levels = _most_levels(categories)
        return cls(
            inputs={column.name: column_kind(column) for column in columns},
            derivations=tuple(derivations),
            numbers=tuple(numbers.values()),
            categories=tuple(CategoryFeature.fit(column, most_levels) for column in categories),
        )

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The feature that each weight belongs to."""
        return tuple(f.name for f in self.numbers) + tuple(f.name for f in self.categories)

    @cached_property
    def shown_names(self) -> tuple[str, ...]:
        """The same as users know them: a block's features all have the block's."""
        return tuple(f.block or f.name for f in self.numbers) + self.names[len(self.numbers) :]

    @cached_property
    def blocks(self) -> tuple[Rows, ...]:
        """The features of each."""
        names = dict.fromkeys(feature.block for feature in self.numbers if feature.block)
        return tuple(np.flatnonzero([f.block == name for f in self.numbers]) for name in names)

    def shown_weights(self, weights: Floats | Sequence[float]) -> dict[str, float]:
        counted, shown = self._counted_once(weights).tolist(), dict.fromkeys(self.shown_names, 0.0)
        for name, weight in zip(self.shown_names, counted, strict=True):
            shown[name] += weight
        return shown

    def input_weights(self, weights: Floats) -> dict[str, float]:
        shared = self.by_input(self._counted_once(weights))
        return dict(zip(self.inputs, shared.tolist(), strict=True))

    def weighted_blocks(self, weights: Floats) -> list[str]:
        return [self.shown_names[block[0]] for block in self.blocks if weights[block].any()]

    def _counted_once(self, weights: Floats | Sequence[float]) -> Floats:
        """With a block's one weight shared out among its features."""
        counted = np.array(weights, np.float64)
        for block in self.blocks:
            counted[block] /= len(block)
        return counted / (counted.sum() or 1) if self.blocks else counted

    @cached_property
    def sources(self) -> tuple[dict[str, float], ...]:
        """For each feature, the user's columns that it is made of, with their shares."""
        derived = {name: made for each in self.derivations for name, made in each.sources.items()}
        return tuple(derived.get(name, {name: 1.0}) for name in self.names)

    def features_of(self, column: str) -> Mask:
        """The features made from a column, which may itself be a derived one."""
        pairs = zip(self.names, self.sources, strict=True)
        return np.array([column == name or column in sources for name, sources in pairs])

    def inputs_behind(self, features: Mask) -> list[str]:
        """The user's columns that these features are made of."""
        behind = {name for at in np.flatnonzero(features) for name in self.sources[at]}
        return [name for name in self.inputs if name in behind]

    def completed(self, columns: Sequence[Column], optional: Collection[str]) -> list[Column]:
        """With a blank column for each of `optional` that is lacking."""
        rows, given = len(columns[0]), {column.name for column in columns}
        lacking = [name for name in optional if name not in given]
        return [*columns, *(blank_column(name, self.inputs[name], rows) for name in lacking)]

    def by_input(self, values: Floats) -> Floats:
        """Share out values [..., feature] among the user's columns, in the order of `inputs`."""
        place = {name: at for at, name in enumerate(self.inputs)}
        shared = np.zeros((*values.shape[:-1], len(place)))
        if not self.derivations:
            shared[..., [place[name] for name in self.names]] = values
            return shared
        for feature, shares in enumerate(self.sources):
            places = [place[name] for name in shares]
            shared[..., places] += values[..., feature, None] * list(shares.values())
        return shared

    @property
    def offsets(self) -> Ints:
        widths = [len(self.numbers), *(f.unseen_slot + 1 for f in self.categories)]
        return np.cumsum(widths, dtype=np.int32)

    def encode(self, columns: Sequence[Column]) -> Points:
        """Columns are matched by name."""
        return self._encode(columns, NumberFeature.scale)

    def encode_around(
        self, row: Sequence[Column], columns: Sequence[Column]
    ) -> tuple[Points, Points]:
        """`columns` and one `row`, with numbers in the user's units and the row at the origin."""
        origin = _derive(self.derivations, self._match(row))

        def shift(feature: NumberFeature, values: Floats) -> Floats:
            column = origin[feature.name]
            assert isinstance(column, NumberColumn)
            return np.clip(feature.fill(values) - feature.fill(column.values), -1e18, 1e18)

        return self._encode(columns, shift), self._encode(row, shift)

    def _encode(
        self,
        columns: Sequence[Column],
        convert: Callable[[NumberFeature, Floats], Floats | Floats32],
    ) -> Points:
        features = _derive(self.derivations, self._match(columns))
        rows = len(columns[0])
        numbers = np.empty((len(self.numbers), rows), np.float32)
        codes = np.empty((len(self.categories), rows), np.int32)
        for at, number in enumerate(self.numbers):
            column = features[number.name]
            assert isinstance(column, NumberColumn)
            numbers[at] = convert(number, column.values)
        for at, category in enumerate(self.categories):
            column = features[category.name]
            assert isinstance(column, CategoryColumn)
            codes[at] = category.slots(column)
        by_row = np.ascontiguousarray(numbers.T), np.ascontiguousarray(codes.T)
        return Points(*by_row, self.offsets, self.blocks)

    def unseen(self, columns: Sequence[Column], points: Points) -> dict[str, Mask]:
        """For each category column that has any, the rows whose level the fit never met."""
        masks = {f.name: points.codes[:, j] == f.unseen_slot for j, f in enumerate(self.categories)}
        table = {column.name: column for column in columns}
        for each in self.derivations:
            if isinstance(each, Branches):
                masks[each.column] = np.any([masks.pop(name) for name in each.sources], axis=0)
            elif isinstance(each, Steps):
                masks[each.column] = np.isnan(each.derive(table)[0].values)
            elif isinstance(each, Terms):
                masks[each.column] = each.unseen(table)
        masks = {name: mask & ~table[name].blank for name, mask in masks.items() if name in table}
        return {name: mask for name, mask in masks.items() if mask.any()}

    def _match(self, columns: Sequence[Column]) -> list[Column]:
        given = {(column.name, _form(column_kind(column))): column for column in columns}
        wanted = [(name, _form(kind)) for name, kind in self.inputs.items()]
        if lacking := [key[0] for key in wanted if key not in given]:
            listed = ", ".join(f"{name!r} ({self.inputs[name]})" for name in lacking)
            raise InvalidInputError(
                f"The rows lack columns that the clustering uses: {listed}. Add them."
            )
        return [given[key] for key in wanted]


def _form(kind: ColumnKind) -> str:
    return _FORMS.get(kind, kind)


def _derive(derivations: Sequence[Derivation], columns: Sequence[Column]) -> dict[str, Column]:
    table = {column.name: column for column in columns}
    derived = {column.name: column for each in derivations for column in each.derive(table)}
    taken = {name for each in derivations for name in next(iter(each.sources.values()))}
    return {name: column for name, column in table.items() if name not in taken} | derived


def _most_levels(categories: Sequence[CategoryColumn]) -> int:
    """Every state holds a share for each level, so the widest columns split a fixed number."""
    wide = sum(len(column.levels) > FEWEST_LEVELS for column in categories)
    return min(max(SLOTS_FOR_ALL_LEVELS // max(wide, 1), FEWEST_LEVELS), MOST_LEVELS)
