"""Improves a list of rules by simulated annealing on the number of rows that it misplaces.

Rows are bits, sorted by cluster, so that a whole list is scored in a few microseconds.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from clustune.engine.base.arrays import Floats, Ints, Mask
from clustune.engine.base.compiled import inlined, kernel

type Words = NDArray[np.uint64]

IDLE = -1
"""In place of a test. A rule that has no other takes no row."""

WORK = 600_000_000
"""Words of rules that are read in all."""
MOST_STEPS = 300_000
ROUNDS = 2
HOTTEST, COLDEST = 0.015, 0.0005
"""As shares of an average rule's rows."""
NUDGE = 12
"""How many thresholds away a small step may go."""


def annealed(
    rules: Ints, met: Mask, prices: Floats, clusters: Ints, rng: np.random.Generator
) -> Ints:
    """`rules` is [rule, test]: a row goes to the first whose tests it passes. Test 2c is passed by
    the rows that meet cut c, and test 2c + 1 by the others. `met` is [cut, row], with each
    column's cuts in order, and the cuts' `prices` are in rows."""
    groups = [np.flatnonzero(clusters == cluster) for cluster in np.unique(clusters)]
    everyone = np.hstack([_packed(np.ones((1, len(rows)), bool)) for rows in groups])[0]
    meeting = np.hstack([_packed(met[:, rows]) for rows in groups])
    tests = np.stack([meeting, meeting ^ everyone], axis=1).reshape(-1, len(everyone))
    ends = np.cumsum([0, *(-(-len(rows) // 64) for rows in groups)], dtype=np.uint64)
    steps = min(WORK // (len(rules) * len(everyone)), MOST_STEPS) // ROUNDS
    heat = np.geomspace(HOTTEST, COLDEST, steps) * len(clusters) / (len(rules) + 1)
    for _ in range(ROUNDS):
        slack = heat * rng.exponential(size=steps)
        rules = _walk(rules, tests, prices, everyone, ends, slack, rng.random((steps, 5)))
    return rules


def _packed(bits: Mask) -> Words:
    padded = np.pad(bits, ((0, 0), (0, -bits.shape[1] % 64)))
    return np.ascontiguousarray(np.packbits(padded, axis=1)).view(np.uint64)


@kernel
def _walk(
    start: Ints,
    tests: Words,
    prices: Floats,
    everyone: Words,
    ends: Words,
    slack: Floats,
    draws: Floats,
) -> Ints:
    """The best list on a walk whose every step alters one rule, and may lose up to its `slack`."""
    count, width = start.shape
    # A spare rule holds what is tried, so that a step which is refused leaves nothing to undo.
    rules, spare = np.full((count + 1, width), IDLE, np.int32), count
    fits, costs = np.empty((count + 1, len(everyone)), np.uint64), np.empty(count + 1)
    order, tried, left = np.arange(count), np.arange(count), everyone.copy()
    for at in range(count):
        _copy(start[at], rules[at])
        costs[at] = _fit(rules[at], tests, prices, fits[at])
    worth = highest = _worth(order, fits, costs, everyone, ends, left)
    best = start.copy()
    for step in range(len(slack)):
        at = int(draws[step, 1] * count)
        _copy(rules[order[at]], rules[spare])
        to = _alter(rules[spare], rules, at, len(tests), draws[step])
        costs[spare] = _fit(rules[spare], tests, prices, fits[spare])
        for place in range(count):
            shift = int(at <= place < to) - int(to < place <= at)
            tried[place] = spare if place == to else order[place + shift]
        found = _worth(tried, fits, costs, everyone, ends, left)
        if found >= worth - slack[step]:
            worth, spare, order, tried = found, order[at], tried, order
            if worth > highest:
                highest = worth
                for place in range(count):
                    _copy(rules[order[place]], best[place])
    return best


@kernel
def _alter(rule: Ints, rules: Ints, at: int, tests: int, draws: Floats) -> int:
    """Returns the rule's new place."""
    kind, which, count = draws[0], int(draws[2] * len(rule)), len(rules) - 1
    any_test, anywhere = int(draws[3] * tests), int(draws[4] * count)
    if kind < 0.4 and rule[which] != IDLE:
        away = 2 * draws[3] - 1
        rule[which] = (rule[which] + 2 * int(np.sign(away) + NUDGE * away * abs(away))) % tests
    elif kind < 0.65:
        rule[which] = any_test
    elif kind < 0.72:
        rule[which] = IDLE
    else:
        if kind > 0.82:
            _copy(rules[int((kind - 0.82) / 0.18 * count)], rule)
        if kind > 0.77:
            rule[which] = any_test
        return anywhere
    return at


@inlined
def _copy[T: np.generic](source: NDArray[T], target: NDArray[T]) -> None:
    for at in range(len(source)):
        target[at] = source[at]


@kernel
def _fit(rule: Ints, tests: Words, prices: Floats, fits: Words) -> float:
    """Marks the rows that pass the rule's tests, and returns the price of those."""
    cost = 0.0
    fits.fill(~np.uint64(0) if rule.max() != IDLE else np.uint64(0))
    for test in rule:
        if test != IDLE:
            cost += prices[test // 2]
            for word in range(len(fits)):
                fits[word] &= tests[test, word]
    return cost


@kernel
def _worth(
    order: NDArray[np.int64], fits: Words, costs: Floats, everyone: Words, ends: Words, left: Words
) -> float:
    """The rows that are in their rule's commonest cluster, less the rules' prices."""
    worth = 0.0
    _copy(everyone, left)
    for at in order:
        worth += _commonest(left, fits[at], ends) - costs[at]
        for word in range(len(left)):
            left[word] &= ~fits[at, word]
    return worth + _commonest(left, everyone, ends)


@inlined
def _commonest(left: Words, fits: Words, ends: Words) -> float:
    most = np.uint64(0)
    for cluster in range(len(ends) - 1):
        count = np.uint64(0)
        for word in range(ends[cluster], ends[cluster + 1]):
            count += _ones(left[word] & fits[word])
        most = max(most, count)
    return float(most)


@inlined
def _ones(word: Any) -> Any:
    """LLVM knows this form, and makes one instruction of it."""
    pairs, fours = np.uint64(0x5555555555555555), np.uint64(0x3333333333333333)
    word = word - ((word >> np.uint64(1)) & pairs)
    word = (word & fours) + ((word >> np.uint64(2)) & fours)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (word * np.uint64(0x0101010101010101)) >> np.uint64(56)
