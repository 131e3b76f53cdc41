"""From a hypothesis, which is any grouping of the sample, to a tree that obeys the orders."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustune.engine.base.arrays import Floats, Ints
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import Node
from clustune.engine.base.shapes import Shapes, merged
from clustune.engine.by_feedback import tuning
from clustune.engine.by_feedback.belief import Belief
from clustune.engine.by_feedback.consensus import consensus
from clustune.engine.by_feedback.natural.maker import obeying
from clustune.engine.by_feedback.natural.pool import Pool, in_order_of_appearance
from clustune.engine.by_feedback.past import PastResults
from clustune.engine.by_feedback.recipes.population import Population
from clustune.engine.by_feedback.similarity import Partitions, similarities
from clustune.engine.kernels.fitting import fit_centres
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.kernels.tree import clustering_of
from clustune.engine.measures.variances import column_variances, explaining_weights
from clustune.engine.orders.constraints import Constraints
from clustune.engine.orders.drafts import Draft
from clustune.engine.orders.enforcer import Enforcer
from clustune.engine.orders.locks import FREE

NATURAL = 0
"""Its place among a belief's kinds. The populations of recipes follow, and then past results."""


class Drafter:
    def __init__(
        self,
        belief: Belief,
        pool: Pool,
        recipes: Sequence[Population | PastResults],
        constraints: Constraints,
    ) -> None:
        self.belief, self._pool, self._recipes = belief, pool, recipes
        self._sample, self._constraints = belief.sample, constraints
        self._enforcer = Enforcer(self._sample.problem, constraints, self._sample.rows)
        self._made: dict[tuple[int, int], Draft | None] = {}
        self.reshapes, self.binds = constraints.reshapes, constraints.binds
        self.takes_any_k = self.reshapes or not self._sample.by_centres
        self.fewest_clusters = 1 if self.reshapes else 2 if self.takes_any_k else self._sample.ks[0]
        self.kept: Floats = np.ones(len(belief.posterior))
        """The share of each hypothesis's weight that is still allowed."""
        if not constraints.allowed.all():
            self.kept[: len(pool)] -= pool.weights_from(0)[:, ~constraints.allowed].sum(axis=1)

    def of(self, at: int, steps: int) -> Draft | None:
        """A natural hypothesis's centres are fitted in that many steps."""
        if (at, steps) not in self._made:
            kind, place = self.belief.place(at)
            if kind == NATURAL:
                own = self._pool[place]
                draft = self._natural(own.groups, own.weights, steps)
            else:
                draft = Draft.walked(self._recipes[kind - 1].tree(place), self._sample.unshaped)
            self._made[at, steps] = self._obeying(draft)
        return self._made[at, steps]

    def consensus(self, leader: int) -> Draft | None:
        """Of the posterior, starting from one hypothesis, whose shapes it takes."""
        belief, sample = self.belief, self._sample
        start = in_order_of_appearance(
            belief.partitions(np.array([leader])).groups[0].astype(np.int32)
        )
        groups = consensus(belief.particles.groups, belief.mass, start)
        says = (
            belief.mass
            * similarities(sample.partitions([groups]), belief.particles)[0].clip(0) ** 4
        )
        kind, place = belief.place(leader)
        if kind == NATURAL:
            own = [
                (say, self._pool[at].weights)
                for say, at in zip(says, belief.which, strict=True)
                if at < len(self._pool)
            ]
            related = sample.explaining(groups, 0.5) * sample.dependence.related(groups)
            weights = sum(say * each for say, each in own) / (says.sum() + 1e-12) + related
            weights = np.where(weights > 0.01 * weights.max(), weights, 0)
            return self._obeying(self._natural(groups, weights, tuning.BEST_STEPS))
        tree, shaping = self._recipes[kind - 1].tree(place), sample.problem.shaping
        used = np.zeros(sample.points.feature_count)
        for say, at in zip(says, belief.which.tolist(), strict=True):
            kind, place = belief.place(at)
            if kind != NATURAL:
                used += say * self._recipes[kind - 1].features(place)
        features = (used > 0.05 * used.max()) | Draft(tree, groups).used
        leading = {shape.feature: shape for node in tree for shape in node.shapes}
        ranks = shaping.all_as("rank", features & ~Draft(tree, groups).used)
        shapes = merged(tuple(leading.values()), ranks)
        points, p = sample.unshaped.shaped(shapes), sample.options.fitted_p
        weights = obeying(explaining_weights(*column_variances(points, groups), 0.5, p), features)
        return self._obeying(self._fitted(groups, weights, shapes, p, tuning.BEST_STEPS))

    def from_whole(self, clustering: Clustering) -> Draft | None:
        return self._enforcer.apply(self._on_sample(clustering))

    def is_ready(self, clustering: Clustering) -> bool:
        return self._enforcer.holds(Draft.of(self._on_sample(clustering)))

    def last_resort(self) -> Draft:
        witness = self._constraints.witness
        assert witness is not None, "only orders make a draft fail, and they have a witness"
        return Draft(witness.tree, witness.leaves[self._sample.rows])

    def locked(self, partitions: Partitions) -> Partitions:
        """Roughly what the locks will make of them."""
        held, locks = self._enforcer.held, self._constraints.locks
        if not locks:
            return partitions
        groups = np.where(held == FREE, partitions.groups + len(locks), held - 1)
        return self._sample.partitions(groups.astype(np.int16))

    def _on_sample(self, clustering: Clustering) -> Clustering:
        return replace(clustering, assignments=clustering.assignments[self._sample.rows])

    def _obeying(self, draft: Draft) -> Draft | None:
        if not self.reshapes:
            return draft
        if self._sample.problem.by_members:
            return self._enforcer.apply(draft.finished(self._sample.problem))
        return self._enforcer.apply(clustering_of(draft.tree, self._sample.unshaped))

    def _natural(self, groups: Ints, weights: Floats, steps: int) -> Draft:
        sample, allowed = self._sample, self._constraints.allowed
        if weights[~allowed].any():
            lost = weights[~allowed].sum() / weights.sum()
            weights = weights / weights.sum() + lost * obeying(sample.explaining(groups), allowed)
        elif sample.problem.by_members:
            return Draft((Node.of(weights, sample.means(groups), sample.p, sample.shapes),), groups)
        steps = min(sample.scaled(2 * steps, 5), steps) * sample.by_centres
        return self._fitted(groups, obeying(weights, allowed), sample.shapes, sample.p, steps)

    def _fitted(self, groups: Ints, weights: Floats, shapes: Shapes, p: float, steps: int) -> Draft:
        points, k = self._sample.unshaped.shaped(shapes), int(groups.max()) + 1
        centres = cluster_means(points, groups, k)
        if steps:
            weights, centres = fit_centres(points, groups, (weights, centres), p, np.eye(k), steps)
        return Draft.walked((Node.of(weights, centres, p, shapes),), self._sample.unshaped)
