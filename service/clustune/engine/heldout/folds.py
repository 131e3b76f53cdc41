"""One fold of a cross-validation: fit on its training rows, and score on the rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

import numpy as np

from clustune.engine.base.arrays import Floats, Ints
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.columns import CategoryColumn, Column, NumberColumn
from clustune.engine.base.options import Options
from clustune.engine.clusterers import GRAPH_CLUSTERERS, clusterer_for
from clustune.engine.encoding.features import NumberFeature
from clustune.engine.kernels.distance import own_distances
from clustune.engine.kernels.kmeans import Fit, seed_centres
from clustune.engine.kernels.neighbours import nearest_rows
from clustune.engine.kernels.tree import walk
from clustune.engine.log import Answer
from clustune.engine.measures.rewards import contingency, label_reward
from clustune.engine.orders.book import OrderBook
from clustune.engine.orders.enforcer import obeying
from clustune.engine.predict.classifiers import majority_classes
from clustune.engine.predict.model import Model
from clustune.engine.predict.prediction import Classifier, Predictor
from clustune.engine.problem import Problem

Measure = Literal[
    "1nn",
    "ncc",
    "1nn_unrefined",
    "ncc_unrefined",
    "gain",
    "searched_gain",
    "r2",
    "auc",
    "calibration_error",
]
"""Accuracies on held-out rows, of the classifiers that `predict` uses and of the paper's; then the
information gain on held-out rows and on training rows; then scores of what a cluster says of
the label."""
OF_CLASSES: tuple[Measure, ...] = (
    "1nn",
    "ncc",
    "1nn_unrefined",
    "ncc_unrefined",
    "gain",
    "searched_gain",
)
OF_A_NUMBER: tuple[Measure, ...] = ("r2", "gain", "searched_gain")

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
    held_out_label: Column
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
        problem, label, k = self.problem, self.held_out_label, clustering.k
        positions = model.assign(problem.space.encode(self.held_out))
        scores: dict[Measure, float] = {
            "searched_gain": label_reward(problem.wanted)(clustering.assignments, k)
        }
        if isinstance(label, NumberColumn):
            assert isinstance(problem.label, NumberColumn)
            scale = NumberFeature.fit(problem.label).scale
            values = scale(label.values).astype(np.float64)
            known, groups = ~np.isnan(problem.wanted), clustering.assignments
            sizes = np.bincount(groups[known], minlength=k)
            means = np.bincount(groups[known], problem.wanted[known], k) / sizes.clip(1)
            errors = values - np.where(sizes > 0, means, np.nanmean(problem.wanted))[positions]
            r2 = 1 - float(np.square(errors).mean() / (values.var() or 1))
            return scores | {"gain": gain_above_chance(positions, k, values), "r2": r2}
        assert isinstance(label, CategoryColumn)
        counts = contingency(positions, k, label.codes, len(label.levels))
        chances = np.array(
            [[own.get(level, 0) for level in label.levels] for own in model.probabilities]
        )
        scores["gain"] = gain_above_chance(positions, k, label.codes)
        scores["calibration_error"] = calibration_error(counts, chances)
        if len(problem.definition.classes) == 2:
            case = label.levels.index(problem.definition.classes[problem.case])
            scores["auc"] = auc(
                counts[:, case], counts.sum(axis=1) - counts[:, case], chances[:, case]
            )
        return scores

    def scores(self, clustering: Clustering, refine: bool) -> dict[Measure, float]:
        problem, label, p = self.problem, self.held_out_label, clustering.p
        if isinstance(label, NumberColumn):
            return self.gains(clustering, Model.of(problem, clustering, classify=False))
        assert isinstance(label, CategoryColumn)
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


def gain_above_chance(assignments: Ints, k: int, label: Ints | Floats) -> float:
    """On few rows even unrelated clusters have some gain. This is 0 for those, and at most 1."""
    gain, rng = label_reward(label), np.random.default_rng(0)
    chance = float(np.mean([gain(rng.permutation(assignments), k) for _ in range(SHUFFLES)]))
    return (gain(assignments, k) - chance) / (1 - chance) if chance < 1 - 1e-9 else 0.0


def auc(cases: Floats, others: Floats, scores: Floats) -> float:
    """From each cluster's held-out cases and other rows, and its score."""
    wins = (np.sign(scores[:, None] - scores) + 1) / 2
    return float(cases @ wins @ others / pairs) if (pairs := cases.sum() * others.sum()) else 0.5


def calibration_error(counts: Floats, chances: Floats) -> float:
    """The root mean square gap between a cluster's rates and its chances, [cluster, class], less
    the gap that sampling alone would leave."""
    sizes = counts.sum(axis=1, keepdims=True)
    rates = counts / sizes.clip(1)
    squares = np.square(rates - chances) - rates * (1 - rates) / (sizes - 1).clip(1)
    return float(np.sqrt(max((sizes * squares).sum() / (2 * sizes.sum()), 0)))
