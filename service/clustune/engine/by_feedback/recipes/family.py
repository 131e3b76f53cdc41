"""What a kind of recipe is: a way to read a row of random digits as a grouping.

The prior is whatever evenly random digits give. So drawing a few digits afresh is a move that needs
no correction, and one sampler serves every kind.
"""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from clustune.engine.base.arrays import Floats, Mask, Rows
from clustune.engine.base.nodes import Tree
from clustune.engine.by_feedback.sample import Sample
from clustune.engine.by_feedback.similarity import Groups
from clustune.engine.orders.constraints import Constraints

type Digits = NDArray[np.uint16]
"""[recipe, place]"""

BASE = 2**16
MOST_FEATURES = 100


class Effort(NamedTuple):
    first_draws: int
    particles: int
    sweeps: int
    """The moves that each particle tries after an answer."""


class Family(Protocol):
    effort: Effort
    odds: float
    """That the wanted grouping is of this family, and has just the named columns, if any are."""
    redrawn: Mask
    """[move, place]: the digits that each kind of move draws afresh."""
    nudged: Mask
    """[move, place]: those that it shifts a little."""

    def keys(self, digits: Digits) -> list[bytes]:
        """Equal for recipes that are surely the same grouping."""

    def groups(self, digits: Digits) -> Groups: ...

    def features(self, digits: Digits) -> Mask:
        """[recipe, feature]: those that it uses."""

    def log_merits(self, digits: Digits, sizes: Floats) -> Floats:
        """The part of the prior that depends on what came out, at most 0."""

    def tree(self, digits: Digits) -> Tree:
        """Of one recipe."""


def fractions(digits: Digits) -> Floats:
    return (digits + 0.5) / BASE


def drawn(odds: Floats | tuple[float, ...], fraction: Floats) -> Rows:
    """The option that each fraction falls on."""
    cumulative = np.cumsum(odds)
    options: Rows = cumulative.searchsorted(fraction * cumulative[-1])
    return options.clip(max=len(cumulative) - 1)


def usable_features(sample: Sample, constraints: Constraints) -> tuple[Rows, Rows]:
    """The named features, and the others. Of a wide table's, the most dependent ones. A block
    goes by its first feature."""
    usable, space = constraints.allowed & sample.points.leads, sample.problem.space
    usable &= sample.points.pooled(sample.dependence.varies) > 0
    named = np.any(
        [np.zeros(len(usable), bool), *map(space.features_of, constraints.named)], axis=0
    )
    others = np.flatnonzero(usable & ~named)
    if len(others) > MOST_FEATURES:
        strongest = np.argsort(-sample.dependence.ties()[others], kind="stable")
        others = np.sort(others[strongest[:MOST_FEATURES]])
    return np.flatnonzero(usable & named)[:MOST_FEATURES], others


def wanted_ks(sample: Sample, fraction: Floats) -> Rows:
    return sample.ks[0] + (fraction * len(sample.ks)).astype(np.intp)


def log_balance(sizes: Floats, ks: Rows) -> Floats:
    """Nobody wants a group of next to no rows, or fewer groups than they asked for."""
    smallest = np.where(sizes > 0, sizes, np.inf).min(axis=1) / sizes.sum(axis=1)
    merit = np.minimum(smallest * ks / 0.15, 1) ** 2
    return np.log(np.where(np.count_nonzero(sizes, axis=1) == ks, merit, 1e-30))
