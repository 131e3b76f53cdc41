"""Chooses columns, shapes and rough weights, by how well the classes' means tell the classes."""

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints, Mask
from clustune.engine.base.compiled import kernel
from clustune.engine.base.nodes import Node
from clustune.engine.base.options import CurveKind
from clustune.engine.encoding.shaping import Shaping
from clustune.engine.kernels.distance import distances
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.kernels.points import Points
from clustune.engine.measures.variances import column_variances, standardising_weights

SCALES: tuple[CurveKind | None, ...] = (None, "log", "rank")
MOST_FEATURES = 32
SAYS = np.array([1, 1 / 3, 3])
"""Times the weight that standardises a column. The plain one comes first, and wins a tie."""
SWEEPS = 4
PRICE_IN_ROWS = 1.5
"""A column must put this many more rows right to be used."""
BLUR = 0.1
"""Of a typical margin. A row nearer than this to a border counts as partly astray."""


def nearest_means(shaping: Shaping, points: Points, labels: Ints, allowed: Mask, p: float) -> Node:
    """One centre for each class. From each scale in turn, every column takes the scale and the
    weight, or none, that is best beside the others."""
    k, count = int(labels.max()) + 1, points.offsets[0]
    between, total = column_variances(points, labels)
    told = np.where(allowed & points.leads & (total > 1e-12), between / total.clip(1e-12), -1)
    ranked = np.argsort(-told, kind="stable")[:MOST_FEATURES]
    features = np.isin(
        np.arange(len(told)), ranked[told[ranked] >= 0] if told.max() >= 0 else ranked[:1]
    )
    places, features = np.flatnonzero(features), points.pooled(features) > 0
    shapes = [shaping.all_as(scale, features) for scale in SCALES]
    standard, terms = [], []
    for own in (points.select(features, each) for each in shapes):
        standard.append(standardising_weights(own, p)[own.leads])
        means = cluster_means(own, labels, k)
        alone = own.pooled(np.eye(own.feature_count)[own.leads])
        gaps = np.array([distances(own, weights, means, p) for weights in alone])
        terms.append(gaps ** np.float32(min(p, 2)) * standard[-1][:, None, None].astype(np.float32))
    leading = told[places] >= told.max() / 2
    descents = [_descend(np.array(terms), labels, scale, leading) for scale in range(len(SCALES))]
    _, scales, says = min(descents, key=lambda each: each[0])

    weights = np.zeros(len(features))
    weights[places] = says * np.array(standard)[scales, np.arange(len(places))] + 1e-12 * (says > 0)
    chosen = [
        shaping.shape(feature, SCALES[scale])
        for feature, scale in zip(places.tolist(), scales.tolist(), strict=True)
        if feature < count and weights[feature]
    ]
    own_shapes = tuple(filter(None, chosen))
    centres = cluster_means(points.shaped(own_shapes), labels, k)
    return Node.of(points.tied(weights / weights.sum()), centres, p, own_shapes)


@kernel
def _descend(
    terms: Floats32, labels: Ints, first_scale: int, first: Mask
) -> tuple[float, Ints, Floats]:
    """`terms` are [scale, column, class, row]. Gives the cost, and each column's scale and say."""
    scale_count, columns, k, rows = terms.shape
    scales, says = np.full(columns, first_scale, np.int32), first.astype(np.float64)
    apart, least = np.zeros((k, rows), np.float32), np.inf
    for column in range(columns):
        _add(apart, terms[first_scale, column], says[column])
    for _ in range(SWEEPS):
        changed = False
        for column in range(columns):
            was = scales[column], says[column]
            _add(apart, terms[scales[column], column], -says[column])
            says[column], least = 0, np.inf
            others = np.count_nonzero(says)
            if others:
                least = _astray(apart, terms[0, column], 0, labels) + others * PRICE_IN_ROWS
            for option in range(scale_count * len(SAYS)):
                scale, say = (first_scale + option) % scale_count, SAYS[option // scale_count]
                price = others + 1 + (scale != first_scale) / 2 + (say != 1) / 2
                cost = _astray(apart, terms[scale, column], say, labels) + price * PRICE_IN_ROWS
                if cost < least:
                    least, scales[column], says[column] = cost, scale, say
            _add(apart, terms[scales[column], column], says[column])
            changed |= says[column] != was[1] or (says[column] > 0 and scales[column] != was[0])
        if not changed:
            break
    return least, scales, says


@kernel
def _add(apart: Floats32, terms: Floats32, say: float) -> None:
    for c in range(len(apart)):
        for row in range(apart.shape[1]):
            apart[c, row] += np.float32(say) * terms[c, row]


@kernel
def _astray(apart: Floats32, terms: Floats32, say: float, labels: Ints) -> float:
    """A soft count of the rows that are nearer to another class's mean."""
    far, rows = np.float32(1e30), len(labels)
    own, other = np.zeros(rows, np.float32), np.full(rows, far)
    for c in range(len(apart)):
        for row in range(rows):
            away = apart[c, row] + np.float32(say) * terms[c, row]
            own[row] += away if labels[row] == c else np.float32(0)
            other[row] = min(other[row], far if labels[row] == c else away)
    typical = astray = 0.0
    for row in range(rows):
        typical += abs(own[row] - other[row])
    slope = np.float32(rows / (2 * BLUR * typical + 1e-9))
    for row in range(rows):
        astray += min(max(np.float32(0.5) + slope * (own[row] - other[row]), 0), 1)
    return astray
