"""A search for the clustering that an analyst wants.

It goes in rounds. Round 0 makes the starting hypotheses, and each later one follows one answer.
A round depends only on the seed and the answers so far, so the outcome is a function of the log:
when the log changes, the rounds after the change are dropped and run again.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.answers import Answer
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.packing import Saved, nest, part
from clustune.engine.base.progress import Findings
from clustune.engine.by_feedback import growth, starts
from clustune.engine.by_feedback.belief import Belief, Evidence
from clustune.engine.by_feedback.choice import Choice
from clustune.engine.by_feedback.fitting import Shape
from clustune.engine.by_feedback.log import SampledAnswer, allowed_features, clusterings_in
from clustune.engine.by_feedback.maker import HypothesisMaker, new_search
from clustune.engine.by_feedback.outlook import outlook
from clustune.engine.by_feedback.pool import Hypothesis, Pool
from clustune.engine.by_feedback.sample import Sample, choose_rows
from clustune.engine.by_feedback.similarity import similarities
from clustune.engine.kernels.assignment import assign
from clustune.engine.measures.compare import match_ids
from clustune.engine.problem import Problem
from clustune.engine.search.loop import Search

MOST_REUSED = 40
"""Of the reused answers, all are weighed, but only the latest suggest hypotheses."""


class Round(NamedTuple):
    cause: int
    """A digest of what it followed."""
    pool_size: int


class RatedSearch:
    def __init__(self, problem: Problem, ledger: Search | None = None) -> None:
        self.problem = problem
        self.ledger = ledger or new_search(problem, problem.points, lambda _groups, _k: 0.0, 0)
        """The session's search, which counts and journals the evaluations of every round."""
        self.rounds: list[Round] = []

    @cached_property
    def evidence(self) -> Evidence:
        sample = Sample(self.problem, choose_rows(self.problem))
        return Evidence(sample, Pool(sample))

    def advance(
        self,
        budget: int,
        answers: Sequence[Answer],
        keep_going: Callable[[], bool],
        rivals: Sequence[Clustering] = (),
    ) -> Findings:
        """`rivals` were found by other means, the best first, and compete as they are."""
        rows = self.evidence.sample.rows
        log = [SampledAnswer.of(answer, rows) for answer in answers]
        reused = next((at for at, a in enumerate(answers) if not a.reused), len(log))
        cut = [replace(rival, assignments=rival.assignments[rows]) for rival in rivals]
        found_after = self.ledger.evaluations if self.problem.label is not None else 0
        first = sum(sampled.digest for sampled in log[:reused]) % 2**56 + found_after
        causes = [first, *(sampled.digest for sampled in log[reused:])]
        unchanged = causes == [done.cause for done in self.rounds]
        self.rewind(causes)
        while (done := len(self.rounds)) < len(causes):
            self._run_round(log[: reused + done], budget, cut)
            self.rounds.append(Round(causes[done], len(self.evidence.pool)))
            if len(self.rounds) < len(causes) and not keep_going():
                return Findings("running")
        findings = self._findings(answers, log, dict(zip(cut, rivals, strict=True)))
        if findings.best and not unchanged:
            self.ledger.improvements.append((self.ledger.evaluations, findings.best.reward))
        return findings

    def rewind(self, causes: list[int]) -> None:
        pairs = enumerate(zip(self.rounds, causes, strict=False))
        valid = next((at for at, (done, cause) in pairs if done.cause != cause), len(causes))
        if valid < len(self.rounds):
            del self.rounds[valid:]
            self.evidence.pool.cut(self.rounds[-1].pool_size if self.rounds else 0)
            self.evidence.forget()

    def _run_round(self, log: list[SampledAnswer], budget: int, rivals: list[Clustering]) -> None:
        evidence, sample, pool = self.evidence, self.evidence.sample, self.evidence.pool
        allowed, _ = allowed_features(log, self.problem.space)
        maker = HypothesisMaker(sample, allowed, budget - self.ledger.evaluations, len(self.rounds))
        if self.rounds:
            news = log[-1:]
            maker.reward.belief = Belief(evidence, log)
        else:
            news = log[-MOST_REUSED:]
            maker.made += [Hypothesis(rival.assignments, rival.weights, 3.0) for rival in rivals]
            starts.begin(maker)
            pool.found(maker.made or [maker.cluster(allowed.astype(np.float64), sample.k)])
            maker.made = []
        for sampled in news:
            growth.follow(maker, sampled.answer)
        if news:
            pool.add(maker.made)
            maker.made, maker.reward.belief = [], Belief(evidence, log)
            growth.grow(maker, maker.reward.belief)
            pool.add(maker.made)
        maker.report_to(self.ledger, maker.reward.belief or Belief(evidence, log))

    def _findings(
        self,
        answers: Sequence[Answer],
        log: list[SampledAnswer],
        rivals: dict[Clustering, Clustering],
    ) -> Findings:
        """`rivals` maps each one's form on the sample to the whole."""
        allowed, kept_columns = allowed_features(log, self.problem.space)
        choice = Choice(self.evidence, log, allowed)
        seen = [shown for answer in answers for shown in clusterings_in(answer)]
        cut = [shown for sampled in log for shown in clusterings_in(sampled.answer)]
        whole = dict(zip(cut, seen, strict=True)) | rivals
        chosen = choice.best(list(rivals))
        shapes = [chosen, *choice.proposals(self.problem.options.proposals == "pairs")]
        partitions = self.evidence.sample.partitions([shape.assignments for shape in shapes])
        agreement = choice.belief.agreement(partitions)
        rewards = choice.belief.rewards(partitions, agreement).tolist()
        best, *proposals = (
            replace(
                whole[shape] if isinstance(shape, Clustering) else self._on_all_rows(shape),
                reward=reward,
            )
            for shape, reward in zip(shapes, rewards, strict=True)
        )
        judged = [shown for a in answers if not a.reused for shown in clusterings_in(a)]
        best = self._under_ids(best, [*rivals.values(), *judged])
        for at, proposal in enumerate(proposals):
            proposals[at] = self._under_ids(proposal, [*(proposals[:at] or judged[-1:]), best])
        return Findings(
            "awaiting_feedback" if proposals else "finished",
            best,
            tuple(proposals),
            outlook(float(agreement[0]), answers, not proposals, kept_columns),
        )

    def _under_ids(self, clustering: Clustering, known: list[Clustering]) -> Clustering:
        """Ids follow the most similar known clustering: an unrelated one would shuffle them."""
        if not known:
            return clustering
        sample = self.evidence.sample
        own, others = (
            sample.partitions([each.assignments[sample.rows] for each in listed])
            for listed in ([clustering], known)
        )
        return match_ids(known[int(similarities(own, others).argmax())], clustering)

    def _on_all_rows(self, shape: Shape) -> Clustering:
        weights, centres, assignments = shape
        points = self.problem.points
        if len(assignments) < len(points):
            assignments = assign(points, weights, centres, self.problem.options.search_p)
        return Clustering(
            weights,
            centres,
            assignments,
            np.arange(len(centres), dtype=np.int32),
            0,
            self.problem.options.search_p,
        )

    def dump(self) -> dict[str, ArrayLike]:
        if not self.rounds:
            return {}
        saved: dict[str, ArrayLike] = {"rounds": self.rounds, "rows": self.evidence.sample.rows}
        return saved | nest("pool", self.evidence.pool.dump())

    def load(self, saved: Saved) -> None:
        self.rounds = list(map(Round._make, saved["rounds"].tolist())) if saved else []
        if saved:
            known = vars(self).get("evidence")
            sample = known.sample if known else Sample(self.problem, saved["rows"])
            self.evidence = Evidence(sample, Pool(sample))
            self.evidence.pool.load(part("pool", saved))
        else:
            vars(self).pop("evidence", None)
