"""What needs the training rows as well as the model: the 1-NN classifier and ranking."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from clustune.engine.base.clustering import Clustering
from clustune.engine.base.columns import Column
from clustune.engine.kernels.neighbours import pair_cost, row_distances
from clustune.engine.predict.checks import Usual
from clustune.engine.predict.classifiers import Neighbours, Representatives
from clustune.engine.predict.model import Model, Prediction
from clustune.engine.problem import Problem
from clustune.errors import InvalidInputError

Classifier = Literal["ncc", "1nn"]

MOST_NEIGHBOUR_TERMS = 500_000_000_000
"""New rows × labelled rows × the cost of a distance, in one 1-NN request."""


class Predictor:
    """Worth keeping: the model and the 1-NN classifier are each built on first use."""

    def __init__(self, problem: Problem, clustering: Clustering) -> None:
        self.problem, self.clustering = problem, clustering

    @cached_property
    def model(self) -> Model:
        model = Model.of(self.problem, self.clustering)
        needed = set(model.needed)
        usual = {each.name: Usual.of(each) for each in self.problem.columns if each.name in needed}
        return model.model_copy(update={"usual": usual})

    def predict(self, columns: Sequence[Column], classifier: Classifier = "ncc") -> Prediction:
        """The classifier decides only the labels, so without classes it makes no difference."""
        if classifier == "ncc" or not self.problem.definition.classes:
            return self.model.predict(columns)
        known = self._neighbours.points
        most = MOST_NEIGHBOUR_TERMS // (len(known) * pair_cost(known, self.clustering.p))
        if len(columns[0]) > most:
            raise InvalidInputError(
                f"1nn compares each new row with all {len(known):,} labelled rows, so it takes "
                f"at most {most:,} rows at a time. Send fewer, or use ncc."
            )
        points = self.problem.space.encode(columns)
        labels = np.array(self.problem.definition.classes, object)[
            self._neighbours.classify(points.shaped(self.clustering.shapes))
        ]
        return replace(self.model.predict_encoded(columns, points), labels=labels)

    @cached_property
    def _neighbours(self) -> Neighbours:
        problem, classifier = self.problem, self.model.classifier
        assert problem.labels is not None
        assert classifier is not None
        classes = [problem.definition.classes.index(name) for name in classifier.classes]
        refined = Representatives(*classifier.arrays, np.array(classes, np.int32))
        found, points = self.clustering, problem.points.shaped(self.clustering.shapes)
        return Neighbours.of(points, problem.labels, found.weights, refined, found.p)


@dataclass(frozen=True)
class Ranking:
    """Nearest first. Rows are numbered from 0."""

    rows: list[int]
    distances: list[float]


def rank_rows(
    problem: Problem,
    query: Sequence[Column],
    learned: Clustering | None = None,
    limit: int = 10,
    scaled: bool = True,
    p: float | None = None,
) -> Ranking:
    """The table's rows by distance to the one row of `query`. The distance is that of the
    clustering `learned`, or has equal weights.

    Unless `scaled`, numbers stay in the user's units and the weights average 1, so that equal
    weights give the textbook Minkowski distance.
    """
    if len(query[0]) != 1:
        raise InvalidInputError(f"The query has {len(query[0]):,} rows. Send exactly one.")
    space, count = problem.space, len(problem.space.names)
    weights, shapes = (
        (learned.weights, learned.shapes) if learned else (np.full(count, 1 / count), ())
    )
    p = p or (learned.p if learned else problem.options.search_p)
    if scaled:
        points, target = problem.points.shaped(shapes), space.encode(query).shaped(shapes)
    else:
        points, target = space.encode_around(query, problem.columns)
        weights = weights * count
    away = row_distances(points, weights, target, p)[0]
    last = min(limit, len(away)) - 1
    near = np.flatnonzero(away <= np.partition(away, last)[last])
    rows = near[np.argsort(away[near], kind="stable")[:limit]]
    return Ranking(rows.tolist(), away[rows].tolist())
