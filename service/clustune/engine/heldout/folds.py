"""One fold of a cross-validation: fit on its training rows, and score on the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

import numpy as np

from clustune.engine.base.arrays import Ints
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.columns import CategoryColumn, Column
from clustune.engine.base.options import Options
from clustune.engine.clusterers import GRAPH_CLUSTERERS, clusterer_for
from clustune.engine.kernels.distance import own_distances
from clustune.engine.kernels.kmeans import Fit, seed_centres
from clustune.engine.kernels.neighbours import nearest_rows
from clustune.engine.kernels.tree import walk
from clustune.engine.log import Answer
from clustune.engine.measures.rewards import InformationGain
from clustune.engine.orders.book import OrderBook
from clustune.engine.orders.enforcer import obeying
from clustune.engine.predict.classifiers import majority_classes
from clustune.engine.predict.model import Model
from clustune.engine.predict.prediction import Classifier, Predictor
from clustune.engine.problem import Problem

Measure = Literal["1nn", "ncc", "1nn_unrefined", "ncc_unrefined", "gain", "searched_gain"]
"""Accuracies on held-out rows, of the classifiers that `predict` uses and of the paper's; then the
information gain on held-out rows and on training rows."""

EQUAL_WEIGHT_STARTS = 5
SHUFFLES = 100


def stratified_folds(labels: Ints, folds: int, rng: np.random.Generator) -> Ints:
    """Each row's fold, dealt class by class. A row without a label is in none, -1."""
    known = rng.permutation(np.flatnonzero(labels >= 0))
    dealt = np.full(len(labels), -1, np.int32)
    dealt[known[np.argsort(labels[known], kind="stable")]] = np.arange(len(known)) % folds
    return dealt


@dataclass(frozen=True, eq=False)
class Fold:
    problem: Problem
    """Of the training rows alone, scaling included."""
    held_out: Sequence[Column]
    held_out_label: CategoryColumn
    orders: Sequence[Answer] = ()

    @classmethod
    def cut(cls, whole: Problem, dealt: Ints, fold: int, options: Options) -> Self:
        assert whole.label is not None
        kept, held = np.flatnonzero(dealt != fold), np.flatnonzero(dealt == fold)
        training = whole.on_rows(kept, options)
        return cls(training, [c.take(held) for c in whole.columns], whole.label.take(held))

    def under_equal_weights(self) -> Clustering:
        """What the clusterer gives without a label: the tightest of a few starts."""
        shapes, options = self.problem.shaping.first, self.problem.options
        points = self.problem.points.shaped(shapes)
        constraints = OrderBook(self.problem).fold(self.orders)[-1]
        weights = constraints.allowed / constraints.allowed.sum()
        rng, clusterer = np.random.default_rng(options.seed), clusterer_for(options)

        def error(fit: Fit) -> float:
            away = own_distances(points, weights, fit.centres, fit.assignments, options.search_p)
            return float(np.square(away).sum())

        count = 1 if options.clusterer in GRAPH_CLUSTERERS else EQUAL_WEIGHT_STARTS
        starts = [
            seed_centres(points, weights, self.problem.k, options.search_p, rng)
            for _ in range(count)
        ]
        centres, assignments, _ = min((clusterer(points, weights, s) for s in starts), key=error)
        ids = np.arange(len(centres), dtype=np.int32)
        found = Clustering(weights, centres, assignments, ids, 0, options.search_p, shapes)
        return obeying(self.problem, constraints, found)

    def gains(self, clustering: Clustering, model: Model) -> dict[Measure, float]:
        assert self.problem.labels is not None
        positions = model.assign(self.problem.space.encode(self.held_out))
        return {
            "gain": gain_above_chance(positions, clustering.k, self.held_out_label.codes),
            "searched_gain": InformationGain(self.problem.labels)(
                clustering.assignments, clustering.k
            ),
        }

    def scores(self, clustering: Clustering, refine: bool) -> dict[Measure, float]:
        problem, label, p = self.problem, self.held_out_label, clustering.p
        assert problem.labels is not None
        truth = np.array(label.levels, object)[label.codes]
        names = np.array(problem.definition.classes, object)
        points, known = problem.space.encode(self.held_out), np.flatnonzero(problem.labels >= 0)
        training, queries = (
            each.shaped(clustering.shapes) for each in (problem.points.take(known), points)
        )
        neighbours = nearest_rows(training, clustering.weights, queries, p)
        centres = walk(clustering.tree, points)
        by_row = float(np.mean(names[problem.labels[known[neighbours]]] == truth))
        by_centre = float(
            np.mean(names[majority_classes(clustering, problem.labels)[centres]] == truth)
        )
        scores: dict[Measure, float] = {"1nn": by_row, "ncc": by_centre}
        if refine:
            predictor = Predictor(problem, clustering)
            for classifier in get_args(Classifier):
                predicted = predictor.predict(self.held_out, classifier).labels
                scores[classifier] = float(np.mean(predicted == truth))
        scores |= {"1nn_unrefined": by_row, "ncc_unrefined": by_centre}
        return scores | self.gains(clustering, Model.of(problem, clustering, classify=False))


def gain_above_chance(assignments: Ints, k: int, labels: Ints) -> float:
    """On few rows even unrelated clusters have some gain. This is 0 for those, and at most 1."""
    gain, rng = InformationGain(labels), np.random.default_rng(0)
    chance = float(np.mean([gain(rng.permutation(assignments), k) for _ in range(SHUFFLES)]))
    return (gain(assignments, k) - chance) / (1 - chance) if chance < 1 - 1e-9 else 0.0
