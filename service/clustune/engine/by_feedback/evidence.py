"""How likely each answer is under each of some hypotheses.

No hypothesis is exactly what the analyst has in mind, so none is ever ruled out.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from clustune.engine.base.arrays import Floats, Floats32, Ints, Mask, Rows
from clustune.engine.base.breathing import breathe
from clustune.engine.base.compiled import kernel
from clustune.engine.by_feedback import scales, tuning
from clustune.engine.by_feedback.sample import Sample
from clustune.engine.by_feedback.similarity import Groups, Partitions, similarities
from clustune.engine.log import Answer


class Groupings(Protocol):
    """Hypotheses that are only ever added to at the end."""

    @property
    def partitions(self) -> Partitions: ...

    def weights_from(self, start: int) -> Floats:
        """[hypothesis, feature]"""

    def reliance(self, features: Mask, start: int) -> Floats:
        """How far each hypothesis rests on these features."""


class Likelihood(NamedTuple):
    values: NDArray[Any]
    """For each hypothesis, the log-likelihood or, with a table, its row there."""
    table: Floats32 | None = None
    """[row, scale]: the log-likelihood under each of the scales that an analyst may have."""

    @property
    def rough(self) -> Floats:
        """As if the analyst's scale were drawn afresh for this answer."""
        return self.values if self.table is None else scales.on_any_scale(self.table)[self.values]


class Evidence:
    """Each answer is worked out once for each hypothesis."""

    def __init__(self, sample: Sample, groupings: Groupings) -> None:
        self.sample, self.groupings = sample, groupings
        self._known: dict[int, Likelihood] = {}

    def forget(self) -> None:
        self._known.clear()

    def likelihood(self, answer: Answer) -> Likelihood | None:
        known = self._known.get(answer.digest)
        start = len(known.values) if known else 0
        if known and start == len(self.groupings.partitions.groups):
            return known
        breathe()
        fresh: Likelihood | None = answer.said.likelihood(_Measures(self, answer, start))
        if known and fresh:
            fresh = fresh._replace(values=np.concatenate([known.values, fresh.values]))
        if fresh:
            self._known[answer.digest] = fresh
        return fresh

    def rough(self, log: Sequence[Answer]) -> Floats:
        """[answer, hypothesis], for answers that are all evidence."""
        rows = [each.rough for answer in log if (each := self.likelihood(answer))]
        return np.array(rows).reshape(len(log), len(self.groupings.partitions.groups))


class _Measures:
    """What a record may ask, of the hypotheses from `start` on."""

    def __init__(self, evidence: Evidence, answer: Answer, start: int) -> None:
        self._sample, self._groupings, self._start = evidence.sample, evidence.groupings, start
        self._answer, self._own = answer, self._groupings.partitions.take(slice(start, None))

    def given_stars(self, clustering_id: str, stars: int) -> Likelihood:
        return Likelihood(self._steps(clustering_id), scales.LOG_STARS[stars - 1])

    def given_preference(self, better: str, worse: str, tie: bool) -> Likelihood:
        lead = scales.lead(self._steps(better), self._steps(worse))
        return Likelihood(lead, scales.LOG_PREFERENCES[scales.TIE if tie else scales.BETTER])

    def agreeing(self, measure: Floats | Mask) -> Likelihood:
        return Likelihood(np.log(tuning.DOUBT + measure))

    def above(self, measure: Floats, level: float, blur: float) -> Floats:
        return expit((measure - level) / blur)  # type: ignore[no-any-return]

    def overlap(self, clustering_id: str, cluster: int) -> Floats:
        """The Jaccard index of the cluster with the group that is most like it."""
        counts, size = self._spread(clustering_id, cluster)
        overlaps: Floats = (counts / (self._own.sizes + size - counts)).max(axis=1)
        return overlaps

    def togetherness(self, clustering_id: str, cluster: int, other: int) -> Floats:
        """The share of the pairs of rows, one from each cluster, that are in one group."""
        (own, size), (others, count) = (self._spread(clustering_id, c) for c in (cluster, other))
        shares: Floats = (own * others).sum(axis=1) / (size * count)
        return shares

    def reliance(self, column: str) -> Floats:
        return self._groupings.reliance(self._sample.problem.space.features_of(column), self._start)

    def pairing(self, first: int, second: int) -> Mask:
        together: Mask = self._group_of(first) == self._group_of(second)
        return together

    def _steps(self, clustering_id: str) -> Rows:
        shown = self._sample.shown(self._answer, clustering_id).partition
        return scales.steps(similarities(shown, self._own)[0])

    def _spread(self, clustering_id: str, cluster: int) -> tuple[Floats, int]:
        """[hypothesis, group]: the cluster's rows in it. Then their number."""
        shown = self._sample.shown(self._answer, clustering_id)
        inside = shown.ids[shown.partition.groups[0]] == cluster
        members = np.ascontiguousarray(self._own.groups[:, inside])
        return _count_groups(members, self._own.sizes.shape[1]), max(int(inside.sum()), 1)

    def _group_of(self, row: int) -> Ints:
        """A row outside the sample goes with its nearest sampled row under each hypothesis."""
        sample, groups = self._sample, self._own.groups
        if (place := np.flatnonzero(sample.rows == row)).size:
            return groups[:, place[0]].astype(np.int32)
        table, points = sample.problem.points, sample.unshaped
        gaps = np.hstack(
            [np.abs(points.numbers - table.numbers[row]), points.codes != table.codes[row]]
        )
        # Whole numbers make the product exact, in whatever order it is summed.
        weights = self._groupings.weights_from(self._start)
        apart = np.rint(weights * 30_000) @ np.rint(gaps.clip(0, 1) * 255).T
        return np.asarray(groups[np.arange(len(groups)), apart.argmin(axis=1)], np.int32)


@kernel
def _count_groups(groups: Groups, width: int) -> Floats:
    counts = np.zeros((len(groups), width))
    for at in range(len(groups)):
        for group in groups[at]:
            counts[at, group] += 1
    return counts
