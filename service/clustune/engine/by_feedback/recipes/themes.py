"""A theme: k-means on a few standardised columns, each straight, by ratio or by rank."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32, Ints, Mask, Rows
from clustune.engine.base.nodes import Node, Tree
from clustune.engine.base.options import CurveKind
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
from clustune.engine.kernels.assignment import reassign
from clustune.engine.kernels.kmeans import SETTLED_SHARE, tightest_run
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.simd import LANES
from clustune.engine.measures.variances import standardising_weights
from clustune.engine.orders.constraints import Constraints

EFFORT = Effort(first_draws=300, particles=64, sweeps=4)
"""For four clusters."""
SCALES: tuple[CurveKind | None, ...] = (None, "log", "rank")
SAYS = np.array([0.6, 1, 1.7])
"""What a column's standard deviation is made, in a theme of uneven weights."""
STARTS = 2
ROUGHLY_SETTLED = 0.01
CAREFUL_ROWS = 5_000
CAREFUL_STARTS = (12, 12, 2, 2)
"""By seed, for a theme of just the named columns. Any of its good optima may be the one meant."""

# The places of the digits: those of the whole theme, then those of each slot for a column.
K, SEED, SCALE, MIXED, UNEVEN, FURTHER, FIRST_SLOT = range(7)
FILLED, COLUMN, OWN_SCALE, SAY, SLOT_PLACES = range(5)


class _Bank(NamedTuple):
    """Some rows, with a column for each scale of each number, and then the categories."""

    points: Points
    columns: Rows
    """The variant that each of them is."""

    def tiles(self, variants: Rows) -> tuple[Floats32, Ints, Ints]:
        (numbers, codes), count = self.points.tiles, self.points.offsets[0]
        places = self.columns.searchsorted(variants)
        of_numbers, of_codes = places[places < count], places[places >= count] - count
        offsets = np.array([len(of_numbers), *np.diff(self.points.offsets)[of_codes]], np.int32)
        return numbers.take(of_numbers, 1), codes.take(of_codes, 1), offsets.cumsum(dtype=np.int32)


