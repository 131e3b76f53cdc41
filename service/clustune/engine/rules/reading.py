"""The rules of a clustering that is made of conditions alone, which need no imitating."""

from collections.abc import Iterable
from itertools import product

import numpy as np

from clustune.engine.base.nodes import Node, Tree
from clustune.engine.encoding.space import Space
from clustune.engine.encoding.thresholds import Cut
from clustune.engine.kernels.outcomes import outcomes
from clustune.engine.rules.lists import Clause, RuleList

type _Rules = list[tuple[tuple[Clause, ...], int]]
"""Each with its cluster."""


def own_rules(space: Space, tree: Tree, most: int) -> RuleList | None:
    """None if some node is no condition, or it takes more rules than `most`."""
    # A node has two lists, one with each side last, since either may suit the node above it.
    below: dict[int, list[_Rules]] = {}
    for at, node in reversed(list(enumerate(tree))):
        if (condition := _condition(space, node)) is None:
            return None
        cut, *ways = condition
        sides = [below[at - to] if to < 0 else list[_Rules]([[((), to)]]) for to in ways]
        below[at] = [
            _shortest(
                _joined(Clause(cut, is_met), first, then)
                for first, then in product(sides[is_met], sides[not is_met])
            )
            for is_met in (True, False)
        ]
        if len(_shortest(below[at])) > most:
            return None
    rules, clusters = zip(*_shortest(below[0]), strict=True)
    return RuleList(space, list(rules), np.array(clusters, np.int32))


def _condition(space: Space, node: Node) -> tuple[Cut, int, int] | None:
    """With the targets of the rows that fail it and that meet it."""
    feature, *others = np.flatnonzero(node.weights).tolist()
    if others or (targets := outcomes(node, space.offsets, np.inf)) is None:
        return None
    if feature < len(space.numbers):
        (step,) = (shape for shape in node.shapes if shape.feature == feature)
        assert step.threshold is not None
        return Cut(feature, step.threshold, step.under), int(targets[0]), int(targets[1])
    if len(apart := np.flatnonzero(targets != targets[-1]).tolist()) != 1:
        return None
    is_named = apart[0] < len(space.categories[feature - len(space.numbers)].levels)
    return (Cut(feature, apart[0]), int(targets[-1]), int(targets[apart[0]])) if is_named else None


def _joined(clause: Clause, first: _Rules, then: _Rules) -> _Rules:
    """If `first` ends in the other side's rules, those are written once."""
    own = first[: -len(then)] if first[-len(then) :] == then else first
    return [((clause, *rule), cluster) for rule, cluster in own] + then


def _shortest(lists: Iterable[_Rules]) -> _Rules:
    return min(lists, key=lambda rules: (len(rules), sum(len(rule) for rule, _ in rules)))
