"""The shapes that a table's numbers can take, and what analysts are told of them."""

from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cached_property

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Mask, Rows
from clustune.engine.base.nodes import Tree
from clustune.engine.base.options import CurveKind, FixedShape, Step
from clustune.engine.base.shapes import Shape, Shapes
from clustune.engine.encoding.features import NumberFeature
from clustune.engine.encoding.space import Space
from clustune.engine.kernels.points import Points
from clustune.errors import InvalidInputError

KNOTS = 17
FITTED_ROWS = 8_192
LEAST_SKEW = 1.0
"""Below it, a logarithm is too like a straight line to be worth trying."""
_DAY = 86_400


def step(space: Space, feature: int, threshold: float, under: bool = False) -> Shape:
    """0 up to the threshold, and 1 over it. With `under`, the threshold itself has 1."""
    at = space.numbers[feature].scale(np.array([threshold], np.float64))[0]
    knots = (np.nextafter(at, -np.inf), at) if under else (at, np.nextafter(at, np.inf))
    return Shape(
        feature=feature,
        kind="step",
        knots=tuple(map(float, knots)),
        heights=(0, 1),
        threshold=threshold,
        under=under,
    )


def _with_tails(feature: int, kind: CurveKind, knots: Floats32, heights: Floats) -> Shape:
    """Past the table's own values it goes on as a straight line, so that far rows stay far."""
    knots = np.concatenate([knots[:1] - 1, knots, knots[-1:] + 1])
    return curve(feature, kind, knots, np.concatenate([heights[:1] - 1, heights, heights[-1:] + 1]))


def curve(feature: int, kind: CurveKind, knots: Floats32, heights: Floats) -> Shape:
    """Of knots that scaling or rounding has run together, the first stands."""
    knots, first = np.unique(knots, return_index=True)
    return Shape(feature=feature, kind=kind, knots=knots.tolist(), heights=heights[first].tolist())


