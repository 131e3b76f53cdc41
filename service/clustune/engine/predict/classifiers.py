"""The paper's two classifiers, made from a clustering of labelled rows.

A search fits its weights closely to one partition of the training rows, and its centres are means
that take no notice of class borders. Both classifiers therefore start from the clustering and are
refined.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints, Mask, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.kernels.assignment import assign
from clustune.engine.kernels.fitting import LOOSELY, fit_centres
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.kernels.neighbours import nearest_rows
from clustune.engine.kernels.points import Points
from clustune.engine.measures.rewards import contingency

SHRINKAGE = 0.5
STEPS = 60
BATCH_ROWS = 2_000
BATCH_TERMS = 30_000_000
FEWEST_BATCH_ROWS = 32
MOST_REFINED_PLACES = 2_000_000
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
    chances = np.eye(count)[start.classes]
    fitted = fit_centres(points, labels, start[:2], p, chances, STEPS, LOOSELY, batch)
    refined = Representatives(*fitted, start.classes)
    return max(refined, plain, key=lambda each: int(np.sum(each.classify(points, p) == labels)))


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
