"""A list of rules, of which the first that a row fits gives its cluster."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Ints, Mask
from clustune.engine.base.nodes import Tree
from clustune.engine.encoding.space import Space
from clustune.engine.encoding.thresholds import Cut
from clustune.engine.kernels.points import Points


class Clause(NamedTuple):
    cut: Cut
    is_met: bool
    """Whether a row must meet the cut, or fail it."""


@dataclass(frozen=True, eq=False)
class RuleList:
    space: Space
    rules: list[tuple[Clause, ...]]
    """The last has no clause, and takes the rows that are left."""
    clusters: Ints
    """For each rule, the position of its cluster."""

    def first_fits(self, points: Points) -> Ints:
        """Each row's rule."""
        chosen = np.empty(len(points), np.int32)
        for at, rule in reversed(list(enumerate(self.rules))):
            passed = [meets(self.space, cut, points) == is_met for cut, is_met in rule]
            chosen[np.all(passed, axis=0)] = at
        return chosen

    def tree(self, space: Space) -> Tree:
        """In any space that has the rules' columns as they are here. Each clause is a node, which
        leads on within its rule, or else to the next rule."""
        nodes = []
        for at, rule in enumerate(self.rules[:-1]):
            for done, (cut, is_met) in enumerate(rule, 1):
                passed = self.clusters[at] if done == len(rule) else -1
                failed = done - len(rule) - 1 if self.rules[at + 1] else self.clusters[-1]
                ways = np.array([failed, passed] if is_met else [passed, failed], np.int32)
                feature = space.names.index(self.space.names[cut.feature])
                node = cut._replace(feature=feature).node(space)
                nodes.append(replace(node, targets=ways[node.targets]))
        return tuple(nodes)


def meets(space: Space, cut: Cut, points: Points) -> Mask:
    if (category := cut.feature - len(space.numbers)) >= 0:
        return np.equal(points.codes[:, category], cut.value)
    edge = space.numbers[cut.feature].scale(np.array([cut.value], np.float64))
    return (np.greater_equal if cut.under else np.greater)(points.numbers[:, cut.feature], edge)
