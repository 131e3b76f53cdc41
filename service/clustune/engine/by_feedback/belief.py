"""The posterior over the hypotheses, given the answers, and the reward that follows from it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise

import numpy as np

from clustune.engine.base.answers import Preference, Skip, Stars
from clustune.engine.base.arrays import Floats, Floats32, Rows
from clustune.engine.by_feedback import scales
from clustune.engine.by_feedback.log import SampledAnswer, clusterings_in, standing
from clustune.engine.by_feedback.pool import Pool
from clustune.engine.by_feedback.remarks import remark_chances
from clustune.engine.by_feedback.sample import Sample
from clustune.engine.by_feedback.similarity import Partitions, similarities
from clustune.engine.measures.rewards import InformationGain

PARTICLES = 96
CHANGED_MIND = 0.1
"""The prior probability that reused answers no longer apply."""
DRIFT = 0.002
"""The prior odds that the wanted grouping, or the scale, changed at one of these moments."""
ANSWERS_AGO = (10, 5, 2)
_SCALE_PRIOR = np.exp(scales.LOG_PRIOR)
_LOG_STARS, _LOG_PREFERENCES = np.log(scales.STARS), np.log(scales.PREFERENCES)


@dataclass(frozen=True)
class Tally:
    """The log-likelihood of some answers, before the analysts' scales are integrated out."""

    remarks: Floats
    """[hypothesis]"""
    judgements: dict[str, Floats32]
    """By analyst: [hypothesis, scale]"""

    def __add__(self, other: Tally) -> Tally:
        own, others = self.judgements, other.judgements
        shared = {analyst: own[analyst] + others[analyst] for analyst in own if analyst in others}
        return Tally(self.remarks + other.remarks, own | others | shared)

    def log_likelihood(self) -> Floats:
        total = self.remarks.copy()
        for by_scale in self.judgements.values():
            peak = by_scale.max(axis=1, keepdims=True)
            total += np.log((np.exp(by_scale - peak) * _SCALE_PRIOR).sum(axis=1)) + peak[:, 0]
        return total


class Evidence:
    """What each answer says of each hypothesis. It is worked out once, as the pool grows."""

    def __init__(self, sample: Sample, pool: Pool) -> None:
        self.sample, self.pool = sample, pool
        self._known: dict[int, Floats] = {}

    def forget(self) -> None:
        self._known.clear()

    def likeness(self, sampled: SampledAnswer) -> Floats32:
        """[clustering in the answer, hypothesis]"""

        def work_out(start: int) -> Floats:
            shown = [clustering.assignments for clustering in clusterings_in(sampled.answer)]
            fresh = self.pool.partitions.take(slice(start, None))
            return similarities(self.sample.partitions(shown), fresh).astype(np.float64)

        return self._extended(sampled.digest, work_out).astype(np.float32)

    def tally(self, log: Sequence[SampledAnswer]) -> Tally:
        remarks = np.zeros(len(self.pool))
        shape = len(self.pool), len(scales.LOG_PRIOR)
        judgements: defaultdict[str, Floats32] = defaultdict(lambda: np.zeros(shape, np.float32))
        for sampled in log:
            answer = sampled.answer
            if isinstance(answer, Stars):
                step = scales.steps(self.likeness(sampled)[0])
                judgements[answer.analyst] += _LOG_STARS[answer.rating - 1][step]
            elif isinstance(answer, Preference):
                lead = scales.lead(*scales.steps(self.likeness(sampled)))
                outcome = scales.TIE if answer.tie else scales.BETTER
                judgements[answer.analyst] += _LOG_PREFERENCES[outcome][lead]
            elif not isinstance(answer, Skip):
                chances = partial(remark_chances, answer, self.sample, self.pool)
                remarks += np.log(self._extended(-sampled.digest, chances))
        return Tally(remarks, dict(judgements))

    def _extended(self, key: int, work_out: Callable[[int], Floats]) -> Floats:
        known = self._known.get(key)
        if known is None:
            known = work_out(0)
        elif known.shape[-1] < len(self.pool):
            known = np.concatenate([known, work_out(known.shape[-1])], axis=-1)
        self._known[key] = known
        return known


