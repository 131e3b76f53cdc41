"""What a strategy knows of the problem that it searches."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.shapes import Shapes
from clustune.engine.clusterers.guided_kmeans import guide
from clustune.engine.encoding.shaping import Shaping
from clustune.engine.kernels.kmeans import seed_centres
from clustune.engine.kernels.points import Points
from clustune.engine.measures.rewards import contingency
from clustune.engine.search.states import Move, State

SHAPED_CELLS = 4_000_000
"""Of shaped copies of the points that are kept."""


@dataclass(eq=False)
class Task:
    points: Points
    k: int
    p: float
    labels: Ints | None = None
    """A grouping to guide towards, with -1 where it says nothing."""
    shaping: Shaping | None = None
    """Without it, the search changes no shape."""

    def on(self, shapes: Shapes) -> Task:
        """The same task among shaped points."""
        return self._shaped(shapes) if shapes else self

    @cached_property
    def _shaped(self) -> Callable[[Shapes], Task]:
        points, own = self.points, (self.k, self.p, self.labels, self.shaping)
        column = cache(lambda shape: shape(points.numbers[:, shape.feature]))

        @lru_cache(int(np.clip(SHAPED_CELLS // max(points.numbers.size, 1), 6, 64)))
        def shaped(shapes: Shapes) -> Task:
            numbers = points.numbers.copy()
            for shape in shapes:
                numbers[:, shape.feature] = (
                    shape(numbers[:, shape.feature]) if shape.kind == "step" else column(shape)
                )
            return Task(replace(points, numbers=numbers), *own)

        return shaped

    @property
    def equal_weights(self) -> Floats:
        return np.full(self.points.feature_count, 1 / self.points.feature_count)

    @property
    def terms(self) -> int:
        """The work of one pass over the rows."""
        return len(self.points) * self.points.feature_count * self.k

    def class_counts(self, assignments: Ints, k: int) -> Floats:
        """[cluster, label]: the rows that have both."""
        assert self.labels is not None
        return contingency(assignments, k, self.labels, int(self.labels.max()) + 1)

    def majority_rows(self, state: State, counts: Floats) -> Ints:
        """The state's assignments, with -1 for rows outside their cluster's majority class."""
        in_majority = counts.argmax(axis=1)[state.assignments] == self.labels
        return np.where(in_majority, state.assignments, np.int32(-1))

    def starting_point(self, move: Move) -> tuple[Floats, Floats32]:
        """The weights and centres that the move hands to the clusterer."""
        weights = self.points.tied(move.weights)
        if move.guidance is None or self.labels is None:
            return weights, move.centres
        weights, centres = guide(
            self.on(move.shapes).points,
            self.labels,
            weights,
            move.centres,
            self.p,
            move.guidance,
        )
        return self.points.tied(weights), centres

    def random_start(self, weights: Floats, rng: np.random.Generator, k: int | None = None) -> Move:
        return Move(weights, seed_centres(self.points, weights, k or self.k, self.p, rng))
