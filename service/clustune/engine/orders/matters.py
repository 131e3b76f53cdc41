"""Makes a column that matters move rows."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints, Mask
from clustune.engine.base.nodes import Node
from clustune.engine.base.shapes import Shapes, reshaped
from clustune.engine.kernels.points import Points
from clustune.engine.measures.influence import Shuffles
from clustune.engine.measures.variances import standardising_weights
from clustune.engine.problem import Problem

LEAST_INFLUENCE = 0.05
COLUMNS_IN_FULL = 10
"""More columns than this share the influence of this many."""
SHUFFLED_ROWS, SHUFFLED_MEMBERS = 2_048, 1_024
STANDARD_ERRORS = 2.5
"""Aimed at above the floor, so that any other shuffle finds it met too."""
OF_CHANGED_ROWS = 0.45
"""The floor of a column that is almost constant, as a share of the rows that a shuffle changes."""
RAISES = 10
DESIGNS = 12


class Influence:
    """Of the columns that matter, each as a share of its floor."""

    def __init__(self, problem: Problem, columns: Sequence[str]) -> None:
        self.features = np.array([problem.space.features_of(column) for column in columns])
        """[column, feature]"""
        rows = SHUFFLED_MEMBERS if problem.by_members else SHUFFLED_ROWS
        shuffles = Shuffles(problem.points, rows)
        tables = [shuffles.points, *map(shuffles.shuffled, self.features)]
        numbers, codes = (
            np.array([getattr(t, part) for t in tables]) for part in ("numbers", "codes")
        )
        changed = ((numbers != numbers[0]).any(axis=2) | (codes != codes[0]).any(axis=2))[1:]
        self._points = Points(
            np.concatenate(numbers), np.concatenate(codes), problem.points.offsets
        )
        error = np.sqrt(LEAST_INFLUENCE / min(len(problem.points), rows))
        floor = LEAST_INFLUENCE + min(STANDARD_ERRORS * error, LEAST_INFLUENCE)
        self._floors = np.minimum(floor, OF_CHANGED_ROWS * changed.mean(axis=1))
        self._floors *= min(COLUMNS_IN_FULL / len(columns), 1)
        self.bare = LEAST_INFLUENCE / floor
        """The share of the floor that is left without its margin."""

    def __call__(self, assign: Callable[[Points], Ints]) -> Floats:
        before, *after = assign(self._points).reshape(len(self.features) + 1, -1)
        shares: Floats = (np.mean(after != before, axis=1) + 1e-12) / (self._floors + 1e-12)
        return shares


class Raising:
    """A node for some rows, whose weights rise for the columns that fall short."""

    def __init__(self, problem: Problem, points: Points, features: Mask) -> None:
        self.problem, self.points, self.features = problem, points, features

    def raised(self, node: Node, shares: Floats) -> Floats:
        """At least a standard part of the whole, and then more the shorter a column falls."""
        standard = standardising_weights(self.points.shaped(node.shapes), node.p)
        says = np.divide(node.weights, standard, out=np.zeros(len(standard)), where=standard > 0)
        least = says.max() / 4 or 1
        for features, share in zip(self.features[shares < 1], shares[shares < 1], strict=True):
            says[features] = np.maximum(says[features] * np.clip(1.15 / share, 1.25, 2), least)
        weights = says * standard
        return weights / weights.sum() if weights.any() else node.weights

    def spread(self, shapes: Shapes, short: Mask) -> Shapes:
        """A skewed column moves only its tail, however great its weight, so it goes by rank."""
        shaping = self.problem.shaping
        wanted = self.features[short].any(axis=0)[: len(shaping.skews)] & (abs(shaping.skews) > 2)
        for feature in set(np.flatnonzero(wanted).tolist()) - {shape.feature for shape in shapes}:
            shapes = reshaped(shapes, feature, shaping.shape(feature, "rank"))
        return shapes

    def designs(self, k: int) -> Iterator[Node]:
        """Centres that are set high or low at random in each of the columns, so that every border
        leans on about half of them or more."""
        used, p = self.features.any(axis=0), self.problem.options.fitted_p
        shapes = self.problem.shaping.all_as("rank", used)
        points, rng = self.points.shaped(shapes), np.random.default_rng(0)
        weights = standardising_weights(points, p) * used
        for _ in range(DESIGNS if weights.any() else 0):
            centres = np.zeros((k, points.centre_width), np.float32)
            for feature in np.flatnonzero(used).tolist():
                _set_apart(centres, points, feature, rng)
            yield Node.of(weights / weights.sum(), centres, p, shapes)


def _set_apart(centres: Floats32, points: Points, feature: int, rng: np.random.Generator) -> None:
    places, count = rng.permutation(len(centres)), points.offsets[0]
    if feature < count:
        values = points.numbers[:, feature]
        centres[:, feature] = values.mean() + values.std() * (2 * places / places.max() - 1)
    else:
        sizes = np.bincount(points.codes[:, feature - count])
        common = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
        slots = points.offsets[feature - count] + common[places % len(common)]
        centres[np.arange(len(centres)), slots] = 1
