"""The paper's two classifiers, made from a clustering of labelled rows."""

from typing import NamedTuple

import numpy as np

from clustune.engine.arrays import Floats, Floats32, Ints
from clustune.engine.clustering import Clustering
from clustune.engine.points import Points
from clustune.engine.rewards import contingency


class Representatives(NamedTuple):
    """A row gets the class of the nearest centre under the weights."""

    weights: Floats
    centres: Floats32
    classes: Ints


def majority_classes(clustering: Clustering, labels: Ints) -> Ints:
    """Each cluster's commonest class. Ties go to the class that is commoner in the table."""
    counts = contingency(clustering.assignments, clustering.k, labels, int(labels.max()) + 1)
    classes: Ints = (counts + counts.sum(axis=0) / (counts.sum() + 1)).argmax(axis=1)
    return classes.astype(np.int32)


def representatives(
    points: Points, labels: Ints, clustering: Clustering, p: float
) -> Representatives:
    classes = majority_classes(clustering, labels)
    return Representatives(clustering.weights, clustering.centres, classes)


def neighbour_weights(points: Points, labels: Ints, weights: Floats, p: float) -> Floats:
    return weights