class Shaping:
    """Fits a shape when it is first asked for."""

    def __init__(self, space: Space, points: Points, fixed: Mapping[str, FixedShape]) -> None:
        self.space, self._points, self._asked = space, points, fixed
        self._fitted: dict[tuple[int, CurveKind], Shape | None] = {}

    @cached_property
    def fixed(self) -> dict[int, Shape | None]:
        """The shapes that were chosen at set-up, by feature. A block stays straight."""
        places = {feature.name: at for at, feature in enumerate(self.space.numbers)}
        chosen: dict[int, Shape | None] = {
            at: None for at, feature in enumerate(self.space.numbers) if feature.block
        }
        for name, wanted in self._asked.items():
            if (at := places.get(name)) is None:
                continue
            if isinstance(wanted, Step):
                chosen[at] = step(self.space, at, in_units(self.space.numbers[at], wanted.over))
            else:
                chosen[at] = None if wanted == "straight" else self._curve(at, wanted)
        return chosen

    @cached_property
    def first(self) -> Shapes:
        """Where a search starts: the fixed shapes, and straight lines elsewhere."""
        return tuple(shape for _, shape in sorted(self.fixed.items()) if shape)

    def check(self) -> None:
        numbers = [feature.name for feature in self.space.numbers]
        for name, wanted in self._asked.items():
            if name not in numbers:
                raise InvalidInputError(
                    f"`shapes` names {name!r}, which is not a number or date that the session "
                    "clusters by. Correct the name, or drop it."
                )
            if wanted == "log" and self.fixed[numbers.index(name)] is None:
                raise InvalidInputError(
                    f"{name!r} cannot be taken by ratio, which needs amounts that differ and are "
                    "never negative. Use `rank`."
                )

    def shape(self, feature: int, kind: CurveKind | None) -> Shape | None:
        """None, a straight line, where that kind would change little or cannot be had."""
        if feature in self.fixed:
            return self.fixed[feature]
        if kind is None or (kind == "log" and self.skews[feature] <= LEAST_SKEW):
            return None
        return self._curve(feature, kind)

    def all_as(self, kind: CurveKind | None, features: Mask) -> Shapes:
        numbers = np.flatnonzero(features[: len(self.space.numbers)]).tolist()
        return tuple(filter(None, (self.shape(feature, kind) for feature in numbers)))

    def values(self, feature: int) -> Floats:
        """A sample in the user's units, sorted."""
        return self.space.numbers[feature].unscale(np.sort(self._sample[:, feature]))

    @cached_property
    def _sample(self) -> Floats32:
        count = len(self._points)
        rows: Rows = np.random.default_rng(0).choice(count, min(count, FITTED_ROWS), replace=False)
        return self._points.numbers[rows]

    @cached_property
    def skews(self) -> Floats:
        centred = self._sample - self._sample.mean(axis=0, dtype=np.float64)
        squares = np.square(centred)
        skews: Floats = (squares * centred).mean(axis=0) / (squares.mean(axis=0) ** 1.5 + 1e-30)
        return skews

    def _curve(self, feature: int, kind: CurveKind) -> Shape | None:
        if (feature, kind) not in self._fitted:
            fit = self._by_rank if kind == "rank" else self._by_ratio
            self._fitted[feature, kind] = fit(feature)
        return self._fitted[feature, kind]

    def _by_rank(self, feature: int) -> Shape | None:
        distinct, counts = np.unique(self._sample[:, feature], return_counts=True)
        if len(distinct) < 3:
            return None
        ranks = (np.cumsum(counts) - counts / 2) / counts.sum()
        kept = ranks.searchsorted(np.linspace(ranks[0], ranks[-1], KNOTS)).clip(max=len(ranks) - 1)
        # A common value is a jump in rank, which needs a knot on each side.
        jumps = np.flatnonzero(np.diff(ranks) > 1 / KNOTS)
        kept = np.unique(np.concatenate([kept, jumps, jumps + 1]))
        return _with_tails(feature, "rank", distinct[kept], ranks[kept].round(6))

    def _by_ratio(self, feature: int) -> Shape | None:
        """log(1 + x / unit), whose unit is a small value of the column, so that 0 is allowed."""
        number, values = self.space.numbers[feature], self.values(feature)
        dust = 1e-9 * number.span
        if number.is_date or values[0] < -dust or values[0] == values[-1] or values[-1] <= dust:
            return None
        unit = np.quantile(values[values > dust], 0.1)
        logs = np.linspace(np.log1p(max(values[0], 0) / unit), np.log1p(values[-1] / unit), KNOTS)
        knots = number.scale(unit * np.expm1(logs))
        return _with_tails(feature, "log", knots, np.linspace(0, 1, KNOTS))


def in_units(number: NumberFeature, value: float | str) -> float:
    """A threshold as the user gave it: a number, or for a date ISO 8601 text."""
    try:
        if number.is_date != isinstance(value, str):
            raise ValueError
        if not isinstance(value, str):
            return value
        moment = datetime.fromisoformat(value)
    except ValueError:
        wanted = 'a date such as "2024-03-31"' if number.is_date else "a number"
        raise InvalidInputError(
            f"A threshold on {number.name!r} must be {wanted}, and {value!r} is not."
        ) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def threshold_text(number: NumberFeature, threshold: float) -> str:
    if not number.is_date:
        return f"{threshold + 0:,.12g}"
    return str(np.datetime64(int(threshold), "s").astype("M8[s]" if threshold % _DAY else "M8[D]"))


def threshold_words(number: NumberFeature, threshold: float, under: bool = False) -> str:
    sides = ("after", "before") if number.is_date else ("over", "under")
    return f"{sides[under]} {threshold_text(number, threshold)}"


def shape_words(space: Space, tree: Tree) -> dict[str, str]:
    """For each number that counts and is not straight: "by ratio", or "over 2 or not"."""
    said: dict[str, dict[str, None]] = {}
    for node in tree:
        for shape in node.shapes:
            number = space.numbers[shape.feature]
            words = "by ratio" if shape.kind == "log" else "by rank"
            if shape.threshold is not None:
                words = f"{threshold_words(number, shape.threshold, shape.under)} or not"
            if node.weights[shape.feature]:
                said.setdefault(number.name, {})[words] = None
    return {name: "; ".join(words) for name, words in said.items()}
