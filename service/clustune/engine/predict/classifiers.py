"""The paper's two classifiers, made from a clustering of labelled rows.

A search fits its weights closely to one partition of the training rows, and its centres are means
that take no notice of class borders. Both classifiers therefore start from the clustering and are
refined.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints, Mask, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.compiled import inlined, kernel
from clustune.engine.kernels.assignment import assign
from clustune.engine.kernels.distance import distances
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.kernels.neighbours import nearest_rows
from clustune.engine.kernels.points import Points
from clustune.engine.measures.rewards import contingency
from clustune.engine.measures.validity import feature_totals, slot_weights

SHRINKAGE = 0.5
STEPS = 60
HARDNESS = 8.0
"""How fast a centre's claim on a row fades, in mean distances to the nearest centre."""
CENTRE_RATE = 0.01
WEIGHT_RATE = 0.02
LABEL_NOISE = 0.3
"""Added to the chance of a row's own class, so that a hopeless row pulls at nothing."""
SOFT_GAP = 0.05
BATCH_ROWS = 2_000
BATCH_TERMS = 30_000_000
FEWEST_BATCH_ROWS = 32
MOST_REFINED_PLACES = 2_000_000
USUAL_LEVELS = 8
NEIGHBOURS_ASKED = 4


class Representatives(NamedTuple):
    """A row gets the class of the nearest centre under the weights."""

    weights: Floats
    centres: Floats32
    classes: Ints

    def classify(self, points: Points, p: float) -> Ints:
        return self.classes[assign(points, self.weights, self.centres, p)]


def majority_classes(clustering: Clustering, labels: Ints) -> Ints:
    """Each cluster's commonest class. Ties go to the class that is commoner in the table."""
    counts = contingency(clustering.assignments, clustering.k, labels, int(labels.max()) + 1)
    classes: Ints = (counts + counts.sum(axis=0) / (counts.sum() + 1)).argmax(axis=1)
    return classes.astype(np.int32)


