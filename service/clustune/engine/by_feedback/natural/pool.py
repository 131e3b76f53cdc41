"""The hypotheses: groupings of the sample that the analyst may have in mind, and their prior."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.arrays import Floats, Ints, Mask
from clustune.engine.base.packing import Saved
from clustune.engine.by_feedback import tuning
from clustune.engine.by_feedback.sample import Sample
from clustune.engine.by_feedback.similarity import from_bit_planes, similarities, to_bit_planes

NO_PARENT = -1
MOST_BYTES = 2_000_000
MOST_HYPOTHESES = 2_000


class Hypothesis(NamedTuple):
    groups: Ints
    weights: Floats
    """Those it was found with."""
    worth: float = 1.0
    """Its prior mass, as far as its origin tells."""
    parent: int = NO_PARENT


class Pool:
    """Hypotheses are only ever appended, so undoing an answer cuts the pool short."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        # Weights only start a fit of centres, but another clusterer's are shown as they are.
        exact = np.float16 if sample.by_centres else np.float32
        self._weights = np.empty((0, sample.points.feature_count), exact)
        self._mass, self._strongest, self._separation = np.empty(0), np.empty(0), np.empty(0)
        self._family = np.empty(0, np.intp)
        self.partitions = sample.partitions([])

    def __len__(self) -> int:
        return len(self._mass)

    def __getitem__(self, at: int) -> Hypothesis:
        weights = self._weights[at].astype(np.float64)
        groups = self.partitions.groups[at].astype(np.int32)
        return Hypothesis(groups, weights / weights.sum(), parent=int(at))

    def weights_from(self, start: int) -> Floats:
        weights = self._weights[start:].astype(np.float64)
        normalised: Floats = weights / weights.sum(axis=1, keepdims=True)
        return normalised

    @property
    def ks(self) -> Ints:
        counts: Ints = np.count_nonzero(self.partitions.sizes, axis=1)
        return counts

    @property
    def room(self) -> int:
        each = (
            self._weights.itemsize * self._weights.shape[1]
            + self.partitions.planes * len(self._sample) / 8
        )
        return max(min(int(MOST_BYTES / each), MOST_HYPOTHESES) - len(self), 0)

    @property
    def log_prior(self) -> Floats:
        """Descendants share half of their founder's mass, so searching near a hypothesis does not
        by itself make that region likelier."""
        descendants = np.bincount(self._family)[self._family] - 1
        founder = self._family == np.arange(len(self))
        share = np.where(founder, 1, 1 / descendants.clip(1)) / (1 + (descendants > 0))
        logs: Floats = np.log(self._mass * share)
        return logs

    def reliance(self, columns: Mask, start: int) -> Floats:
        """How well the hypotheses from `start` on explain these columns, beside their strongest."""
        explained = self._sample.dependence.explained(self.partitions.groups[start:], columns)
        ratios: Floats = explained.max(axis=1) / (self._strongest[start:] + 1e-9)
        return ratios.clip(0, 1)

    def found(self, starts: Sequence[Hypothesis]) -> None:
        """Fill an empty pool. The prior leans to groupings that explain several columns."""
        kept, worth, copies = self._distinct(starts)
        explained = self._append(kept)
        alike, ks = similarities(self.partitions, self.partitions), self.ks
        crowd = (
            ((alike - tuning.NEAR_DUPLICATE) / (1 - tuning.NEAR_DUPLICATE)).clip(0) * copies
        ).sum(axis=1)
        rival = np.where((alike > 0.5) & (ks == ks[:, None]), self._separation, 0).max(axis=1)
        support = explained.sum(axis=1) - explained.max(axis=1)
        mass = worth / crowd**tuning.CROWDING * (self._separation / rival) ** tuning.PARSIMONY
        mass *= np.sqrt(support + 0.1) * _balance(self.partitions.sizes)
        self._mass, self._family = mass / mass.sum(), np.arange(len(kept))

    def add(self, hypotheses: Sequence[Hypothesis]) -> None:
        """Without a parent, a hypothesis's worth is its share of the whole prior."""
        kept, worth, _ = self._distinct(hypotheses)
        if not kept:
            return
        places = len(self) + np.arange(len(kept))
        self._append(kept)
        parents = np.array([hypothesis.parent for hypothesis in kept], np.intp)
        gain = (
            np.minimum(self._separation[places] / self._separation[parents], 1) ** tuning.PARSIMONY
        )
        orphan = parents == NO_PARENT
        mass = np.where(orphan, worth, self._mass[parents] * gain)
        self._mass = np.concatenate([self._mass, mass.clip(1e-30)])
        self._family = np.append(self._family, np.where(orphan, places, self._family[parents]))

    def cut(self, length: int) -> None:
        self.partitions = self._sample.partitions(self.partitions.groups[:length])
        self._weights, self._family = self._weights[:length], self._family[:length]
        self._mass, self._separation = self._mass[:length], self._separation[:length]
        self._strongest = self._strongest[:length]

    def _distinct(self, offered: Sequence[Hypothesis]) -> tuple[list[Hypothesis], Floats, Floats]:
        """Those that are new, each with the total worth and the number of its copies."""
        known = set(map(bytes, self.partitions.groups))
        copies: dict[bytes, list[Hypothesis]] = {}
        for hypothesis in offered:
            groups = in_order_of_appearance(hypothesis.groups)
            if (key := bytes(groups.astype(np.int16))) not in known:
                copies.setdefault(key, []).append(hypothesis._replace(groups=groups))
        worth = [sum(hypothesis.worth for hypothesis in same) for same in copies.values()]
        counts = [len(same) for same in copies.values()]
        return [same[0] for same in copies.values()], np.array(worth), np.array(counts, float)

    def _append(self, kept: list[Hypothesis]) -> Floats:
        groups = self._sample.partitions([hypothesis.groups for hypothesis in kept]).groups
        explained = self._sample.dependence.explained(groups)
        self.partitions = self.partitions.joined(self._sample.partitions(groups))
        weights = [hypothesis.weights / hypothesis.weights.max() for hypothesis in kept]
        self._weights = np.vstack([self._weights, *weights], dtype=self._weights.dtype)
        self._strongest = np.append(self._strongest, explained.max(axis=1))
        separation = self._sample.dependence.separation(groups) + 0.01
        self._separation = np.append(self._separation, separation)
        return explained

    def dump(self) -> dict[str, ArrayLike]:
        return {
            "bit_planes": to_bit_planes(self.partitions),
            "weights": self._weights,
            "mass": self._mass,
            "family": self._family,
            "strongest": self._strongest,
            "separation": self._separation,
        }

    def load(self, saved: Saved) -> None:
        self.partitions = from_bit_planes(saved["bit_planes"], len(self._sample))
        self._weights, self._mass, self._family = saved["weights"], saved["mass"], saved["family"]
        self._strongest, self._separation = saved["strongest"], saved["separation"]


def in_order_of_appearance(groups: Ints) -> Ints:
    """The same partition, numbered so that equal partitions are equal arrays and none is empty."""
    first = np.full(groups.max() + 1, len(groups))
    first[groups[::-1]] = np.arange(len(groups))[::-1]
    return np.argsort(np.argsort(first)).astype(np.int32)[groups]


def _balance(sizes: Floats) -> Floats:
    """From near 0, when one group holds nearly every row, to 1 for groups of equal size."""
    shares = sizes / sizes.sum(axis=1, keepdims=True)
    entropy = -(shares * np.log(shares.clip(1e-12))).sum(axis=1)
    balance: Floats = entropy / np.log(np.count_nonzero(sizes, axis=1).clip(2)) + 1e-3
    return balance
