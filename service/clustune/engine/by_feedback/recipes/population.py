"""The recipes of one family that have been met, weighted so that they stand for its prior.

After each answer, particles are drawn from the posterior so far and moved by Metropolis steps.
Every stage's draws are kept, each weighted by the inverse of its chance to be drawn at any stage.
So they crowd where the answers point, yet searching a region does not make it likelier.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.arrays import Floats, Mask
from clustune.engine.base.breathing import breathe
from clustune.engine.base.nodes import Tree
from clustune.engine.base.packing import Saved
from clustune.engine.by_feedback.belief import Kind, log_total, normalised, systematic
from clustune.engine.by_feedback.evidence import Evidence
from clustune.engine.by_feedback.recipes.family import BASE, Digits, Family
from clustune.engine.by_feedback.sample import Sample
from clustune.engine.by_feedback.similarity import Partitions, from_bit_planes, to_bit_planes
from clustune.engine.log import Answer

SHARPNESS = 1.5
"""Makes up for the rough likelihood, which does not learn the analyst's scale."""
LEAST_MERIT = 0.01
NUDGE = 0.12
LIKELIEST, OTHERS = 400, 200
"""How many recipes are weighed exactly: the likeliest, and a sample of the rest."""


class Stage(NamedTuple):
    answers: int
    """How many its draws follow. The first stage, at −1, follows not even the merits."""
    cause: int
    """A digest of those."""
    draws: int
    recipes: int
    """The totals when it ended."""


class _Recipes:
    def __init__(
        self, family: Family, digits: Digits, partitions: Partitions, merits: Floats | None = None
    ) -> None:
        self.family, self.digits, self.partitions = family, digits, partitions
        self.merits = family.log_merits(digits, partitions.sizes) if merits is None else merits

    def weights_from(self, start: int) -> Floats:
        used = self.family.features(self.digits[start:])
        weights: Floats = used / used.sum(axis=1, keepdims=True).clip(1)
        return weights

    def reliance(self, features: Mask, start: int) -> Floats:
        return (self.weights_from(start)[:, features] > 0).any(axis=1).astype(np.float64)


