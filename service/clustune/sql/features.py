"""A space's features as SQL: the twin of `engine.encoding`."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from math import tau

import numpy as np
from sqlglot import exp

from clustune.engine.base.shapes import Shape
from clustune.engine.encoding.features import MARGIN, OUTLIER_SLOPE, WILDEST, NumberFeature
from clustune.engine.encoding.representations import Branches, Components, PolarPair, Steps
from clustune.engine.encoding.space import Space
from clustune.sql.cells import Cells
from clustune.sql.query import Query, UnwritableError
from clustune.sql.terms import (
    Term,
    among,
    call,
    case,
    chained,
    double,
    least,
    minus,
    over,
    times,
    total,
    whole,
)

_WIDEST_PADDING = 4
"""Spaces beside the separator of a path."""


class Features:
    """Each feature is written when it is first asked for. They go by their places in the space."""

    def __init__(self, query: Query, cells: Cells, space: Space) -> None:
        self._query, self._cells, self.space = query, cells, space
        self._maker = {name: each for each in space.derivations for name in each.sources}
        self.shaped, self.slot = cache(self._shaped), cache(self._slot)
        self._scaled, self._path = cache(self._scale), cache(self._tidy_path)

    def is_past(self, step: Shape) -> Term:
        """Whether a step gives 1. The engine rounds to float32, which moves the edge a little."""
        number = self.space.numbers[step.feature]
        edge = number.unscale(np.mean(step.knots, keepdims=True))[0]
        blank_is_past = step(number.scale(np.array([np.nan])))[0] > np.mean(step.heights)
        compare = exp.GTE if step.under else exp.GT
        is_over = compare(this=self._value(number.name), expression=double(edge))
        return call("COALESCE", is_over, exp.Boolean(this=bool(blank_is_past)))

    def _has_level(self, feature: int, levels: Sequence[str | None]) -> Term:
        name = self.space.names[feature]
        if not isinstance(tree := self._maker.get(name), Branches):
            return self._cells.is_any(name, levels)
        depth = list(tree.sources).index(name) + 1
        return chained(exp.Or, [self._on_branch(tree, depth, level) for level in levels])

    def _slot(self, feature: int) -> Term:
        levels = self.space.categories[feature - len(self.space.numbers)].levels
        branches = ((self._has_level(feature, [lv]), whole(at)) for at, lv in enumerate(levels))
        return self._query.kept(case(branches, whole(len(levels))))

    def _shaped(self, feature: int, shape: Shape | None) -> Term:
        if shape is None:
            return self._scaled(self.space.numbers[feature])
        if shape.kind == "step":
            before, past = double(shape.heights[0]), double(shape.heights[-1])
            return self._query.kept(_as_double(case([(self.is_past(shape), past)], before)))
        scaled = self.shaped(feature, None)
        branches = [(_up_to(scaled, shape.knots[0]), double(shape.heights[0]))]
        for (start, low), (end, high) in pairwise(zip(shape.knots, shape.heights, strict=True)):
            rise = times((high - low) / (end - start), minus(scaled, start))
            branches.append((_up_to(scaled, end), total([double(low), rise])))
        return self._query.kept(case(branches, double(shape.heights[-1])))

    def _scale(self, number: NumberFeature) -> Term:
        plain = self._query.kept(over(minus(self._filled(number), number.low), number.span))

        def tamed(edge: float, sign: int) -> Term:
            excess = least([call("ABS", minus(plain, edge)), double(WILDEST)])
            return total([double(edge), times(sign * OUTLIER_SLOPE, call("LN", minus(excess, -1)))])

        above = exp.GT(this=plain, expression=double(1 + MARGIN)), tamed(1 + MARGIN, 1)
        below = exp.LT(this=plain, expression=double(-MARGIN)), tamed(-MARGIN, -1)
        return self._query.kept(case([above, below], plain))

    def _filled(self, number: NumberFeature) -> Term:
        return call("COALESCE", self._value(number.name), double(number.median))

    def _value(self, name: str) -> Term:
        """In the user's units, and NULL for a blank."""
        match self._maker.get(name):
            case None:
                return self._cells.number(name)
            case Steps(levels=levels):
                tests = (self._cells.is_any(name, [level]) for level in levels)
                steps = case(((test, whole(at)) for at, test in enumerate(tests)), exp.Null())
                return _as_double(steps)
            case Components() as pca:
                loadings = pca.axes[pca.names.index(name)]
                self._query.spend(len(loadings))
                return total([*map(times, loadings, map(self._scaled, pca.inputs), strict=True)])
            case PolarPair() as polar:
                return self._polar(polar, is_angle=name != next(iter(polar.sources)))
            case other:
                raise UnwritableError(f"{name!r} comes of a {other.kind} representation")

    def _polar(self, polar: PolarPair, is_angle: bool) -> Term:
        x, y = map(minus, map(self._filled, polar.inputs), polar.origin, strict=True)
        if not is_angle:
            return call("SQRT", total([call("POWER", side, whole(2)) for side in (x, y)]))
        turns = self._query.kept(over(minus(call("ATAN2", y, x), polar.seam), tau))
        return times(tau, exp.Sub(this=turns, expression=call("FLOOR", turns)))

    def _on_branch(self, tree: Branches, depth: int, level: str | None) -> Term:
        if level is None:
            return self._cells.is_any(tree.column, [None])
        path, stem = self._path(tree), level + tree.separator
        is_it = among(path, [self._query.text(level)])
        if depth == tree.depth or level.count(tree.separator) + 1 < depth:
            return is_it
        start = call("SUBSTR", path, whole(1), whole(len(stem)))
        return exp.Or(this=is_it, expression=among(start, [self._query.text(stem)]))

    def _tidy_path(self, tree: Branches) -> Term:
        path, text, separator = self._cells.text(tree.column), self._query.text, tree.separator
        for padded in (
            [f" {separator}", f"{separator} "] * _WIDEST_PADDING * bool(separator.strip())
        ):
            path = call("REPLACE", path, text(padded), text(separator))
        return self._query.kept(path)


def _up_to(term: Term, value: float) -> Term:
    return exp.LTE(this=term, expression=double(value))


def _as_double(term: Term) -> Term:
    """Postgres would go on in exact decimals, which are slow."""
    return exp.Cast(this=term, to=exp.DataType.build("DOUBLE"))
