"""Which clustering to return, and which to ask about next."""

from collections.abc import Iterator, Sequence

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Mask, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.by_feedback import scales
from clustune.engine.by_feedback.belief import Belief, Evidence
from clustune.engine.by_feedback.consensus import consensus
from clustune.engine.by_feedback.fitting import Shape, fit_shape, nearest_centres
from clustune.engine.by_feedback.log import SampledAnswer, clusterings_in
from clustune.engine.by_feedback.maker import obeying
from clustune.engine.by_feedback.pool import Hypothesis
from clustune.engine.by_feedback.similarity import Partitions, similarities
from clustune.engine.clusterers import GRAPH_CLUSTERERS

VISIBLY_DIFFERENT = 0.9
"""A proposal is less similar than this to every answered clustering, while there is such a one."""
DISTINCT = 0.98
"""A clustering more similar than this to an answered one counts as the same."""
SHORTLIST = 200
FINALISTS = 3
REWARD_BONUS = 0.5
"""Beside 1 for the most telling question. Good clusterings are also pleasanter to judge."""
BEST_STEPS, PROPOSAL_STEPS = 60, 30
LOYALTY = 0.005
"""A clustering that the analyst has seen is returned unless another is better by this much."""


class Choice:
    def __init__(self, evidence: Evidence, log: Sequence[SampledAnswer], allowed: Mask) -> None:
        self.belief, self._allowed = Belief(evidence, log), allowed
        self._sample, self._pool = sample, pool = evidence.sample, evidence.pool
        judged = [sampled for sampled in log if clusterings_in(sampled.answer)]
        self._seen = [shown for sampled in judged for shown in clusterings_in(sampled.answer)]
        self._reused = np.array(
            [sampled.answer.reused for sampled in judged for _ in clusterings_in(sampled.answer)],
            bool,
        )
        self._answered = sample.partitions([shown.assignments for shown in self._seen])
        self._likeness = np.vstack([np.empty((0, len(pool))), *map(evidence.likeness, judged)])
        self._kept = (
            1 - pool.weights[:, ~allowed].sum(axis=1) if not allowed.all() else np.ones(len(pool))
        )
        """The share of each hypothesis's weight that is still allowed."""
        self._between = similarities(self.belief.particles, self.belief.particles)

    def best(self, rivals: Sequence[Clustering] = ()) -> Shape | Clustering:
        """The highest reward, among shapes of the sample and ready-made clusterings of it."""
        belief, pool, sample = self.belief, self._pool, self._sample
        listed = self._shortlist(np.ones(len(pool), bool), 32)
        rewards = belief.rewards(pool.partitions.take(listed)) * np.sqrt(self._kept[listed].clip(0))
        leaders = [pool[at] for at in listed[np.argsort(-rewards, kind="stable")[:FINALISTS]]]
        shapes = [
            self._shape(leader, PROPOSAL_STEPS)
            for leader in leaders[: 2 if self._allowed.all() else None]
        ]
        if sample.by_centres:
            shapes.append(self._shape(self._consensus(leaders[0]), BEST_STEPS))
        ready = [c for c in (*rivals, *self._seen) if not c.weights[~self._allowed].any()]
        ready = [c for c in ready if c.k in sample.ks or not sample.by_centres]
        choices: list[Shape | Clustering] = [*ready, *shapes]
        scores = belief.rewards(sample.partitions([choice.assignments for choice in choices]))
        scores[: len(ready)] += LOYALTY
        scores -= [len(choice.centres) < sample.ks[0] and sample.by_centres for choice in choices]
        return choices[int(scores.argmax())]

    def proposals(self, pairs: bool) -> list[Shape]:
        """None if nothing distinct is left. The last one left is proposed alone."""
        taken: list[Shape] = []
        for most_alike in (VISIBLY_DIFFERENT, DISTINCT):
            while len(taken) < 1 + pairs and (shape := self._question(most_alike, taken)):
                taken.append(shape)
        return taken

    def _question(self, most_alike: float, taken: list[Shape]) -> Shape | None:
        sample, pool, beside = self._sample, self._pool, next(iter(taken), None)
        # Asking about something very like an reused favourite shows whether it still is one.
        limits = np.where(self._reused, 1 - 1e-6, most_alike)
        unasked = np.asarray((self._likeness < limits[:, None]).all(axis=0))
        if beside is not None:
            unasked &= self._alike([beside], pool.partitions)[0] < most_alike
        listed = self._shortlist(unasked, sample.scaled(SHORTLIST, 32))
        alike = similarities(pool.partitions.take(listed), self.belief.particles)
        appeal = self._appeal(alike, beside) * self._kept[listed]
        order = listed[np.argsort(-appeal, kind="stable")]
        others = sample.partitions([shape.assignments for shape in taken])
        finalists = []
        for tried, shape in enumerate(self._shapes(order, unasked), 1):
            if (
                len(shape.centres) >= self._fewest_clusters
                and (self._alike([shape], self._answered) < limits).all()
                and (self._alike([shape], others) < most_alike).all()
            ):
                finalists.append(shape)
            if finalists and tried >= FINALISTS:
                break
        if not finalists:
            return None
        appeal = self._appeal(self._alike(finalists, self.belief.particles), beside)
        return finalists[int(appeal.argmax())]

    def _alike(self, shapes: Sequence[Shape], others: Partitions) -> Floats32:
        return similarities(self._sample.partitions([s.assignments for s in shapes]), others)

    @property
    def _fewest_clusters(self) -> int:
        return self._sample.ks[0] if self._sample.by_centres else 2

    def _shapes(self, order: Rows, unasked: Mask) -> Iterator[Shape]:
        """The most appealing hypotheses fitted with care, then all the others roughly."""
        rest = np.setdiff1d(np.flatnonzero(unasked), order)
        for place, at in enumerate([*order, *rest]):
            yield self._shape(self._pool[at], PROPOSAL_STEPS if place < 2 * FINALISTS else 0)

    def _shortlist(self, among: Mask, count: int) -> Rows:
        """The particles, and the likeliest of the other hypotheses."""
        chances = self.belief.posterior * (self._kept + 1e-9)
        chances[self.belief.which] += 1
        listed = np.argsort(-chances, kind="stable")
        return listed[among[listed]][: len(self.belief.which) + count]

    def _appeal(self, alike: Floats32, beside: Shape | None) -> Floats:
        """For each candidate [candidate, particle]: how far its answer is expected to move the
        posterior's mean co-assignment of the rows, and a bonus for its reward."""
        belief, steps, table = self.belief, scales.steps(alike), scales.STARS
        if beside is not None:
            other = self._alike([beside], belief.particles)
            steps, table = scales.lead(steps, scales.steps(other)), scales.PREFERENCES
        by_particle = np.einsum("ps,ats->pta", belief.scale_chances, table)
        joint = by_particle[np.arange(len(belief.mass)), steps].transpose(0, 2, 1) * belief.mass
        chances = joint.sum(axis=2, keepdims=True)
        shift = joint - chances * belief.mass
        moved = (((shift @ self._between) * shift) / chances).sum(axis=(1, 2))
        reward = (alike * belief.mass).sum(axis=1)
        appeal: Floats = moved / (moved.max(initial=0) + 1e-9)
        appeal += REWARD_BONUS * reward / (reward.max(initial=0) + 1e-9)
        # Rounded, so that the order in which a matrix product is summed cannot break a tie.
        return appeal.round(6)

    def _consensus(self, leader: Hypothesis) -> Hypothesis:
        belief, sample = self.belief, self._sample
        groups = consensus(belief.particles.groups, belief.mass, leader.groups)
        alike = similarities(sample.partitions([groups]), belief.particles)[0]
        says = belief.mass * alike.clip(0) ** 4
        weights = sum(
            say * self._pool[at].weights for say, at in zip(says, belief.which, strict=True)
        )
        related = sample.explaining(groups, 0.5) * sample.dependence.related(groups)
        weights = weights / (says.sum() + 1e-12) + related
        return Hypothesis(groups, np.where(weights > 0.01 * weights.max(), weights, 0))

    def _shape(self, hypothesis: Hypothesis, steps: int) -> Shape:
        sample, groups, weights = self._sample, hypothesis.groups, hypothesis.weights
        if weights[~self._allowed].any():
            lost = weights[~self._allowed].sum() / weights.sum()
            stand_ins = obeying(sample.explaining(groups), self._allowed)
            weights = weights / weights.sum() + lost * stand_ins
        elif sample.options.clusterer in GRAPH_CLUSTERERS:
            return Shape(weights, sample.means(groups), groups)
        weights = obeying(weights, self._allowed)
        if steps and sample.by_centres:
            return fit_shape(sample, groups, weights, min(sample.scaled(2 * steps, 5), steps))
        return nearest_centres(sample, weights, sample.means(groups))
