"""The results of earlier sessions, as one more kind of hypothesis."""

from collections.abc import Sequence

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Mask
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import Tree
from clustune.engine.by_feedback.belief import Kind, Tally
from clustune.engine.by_feedback.evidence import Evidence
from clustune.engine.by_feedback.sample import Sample
from clustune.engine.by_feedback.similarity import similarities
from clustune.engine.by_feedback.tuning import DISTINCT
from clustune.engine.log import Answer, standing
from clustune.engine.orders.constraints import Constraints
from clustune.engine.orders.drafts import Draft
from clustune.engine.orders.enforcer import obeying
from clustune.engine.reuse.reused import FOLLOWS

SHARE = 0.5
"""The prior probability that one of them is wanted again as it is."""
RELIED_ON = 0.02
"""The weight from which a result rests on a column."""


class PastResults:
    """Those that have a k which is looked for, and use no column that is left out."""

    def __init__(
        self,
        sample: Sample,
        results: Sequence[Clustering],
        log: Sequence[Answer],
        constraints: Constraints,
    ) -> None:
        self._sample, self._constraints = sample, constraints
        self._own = [answer for answer in log if not answer.reused]
        self.results = [
            each
            for each in results
            if each.k in sample.ks and constraints.allowed[Draft.of(each).used].all()
        ]
        self.partitions = sample.partitions([r.assignments[sample.rows] for r in self.results])

    def kind(self) -> Kind | None:
        """Its prior is a share of the whole, which remarks on columns can lower."""
        if not (count := len(self.results)):
            return None
        kind = Kind(Evidence(self._sample, self), np.arange(count), np.zeros(count))
        remarks = [answer for answer in standing(self._own) if not answer.said.is_about_rows]
        fit = Tally.of([kind], remarks).log_likelihood().clip(max=0)
        return kind._replace(log_prior=np.log(SHARE / count) + fit)

    def undisputed(self) -> Clustering | None:
        """The first one, until the analyst has said something."""
        has_spoken = any(a.said.is_order or a.said.is_about_rows for a in self._own)
        return self.results[0] if self.results and not has_spoken else None

    def due(self) -> list[Clustering]:
        """Those that are still to be proposed, as the orders make them. They get one turn each."""
        sample = self._sample
        if sum(len(answer.shown) for answer in self._own) >= len(self.results):
            return []
        due: list[Clustering] = []
        for result in self.results:
            result = obeying(sample.problem, self._constraints, result)
            if (self._likeness(result, due) < DISTINCT).all():
                due.append(result)
        for each in (each for answer in self._own for each in answer.shown.values()):
            if (alike := self._likeness(each, due)).max(initial=0) >= FOLLOWS:
                del due[alike.argmax()]
        return due

    def _likeness(self, one: Clustering, others: Sequence[Clustering]) -> Floats32:
        sample = self._sample
        groups = sample.partitions([each.assignments[sample.rows] for each in others])
        alike: Floats32 = similarities(sample.partition_of(one), groups)[0]
        return alike

    def tree(self, at: int) -> Tree:
        return self.results[at].tree

    def features(self, at: int) -> Mask:
        return Draft.of(self.results[at]).used

    def weights_from(self, start: int) -> Floats:
        return np.array([each.weights for each in self.results[start:]])

    def reliance(self, features: Mask, start: int) -> Floats:
        weights: Floats = self.weights_from(start)[:, features].sum(axis=1)
        return (weights / RELIED_ON).clip(max=1)
