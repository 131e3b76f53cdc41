"""Whether a labelled session's result holds on rows that its search never saw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustune.engine.base.clustering import Clustering
from clustune.engine.base.options import Plan
from clustune.engine.base.sampling import stratified_sample
from clustune.engine.heldout.evaluation import Contender, CrossValidation, Trial
from clustune.engine.heldout.folds import Fold, Measure
from clustune.engine.log import Answer
from clustune.engine.measures.overlap import jaccards
from clustune.engine.measures.rewards import contingency
from clustune.engine.measures.validity import adjusted_rand_index
from clustune.engine.predict.model import Model
from clustune.engine.problem import Problem

FOLDS = 5
REPEATS = 2
FEW_ROWS = 500
"""Below this, the repeats are doubled: they are cheap there, and a fold's gain is noisy."""
MOST_EVALUATIONS = 1_000
LEAST_GAIN = 0.01
STABLE = 0.8
UNSTABLE = 0.5


@dataclass(frozen=True)
class ClusterStability:
    id: int
    jaccard: float
    """Its mean overlap with the most similar cluster of each repeated search."""


@dataclass(frozen=True)
class Verdict:
    """Gains are means over the folds. Held-out ones are above chance, so they can be negative."""

    better_than_equal_weights: bool
    summary: str
    searched_gain: float
    held_out_gain: float
    equal_weights_gain: float
    p_value: float
    stability: float
    """The mean adjusted Rand index between the session's clusters and a repeated search's."""
    clusters: list[ClusterStability]
    rows: int
    searches: int
    budget: int
    auc: float | None
    r2: float | None
    calibration_error: float | None


class Audit(CrossValidation):
    """Repeats a session's search, of `evaluations`, without a fifth of the rows each time."""

    def __init__(
        self,
        problem: Problem,
        clustering: Clustering,
        evaluations: int,
        orders: Sequence[Answer] = (),
        repeats: int | None = None,
    ) -> None:
        options, budget = problem.options, min(max(evaluations, 1), MOST_EVALUATIONS)
        plan = Plan(
            strategies=(options.strategy,),
            folds=FOLDS,
            repeats=repeats or REPEATS * (2 if len(problem.points) < FEW_ROWS else 1),
            budget=budget,
            seed=options.seed,
        )
        super().__init__(problem, plan, orders)
        self.clustering = clustering
        # The searched sample may have missed a small cluster, which would then seem unstable.
        rows = stratified_sample(clustering.assignments, len(self.rows), np.random.default_rng(0))
        self._probe = [column.take(rows) for column in problem.columns]
        self._probe_assignments = clustering.assignments[rows]

    def trial(self, fold: Fold, contender: Contender, found: Clustering) -> Trial:
        model = Model.of(fold.problem, found, classify=False)
        again = model.assign(model.space.encode(self._probe))
        shared = contingency(self._probe_assignments, self.clustering.k, again, found.k)
        return Trial(
            contender=contender,
            scores=fold.gains(found, model),
            agreement=adjusted_rand_index(shared),
            cluster_agreements=jaccards(shared).max(axis=1).tolist(),
        )

    def verdict(self) -> Verdict:
        """Once `finished`."""
        strategy = self.problem.options.strategy
        learned, equal = self.result(strategy, "gain"), self.result("equal_weights", "gain")
        difference, trials = learned.against_equal_weights, self.trials_of(strategy)
        assert difference is not None
        ahead = min(difference.mean, learned.mean) >= LEAST_GAIN
        better = ahead and difference.outcome == "better"
        searched = self.result(strategy, "searched_gain").mean
        stability = float(np.mean([trial.agreement or 0.0 for trial in trials]))
        overlaps = np.mean([trial.cluster_agreements for trial in trials], axis=0).tolist()
        clusters = sorted(zip(self.clustering.ids.tolist(), overlaps, strict=True))
        figures = (
            f"On rows that the search never saw, the gain is {max(learned.mean, 0):.2f}, against "
            f"{max(equal.mean, 0):.2f} with equal weights and {searched:.2f} on the searched rows."
        )

        def mean(measure: Measure) -> float | None:
            scores = [trial.scores[measure] for trial in trials if measure in trial.scores]
            return float(np.mean(scores)) if scores else None

        sentences = _judgement(better, ahead), figures, _steadiness(stability)
        return Verdict(
            better_than_equal_weights=better,
            summary=" ".join(sentences),
            searched_gain=searched,
            held_out_gain=learned.mean,
            equal_weights_gain=equal.mean,
            p_value=difference.corrected_p_value,
            stability=stability,
            clusters=[ClusterStability(*each) for each in clusters],
            rows=len(self.rows),
            searches=len(trials),
            budget=self.plan.budget,
            auc=mean("auc"),
            r2=mean("r2"),
            calibration_error=mean("calibration_error"),
        )


def _judgement(better: bool, ahead: bool) -> str:
    if better:
        return "The learned weights are better than equal weights."
    if ahead:
        return "The learned weights lead by too little to tell: no better than equal weights."
    return "The learned weights are no better than equal weights."


def _steadiness(stability: float) -> str:
    word = (
        "stable"
        if stability >= STABLE
        else "fairly stable"
        if stability >= UNSTABLE
        else "unstable"
    )
    return f"The clusters are {word} under resampling (agreement {stability:.2f})."
