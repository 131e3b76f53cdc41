"""Representations, fitted: each replaces some of the user's columns by derived ones."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BaseModel, Field

from clustune.engine.base.arrays import Floats, Floats32
from clustune.engine.base.columns import CategoryColumn, Column, NumberColumn
from clustune.engine.base.compiled import kernel
from clustune.engine.base.options import Ordered, Pca, Place, Polar, Representation, Tree
from clustune.engine.encoding.blocks import Directions, Globe, Terms, blocks_of
from clustune.engine.encoding.features import LARGEST, NumberFeature
from clustune.errors import InvalidInputError

type Table = Mapping[str, Column]
type Sources = dict[str, dict[str, float]]
"""For each derived column, the share that each of the user's columns has in it."""

KEPT_VARIANCE = 0.95
MOST_COMPONENTS = 100
MOST_PCA_COLUMNS = 2_000
FITTED_ROWS = 20_000
DEEPEST_TREE = 8


class Components(BaseModel, frozen=True):
    kind: Literal["pca"] = "pca"
    inputs: tuple[NumberFeature, ...]
    axes: tuple[tuple[float, ...], ...]
    """[component, input], over the scaled inputs."""
    names: tuple[str, ...]

    @classmethod
    def fit(cls, asked: Pca, table: Table, prefix: str) -> Self:
        columns = [_pick(table, name, NumberColumn, asked.kind) for name in asked.columns or ()]
        if not 2 <= len(columns) <= MOST_PCA_COLUMNS:
            raise InvalidInputError(
                f"pca takes 2 to {MOST_PCA_COLUMNS:,} number columns and has {len(columns):,}. "
                "Name them in its `columns`, or drop it."
            )
        if (asked.components or 1) > (most := min(len(columns), MOST_COMPONENTS)):
            raise InvalidInputError(
                f"pca can give at most {most} components here, not {asked.components}. "
                "Lower `components`."
            )
        inputs = tuple(NumberFeature.fit(column) for column in columns)
        total = len(columns[0])
        rows = np.random.default_rng(0).choice(total, min(total, FITTED_ROWS), replace=False)
        scaled = [f.scale(c.values[rows]) for f, c in zip(inputs, columns, strict=True)]
        variances, axes = principal_axes(np.array(scaled, np.float64).T)
        enough = int(np.searchsorted(np.cumsum(variances), KEPT_VARIANCE * variances.sum())) + 1
        count = asked.components or min(enough, most)
        names = tuple(f"{prefix}{number + 1}" for number in range(count))
        return cls(inputs=inputs, axes=axes[:count].tolist(), names=names)

    @cached_property
    def sources(self) -> Sources:
        return {
            name: {f.name: loading**2 for f, loading in zip(self.inputs, axis, strict=True)}
            for name, axis in zip(self.names, self.axes, strict=True)
        }

    def derive(self, table: Table) -> list[Column]:
        axes = np.array(self.axes)
        scores = np.zeros((len(axes), len(table[self.inputs[0].name])))
        for feature, loadings in zip(self.inputs, axes.T.copy(), strict=True):
            column = _pick(table, feature.name, NumberColumn, self.kind)
            _add_outer(scores, loadings, feature.scale(column.values))
        return [NumberColumn(*named) for named in zip(self.names, scores, strict=True)]


@kernel
def _add_outer(scores: Floats, loadings: Floats, values: Floats32) -> None:
    """Unlike a BLAS product, this gives a row the same score whatever rows come with it."""
    for component in range(len(loadings)):
        for row in range(len(values)):
            scores[component, row] += loadings[component] * values[row]


def principal_axes(matrix: Floats) -> tuple[Floats, Floats]:
    """Variances and unit axes [axis, column], widest first; an axis's main loading is positive."""
    centred = matrix - matrix.mean(axis=0)
    variances, vectors = np.linalg.eigh(centred.T @ centred / len(matrix))
    axes = vectors.T[::-1]
    main = np.take_along_axis(axes, np.abs(axes).argmax(axis=1)[:, None], axis=1)
    return np.maximum(variances[::-1], 0), axes * np.sign(main)


class PolarPair(BaseModel, frozen=True):
    kind: Literal["polar"] = "polar"
    inputs: tuple[NumberFeature, NumberFeature]
    origin: tuple[float, float]
    seam: float = 0.0
    """The direction, in radians, at which the angle starts again from 0."""

    @classmethod
    def fit(cls, asked: Polar, table: Table) -> Self:
        x, y = (NumberFeature.fit(_pick(table, n, NumberColumn, asked.kind)) for n in asked.columns)
        origin = asked.origin or (x.low + x.span / 2, y.low + y.span / 2)
        # The seam goes where the fewest neighbours are parted: the widest gap between the rows.
        angles = np.sort(cls(inputs=(x, y), origin=origin).derive(table)[1].values)
        gaps = np.diff(angles, append=angles[0] + 2 * np.pi)
        return cls(inputs=(x, y), origin=origin, seam=angles[gaps.argmax()] + gaps.max() / 2)

    @cached_property
    def sources(self) -> Sources:
        x, y = (feature.name for feature in self.inputs)
        return {f"{part}({x}, {y})": {x: 0.5, y: 0.5} for part in ("radius", "angle")}

    def derive(self, table: Table) -> list[NumberColumn]:
        with np.errstate(over="ignore"):
            x, y = (
                feature.fill(_pick(table, feature.name, NumberColumn, self.kind).values) - middle
                for feature, middle in zip(self.inputs, self.origin, strict=True)
            )
            radius = np.minimum(np.hypot(x, y), LARGEST)
        angle = (np.arctan2(y, x) - self.seam) % (2 * np.pi)
        return [NumberColumn(*named) for named in zip(self.sources, (radius, angle), strict=True)]