class Population:
    def __init__(self, sample: Sample, family: Family, number: int) -> None:
        self.sample, self.family, self._number = sample, family, number
        self.stages: list[Stage] = []
        self._log_evidence: list[float] = []
        """For each stage, of its answers: what its density is divided by."""
        self._draws = np.zeros(0, np.intp)
        """The place of each draw's recipe."""
        self._hold(np.zeros((0, family.redrawn.shape[1]), np.uint16), sample.partitions([]))

    def follows(self, log: Sequence[Answer], counts: Sequence[int]) -> bool:
        """Bring it one stage nearer to having one for each count of answers, or say that it has."""
        wanted = [(count, _digest(log[: max(count, 0)])) for count in (-1, *counts)]
        valid = 0
        while (
            valid < min(len(wanted), len(self.stages)) and self.stages[valid][:2] == wanted[valid]
        ):
            valid += 1
        self._cut(valid)
        if valid < len(wanted):
            rng = np.random.default_rng([self.sample.options.seed, self._number, valid])
            self._add(*wanted[valid], log, rng)
        return valid == len(wanted)

    def kind(self, log: Sequence[Answer], share: float) -> Kind:
        """`share` is the family's part of the prior."""
        masses, targets = self._masses(log)
        prior = masses + self._recipes.merits
        # A family whose recipes nearly all lack merit, as on a tiny table, loses its share.
        prior += np.log(share) - max(log_total(prior), np.log(LEAST_MERIT))
        chances = np.minimum(OTHERS * normalised(prior), 1)
        chances[np.argsort(-(masses + targets[-1]), kind="stable")[:LIKELIEST]] = 1
        members = np.flatnonzero(np.random.default_rng(0).random(len(prior)) < chances)
        return Kind(self._evidence, members, prior[members] - np.log(chances[members]))

    def tree(self, at: int) -> Tree:
        return self.family.tree(self._recipes.digits[at])

    def features(self, at: int) -> Mask:
        features: Mask = self.family.features(self._recipes.digits[at : at + 1])[0]
        return features

    def _masses(self, log: Sequence[Answer]) -> tuple[Floats, Floats]:
        """Each recipe's log-mass, and [answers, recipe] the log-density that a stage draws from."""
        rough = np.vstack([self._recipes.merits, SHARPNESS * self._evidence.rough(log)])
        targets = rough.cumsum(axis=0)
        sizes = np.diff([0, *(stage.draws for stage in self.stages)])
        densities = np.array(
            [
                np.log(size) - evidence + targets[stage.answers] * (stage.answers >= 0)
                for stage, size, evidence in zip(
                    self.stages, sizes, self._log_evidence, strict=True
                )
            ]
        )
        peak = densities.max(axis=0)
        density = peak + np.log(np.exp(densities - peak).sum(axis=0))
        return np.log(np.bincount(self._draws)) - density, targets

    def _add(self, count: int, cause: int, log: Sequence[Answer], rng: np.random.Generator) -> None:
        effort, log, evidence = self.family.effort, log[: max(count, 0)], 0.0
        met: dict[bytes, np.ndarray] = {}
        if count < 0:
            shape = effort.first_draws, self.family.redrawn.shape[1]
            digits = rng.integers(BASE, size=shape, dtype=np.uint16)
            keys = self.family.keys(digits)
            fresh = list({key: at for at, key in enumerate(keys)}.values())
            met = dict(
                zip((keys[at] for at in fresh), self.family.groups(digits[fresh]), strict=True)
            )
        else:
            masses, targets = self._masses(log)
            evidence = log_total(masses + targets[-1])
            chosen = systematic(normalised(masses + targets[-1]), effort.particles, rng.random())
            digits, keys = self._moved(self._recipes.digits[chosen], targets[-1], log, met, rng)
        new = {key: at for at, key in enumerate(keys) if key not in self._places}
        self._places |= {key: len(self._places) + at for at, key in enumerate(new)}
        recipes, added = self._recipes, digits[list(new.values())]
        if new:
            partitions = self.sample.partitions([met[key] for key in new])
            recipes.merits = np.append(
                recipes.merits, self.family.log_merits(added, partitions.sizes)
            )
            recipes.digits = np.concatenate([recipes.digits, added])
            recipes.partitions = recipes.partitions.joined(partitions)
        self._draws = np.append(self._draws, [self._places[key] for key in keys])
        self.stages.append(Stage(count, cause, len(self._draws), len(self._places)))
        self._log_evidence.append(evidence)

    def _moved(
        self,
        digits: Digits,
        targets: Floats,
        log: Sequence[Answer],
        met: dict[bytes, np.ndarray],
        rng: np.random.Generator,
    ) -> tuple[Digits, list[bytes]]:
        """The particles and their keys. `met` takes the groups of the recipes that were tried."""
        family, known = self.family, dict(zip(self._places, targets.tolist(), strict=True))
        keys = family.keys(digits)
        for _ in range(family.effort.sweeps):
            breathe()
            moves = rng.integers(len(family.redrawn), size=len(digits))
            shifts = np.rint(rng.normal(0, NUDGE * BASE, (len(digits), 1))).astype(np.intp)
            tried = ((digits + shifts * family.nudged[moves]) % BASE).astype(np.uint16)
            anew = rng.integers(BASE, size=digits.shape, dtype=np.uint16)
            tried = np.where(family.redrawn[moves], anew, tried)
            tried_keys = family.keys(tried)
            if fresh := {key: at for at, key in enumerate(tried_keys) if key not in known}:
                own = tried[list(fresh.values())]
                batch = _Recipes(family, own, self.sample.partitions(family.groups(own)))
                rough = Evidence(self.sample, batch).rough(log).sum(axis=0)
                known |= zip(fresh, (batch.merits + SHARPNESS * rough).tolist(), strict=True)
                met |= zip(fresh, batch.partitions.groups, strict=True)
            gains = np.array(
                [known[new] - known[old] for new, old in zip(tried_keys, keys, strict=True)]
            )
            taken = np.log(rng.random(len(digits))) < gains
            digits = np.where(taken[:, None], tried, digits)
            keys = [
                new if yes else old for new, old, yes in zip(tried_keys, keys, taken, strict=True)
            ]
        return digits, keys

    def _hold(self, digits: Digits, partitions: Partitions) -> None:
        merits = None if len(digits) else np.zeros(0)
        self._recipes = _Recipes(self.family, digits, partitions, merits)
        self._evidence = Evidence(self.sample, self._recipes)
        keys = self.family.keys(digits) if len(digits) else []
        self._places = {key: at for at, key in enumerate(keys)}

    def _cut(self, stages: int) -> None:
        if stages < len(self.stages):
            del self.stages[stages:], self._log_evidence[stages:]
            _, _, draws, recipes = self.stages[-1] if stages else (0, 0, 0, 0)
            self._draws = self._draws[:draws]
            self._hold(
                self._recipes.digits[:recipes], self._recipes.partitions.take(slice(recipes))
            )

    def dump(self) -> dict[str, ArrayLike]:
        return {
            "stages": np.array(self.stages, np.int64),
            "log_evidence": self._log_evidence,
            "draws": self._draws.astype(np.int32),
            "digits": self._recipes.digits,
            "bit_planes": to_bit_planes(self._recipes.partitions),
        }

    def load(self, saved: Saved) -> None:
        self.stages = list(map(Stage._make, saved["stages"].tolist()))
        self._log_evidence, self._draws = (
            saved["log_evidence"].tolist(),
            saved["draws"].astype(np.intp),
        )
        self._hold(saved["digits"], from_bit_planes(saved["bit_planes"], len(self.sample)))


def _digest(log: Sequence[Answer]) -> int:
    return hash(tuple(answer.digest for answer in log))
