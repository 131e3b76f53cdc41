"""The bounded sample of rows on which groupings are imagined and compared."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints, Rows
from clustune.engine.base.breathing import breathe
from clustune.engine.base.clustering import Clustering
from clustune.engine.by_feedback.dependence import Dependence
from clustune.engine.by_feedback.natural.mixtures import MOST_GROUPS
from clustune.engine.by_feedback.similarity import Groups, Partitions
from clustune.engine.clusterers import GRAPH_CLUSTERERS
from clustune.engine.kernels.distance import distances
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.log import Answer
from clustune.engine.measures.rewards import Reward, label_reward
from clustune.engine.measures.validity import LARGEST_CHOSEN_K
from clustune.engine.measures.variances import column_variances, explaining_weights
from clustune.engine.problem import Problem

ROWS = 1_024
ROWS_PER_CLUSTER = 6
FAR_ROWS = 48
FULL_EFFORT_TERMS = 300_000
"""Rows × columns × clusters, above which fewer groupings are tried so that the wait stays short."""


class Known(NamedTuple):
    """A clustering of the whole table, of which only the sample's rows are held."""

    partition: Partitions
    ids: Ints
    whole: Callable[[], Clustering]

    @property
    def k(self) -> int:
        return len(self.ids)


class Sample:
    def __init__(self, problem: Problem, rows: Rows, asked_k: int | None = None) -> None:
        self.problem, self.rows, self.asked_k = problem, rows, asked_k
        self.unshaped, self.shapes = problem.points.take(rows), problem.shaping.first
        self.points = self.unshaped.shaped(self.shapes)
        """Under the shapes that were fixed at set-up."""
        self.options, self.k, self.p = (
            problem.options,
            asked_k or problem.k,
            problem.options.search_p,
        )
        self._shown: WeakKeyDictionary[Clustering, Partitions] = WeakKeyDictionary()
        self._answered: dict[tuple[int, str], tuple[Partitions, Ints]] = {}
        self.by_centres = self.options.clusterer == "kmeans"
        """Whether any centres make a clustering, rather than only the clusterer's own runs."""
        self.takes_mixtures = self.by_centres and self.k <= MOST_GROUPS
        self.k_is_open = not asked_k and problem.definition.k_source in ("silhouette", "graph")
        largest = min(max(self.k + 2, 6), LARGEST_CHOSEN_K) if self.k_is_open else self.k
        self.ks = range(2 if self.k_is_open else self.k, max(largest, self.k) + 1)
        # A graph clusterer measures every pair of rows, at about the cost of n / 16 centres.
        reach = len(rows) / 16 if self.options.clusterer in GRAPH_CLUSTERERS else self.ks[-1]
        terms = len(rows) * (self.points.feature_count + self.points.centre_width / 64) * reach
        self.effort = min(FULL_EFFORT_TERMS / terms, 1.0)

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def dependence(self) -> Dependence:
        return Dependence(self.points)

    @cached_property
    def spreads(self) -> Floats:
        """Each column's standard deviation, or infinity if it has none."""
        variances = column_variances(self.points, np.zeros(len(self), np.int32))[1]
        return np.where(variances > 1e-10, np.sqrt(variances.clip(0)), np.inf)

    def scaled(self, count: float, least: int = 1) -> int:
        return max(round(count * self.effort), least)

    def partitions(self, partitions: list[Ints] | Groups) -> Partitions:
        return Partitions.of(partitions, len(self))

    def partition_of(self, clustering: Clustering) -> Partitions:
        """Of a clustering of the whole table."""
        if clustering not in self._shown:
            self._shown[clustering] = self.partitions([clustering.assignments[self.rows]])
        return self._shown[clustering]

    def known(self, clustering: Clustering) -> Known:
        return Known(self.partition_of(clustering), clustering.ids, lambda: clustering)

    def shown(self, answer: Answer, clustering_id: str) -> Known:
        """It is read from the answer once, so that a long log's are never all in memory."""
        whole = partial(answer.shown.__getitem__, clustering_id)
        if (key := (answer.digest, clustering_id)) not in self._answered:
            breathe()
            clustering = whole()
            self._answered[key] = self.partition_of(clustering), clustering.ids
        return Known(*self._answered[key], whole)

    def all_shown(self, log: Iterable[Answer]) -> list[Known]:
        return [self.shown(answer, its_id) for answer in log for its_id in answer.shown]

    def partitions_of(self, known: Iterable[Known]) -> Partitions:
        return self.partitions([each.partition.groups[0] for each in known])

    @cached_property
    def label_reward(self) -> Reward | None:
        labels = self.problem.labels
        if labels is None or labels[self.rows].max() < 0:
            return None
        return label_reward(self.problem.wanted[self.rows], self.k)

    @cached_property
    def middle(self) -> Floats32:
        return cluster_means(self.unshaped, np.zeros(len(self), np.int32), 1)

    def means(self, groups: Ints) -> Floats32:
        return cluster_means(self.points, groups, int(groups.max()) + 1)

    def explaining(self, groups: Ints, sharpness: float = 1) -> Floats:
        return explaining_weights(*column_variances(self.points, groups), sharpness, self.p)


def choose_rows(problem: Problem, asked_k: int | None = None) -> Rows:
    """Random rows, and those far from all of them, so that a tiny distant cluster is kept."""
    points, size = problem.points, max(ROWS, ROWS_PER_CLUSTER * (asked_k or problem.k))
    if len(points) <= size or problem.options.clusterer in GRAPH_CLUSTERERS:
        return np.arange(len(points))
    drawn = np.random.default_rng(problem.options.seed).choice(len(points), size, replace=False)
    equal = np.full(points.feature_count, 1 / points.feature_count)
    away = distances(points, equal, points.as_centres(drawn[:16]), 2).min(axis=0)
    far = [_beyond(away, 1.2 * float(np.quantile(away[drawn], 0.99)), FAR_ROWS // 2)]
    if points.numbers.size:
        # Among many columns, being far in one of them hardly shows in the distance.
        low, high = np.quantile(points.numbers[drawn], [0.005, 0.995], axis=0).astype(np.float32)
        outside = (points.numbers < low - 0.3) | (points.numbers > high + 0.3)
        rows, columns = np.divmod(np.flatnonzero(outside), len(low))
        # Columns take turns, so that one with a long tail cannot use up the places.
        turns = _occurrence(columns)
        far.append(rows[np.argsort(turns, kind="stable")[: FAR_ROWS // 2]])
    extra = np.setdiff1d(np.concatenate(far), drawn)
    return np.sort(np.concatenate([drawn[: size - len(extra)], extra]))


def _beyond(away: Floats32, limit: float, most: int) -> Rows:
    """The farthest rows past the limit. Copies of a row wait until the others have a place."""
    rows = np.flatnonzero(away > limit)
    return rows[np.lexsort((-away[rows], _occurrence(away[rows])))[:most]]


def _occurrence(values: Floats32 | Rows) -> Rows:
    """How many equal values come before each one."""
    order = np.argsort(values, kind="stable")
    before = np.empty(len(values), np.intp)
    before[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return before
