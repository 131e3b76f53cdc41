"""One round's means of making hypotheses: a search of its own, within an allowance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from clustune.engine.base.arrays import Floats, Ints, Mask, Rows
from clustune.engine.by_feedback.belief import Belief
from clustune.engine.by_feedback.natural.mixtures import MOST_COLUMNS, Form, fit_mixture
from clustune.engine.by_feedback.natural.pool import Hypothesis, in_order_of_appearance
from clustune.engine.by_feedback.sample import Sample
from clustune.engine.clusterers import clusterer_for
from clustune.engine.kernels.assignment import assign
from clustune.engine.kernels.kmeans import seed_centres
from clustune.engine.kernels.points import Points
from clustune.engine.measures.rewards import Reward
from clustune.engine.problem import Problem
from clustune.engine.search.loop import Search
from clustune.engine.search.states import Move, State, state_key
from clustune.engine.search.strategies import strategy_for
from clustune.engine.search.task import Task


@dataclass
class BeliefReward:
    """Not a method of the maker, where it would form a cycle that keeps the table in memory."""

    sample: Sample
    belief: Belief | None = None

    def __call__(self, assignments: Ints, _k: int) -> float:
        if self.belief is None:
            return 0.0
        return float(self.belief.rewards(self.sample.partitions([assignments]))[0])


class HypothesisMaker:
    """Every answer changes the reward, so no round inherits the Q-values of the last."""

    def __init__(self, sample: Sample, allowed: Mask, allowance: int, round_: int) -> None:
        self.sample, self.allowed, self._allowance = sample, allowed, allowance
        self.rng = np.random.default_rng([sample.options.seed, round_])
        seed = int(self.rng.integers(2**62))
        self.reward = BeliefReward(sample)
        self.search = new_search(sample.problem, sample.points, self.reward, seed)
        self.search.allowed = None if allowed.all() else allowed.astype(np.float64)
        self.reached: list[State] = []
        self.made: list[Hypothesis] = []

    @property
    def left(self) -> int:
        return self._allowance - self.search.evaluations

    def any_k(self) -> int:
        sample = self.sample
        return int(self.rng.choice(sample.ks)) if self.rng.random() < 0.8 else sample.k

    def offer(self, hypothesis: Hypothesis) -> Hypothesis:
        """Keep a hypothesis unless it has lost a group."""
        hypothesis = hypothesis._replace(
            groups=in_order_of_appearance(hypothesis.groups),
            weights=self.sample.points.tied(hypothesis.weights),
        )
        k = hypothesis.groups.max() + 1
        if k in self.sample.ks or (k > 1 and not self.sample.by_centres):
            self.made.append(hypothesis)
        return hypothesis

    def cluster(self, weights: Floats, start: Hypothesis | int, worth: float = 1) -> Hypothesis:
        """Run the clusterer from a hypothesis's groups, or from that many seeded centres.

        Once the allowance is spent, the rows only go to their nearest starting centre.
        """
        sample, weights = self.sample, self.sample.points.tied(obeying(weights, self.allowed))
        if isinstance(start, Hypothesis) and start.groups.max() + 1 in sample.ks:
            centres = sample.means(start.groups)
        else:
            k = sample.k if isinstance(start, Hypothesis) else start
            centres = seed_centres(sample.points, weights, k, sample.p, self.rng)
        origin = (
            start if isinstance(start, Hypothesis) else Hypothesis(np.empty(0, np.int32), weights)
        )
        if self.left > 0:
            self.reached += self.search.evaluate([Move(weights, centres)])
            groups = self.reached[-1].assignments
        else:
            groups = in_order_of_appearance(assign(sample.points, weights, centres, sample.p))
            if not sample.by_centres:
                return Hypothesis(groups, weights, worth, origin.parent)
        return self.offer(Hypothesis(groups, weights, worth, origin.parent))

    def mix(self, start: Hypothesis, columns: Rows, form: Form, worth: float = 1) -> None:
        """Fit a mixture on the columns, or on those of them that the start explains best."""
        sample = self.sample
        columns = columns[self.allowed[columns] & sample.dependence.varies[columns]]
        if not sample.takes_mixtures or not len(columns):
            return
        if len(columns) > MOST_COLUMNS:
            order = np.argsort(-sample.explaining(start.groups)[columns], kind="stable")
            columns = np.sort(columns[order[:MOST_COLUMNS]])
        groups = fit_mixture(sample.points, sample.dependence, columns, start.groups, form)
        weights = np.zeros(len(self.allowed))
        weights[columns] = sample.explaining(groups, 0.5)[columns]
        self.offer(Hypothesis(groups, weights, worth, start.parent))

    def climb(self, starts: Sequence[Hypothesis], towards: Ints, evaluations: int) -> None:
        """Run the session's strategy on the belief's reward, from an open list of hypotheses."""
        search = self.search
        search.task.labels, search.task.k = towards, int(towards.max()) + 1
        search.reopen(self._state(start) for start in starts)
        search.q.rewards |= {state.key: state.reward for state in search.open_list}
        stop, first = search.evaluations + min(evaluations, self.left), len(self.reached)
        while search.evaluations < stop:
            self.reached += search.step(stop - search.evaluations)
        for state in self.reached[first:]:
            if state.settled:
                self.offer(Hypothesis(state.assignments, state.weights, parent=starts[0].parent))

    def _state(self, hypothesis: Hypothesis) -> State:
        groups, weights = hypothesis.groups, obeying(hypothesis.weights, self.allowed)
        centres = self.sample.means(groups)
        key = state_key(weights, groups, len(centres), self.search.strategy.resolution)
        return State(weights, centres, groups, self.reward(groups, len(centres)), True, key)

    def report_to(self, ledger: Search, belief: Belief) -> None:
        """Enter the round's visits and Q-values in the session's search, which is journalled."""
        search, q = self.search, ledger.q
        rewards = belief.rewards(self.sample.partitions([s.assignments for s in self.reached]))
        for visit, state, reward in zip(search.visits, self.reached, rewards.tolist(), strict=True):
            ledger.evaluations += 1
            q.rewards[visit.key] = state.reward = reward
            ledger.visits.append(visit._replace(evaluation=ledger.evaluations, reward=reward))
        for pair, outcomes in search.q.outcomes.items():
            for reached in (key for key, count in outcomes.items() for _ in range(count)):
                q.count(pair, reached)
        q.changed |= search.q.changed
        if self.reached:
            best_first = sorted(self.reached, key=lambda state: state.rank, reverse=True)
            ledger.reopen(search.open_list or best_first[:8])


def new_search(problem: Problem, points: Points, reward: Reward, seed: int) -> Search:
    options = problem.options
    task = Task(points, problem.k, options.search_p)
    return Search(task, clusterer_for(options), reward, strategy_for(options), seed)


def new_ledger(problem: Problem) -> Search:
    """A search that only counts and journals the evaluations of the makers' searches."""
    return new_search(problem, problem.points, lambda _groups, _k: 0.0, 0)


def obeying(weights: Floats, allowed: Mask) -> Floats:
    """The weights of the allowed columns alone, summing to 1."""
    weights = weights * allowed
    if not weights.sum() > 1e-12:
        weights = allowed.astype(np.float64)
    normalised: Floats = weights / weights.sum()
    return normalised
