"""A rule: conditions in turn, each of which halves every group so far, or just one of them."""

import numpy as np
from numpy.typing import NDArray

from clustune.engine.base.arrays import Floats, Mask, Rows
from clustune.engine.base.compiled import kernel
from clustune.engine.base.nodes import Tree
from clustune.engine.by_feedback import tuning
from clustune.engine.by_feedback.recipes.family import (
    Digits,
    Effort,
    drawn,
    fractions,
    log_balance,
    usable_features,
    wanted_ks,
)
from clustune.engine.by_feedback.sample import Sample
from clustune.engine.by_feedback.similarity import Groups
from clustune.engine.encoding.thresholds import round_cuts, tree_of
from clustune.engine.orders.constraints import Constraints

EFFORT = Effort(first_draws=600, particles=160, sweeps=12)
MOST_GROUPS = 16
EVERY_GROUP = -1

# The places of the digits: those of the whole rule, then those of each condition.
K, CROSSED, FIRST_CONDITION = range(3)
COLUMN, THRESHOLD, GROUP, CONDITION_PLACES = range(4)


class Rules:
    def __init__(self, sample: Sample, constraints: Constraints) -> None:
        self.sample, self.effort = sample, EFFORT
        self.named, others = usable_features(sample, constraints)
        shaping, bounds = sample.problem.shaping, (tuning.LEAST_SIDE, tuning.ROUNDNESS)
        found = [
            round_cuts(shaping, sample.unshaped, f, *bounds)
            for f in [*self.named.tolist(), *others.tolist()]
            if sample.points.alone[f]
        ]
        found = [cuts for cuts in found if cuts.each]
        self.cuts = [cut for cuts in found for cut in cuts.each]
        self.is_possible = (
            bool(found) and sample.ks[-1] <= MOST_GROUPS and len(self.named) < sample.ks[-1]
        )
        if not self.is_possible:
            return
        self.odds = tuning.RULES_SHARE
        if len(self.named) > 1:
            is_crossing = any((k - 1).bit_length() == len(self.named) for k in sample.ks)
            self.odds *= tuning.CROSSED if is_crossing else (1 - tuning.CROSSED) / 2
        self._met = np.concatenate([cuts.met for cuts in found])
        self._features = np.array([cut.feature for cut in self.cuts])
        # Column c's cuts share out the stretch from c to c + 1.
        self._edges = np.concatenate(
            [at + c.odds.cumsum() / c.odds.sum() for at, c in enumerate(found)]
        )
        is_named = np.isin([cuts.each[0].feature for cuts in found], self.named)
        self._odds = np.where(
            is_named,
            (1 - tuning.UNNAMED_CONDITION) / max(int(is_named.sum()), 1),
            tuning.UNNAMED_CONDITION / max(int((~is_named).sum()), 1),
        )

        count = sample.ks[-1] - 1
        places = np.eye(FIRST_CONDITION + count * CONDITION_PLACES, dtype=bool)
        own = places[FIRST_CONDITION:].reshape(count, CONDITION_PLACES, len(places))
        leading = own[: count.bit_length()]
        anew = [places[[CROSSED, *[K] * sample.k_is_open]], own.any(axis=1), own[1:, GROUP]]
        anew += [*[leading.any(axis=1)] * 3, leading[:, THRESHOLD]]
        shifts = np.concatenate([own[:, THRESHOLD], leading[:, THRESHOLD]])
        self.redrawn = np.concatenate([*anew, np.zeros_like(shifts)])
        self.nudged = np.concatenate([np.zeros_like(self.redrawn[len(shifts) :]), shifts])

    def keys(self, digits: Digits) -> list[bytes]:
        return list(map(bytes, self._followed(digits)[1]))

    def groups(self, digits: Digits) -> Groups:
        return self._followed(digits)[0]

    def features(self, digits: Digits) -> Mask:
        used = np.zeros((len(digits), self.sample.points.feature_count + 1), bool)
        cuts = self._followed(digits)[1][..., 1]
        np.put_along_axis(used, np.where(cuts < 0, -1, self._features[cuts]), True, axis=1)
        return used[:, :-1]

    def log_merits(self, digits: Digits, sizes: Floats) -> Floats:
        merits = log_balance(sizes, wanted_ks(self.sample, fractions(digits[:, K])))
        if len(self.named):
            merits += (~self.features(digits)[:, self.named]).sum(axis=1) * np.log(
                tuning.MISSED_NAME
            )
        return merits

    def tree(self, digits: Digits) -> Tree:
        splits = self._followed(digits[None])[1][0].tolist()
        return tree_of(
            self.sample.problem.space, [(at, self.cuts[cut]) for at, cut in splits if cut >= 0]
        )

    def _followed(self, digits: Digits) -> tuple[Groups, NDArray[np.int16]]:
        chance = fractions(digits)
        own = chance[:, FIRST_CONDITION:].reshape(len(digits), -1, CONDITION_PLACES)
        cuts = self._edges.searchsorted(drawn(self._odds, own[..., COLUMN]) + own[..., THRESHOLD])
        groups = np.where(chance[:, CROSSED, None] < tuning.CROSSED, EVERY_GROUP, own[..., GROUP])
        return _follow(self._met, cuts, groups, wanted_ks(self.sample, chance[:, K]))


@kernel
def _follow(met: Mask, cuts: Rows, which: Floats, ks: Rows) -> tuple[Groups, NDArray[np.int16]]:
    """Each rule's groups, and the splits that made them: [rule, split] holds a group and a cut.
    `which` is a fraction of the way through the groups so far, or `EVERY_GROUP`."""
    groups = np.zeros((len(cuts), met.shape[1]), np.int16)
    splits = np.full((len(cuts), cuts.shape[1], 2), -1, np.int16)
    for rule in range(len(cuts)):
        own, count = groups[rule], 1
        for step in range(cuts.shape[1]):
            meets, first = met[cuts[rule, step]], int(max(which[rule, step], 0) * count)
            for group in range(first, count if which[rule, step] < 0 else first + 1):
                if count == ks[rule]:
                    break
                old, new, leaving, staying = np.int16(group), np.int16(count), False, False
                for row in range(len(own)):
                    leaving |= (own[row] == old) & meets[row]
                    staying |= (own[row] == old) & ~meets[row]
                if leaving and staying:
                    for row in range(len(own)):
                        own[row] = new if (own[row] == old) & meets[row] else own[row]
                    splits[rule, count - 1, 0], splits[rule, count - 1, 1] = group, cuts[rule, step]
                    count += 1
    return groups, splits
