"""What a strategy knows of the problem that it searches."""

from dataclasses import dataclass

import numpy as np

from clustune.engine.arrays import Floats, Ints
from clustune.engine.kmeans import seed_centres
from clustune.engine.points import Points
from clustune.engine.states import Move


@dataclass(eq=False)
class Task:
    points: Points
    k: int
    p: float
    labels: Ints | None = None
    """A grouping to steer towards, with -1 where it says nothing."""

    @property
    def equal_weights(self) -> Floats:
        return np.full(self.points.feature_count, 1 / self.points.feature_count)

    def random_start(self, weights: Floats, rng: np.random.Generator, k: int | None = None) -> Move:
        return Move(weights, seed_centres(self.points, weights, k or self.k, self.p, rng))