class Steps(Ordered, frozen=True):
    @classmethod
    def fit(cls, asked: Ordered, table: Table) -> Self:
        column = _pick(table, asked.column, CategoryColumn, asked.kind)
        if repeated := _repeated(asked.levels):
            raise InvalidInputError(
                f"The order of {asked.column!r} lists {_listed(repeated)} twice. List each once."
            )
        present = {column.levels[code] for code in np.unique(column.codes) if code >= 0}
        if unlisted := sorted(present.difference(asked.levels)):
            raise InvalidInputError(
                f"The order of {asked.column!r} lacks {_listed(unlisted)}. "
                "List every level, lowest first."
            )
        return cls(column=asked.column, levels=asked.levels)

    @cached_property
    def sources(self) -> Sources:
        return {self.column: {self.column: 1.0}}

    def derive(self, table: Table) -> list[NumberColumn]:
        """A level that the order lacks counts as missing."""
        column = _pick(table, self.column, CategoryColumn, self.kind)
        step_of = {level: step for step, level in enumerate(self.levels)}
        steps = np.array([*(step_of.get(level, np.nan) for level in column.levels), np.nan])
        return [NumberColumn(self.column, steps[column.codes])]


class Branches(Tree, frozen=True):
    """One category for each depth, which holds the path down to it; the last holds all of it."""

    depth: int

    @classmethod
    def fit(cls, asked: Tree, table: Table) -> Self:
        column = _pick(table, asked.column, CategoryColumn, asked.kind)
        depth = 1 + max((level.count(asked.separator) for level in column.levels), default=0)
        if depth == 1:
            raise InvalidInputError(
                f"No value of {asked.column!r} holds {asked.separator!r}, so it is not a tree. "
                "Set `separator` to the text between the steps of its paths."
            )
        return cls(column=asked.column, separator=asked.separator, depth=min(depth, DEEPEST_TREE))

    @cached_property
    def sources(self) -> Sources:
        depths = range(1, self.depth + 1)
        return {f"{self.column} (depth {depth})": {self.column: 1.0} for depth in depths}

    def derive(self, table: Table) -> list[CategoryColumn]:
        column = _pick(table, self.column, CategoryColumn, self.kind)
        paths = [[step.strip() for step in level.split(self.separator)] for level in column.levels]
        derived = []
        for depth, name in zip([*range(1, self.depth), None], self.sources, strict=True):
            code_of: dict[str, int] = {}
            starts = (self.separator.join(path[:depth]) for path in paths)
            codes = np.array([*(code_of.setdefault(s, len(code_of)) for s in starts), -1], np.int32)
            derived.append(CategoryColumn(name, codes[column.codes], tuple(code_of)))
        return derived


Derivation = Annotated[
    Components | PolarPair | Steps | Branches | Directions | Terms | Globe,
    Field(discriminator="kind"),
]


def fit_representations(asked: Sequence[Representation], table: Table) -> list[Derivation]:
    taken = [
        name
        for each in asked
        for name in (
            (each.columns or ()) if isinstance(each, Pca | Polar | Place) else (each.column,)
        )
    ]
    if repeated := _repeated(taken):
        raise InvalidInputError(
            f"The representations name {_listed(repeated)} twice. Give a column to one at most."
        )
    fitted: list[Derivation] = []
    for each in asked:
        match each:
            case Pca():
                if each.columns is None:
                    numbers = (name for name in table if isinstance(table[name], NumberColumn))
                    free = tuple(name for name in numbers if name not in taken)
                    each, taken = each.model_copy(update={"columns": free}), [*taken, *free]
                earlier = sum(isinstance(other, Components) for other in fitted)
                fitted.append(Components.fit(each, table, f"PC{earlier + 1}." if earlier else "PC"))
            case Polar():
                fitted.append(PolarPair.fit(each, table))
            case Ordered():
                fitted.append(Steps.fit(each, table))
            case Tree():
                fitted.append(Branches.fit(each, table))
            case Place():
                for name in each.columns:
                    _pick(table, name, NumberColumn, each.kind)
                fitted.append(Globe(columns=each.columns))
    blocks = blocks_of({name: column for name, column in table.items() if name not in taken})
    fitted, taken = [*fitted, *blocks], [*taken, *(each.column for each in blocks)]
    names = [*set(table).difference(taken), *(name for each in fitted for name in each.sources)]
    if repeated := _repeated(names):
        raise InvalidInputError(
            f"A representation would add {_listed(repeated)}, which the table has already. "
            "Rename that column or leave it out."
        )
    return fitted


def _pick[C: (NumberColumn, CategoryColumn)](
    table: Table, name: str, kind: type[C], representation: str
) -> C:
    if name not in table:
        raise InvalidInputError(
            f"The {representation} representation names {name!r}, which is not among the columns "
            f"to cluster by: {_listed(list(table))}. Correct the name, or add it to `columns`."
        )
    if not isinstance(column := table[name], kind):
        wanted = "number" if issubclass(kind, NumberColumn) else "category"
        raise InvalidInputError(
            f"The {representation} representation needs a {wanted} column, and {name!r} is not "
            f"one. Choose another, or set its kind to {wanted}."
        )
    return column


def _repeated(names: Sequence[str]) -> list[str]:
    return [name for name, count in Counter(names).items() if count > 1]


def _listed(names: Sequence[str], most: int = 10) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + rest
