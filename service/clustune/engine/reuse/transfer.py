"""Moves weights and centres to another table: by column and level name, in the user's units."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from math import log10

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.arrays import Floats, Floats32
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import Node
from clustune.engine.base.shapes import Shapes
from clustune.engine.clusterers import clusterer_for
from clustune.engine.encoding.features import LARGEST, NumberFeature
from clustune.engine.encoding.shaping import curve, step
from clustune.engine.encoding.space import Space
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.kernels.tree import clustering_of
from clustune.engine.log import Answer
from clustune.engine.measures.compare import match_ids
from clustune.engine.problem import Problem
from clustune.engine.reuse.experience import Outline

LEAST_WEIGHT = 1 / 3
MOST_DIGITS = 12


def unit_change(was: NumberFeature, now: NumberFeature) -> float:
    """The power of ten by which a column's values were multiplied, as from euros to cents, or 1.

    Other rows can widen or narrow a range too, so the whole shape must have moved alike.
    """
    digits = round(log10(now.span) - log10(was.span))
    if not 0 < abs(digits) <= MOST_DIGITS or was.is_date or now.is_date:
        return 1
    factor = 10.0**digits
    before = factor * was.low, factor * was.median, factor * (was.low + was.span)
    after = now.low, now.median, now.low + now.span
    pairs = list(zip(before, after, strict=True))
    low, median, high = (old != 0 and 2 / 3 < new / old < 3 / 2 for old, new in pairs)
    in_place = all(abs(new - old) < now.span / 4 for old, new in pairs[:2])
    return factor if in_place and high and (low or median) else 1


class Transfer:
    def __init__(self, old: Space, problem: Problem, same_units: bool = False) -> None:
        self.old, self.problem = old, problem
        count = len(old.numbers)
        before = {(name, at < count): at for at, name in enumerate(old.names)}
        count = len(problem.space.numbers)
        self.places = {
            at: before[name, at < count]
            for at, name in enumerate(problem.space.names)
            if (name, at < count) in before
        }
        """For each feature that both tables have, its place here and its place there."""
        self.rescaled = {
            old.names[there]: factor
            for here, there in self.places.items()
            if here < count
            and not same_units
            and (factor := unit_change(old.numbers[there], problem.space.numbers[here])) != 1
        }
        """The number columns whose unit has changed, each with what its values are times."""

    def recognises(self, old_weights: ArrayLike) -> bool:
        """Whether a clustering is still itself on this table, so that answers about it hold."""
        return bool(np.asarray(old_weights)[self._comparable].sum() >= LEAST_WEIGHT)

    @cached_property
    def _comparable(self) -> list[int]:
        """The old places of the features whose values have something in common with today's."""
        space, count = self.problem.space, len(self.problem.space.numbers)

        def overlap(here: int, there: int) -> bool:
            if here >= count:
                was = self.old.categories[there - len(self.old.numbers)]
                return not space.categories[here - count].slot_of.keys().isdisjoint(was.levels)
            (low, span), now = self._old_range(there), space.numbers[here]
            return low <= now.low + now.span and now.low <= low + span

        return [there for here, there in self.places.items() if overlap(here, there)]

    def _old_range(self, there: int) -> tuple[float, float]:
        """An old number's `low` and `span`, in today's unit."""
        was = self.old.numbers[there]
        factor = self.rescaled.get(was.name, 1)
        return was.low * factor, was.span * factor

    def weights(self, old: Node | Clustering) -> Floats:
        """A difference of one unit counts as it did. A new column gets no weight."""
        space, given = self.problem.space, old.weights
        shaped = {shape.feature for shape in old.shapes}
        weights = np.zeros(len(space.names))
        for here, there in self.places.items():
            weights[here] = given[there]
            if here < len(space.numbers) and there not in shaped:
                stretch = np.clip(space.numbers[here].span / self._old_range(there)[1], 1e-3, 1e3)
                weights[here] *= stretch ** min(old.p, 16)
        if not weights.any():
            weights[list(self.places)] = 1
        weights /= weights.sum()
        return weights

    def centres(self, source: Node | Clustering) -> Floats32:
        """NaN in the places of columns that the old table lacked."""
        space, given = self.problem.space, source.centres.astype(np.float64)
        shaped = {shape.feature for shape in source.shapes}
        offsets, old_offsets = space.offsets, self.old.offsets
        centres = np.full((len(given), offsets[-1]), np.nan, np.float32)
        for here, there in self.places.items():
            if there in shaped:
                centres[:, here] = given[:, there]
                continue
            if here < len(space.numbers):
                low, span = self._old_range(there)
                in_units = np.clip(low + span * given[:, there], -LARGEST, LARGEST)
                centres[:, here] = space.numbers[here].scale(in_units)
                continue
            new, old = here - len(space.numbers), there - len(self.old.numbers)
            slot_of = space.categories[new].slot_of
            shares = np.zeros((len(given), offsets[new + 1] - offsets[new]))
            for slot, level in enumerate(self.old.categories[old].levels):
                if level in slot_of:
                    shares[:, slot_of[level]] = given[:, old_offsets[old] + slot]
            if source.p != 2:  # Only there does a share outside 0 to 1 mean something.
                shares = shares.clip(0, 1)
            if space.categories[new].pooled:
                shares[:, -2] = np.maximum(1 - shares.sum(axis=1), 0)
            totals = shares.sum(axis=1, keepdims=True)
            shares /= np.where(totals > 1e-3, totals, 1)
            centres[:, offsets[new] : offsets[new + 1]] = shares
        return centres

    def shapes(self, old_shapes: Shapes) -> Shapes:
        """The same maps of the user's values."""
        space, was = self.problem.space, {shape.feature: shape for shape in old_shapes}
        moved = []
        for here, there in self.places.items():
            if shape := was.get(there):
                number = self.old.numbers[there]
                factor = self.rescaled.get(number.name, 1)
                if shape.kind == "step":
                    moved.append(step(space, here, (shape.threshold or 0) * factor, shape.under))
                else:
                    knots = space.numbers[here].scale(
                        number.unscale(np.array(shape.knots)) * factor
                    )
                    moved.append(curve(here, shape.kind, knots, np.array(shape.heights)))
        return tuple(moved)

    def node(self, old: Node) -> Node:
        """Centres are NaN in the places of columns that the old table lacked."""
        weights, centres = self.weights(old), self.centres(old)
        return Node(weights, centres, old.p, self.shapes(old.shapes), old.targets)

    def clustering(self, old: Clustering | Outline) -> Clustering:
        """The new table's rows under an old clustering. Clusters that get no row are dropped."""
        problem, ids = self.problem, np.array(old.ids, np.int32)
        tree = old.tree if isinstance(old, Clustering) else old.tree(problem.options.search_p)
        nodes = [self.node(node) for node in tree]
        filled = tuple(replace(node, centres=np.nan_to_num(node.centres)) for node in nodes)
        moved = replace(clustering_of(filled, problem.points, ids), reward=old.reward)
        if not moved.nodes and (lacking := np.isnan(nodes[0].centres[0])).any():
            means = cluster_means(problem.points.shaped(moved.shapes), moved.assignments, moved.k)
            moved = replace(moved, centres=np.where(lacking, means, moved.centres))
        return self.refit(moved) if problem.by_members else moved

    def orders(self, log: Sequence[Answer]) -> list[Answer]:
        """Those of a log that still refer to something in this table."""
        orders = [answer for answer in log if answer.said.is_order]
        known = (a for a in orders if all(self.recognises(c.weights) for c in a.shown.values()))
        moved = (answer.moved(self.clustering) for answer in known)
        return [answer for answer in moved if answer.applies(self.problem.space, 0)]

    def refit(self, moved: Clustering) -> Clustering:
        """One run of the clusterer from a moved clustering, under its ids."""
        problem, p = self.problem, self.problem.options.search_p
        points = problem.points.shaped(moved.shapes)
        centres, assignments, _ = clusterer_for(problem.options)(
            points, moved.weights, moved.centres
        )
        return match_ids(
            moved, replace(moved, centres=centres, assignments=assignments, p=p, nodes=())
        )
