"""Repeated stratified cross-validation of strategies against equal weights."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from pydantic import BaseModel
from scipy.special import stdtr

from clustune.engine.base.clustering import Clustering
from clustune.engine.base.options import Plan, StrategyName
from clustune.engine.base.progress import Progress
from clustune.engine.base.sampling import labelled_sample
from clustune.engine.heldout.folds import OF_A_NUMBER, OF_CLASSES, Fold, Measure, stratified_folds
from clustune.engine.log import Answer
from clustune.engine.problem import Problem
from clustune.engine.reuse.transfer import Transfer
from clustune.engine.run import Run
from clustune.errors import InvalidInputError

Contender = Literal["equal_weights"] | StrategyName

MOST_ROWS = 20_000
FEWEST_SAMPLED = 400
MOST_CELLS = 2_000_000
SIGNIFICANCE = 0.10
"""Two-sided, as in the paper."""


class Trial(BaseModel, frozen=True):
    """One contender's scores on one fold."""

    contender: Contender
    scores: dict[Measure, float]
    agreement: float | None = None
    cluster_agreements: tuple[float, ...] = ()
    """A verdict's trials also say how like the session's own clusters theirs are."""


class Record(BaseModel):
    """The finished trials."""

    format: Literal[1] = 1
    trials: list[Trial] = []


@dataclass(frozen=True)
class Difference:
    """A strategy's scores minus those of equal weights, paired by fold."""

    mean: float
    t: float | None
    """None if every fold has the same difference."""
    p_value: float
    corrected_p_value: float
    """Allows for the folds sharing training rows (Nadeau and Bengio). It decides `outcome`."""
    outcome: Literal["better", "worse", "no_difference"]


@dataclass(frozen=True)
class Result:
    contender: Contender
    measure: Measure
    mean: float
    deviation: float
    """Between folds."""
    folds: list[float]
    against_equal_weights: Difference | None


@dataclass(frozen=True)
class Report:
    rows: int
    """Fewer than the table's if it was sampled."""
    folds_done: int
    results: list[Result]


