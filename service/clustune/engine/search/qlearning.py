"""Q-learning with prioritized sweeping (Moore and Atkeson, 1993).

Values are discounted returns times (1 − γ), so that they read as rewards, and a search may always
stop where it is:

    Q(s, a) = Σ P(s′ | s, a) × [(1 − γ) reward(s′) + γ V(s′)]
    V(s)    = max(reward(s), max over the tried a of Q(s, a))
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

type Pair = tuple[int, int]
"""A state's key and an action."""

DISCOUNT = 0.9
SMALLEST_CHANGE = 1e-6


class QTable:
    def __init__(self, discount: float = DISCOUNT) -> None:
        self.discount = discount
        self.rewards: dict[int, float] = {}
        self.values: defaultdict[int, dict[int, float]] = defaultdict(dict)
        """Q by state, then by action."""
        self.outcomes: defaultdict[Pair, dict[int, int]] = defaultdict(dict)
        """The transition model: how often each pair led to each state."""
        self.predecessors: defaultdict[int, list[Pair]] = defaultdict(list)
        self.tries: Counter[int] = Counter()
        """How many actions have been taken in each state."""
        self.discoveries: Counter[Pair] = Counter()
        """How many states each pair was the first to reach."""
        self.queue: list[tuple[float, int]] = []
        """A heap of (−change, state) for states whose predecessors are out of date."""
        self.changed: dict[Pair, float] = {}
        """Q-values set since they were last stored."""

    def value(self, state: int) -> float:
        tried = self.values.get(state)
        return max(self.rewards[state], *tried.values()) if tried else self.rewards[state]

    def visits(self, pair: Pair) -> int:
        return sum(self.outcomes.get(pair, {}).values())

    def is_new(self, state: int) -> bool:
        """Whether only one pair has led to the state, and none from it."""
        return len(self.predecessors.get(state, ())) <= 1 and state not in self.tries

    def count(self, pair: Pair, reached: int) -> None:
        """Add a transition to the model."""
        self.tries[pair[0]] += 1
        if reached not in self.predecessors and reached not in self.tries:
            self.discoveries[pair] += 1
        outcomes = self.outcomes[pair]
        if reached not in outcomes:
            self.predecessors[reached].append(pair)
        outcomes[reached] = outcomes.get(reached, 0) + 1

    def back_up(self, pair: Pair) -> None:
        """Recompute a pair's Q-value, and queue its state by how much that changed its value."""
        state, action = pair
        total = visits = 0.0
        for reached, count in self.outcomes[pair].items():
            worth = (1 - self.discount) * self.rewards[reached]
            total += count * (worth + self.discount * self.value(reached))
            visits += count
        before = self.value(state)
        self.values[state][action] = self.changed[pair] = total / visits
        change = abs(self.value(state) - before)
        if change > SMALLEST_CHANGE and state in self.predecessors:
            heapq.heappush(self.queue, (-change, state))

    def sweep(self, states: int) -> None:
        """Back up the predecessors of at most `states` queued states, the most changed first."""
        for _ in range(states):
            if not self.queue:
                return
            _, state = heapq.heappop(self.queue)
            for pair in self.predecessors[state]:
                self.back_up(pair)

    def suggest(self, state: int, advantages: Mapping[int, float]) -> None:
        """Q-values from an earlier run. Each stands until its pair is tried in this one."""
        for action, advantage in advantages.items():
            value = self.rewards[state] + advantage
            self.values[state][action] = self.changed[state, action] = value

    def set_values(self, values: Iterable[tuple[int, int, float]]) -> None:
        for state, action, value in values:
            self.values[state][action] = value