def representatives(
    points: Points, labels: Ints, clustering: Clustering, p: float
) -> Representatives:
    """The clustering's centres, refined unless that gets more of the training rows wrong."""
    classes, count = majority_classes(clustering, labels), int(labels.max()) + 1
    plain = Representatives(clustering.weights, clustering.centres, classes)
    outvoted = np.setdiff1d(np.arange(count, dtype=np.int32), classes)
    allowed = plain.weights > 0  # a column that was left out stays out
    start = Representatives(
        (1 - SHRINKAGE) * plain.weights + SHRINKAGE * allowed / allowed.sum(),
        np.vstack([plain.centres, cluster_means(points, labels, count)[outvoted]]),
        np.concatenate([classes, outvoted]),
    )
    batch = min(BATCH_ROWS, BATCH_TERMS // (len(start.centres) * points.feature_count))
    if batch < FEWEST_BATCH_ROWS or start.centres.size > MOST_REFINED_PLACES:
        return plain
    refined = _quantize(points, labels, start, p, batch)
    return max(refined, plain, key=lambda each: int(np.sum(each.classify(points, p) == labels)))


def _quantize(
    points: Points, labels: Ints, start: Representatives, p: float, batch: int
) -> Representatives:
    """Soft learning vector quantization: each row belongs to every centre by exp(−distance), and
    centres and log-weights climb the likelihood of the rows' own classes."""
    weights, centres, classes = start.weights, start.centres.copy(), start.classes
    known, rng, offsets = np.flatnonzero(labels >= 0), np.random.default_rng(0), points.offsets
    # Most places of a category with many levels have no slope, and must not pass for calm ones.
    places = len(centres) * int(offsets[0] + np.minimum(np.diff(offsets), USUAL_LEVELS).sum())
    centre_steps, weight_steps = _Adam(CENTRE_RATE, places), _Adam(WEIGHT_RATE, len(weights))
    rate = 0.0
    for step in range(STEPS):
        if step == 0 or len(known) > batch:
            rows = rng.choice(known, batch, replace=False) if len(known) > batch else known
            cells = points.take(rows)
            is_own = classes[:, None] == labels[rows]
        away = distances(cells, weights, centres, p)
        nearest = away.min(axis=0)
        rate = rate or HARDNESS / max(float(nearest.mean()), 1e-6)
        belongs = np.exp(np.maximum((nearest - away) * rate, -40))
        belongs /= belongs.sum(axis=0)
        chance = (belongs * is_own).sum(axis=0)
        pulls = belongs * (is_own - chance) / (chance + LABEL_NOISE)
        slots = cells.codes + offsets[:-1]
        centre_slope, slot_slope = _slopes(cells.numbers, slots, centres, away, pulls, float(p))
        by_slot = (slot_weights(offsets, weights) * rate).astype(np.float32)
        weight_slope = feature_totals(offsets, slot_slope * by_slot)
        centres -= centre_steps(centre_slope * by_slot)
        centres[:, offsets[0] :] = centres[:, offsets[0] :].clip(0, 1)
        weights = weights * np.exp(-weight_steps(weight_slope - weights * weight_slope.sum()))
        weights /= weights.sum()
    return Representatives(weights, centres, classes)


@kernel
def _slopes(
    numbers: Floats32, slots: Ints, centres: Floats32, away: Floats32, pulls: Floats32, p: float
) -> tuple[Floats32, Floats32]:
    """Of Σ pull × distance, by each centre's places and by each place's log-weight, both still to
    be multiplied by that weight. `slots` are the places of the rows' levels."""
    by_centre = np.zeros(centres.shape, np.float32)
    by_slot = np.zeros(centres.shape[1], np.float32)
    count = numbers.shape[1]
    for at, centre in enumerate(centres):
        # Rows without a level all have the same gap in its place, so they are taken together,
        # as if they lay where the nearest does and pulled that much less.
        nearest, every, having = away[at].min() + 1e-9, 0.0, np.zeros(len(centre))
        for row in range(len(numbers)):
            pull, length = pulls[at, row], away[at, row] + 1e-9
            if abs(pull) < 1e-3:
                continue
            for j in range(count):
                _add(by_centre, by_slot, at, j, centre[j] - numbers[row, j], pull, length, p)
            faded = pull if p == 1 else pull * (nearest / length) ** (p - 1)
            every += faded
            for slot in slots[row]:
                having[slot] += faded
                _add(by_centre, by_slot, at, slot, centre[slot] - np.float32(1), pull, length, p)
        for slot in range(count, len(centre)):
            lacking = np.float32(every - having[slot])
            _add(by_centre, by_slot, at, slot, centre[slot], lacking, nearest, p)
    return by_centre, by_slot


@inlined
def _add(
    by_centre: Floats32,
    by_slot: Floats32,
    centre: int,
    place: int,
    gap: Any,
    pull: Any,
    length: float,
    p: float,
) -> None:
    if p == 1:
        one = np.float32(1)
        by_centre[centre, place] += pull * min(max(gap * np.float32(1 / SOFT_GAP), -one), one)
        by_slot[place] += pull * abs(gap)
    else:
        ratio = abs(gap) / length
        share = pull * (ratio if p == 2 else min(ratio ** (p - 1), 1e6))
        by_centre[centre, place] += share * np.sign(gap)
        by_slot[place] += share * abs(gap) / p


class _Adam:
    """Adam's steps, shrinking to nothing, with one scale for all so that noise stays small."""

    def __init__(self, rate: float, places: int) -> None:
        self.rate, self.places, self.steps, self.square = rate, places, 0, 0.0
        self.mean: Floats | float = 0.0

    def __call__(self, slope: Floats) -> Floats:
        self.steps += 1
        self.mean = 0.8 * self.mean + 0.2 * slope
        self.square = 0.95 * self.square + 0.05 * float(np.square(slope).sum()) / self.places
        scale = (1 - 0.8**self.steps) * (self.square / (1 - 0.95**self.steps) + 1e-8) ** 0.5
        return self.mean * float(self.rate * (1 - self.steps / (STEPS + 1)) / scale)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The 1-NN classifier, edited: a row that both the representatives and its own nearest
    neighbour put in another class speaks only for its exact copies.

    Only rows that a query meets are checked, since checking all would take time rows².
    """

    points: Points
    labels: Ints
    weights: Floats
    refined: Representatives
    p: float

    @classmethod
    def of(
        cls, points: Points, labels: Ints, searched: Floats, refined: Representatives, p: float
    ) -> Self:
        """Its weights are the mean of the search's and the representatives'."""
        if len(known := np.flatnonzero(labels >= 0)) < len(labels):
            points, labels = points.take(known), labels[known]
        return cls(points, labels, (searched + refined.weights) / 2, refined, p)

    def classify(self, queries: Points) -> Ints:
        """If the first few rows that a query meets are all doubted, the nearest stands."""
        nearest = self._nearest(queries)
        met = self.points.take(nearest)
        differs = (queries.numbers != met.numbers).any(1) | (queries.codes != met.codes).any(1)
        asking = np.flatnonzero(differs)
        asking = asking[self._doubted(nearest[asking])]
        passed = nearest[asking, None]
        while asking.size and passed.shape[1] < NEIGHBOURS_ASKED:
            following = self._nearest(queries.take(asking), passed)
            doubted = self._doubted(following)
            nearest[asking[~doubted]] = following[~doubted]
            asking, passed = asking[doubted], np.column_stack([passed, following])[doubted]
        return self.labels[nearest]

    def _nearest(self, queries: Points, excluded: Rows | None = None) -> Rows:
        return nearest_rows(self.points, self.weights, queries, self.p, excluded).astype(np.intp)

    def _doubted(self, rows: Rows) -> Mask:
        distinct, places = np.unique(rows, return_inverse=True)
        doubted: Mask = (
            self.refined.classify(self.points.take(distinct), self.p) != self.labels[distinct]
        )
        contested = distinct[doubted]
        theirs = self._nearest(self.points.take(contested), contested[:, None])
        doubted[doubted] = self.labels[theirs] != self.labels[contested]
        return doubted[places]
