"""What a wanted grouping says about the weights. Rows whose group is -1 say nothing."""

import numpy as np

from clustune.engine import lanes as v
from clustune.engine.arrays import Floats, Floats32, Ints
from clustune.engine.compiled import kernel
from clustune.engine.distance import column_gaps, gap_table, tile_distances
from clustune.engine.kmeans import cluster_means
from clustune.engine.lanes import LANES
from clustune.engine.points import Points


def cluster_variances(points: Points, groups: Ints, k: int) -> Floats:
    """[group, column]. A category's variance is half that of its indicator vector, as in the
    distance."""
    means, count = cluster_means(points, groups, k).astype(np.float64), points.numbers.shape[1]
    by_slot = means * (1 - means) / 2
    by_slot[:, :count] = _squared_deviations(points.numbers, groups, means)
    by_slot[:, :count] /= np.maximum(np.bincount(groups + 1, minlength=k + 1)[1:, None], 1)
    starts = np.concatenate([np.arange(count), points.offsets[:-1]])
    return np.add.reduceat(by_slot, starts, axis=1)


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


def label_slope(
    points: Points,
    weights: Floats,
    centres: Floats32,
    p: float,
    labels: Ints,
    counts: Floats,
    hardness: float,
) -> Floats:
    """The change of log-weights, at most 1, that raises the labels' likelihood fastest while the
    centres stay. `counts` holds each cluster's rows by label.

    A row belongs softly to every centre, by exp(−hardness × distance / mean nearest distance).
    """
    table = gap_table(centres, points.offsets, p)
    return _slope(*points.tiles, points.offsets, weights, table, p, labels, counts, hardness)


@kernel
def _slope(
    numbers: Floats32,
    codes: Ints,
    offsets: Ints,
    weights: Floats,
    table: Floats32,
    p: float,
    labels: Ints,
    counts: Floats,
    hardness: float,
) -> Floats:
    k, width = len(table), len(numbers) * LANES
    chances = np.empty(counts.shape, np.float32)
    for c in range(k):
        size = counts[c].sum() + 0.1 * counts.shape[1]
        for label in range(counts.shape[1]):
            chances[c, label] = (counts[c, label] + 0.1) / size
    apart, nearest = np.empty((k, width), np.float32), np.empty(width, np.float32)
    for tile in range(len(numbers)):
        least = v.splat(np.inf)
        for c in range(k):
            lanes = tile_distances(numbers, codes, offsets, weights, table, p, tile, c)
            v.store(apart, c * width + tile * LANES, lanes)
            least = v.where_less(lanes, least, lanes, least)
        v.store(nearest, tile * LANES, least)
    rate = v.splat(hardness / (nearest[: len(labels)].mean() + 1e-9) / np.log(2))
    slots, counted = np.zeros(width, np.int32), np.zeros(width, np.float32)
    for row in range(len(labels)):
        slots[row], counted[row] = max(labels[row], 0), labels[row] >= 0
    prior, joint = np.empty((k, LANES), np.float32), np.empty((k, LANES), np.float32)
    sums = np.zeros((len(weights), LANES), np.float32)
    for tile in range(len(numbers)):
        first = tile * LANES
        priors, joints = v.splat(0), v.splat(0)
        for c in range(k):
            excess = v.gap(v.load(apart, c * width + first), v.load(nearest, first))
            belongs = v.power(v.splat(0.5), v.multiply(rate, excess))
            fits = v.multiply(belongs, v.look_up(chances, c * chances.shape[1], slots, first))
            v.store(prior, c * LANES, belongs)
            v.store(joint, c * LANES, fits)
            priors, joints = v.add(priors, belongs), v.add(joints, fits)
        per_prior = v.divide(v.load(counted, first), priors)
        per_joint = v.divide(v.multiply(v.load(counted, first), v.splat(-1)), joints)
        for c in range(k):
            # Prior less posterior membership: positive where the row should be farther away.
            push = v.multiply(v.load(prior, c * LANES), per_prior)
            push = v.multiply_add(v.load(joint, c * LANES), per_joint, push)
            for j in range(len(weights)):
                gaps = column_gaps(numbers, codes, offsets, table, tile, c, j)
                terms = gaps if p < 1.5 else v.multiply(gaps, gaps)
                v.store(sums, j * LANES, v.multiply_add(push, terms, v.load(sums, j * LANES)))
    # Between the plain gradient, which lets light columns run away, and that of the log-weights,
    # which would never bring them back.
    slope, steepest = np.empty(len(weights)), 1e-12
    for j in range(len(weights)):
        slope[j] = np.sqrt(weights[j]) * sums[j].sum()
        steepest = max(steepest, abs(slope[j]))
    for j in range(len(weights)):
        slope[j] /= steepest
    return slope
