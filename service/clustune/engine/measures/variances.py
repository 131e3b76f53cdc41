"""How much of each column a grouping explains. Rows whose group is -1 say nothing."""

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.compiled import kernel
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.kernels.points import Points


def cluster_variances(points: Points, groups: Ints, k: int) -> Floats:
    """[group, column]. A category's variance is half that of its indicator vector, as in the
    distance. Each coordinate of a block has that of the whole block."""
    means, count = cluster_means(points, groups, k).astype(np.float64), points.numbers.shape[1]
    by_slot = means * (1 - means) / 2
    by_slot[:, :count] = _squared_deviations(points.numbers, groups, means)
    by_slot[:, :count] /= np.maximum(np.bincount(groups + 1, minlength=k + 1)[1:, None], 1)
    starts = np.concatenate([np.arange(count), points.offsets[:-1]])
    return points.pooled(np.add.reduceat(by_slot, starts, axis=1))


@kernel
def _squared_deviations(numbers: Floats32, groups: Ints, means: Floats) -> Floats:
    totals = np.zeros((len(means), numbers.shape[1]))
    for row in range(len(groups)):
        if groups[row] >= 0:
            for j in range(numbers.shape[1]):
                totals[groups[row], j] += (numbers[row, j] - means[groups[row], j]) ** 2
    return totals


def column_variances(points: Points, groups: Ints) -> tuple[Floats, Floats]:
    """Each column's variance between the groups, and in all."""
    sizes = np.bincount(groups + 1)[1:]
    within = sizes / sizes.sum() @ cluster_variances(points, groups, len(sizes))
    total = cluster_variances(points, np.minimum(groups, 0), 1)[0]
    return total - within, total


def standardising_weights(points: Points, p: float) -> Floats:
    """Weights that give every column the same say, and a constant one none."""
    variances = cluster_variances(points, np.zeros(len(points), np.int32), 1)[0]
    return np.where(variances > 1e-12, variances.clip(1e-12) ** (-min(p, 2) / 2), 0)


def explaining_weights(between: Floats, total: Floats, sharpness: float, p: float) -> Floats:
    """Weights that follow the share of each column's variance that a grouping explains.

    Dividing by the spread within groups gives columns with equal shares an equal say.
    """
    total = np.maximum(total, 1e-9)
    share = np.clip(between / total, 0, 0.99)
    spread = np.sqrt(total * (1 - share))
    weights = (share / (share.max() + 1e-9) + 1e-3) ** sharpness / spread ** min(p, 2)
    weights[total <= 1e-9] = 1e-9
    normalised: Floats = weights / weights.sum()
    return normalised
