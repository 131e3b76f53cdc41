"""The natural hypotheses of a session, made in rounds.

Round 0 makes the starting hypotheses, and each later one follows one answer. A round depends only
on the seed and the answers so far: when the log changes, those after the change are run again.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.clustering import Clustering
from clustune.engine.base.packing import Saved, nest, part
from clustune.engine.by_feedback import tuning
from clustune.engine.by_feedback.belief import Belief, Kind
from clustune.engine.by_feedback.evidence import Evidence
from clustune.engine.by_feedback.natural import growth, starts
from clustune.engine.by_feedback.natural.maker import HypothesisMaker
from clustune.engine.by_feedback.natural.pool import Hypothesis, Pool
from clustune.engine.by_feedback.sample import Sample
from clustune.engine.log import Answer, standing
from clustune.engine.orders.constraints import Constraints
from clustune.engine.search.loop import Search


class Round(NamedTuple):
    cause: int
    """A digest of what it followed."""
    pool_size: int
    evaluations: int
    """Both are totals when it ended."""


class Rounds:
    def __init__(self, sample: Sample, ledger: Search | None) -> None:
        """`ledger` is the session's search, which counts and journals the evaluations."""
        self.sample, self.ledger, self.pool = sample, ledger, Pool(sample)
        self.evidence = Evidence(sample, self.pool)
        self.done: list[Round] = []

    @property
    def kind(self) -> Kind:
        return Kind(self.evidence, np.arange(len(self.pool)), self.pool.log_prior)

    def follow(
        self,
        log: Sequence[Answer],
        constraints: Sequence[Constraints],
        budget: int,
        rivals: Sequence[Clustering],
    ) -> bool:
        """Run the next round that is due, or say that none is. `constraints` are those before the
        log and after each answer. Only rounds that stand count against the `budget`."""
        reused = sum(answer.reused for answer in log)
        found = sum(int(rival.sizes @ rival.sizes) for rival in rivals)
        causes = [(found + sum(answer.digest for answer in log[:reused])) % 2**56]
        causes += [answer.digest for answer in log[reused:]]
        self._rewind(causes)
        if (number := len(self.done)) == len(causes):
            return True
        spent, stop = self.done[-1].evaluations if self.done else 0, reused + number
        if self.pool.room or not number:
            maker = HypothesisMaker(self.sample, constraints[stop].allowed, budget - spent, number)
            before = constraints[stop - 1] if number else None
            self._run(maker, log[:stop], before, constraints[stop], rivals)
            spent += maker.search.evaluations
        self.done.append(Round(causes[number], len(self.pool), spent))
        return len(self.done) == len(causes)

    def _rewind(self, causes: list[int]) -> None:
        pairs = enumerate(zip(self.done, causes, strict=False))
        valid = next((at for at, (done, cause) in pairs if done.cause != cause), len(causes))
        if valid < len(self.done):
            del self.done[valid:]
            self.pool.cut(self.done[-1].pool_size if self.done else 0)
            self.evidence.forget()

    def _run(
        self,
        maker: HypothesisMaker,
        log: Sequence[Answer],
        before: Constraints | None,
        after: Constraints,
        rivals: Sequence[Clustering],
    ) -> None:
        sample, pool, news = self.sample, self.pool, log[-1:]
        if before is None:
            news = log[-tuning.MOST_REUSED :]
            maker.made += [
                Hypothesis(rival.assignments[sample.rows], rival.weights, tuning.RIVAL_WORTH)
                for rival in rivals
            ]
            starts.begin(maker)
            pool.found(maker.made or [maker.cluster(after.allowed.astype(np.float64), sample.k)])
            maker.made = []
        for answer in news:
            growth.follow(maker, answer)
        growth.follow_columns(maker, before, after)
        pool.add(maker.made)
        maker.made, maker.reward.belief = [], Belief(sample, [self.kind], standing(log))
        if news:
            growth.grow(maker, maker.reward.belief, pool)
            pool.add(maker.made)
        if self.ledger:
            maker.report_to(self.ledger, maker.reward.belief)

    def dump(self) -> dict[str, ArrayLike]:
        return {"rounds": np.array(self.done, np.int64), **nest("pool", self.pool.dump())}

    def load(self, saved: Saved) -> None:
        self.done = list(map(Round._make, saved["rounds"].tolist()))
        self.pool.load(part("pool", saved))