class Belief:
    """A few `particles` stand for the posterior: hypotheses drawn from it, each with its `mass`."""

    def __init__(self, evidence: Evidence, log: Sequence[SampledAnswer]) -> None:
        self.sample, self.pool = evidence.sample, evidence.pool
        prior, log = _normalised(self.pool.log_prior), standing(log)
        if reused := [sampled for sampled in log if sampled.answer.reused]:
            informed = _normalised(self.pool.log_prior + evidence.tally(reused).log_likelihood())
            prior = (1 - CHANGED_MIND) * informed + CHANGED_MIND * prior
        own = [sampled for sampled in log if not sampled.answer.reused]
        self.posterior, tally = _posterior(np.log(prior + 1e-300), evidence, own)
        self.which, counts = np.unique(self.draw(PARTICLES, 0.5), return_counts=True)
        self.mass = counts / PARTICLES
        self.particles = self.pool.partitions.take(self.which)
        by_scale = np.tile(scales.LOG_PRIOR.astype(np.float64), (len(self.which), 1))
        if own and (judged := tally.judgements.get(own[-1].answer.analyst)) is not None:
            by_scale += judged[self.which]
        self.scale_chances = _normalised(by_scale)
        """[particle, scale], for the analyst who is likely to answer next."""
        self.label_share, self._gain = 0.0, None
        if (labels := self.sample.problem.labels) is not None:
            self.label_share = self.sample.options.label_share
            if (sampled := labels[self.sample.rows]).max() >= 0:
                self._gain = InformationGain(sampled, self.sample.k)

    def draw(self, count: int, phase: float) -> Rows:
        """Systematic sampling: evenly spaced through the posterior's cumulative mass."""
        places = np.searchsorted(np.cumsum(self.posterior), (np.arange(count) + phase) / count)
        return places.clip(max=len(self.posterior) - 1)

    def agreement(self, partitions: Partitions) -> Floats:
        """The expected similarity to the wanted grouping."""
        expected: Floats = (similarities(partitions, self.particles) * self.mass).sum(axis=1)
        return expected

    def rewards(self, partitions: Partitions, agreement: Floats | None = None) -> Floats:
        """The agreement, mixed with the information gain if there is a label."""
        agreement = self.agreement(partitions) if agreement is None else agreement
        if self._gain is None:
            return agreement
        pairs = zip(partitions.groups.astype(np.int32), partitions.groups.max(axis=1), strict=True)
        gains = np.array([self._gain(groups, int(last) + 1) for groups, last in pairs])
        mixed: Floats = self.label_share * gains + (1 - self.label_share) * agreement
        return mixed


def _posterior(
    log_prior: Floats, evidence: Evidence, log: list[SampledAnswer]
) -> tuple[Floats, Tally]:
    """A mixture: all answers speak of one grouping, or only the latest few speak of this one."""
    cuts = [0, *(len(log) - ago for ago in ANSWERS_AGO if ago < len(log)), len(log)]
    stretches = [evidence.tally(log[start:stop]) for start, stop in pairwise(cuts)]
    *before, whole = accumulate(stretches)
    since = list(accumulate(reversed(stretches[1:])))[::-1]
    logs = [log_prior + whole.log_likelihood()]
    for earlier, later in zip(before, since, strict=True):
        explained = np.logaddexp.reduce(log_prior + earlier.log_likelihood())
        logs.append(np.log(DRIFT) + explained + log_prior + later.log_likelihood())
    return _normalised(np.logaddexp.reduce(logs)), whole


def _normalised(logs: Floats) -> Floats:
    chances: Floats = np.exp(logs - logs.max(axis=-1, keepdims=True))
    chances /= chances.sum(axis=-1, keepdims=True)
    return chances
