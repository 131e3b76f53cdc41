"""Two versions of a table in one space, under the distance that was learned on the first."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.columns import (
    Column,
    NumberColumn,
    VectorColumn,
    blank_column,
    column_kind,
)
from clustune.engine.kernels.assignment import assign
from clustune.engine.kernels.distance import distances, own_distances
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.kernels.neighbours import nearest_rows
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.tree import walk
from clustune.engine.measures.validity import centre_distances
from clustune.engine.predict.model import cluster_radii
from clustune.engine.problem import Problem
from clustune.engine.reuse.transfer import Transfer

LEAST_DRIFT = 0.35
"""Of a cluster's spread."""
DRIFT_OVER_CHANCE = 4.0
SEPARATION_ROWS = 2_000


class VersionPair:
    """`same_rows` says that the new table begins with the old one's rows."""

    def __init__(self, old: Problem, before: Clustering, new: Problem, same_rows: bool) -> None:
        transfer = Transfer(old.space, new, same_units=same_rows)
        self.problem, self.same_rows = new, same_rows
        self.p, shapes = before.p, transfer.shapes(before.shapes)
        self.old_unshaped = new.space.encode(_as_inputs(old, new, transfer.rescaled))
        self.points, self.old_points = new.points.shaped(shapes), self.old_unshaped.shaped(shapes)
        self.rescaled = transfer.rescaled
        self.weights = transfer.weights(before)
        centres = np.nan_to_num(transfer.centres(before))
        moved = map(transfer.node, before.nodes)
        nodes = tuple(replace(node, centres=np.nan_to_num(node.centres)) for node in moved)
        self.before = replace(
            before, weights=self.weights, centres=centres, shapes=shapes, nodes=nodes
        )
        """The old rows' clustering, in the new space."""
        self.by_graph = new.by_members

    @cached_property
    def expected(self) -> Ints:
        """For each new row, the position of the old cluster that it would be assigned to."""
        if self.by_graph:
            nearest = nearest_rows(self.old_points, self.weights, self.points, self.p)
            return self.before.assignments[nearest]
        return walk(self.before.tree, self.problem.points)

    @cached_property
    def old_distances(self) -> Floats32:
        return self.own_distances(self.old_points, self.before.centres, self.before.assignments)

    @cached_property
    def spreads(self) -> Floats:
        """Each old cluster's mean distance from its centre; a tight one borrows from the rest."""
        own = np.bincount(self.before.assignments, self.old_distances) / self.before.sizes
        spreads: Floats = np.maximum(own, max(float(self.old_distances.mean()) / 2, 1e-6))
        return spreads

    @cached_property
    def radii(self) -> Floats:
        return cluster_radii(self.old_points, self.before, self.p)

    @cached_property
    def old_means(self) -> Floats32:
        return cluster_means(self.old_points, self.before.assignments, self.before.k)

    def assign(self, centres: Floats32) -> Ints:
        return assign(self.points, self.weights, centres, self.p)

    def own_distances(self, points: Points, centres: Floats32, assignments: Ints) -> Floats32:
        return own_distances(points, self.weights, centres, assignments, self.p)

    def distances_to(self, points: Points, centre: Floats32) -> Floats32:
        to_centre: Floats32 = distances(points, self.weights, centre[None], self.p)[0]
        return to_centre

    def apart(self, centres: Floats32) -> Floats32:
        """[centre, centre]."""
        return centre_distances(centres, self.points.offsets, self.weights, self.p)

    def drift(self, old: int, mean: Floats32, size: int) -> tuple[float, bool]:
        """How far an old cluster's mean is from `mean`, in spreads, and whether that is real."""
        drift = float(self.apart(np.stack([self.old_means[old], mean]))[0, 1] / self.spreads[old])
        by_chance = np.sqrt(1 / self.old_sizes[old] + 1 / size)
        return drift, bool(drift > max(LEAST_DRIFT, DRIFT_OVER_CHANCE * by_chance))

    @cached_property
    def old_sizes(self) -> Ints:
        return self.before.sizes

    def separation(self, points: Points, assignments: Ints, one: int, other: int) -> float:
        """The gap between two groups' means over the sum of their deviations, along the line
        between them. Halves of one bell score 1.3, and bells six deviations apart 3."""
        members = [np.flatnonzero(assignments == each) for each in (one, other)]
        rows = [each[:: len(each) // SEPARATION_ROWS + 1] for each in members]
        sides = np.repeat(np.arange(2, dtype=np.int32), [len(each) for each in rows])
        sample = points.take(np.concatenate(rows))
        # The difference of two squared Euclidean distances is linear in the row.
        weights = self.weights ** (2 / self.p)
        squares = np.square(distances(sample, weights, cluster_means(sample, sides, 2), 2))
        first, second = np.split(squares[0] - squares[1], [len(rows[0])])
        return float((second.mean() - first.mean()) / (first.std() + second.std() + 1e-12))


def _as_inputs(old: Problem, new: Problem, rescaled: dict[str, float]) -> list[Column]:
    """The old rows under the new columns. Those that they lack have no weight, so stay blank."""
    known, rows = {_sort(c): c for c in old.columns}, len(old.columns[0])

    for key, column in known.items():
        if isinstance(column, NumberColumn) and column.name in rescaled:
            known[key] = replace(column, values=column.values * rescaled[column.name])

    return [
        known.get(_sort(column)) or blank_column(column.name, column_kind(column), rows)
        for column in new.columns
    ]


def _sort(column: Column) -> object:
    dimensions = column.directions.shape[1] if isinstance(column, VectorColumn) else 1
    return column.name, type(column), dimensions
