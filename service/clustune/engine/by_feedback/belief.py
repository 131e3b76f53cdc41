"""The posterior over the hypotheses, given the answers, and the reward that follows from it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Rows
from clustune.engine.by_feedback import scales, tuning
from clustune.engine.by_feedback.evidence import Evidence
from clustune.engine.by_feedback.sample import Sample
from clustune.engine.by_feedback.similarity import Partitions, similarities
from clustune.engine.log import Answer

_SCALE_PRIOR = np.exp(scales.LOG_PRIOR)


class Kind(NamedTuple):
    """Some hypotheses of one kind, with their prior."""

    evidence: Evidence
    members: Rows
    log_prior: Floats


@dataclass(frozen=True)
class Tally:
    """The log-likelihood of some answers, before the analysts' scales are integrated out."""

    remarks: Floats
    """[hypothesis]"""
    judgements: dict[str, Floats32]
    """By analyst: [hypothesis, scale]"""

    @classmethod
    def of(cls, kinds: Sequence[Kind], log: Sequence[Answer]) -> Tally:
        remarks = np.zeros(sum(len(kind.members) for kind in kinds))
        shape = len(remarks), len(scales.LOG_PRIOR)
        judgements: defaultdict[str, Floats32] = defaultdict(lambda: np.zeros(shape, np.float32))
        for answer in log:
            each = [found for kind in kinds if (found := kind.evidence.likelihood(answer))]
            if not each:
                continue
            pairs = zip(each, kinds, strict=True)
            values = np.concatenate([found.values[kind.members] for found, kind in pairs])
            if (table := each[0].table) is None:
                remarks += values
            else:
                judgements[answer.analyst] += table[values]
        return cls(remarks, dict(judgements))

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


class Belief:
    """A few `particles` stand for the posterior: hypotheses drawn from it, each with its `mass`.
    Hypotheses are numbered through the kinds in turn."""

    def __init__(
        self, sample: Sample, kinds: Sequence[Kind], log: Sequence[Answer], past: Kind | None = None
    ) -> None:
        """`past` results come last. Reused answers led to them, so they do not weigh them again."""
        log_prior = np.concatenate([kind.log_prior for kind in kinds])
        prior = normalised(log_prior)
        if reused := [answer for answer in log if answer.reused]:
            informed = normalised(log_prior + Tally.of(kinds, reused).log_likelihood())
            prior = (1 - tuning.CHANGED_MIND) * informed + tuning.CHANGED_MIND * prior
        if past:
            chances = np.exp(past.log_prior)
            kinds, prior = [*kinds, past], np.append(prior * (1 - chances.sum()), chances)
        self.sample, self.kinds = sample, kinds
        self._starts = np.cumsum([0, *(len(kind.members) for kind in kinds)])
        own = [answer for answer in log if not answer.reused]
        self.posterior, tally = _posterior(np.log(prior + 1e-300), kinds, own)
        self.which, counts = np.unique(self.draw(tuning.PARTICLES, 0.5), return_counts=True)
        self.mass = counts / tuning.PARTICLES
        self.particles = self.partitions(self.which)
        by_scale = np.tile(scales.LOG_PRIOR.astype(np.float64), (len(self.which), 1))
        if own and (judged := tally.judgements.get(own[-1].analyst)) is not None:
            by_scale += judged[self.which]
        self.scale_chances = normalised(by_scale)
        """[particle, scale], for the analyst who is likely to answer next."""
        self._gain: Callable[..., float] | None = sample.label_reward
        is_judged = any(not answer.said.is_order and answer.said.is_about_rows for answer in log)
        self.label_share = sample.options.label_share if is_judged else 1.0

    def place(self, at: int) -> tuple[int, int]:
        """A hypothesis's kind, and its place among that kind's groupings."""
        kind = int(self._starts.searchsorted(at, "right")) - 1
        return kind, int(self.kinds[kind].members[at - self._starts[kind]])

    def partitions(self, which: Rows) -> Partitions:
        groups = np.empty((len(which), len(self.sample)), np.int16)
        for kind, (start, stop) in zip(self.kinds, pairwise(self._starts), strict=True):
            own = (which >= start) & (which < stop)
            groups[own] = kind.evidence.groupings.partitions.groups[
                kind.members[which[own] - start]
            ]
        return self.sample.partitions(groups)

    def draw(self, count: int, phase: float) -> Rows:
        return systematic(self.posterior, count, phase)

    def agreement(self, partitions: Partitions) -> Floats:
        """The expected similarity to the wanted grouping."""
        expected: Floats = (similarities(partitions, self.particles) * self.mass).sum(axis=1)
        return expected

    def rewards(self, partitions: Partitions, agreement: Floats | None = None) -> Floats:
        """The agreement, mixed with the label's reward if there is one."""
        agreement = self.agreement(partitions) if agreement is None else agreement
        if self._gain is None:
            return agreement
        pairs = zip(partitions.groups.astype(np.int32), partitions.groups.max(axis=1), strict=True)
        gains = np.array([self._gain(groups, int(last) + 1) for groups, last in pairs])
        mixed: Floats = self.label_share * gains + (1 - self.label_share) * agreement
        return mixed


def _posterior(log_prior: Floats, kinds: Sequence[Kind], log: list[Answer]) -> tuple[Floats, Tally]:
    """A mixture: all answers speak of one grouping, or only the latest few speak of this one."""
    cuts = [0, *(len(log) - ago for ago in tuning.DRIFT_ANSWERS_AGO if ago < len(log)), len(log)]
    stretches = [Tally.of(kinds, log[start:stop]) for start, stop in pairwise(cuts)]
    *before, whole = accumulate(stretches)
    since = list(accumulate(reversed(stretches[1:])))[::-1]
    logs = [log_prior + whole.log_likelihood()]
    for earlier, later in zip(before, since, strict=True):
        explained = log_total(log_prior + earlier.log_likelihood())
        logs.append(np.log(tuning.DRIFT) + explained + log_prior + later.log_likelihood())
    peak = np.max(logs)
    chances = np.exp(np.subtract(logs, peak)).sum(axis=0)
    return chances / chances.sum(), whole


def systematic(chances: Floats, count: int, phase: float) -> Rows:
    """A sample that is evenly spaced through the cumulative mass."""
    places = np.searchsorted(np.cumsum(chances), (np.arange(count) + phase) / count)
    return places.clip(max=len(chances) - 1)


def normalised(logs: Floats) -> Floats:
    chances: Floats = np.exp(logs - logs.max(axis=-1, keepdims=True))
    chances /= chances.sum(axis=-1, keepdims=True)
    return chances


def log_total(logs: Floats) -> float:
    return float(logs.max() + np.log(np.exp(logs - logs.max()).sum()))