class Themes:
    """A variant is a feature on a scale: feature × 3 + scale."""

    def __init__(self, sample: Sample, constraints: Constraints) -> None:
        self.sample, self.p = sample, sample.options.fitted_p
        self.named, self.others = usable_features(sample, constraints)
        is_graded = sample.dependence.is_graded & (
            np.arange(len(constraints.allowed)) < sample.points.offsets[0]
        )
        self.odds = 1 - tuning.RULES_SHARE
        if len(self.named) > 1:
            categories = min(int(np.sum(~is_graded[self.named])), 2)
            self.odds *= tuning.THEME_OF_A_SIZE * (2 * tuning.CATEGORY_ODDS) ** categories
        self._odds = np.where(is_graded[self.others], 1, tuning.CATEGORY_ODDS)
        self._slots = tuning.THEME_SLOTS[min(len(self.named), 2) :] if len(self.others) else ()
        slots = len(self.named) + len(self._slots)
        places = np.eye(FIRST_SLOT + slots * SLOT_PLACES, dtype=bool)
        by_slot = places[FIRST_SLOT:].reshape(slots, SLOT_PLACES, len(places))
        own, free = by_slot[: len(self.named)], by_slot[len(self.named) :]
        whole = [SEED, SCALE, SCALE, MIXED, UNEVEN, *[K] * sample.k_is_open, *[FURTHER] * len(own)]
        moves = [places[whole], own[:, OWN_SCALE], own[:, SAY], free[:5, SAY] | free[:5, OWN_SCALE]]
        moves += [free[:, FILLED] | free[:, COLUMN], *[free[:4, COLUMN]] * 3, free[1:5, FILLED]]
        self.redrawn = np.concatenate(moves)
        self.nudged = np.zeros_like(self.redrawn)
        share = (
            min(4 / sample.ks[-1], 1) * min(10 / slots, 1) ** 0.5 * 1_024 / max(len(sample), 1_024)
        )
        self.effort = Effort(
            max(round(EFFORT.first_draws * share), 4),
            max(round(EFFORT.particles * share), 1),
            EFFORT.sweeps,
        )

    def keys(self, digits: Digits) -> list[bytes]:
        return list(map(bytes, self._read(digits)))

    def groups(self, digits: Digits) -> Groups:
        def assigned(theme: Rows) -> Ints:
            variants, weights, centres = self._fitted(theme)
            groups = np.full(-(-rows // LANES) * LANES, -1, np.int32)
            tiles = self._shown.tiles(variants)
            reassign(*tiles, rows, weights, centres, self.p, groups, no_sums)
            return groups[:rows]

        rows, no_sums = len(self.sample), np.empty((0, 0))
        return np.array([assigned(theme) for theme in self._read(digits)], np.int16).reshape(
            -1, rows
        )

    def features(self, digits: Digits) -> Mask:
        used = np.zeros((len(digits), self.sample.points.feature_count + 1), bool)
        np.put_along_axis(used, self._read(digits)[:, 2:] // (3 * len(SAYS)), True, axis=1)
        return self.sample.points.pooled(used[:, :-1]) > 0

    def log_merits(self, digits: Digits, sizes: Floats) -> Floats:
        merits = log_balance(sizes, wanted_ks(self.sample, fractions(digits[:, K])))
        if len(self.named) > 1:
            return merits
        used = self.features(digits)[:, self._used]
        kin = np.array([self._kinship[np.ix_(own, own)].max(axis=1).mean() for own in used])
        least, enough = tuning.KINSHIP
        merits += np.log(least + (1 - least) * np.minimum(kin / enough, 1))
        return merits

    def tree(self, digits: Digits) -> Tree:
        variants, own_weights, own_centres = self._fitted(self._read(digits[None])[0])
        points, features = self.sample.points, variants // 3
        weights = np.zeros(points.feature_count)
        weights[features] = own_weights
        centres = np.tile(self.sample.middle, (len(own_centres), 1))
        centres[:, points.places(weights > 0)] = own_centres
        shaping, numbers = self.sample.problem.shaping, variants[features < points.offsets[0]]
        shapes = (shaping.shape(each // 3, SCALES[each % 3]) for each in numbers.tolist())
        return (Node.of(weights, centres, self.p, tuple(filter(None, shapes))),)

    def _read(self, digits: Digits) -> Rows:
        """[theme]: k, the seed, then variant × 3 + say for each column, in order and padded."""
        chance, named = fractions(digits), len(self.named)
        slots = chance[:, FIRST_SLOT:].reshape(len(digits), -1, SLOT_PLACES)
        features = np.empty(slots.shape[:2], np.intp)
        features[:, :named] = self.named
        if len(self.others):
            filled = slots[:, named:, FILLED] < self._slots
            if named:
                filled &= chance[:, FURTHER, None] < tuning.FURTHER_COLUMNS[named > 1]
            columns = self.others[drawn(self._odds, slots[:, named:, COLUMN])]
            features[:, named:] = np.where(filled, columns, -1)
        is_mixed = chance[:, MIXED, None] < tuning.MIXED_SCALES
        scales = drawn(
            tuning.THEME_SCALES, np.where(is_mixed, slots[..., OWN_SCALE], chance[:, SCALE, None])
        )
        is_uneven = chance[:, UNEVEN, None] < tuning.UNEVEN_WEIGHTS
        says = np.where(is_uneven, (slots[..., SAY] * len(SAYS)).astype(np.intp), 1)
        nothing = self.sample.points.feature_count * 3 * len(SAYS)
        codes = np.where(features < 0, nothing, self._variants[features, scales] * len(SAYS) + says)
        codes.sort(axis=1)
        codes[:, 1:][np.diff(codes // (3 * len(SAYS)), axis=1) == 0] = nothing
        codes.sort(axis=1)
        seeds = (chance[:, SEED] * len(CAREFUL_STARTS)).astype(np.intp)
        return np.column_stack([wanted_ks(self.sample, chance[:, K]), seeds, codes])

    def _fitted(self, theme: Rows) -> tuple[Rows, Floats, Floats32]:
        """Its variants, with their weights and centres."""
        k, seed, codes = theme[0], theme[1], theme[2:]
        variants, says = np.divmod(codes[codes < self._variants.size * len(SAYS)], len(SAYS))
        weights = self._weights[variants] * SAYS[says] ** min(self.p, 2)
        bank, starts, tolerated = self._quick, STARTS, ROUGHLY_SETTLED
        if len(variants) == len(self.named) and (says == 1).all() and self._is_one_scale(variants):
            bank, starts, tolerated = self._careful, CAREFUL_STARTS[seed], SETTLED_SHARE / 2
        if self.sample.points.blocks:
            variants, weights = self._whole_blocks(variants, weights)
        weights /= weights.sum()
        rows, draws = len(bank.points), np.ascontiguousarray(self._draws[seed, :starts, :k])
        centres = tightest_run(
            *bank.tiles(variants), rows, weights, self.p, draws, int(tolerated * rows)
        )
        return variants, weights, centres

    def _whole_blocks(self, variants: Rows, weights: Floats) -> tuple[Rows, Floats]:
        """A theme names a block by its first feature, and the others have the same weight."""
        points = self.sample.points
        spread, chosen = np.zeros(points.feature_count), self._variants[:, 0].copy()
        spread[variants // 3], chosen[variants // 3] = weights, variants
        spread = points.pooled(spread)
        return chosen[spread > 0], spread[spread > 0]

    def _is_one_scale(self, variants: Rows) -> bool:
        return bool((self._variants[self.named] == variants[:, None]).all(axis=0).any())

    @cached_property
    def _used(self) -> Rows:
        return np.append(self.named, self.others)

    @cached_property
    def _kinship(self) -> Floats:
        """[used feature, used feature]"""
        association = self.sample.dependence.association
        return np.array([association(feature)[self._used] for feature in self._used.tolist()])

    @cached_property
    def _draws(self) -> Floats:
        shape = len(CAREFUL_STARTS), max(CAREFUL_STARTS), self.sample.ks[-1]
        return np.random.default_rng(self.sample.options.seed).random(shape)

    @cached_property
    def _variants(self) -> Rows:
        """[feature, scale]. A scale that makes no difference to a feature is its first."""
        shaping, points = self.sample.problem.shaping, self.sample.points
        variants = np.repeat(3 * np.arange(points.feature_count)[:, None], 3, axis=1)
        for feature in [*self.named.tolist(), *self.others.tolist()]:
            if feature < points.offsets[0] and feature not in shaping.fixed:
                variants[feature] += [
                    at * bool(shaping.shape(feature, s)) for at, s in enumerate(SCALES)
                ]
        return variants

    @cached_property
    def _weights(self) -> Floats:
        """By variant, the weight that standardises it."""
        weights = np.zeros(self._variants.size)
        for bank in (self._shown, self._quick, self._careful):
            own = standardising_weights(bank.points, self.p) if len(bank.columns) else np.zeros(0)
            weights[bank.columns[own > 0]] = own[own > 0]
        return weights.clip(1e-12)

    @cached_property
    def _shown(self) -> _Bank:
        return self._bank(self.sample.rows, self._used)

    @cached_property
    def _quick(self) -> _Bank:
        """The sample has more than its share of far rows, which would draw the centres out."""
        return self._bank(self._random_rows(len(self.sample)), self._used)

    @cached_property
    def _careful(self) -> _Bank:
        return self._bank(self._random_rows(max(CAREFUL_ROWS, len(self.sample))), self.named)

    def _random_rows(self, most: int) -> Rows:
        count, rng = (
            len(self.sample.problem.points),
            np.random.default_rng(self.sample.options.seed),
        )
        return np.sort(rng.choice(count, min(count, most), replace=False))

    def _bank(self, rows: Rows, features: Rows) -> _Bank:
        problem = self.sample.problem
        used = problem.points.pooled(np.isin(np.arange(problem.points.feature_count), features)) > 0
        points, variants = problem.points.select(used, (), rows), np.unique(self._variants[used])
        numbers = np.empty((len(rows), len(variants) - points.codes.shape[1]), np.float32)
        for at, variant in enumerate(variants[: numbers.shape[1]].tolist()):
            values = points.numbers[:, np.count_nonzero(used[: variant // 3])]
            shape = problem.shaping.shape(variant // 3, SCALES[variant % 3])
            numbers[:, at] = shape(values) if shape else values
        offsets = points.offsets - points.offsets[0] + numbers.shape[1]
        blocks = tuple(variants.searchsorted(3 * b) for b in problem.points.blocks if used[b[0]])
        return _Bank(Points(numbers, points.codes, offsets.astype(np.int32), blocks), variants)
