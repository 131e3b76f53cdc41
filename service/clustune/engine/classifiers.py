"""The paper's two classifiers, made from a clustering of labelled rows.

A search fits its weights closely to one partition of the training rows, and its centres are means
that take no notice of class borders. Both classifiers therefore start from the clustering and are
refined.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from clustune.engine.arrays import Floats, Floats32, Ints, Mask, Rows
from clustune.engine.assignment import assign
from clustune.engine.clustering import Clustering
from clustune.engine.compiled import kernel
from clustune.engine.distance import distances
from clustune.engine.kmeans import cluster_means
from clustune.engine.neighbours import nearest_rows
from clustune.engine.points import Points
from clustune.engine.rewards import contingency
from clustune.engine.validity import feature_totals, slot_weights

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
EDITING_TERMS = 20_000_000_000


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
    if (batch := min(BATCH_ROWS, BATCH_TERMS // start.centres.size)) < FEWEST_BATCH_ROWS:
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
    centre_steps, weight_steps, rate = _Adam(CENTRE_RATE), _Adam(WEIGHT_RATE), 0.0
    for step in range(STEPS):
        if step == 0 or len(known) > batch:
            rows = rng.choice(known, batch, replace=False) if len(known) > batch else known
            cells = Points.of_numbers(points.as_centres(rows))
            is_own = classes[:, None] == labels[rows]
        by_slot = slot_weights(offsets, weights)
        away = distances(cells, by_slot, centres, p)
        nearest = away.min(axis=0)
        rate = rate or HARDNESS / max(float(nearest.mean()), 1e-6)
        belongs = np.exp(np.maximum((nearest - away) * rate, -40))
        belongs /= belongs.sum(axis=0)
        chance = (belongs * is_own).sum(axis=0)
        pulls = belongs * (is_own - chance) / (chance + LABEL_NOISE)
        centre_slope, slot_slope = _slopes(cells.numbers, centres, away, pulls, float(p))
        weight_slope = feature_totals(offsets, slot_slope * by_slot * rate)
        centres -= centre_steps(centre_slope * by_slot * rate)
        centres[:, offsets[0] :] = centres[:, offsets[0] :].clip(0, 1)
        weights = weights * np.exp(-weight_steps(weight_slope - weights * weight_slope.sum()))
        weights /= weights.sum()
    return Representatives(weights, centres, classes)


@kernel
def _slopes(
    cells: Floats32, centres: Floats32, away: Floats32, pulls: Floats32, p: float
) -> tuple[Floats32, Floats32]:
    """Of Σ pull × distance, by each centre's places and by each place's log-weight, both still to
    be multiplied by that weight."""
    by_centre = np.zeros(centres.shape, np.float32)
    by_slot = np.zeros(centres.shape[1], np.float32)
    one, steepness = np.float32(1), np.float32(1 / SOFT_GAP)
    for centre in range(len(centres)):
        for row in range(len(cells)):
            pull, length = pulls[centre, row], away[centre, row] + 1e-9
            if abs(pull) < 1e-3:
                continue
            if p == 1:
                for j in range(cells.shape[1]):
                    gap = centres[centre, j] - cells[row, j]
                    by_centre[centre, j] += pull * min(max(gap * steepness, -one), one)
                    by_slot[j] += pull * abs(gap)
                continue
            for j in range(cells.shape[1]):
                gap = centres[centre, j] - cells[row, j]
                ratio = abs(gap) / length
                share = pull * (ratio if p == 2 else min(ratio ** (p - 1), 1e6))
                by_centre[centre, j] += share * np.sign(gap)
                by_slot[j] += share * abs(gap) / p
    return by_centre, by_slot


class _Adam:
    """Adam's steps, shrinking to nothing, with one scale for all so that noise stays small."""

    def __init__(self, rate: float) -> None:
        self.rate, self.steps, self.square = rate, 0, 0.0
        self.mean: Floats = np.zeros(1)

    def __call__(self, slope: Floats) -> Floats:
        self.steps += 1
        self.mean = 0.8 * self.mean + 0.2 * slope
        self.square = 0.95 * self.square + 0.05 * float(np.square(slope).mean())
        scale = (1 - 0.8**self.steps) * (self.square / (1 - 0.95**self.steps) + 1e-8) ** 0.5
        return self.mean * float(self.rate * (1 - self.steps / (STEPS + 1)) / scale)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The 1-NN classifier, edited: a row that both the representatives and its own nearest
    neighbour put in another class speaks only for its exact copies."""

    points: Points
    labels: Ints
    weights: Floats
    p: float
    doubted: Mask

    @classmethod
    def of(
        cls, points: Points, labels: Ints, searched: Floats, refined: Representatives, p: float
    ) -> Self:
        """Its weights are the mean of the search's and the representatives'."""
        if len(known := np.flatnonzero(labels >= 0)) < len(labels):
            points, labels = points.take(known), labels[known]
        weights = (searched + refined.weights) / 2
        contested = np.flatnonzero(refined.classify(points, p) != labels)
        doubted = np.zeros(len(labels), bool)
        if len(contested) * len(points) * len(weights) <= EDITING_TERMS:
            nearest = nearest_rows(points, weights, points.take(contested), p, excluded=contested)
            doubted[contested] = labels[nearest] != labels[contested]
        return cls(points, labels, weights, p, doubted)

    def classify(self, queries: Points) -> Ints:
        points, weights = self.points, self.weights
        nearest = nearest_rows(points, weights, queries, self.p)
        unsure = np.flatnonzero(self.doubted[nearest])
        ours, theirs = queries.take(unsure), points.take(nearest[unsure].astype(np.intp))
        differs = (ours.numbers != theirs.numbers).any(1) | (ours.codes != theirs.codes).any(1)
        if (again := unsure[differs]).size:
            rows, trusted = self._trusted
            nearest[again] = rows[nearest_rows(trusted, weights, queries.take(again), self.p)]
        return self.labels[nearest]

    @cached_property
    def _trusted(self) -> tuple[Rows, Points]:
        rows = np.flatnonzero(~self.doubted)
        return rows, self.points.take(rows)