class CrossValidation(ABC):
    """Trials in a fixed order, so where a slice ends never changes a result."""

    def __init__(
        self,
        problem: Problem,
        plan: Plan,
        orders: Sequence[Answer] = (),
        most_cells: int = MOST_CELLS,
    ) -> None:
        """Every contender obeys the `orders`, which are about `problem`."""
        self._orders, self._space = orders, problem.space
        if problem.labels is None:
            raise InvalidInputError("Held-out rows are scored against a label. Name one.")
        size = min(MOST_ROWS, max(most_cells // problem.points.feature_count, FEWEST_SAMPLED))
        self.rows = labelled_sample(problem.labels, size, np.random.default_rng(plan.seed))
        self.labels = problem.labels[self.rows]
        counts = np.bincount(self.labels + 1)[1:]
        if np.count_nonzero(counts > 1) < 2 or counts.sum() < 2 * plan.folds:
            raise InvalidInputError(
                f"{plan.folds} folds need {2 * plan.folds} labelled rows, and two classes of more "
                f"than one row; {counts.sum():,} rows have a label. Label more, or use fewer folds."
            )
        self.problem = problem.on_rows(self.rows, problem.options)
        self.plan, self.record = plan, Record()
        self.contenders: list[Contender] = ["equal_weights", *dict.fromkeys(plan.strategies)]
        self._under_way: tuple[Fold, Run] | None = None

    @property
    def done(self) -> int:
        return len(self.record.trials)

    @property
    def total(self) -> int:
        return self.plan.repeats * self.plan.folds * len(self.contenders)

    @property
    def finished(self) -> bool:
        return self.done >= self.total

    @property
    def searched(self) -> int:
        """The evaluations that the trial under way has spent."""
        return self._under_way[1].search.evaluations if self._under_way else 0

    def advance(self, keep_going: Callable[[], bool] = lambda: True) -> Progress | None:
        """Work until `keep_going` fails. If that is in the middle of a search, the result is what
        this call added to it, which `catch_up` takes."""
        while not self.finished:
            split, contender = self._next_trial()
            if contender == "equal_weights":
                fold = self.fold(split, contender)
                found = fold.under_equal_weights()
            else:
                fold, run = self._search()
                progress = run.advance(self.plan.budget, (), keep_going)
                if progress.status != "finished":
                    return progress
                assert progress.best is not None
                found, self._under_way = progress.best, None
            self.record.trials.append(self.trial(fold, contender, found))
            if not keep_going():
                break
        return None

    def skip_to(self, record: Record) -> None:
        """Take over the trials that were finished elsewhere."""
        if len(record.trials) != self.done:
            self.record, self._under_way = record, None

    def catch_up(self, checkpoint: bytes, entries: Iterable[bytes]) -> None:
        """Follow the search under way, given its journal entries past `searched`."""
        self._search()[1].catch_up(checkpoint, entries)

    def _next_trial(self) -> tuple[int, Contender]:
        split, place = divmod(self.done, len(self.contenders))
        return split, self.contenders[place]

    def _search(self) -> tuple[Fold, Run]:
        if self._under_way is None:
            fold = self.fold(*self._next_trial())
            self._under_way = fold, Run(fold.problem, orders=fold.orders)
        return self._under_way

    def fold(self, split: int, contender: Contender) -> Fold:
        repeat, fold = divmod(split, self.plan.folds)
        rng = np.random.default_rng([self.plan.seed, repeat])
        changes: dict[str, object] = {"seed": self.problem.options.seed + split}
        if contender != "equal_weights":
            changes["strategy"] = contender
        dealt = stratified_folds(self.labels, self.plan.folds, rng)
        cut = Fold.cut(self.problem, dealt, fold, self.problem.options.model_copy(update=changes))
        return replace(
            cut, orders=Transfer(self._space, cut.problem, same_units=True).orders(self._orders)
        )

    @abstractmethod
    def trial(self, fold: Fold, contender: Contender, found: Clustering) -> Trial: ...

    def trials_of(self, contender: Contender) -> list[Trial]:
        """On the folds that every contender has finished."""
        count = len(self.contenders)
        whole = self.record.trials[: self.done - self.done % count]
        return [trial for trial in whole if trial.contender == contender]

    def result(self, contender: Contender, measure: Measure) -> Result:
        own, equal = (
            [trial.scores[measure] for trial in self.trials_of(each)]
            for each in (contender, "equal_weights")
        )
        several = len(own) > 1
        comparable = several and contender != "equal_weights"
        return Result(
            contender,
            measure,
            float(np.mean(own)),
            float(np.std(own, ddof=1)) if several else 0.0,
            own,
            paired_t_test(own, equal, self.plan.folds) if comparable else None,
        )


class Evaluation(CrossValidation):
    def trial(self, fold: Fold, contender: Contender, found: Clustering) -> Trial:
        return Trial(
            contender=contender, scores=fold.scores(found, refine=contender != "equal_weights")
        )

    def report(self) -> Report:
        """Of the folds finished so far."""
        folds = self.done // len(self.contenders)
        measures = (OF_CLASSES if self.problem.definition.classes else OF_A_NUMBER) if folds else ()
        results = [self.result(each, measure) for each in self.contenders for measure in measures]
        return Report(len(self.rows), folds, results)


def paired_t_test(own: Sequence[float], other: Sequence[float], folds: int) -> Difference:
    differences = np.subtract(own, other)
    count, mean = len(differences), float(differences.mean())
    if (deviation := float(differences.std(ddof=1))) < 1e-12:
        t, plain = None, float(abs(mean) < 1e-12)
        corrected = plain
    else:
        t = mean / deviation * count**0.5
        corrected_t = mean / deviation / (1 / count + 1 / (folds - 1)) ** 0.5
        plain, corrected = (2 * float(stdtr(count - 1, -abs(each))) for each in (t, corrected_t))
    if corrected >= SIGNIFICANCE:
        return Difference(mean, t, plain, corrected, "no_difference")
    return Difference(mean, t, plain, corrected, "better" if mean > 0 else "worse")
