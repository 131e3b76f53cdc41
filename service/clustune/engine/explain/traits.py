"""What can truly be said of a cluster in one column: phrases, each with its test on rows."""

from collections.abc import Iterator
from functools import cached_property
from string import ascii_uppercase
from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats, Ints, Mask
from clustune.engine.base.columns import (
    CategoryColumn,
    Column,
    NumberColumn,
    TermsColumn,
    VectorColumn,
)
from clustune.engine.base.findings import Cell, ColumnProfile
from clustune.engine.base.spelling import is_whole_days, spelled
from clustune.engine.encoding.terms import count_terms
from clustune.engine.explain.block_profiles import NAMED_WORDS
from clustune.engine.explain.profiles import Groups, level_name

MOST = 0.55
"""A little over half, so that what holds for most of a sample holds for most of its cluster."""
LEAST_CONTRAST = 0.15
"""By how much more of a cluster's rows than of the others a phrase must hold."""
FRINGE = 0.1
"""The share of a cluster's values, at each end, that a phrase need not cover."""
CLEAR_EFFECT = 0.5
LONGEST_NAME = 40
BLANK = -1.0


class Sample:
    """Rows of every cluster. Those of a small cluster are oversampled, and weigh less."""

    def __init__(self, groups: Groups) -> None:
        self.rows = groups.sample
        self.assignments = assignments = groups.assignments[self.rows]
        self.shares = shares = groups.sizes / len(groups.assignments)
        self.sizes = np.bincount(assignments, minlength=len(shares))
        order = np.argsort(assignments, kind="stable").astype(np.int32)
        self.members = np.split(order, np.cumsum(self.sizes)[:-1])
        self.weights = (shares / self.sizes)[assignments]

    def shares_of(self, holds: Mask) -> Floats:
        """Of each cluster's rows."""
        counts = np.bincount(self.assignments[holds], minlength=len(self.sizes))
        return counts / self.sizes

    def contrast(self, cluster: int, own: float, overall: float) -> float:
        """A cluster's share of something less that of the other rows."""
        return (own - overall) / max(1 - float(self.shares[cluster]), 1e-9)


class Trait(NamedTuple):
    """It holds for the rows whose `keys` lie from `low` to `high`."""

    column: str
    words: str
    keys: Floats
    low: float
    high: float
    strength: float = 0.0
    is_figure: bool = False

    def holds(self, rows: Ints | slice) -> Mask:
        keys = self.keys[rows]
        return (keys >= self.low) & (keys <= self.high)


class Traits:
    """Of one column. Its rows are looked at only once a cluster may be described by it."""

    def __init__(
        self, profile: ColumnProfile, column: Column, sample: Sample, relevance: float
    ) -> None:
        self._profile, self._column, self._sample = profile, column, sample
        self._relevance = relevance

    @cached_property
    def _phrases(self) -> _Numbers | _Levels | _Terms | _Vectors:
        column = self._column.take(self._sample.rows)
        if isinstance(column, NumberColumn):
            return _Numbers(self._profile, column, self._sample)
        if isinstance(column, VectorColumn):
            return _Vectors(self._profile, column, self._sample)
        if isinstance(column, TermsColumn):
            return _Terms(self._profile, column, self._sample)
        return _Levels(self._profile, column, self._sample)

    def _effect(self, cluster: int) -> float:
        """A cluster that holds most rows is close to the average, yet may be far from the rest."""
        return self._sample.contrast(cluster, self._profile.clusters[cluster].effect, 0)

    def promise(self, cluster: int) -> float:
        """From the profile alone, about how strong the cluster's trait can be."""
        profile = self._profile
        blanker = abs(profile.clusters[cluster].missing_share - profile.overall.missing_share)
        return self._relevance * max(abs(self._effect(cluster)), 2 * blanker, profile.separation**2)

    def gap(self, cluster: int, rival: int) -> float:
        """From the profile alone, about how far apart two clusters lie."""
        own, other = self._profile.clusters[cluster], self._profile.clusters[rival]
        if self._profile.kind == "vector":
            return own.effect + other.effect
        if not own.levels:
            return abs(own.effect - other.effect) + 2 * abs(own.missing_share - other.missing_share)
        theirs = {each.level: each.share for each in other.levels}
        return 2 * sum(max(each.share - theirs.get(each.level, 0), 0) for each in own.levels)

    def of(self, cluster: int) -> Iterator[Trait]:
        """What is true of most of the cluster's rows and of fewer others, the plainest first."""
        sample, own = self._sample, self._sample.members[cluster]
        for trait in self._phrases.about(cluster, self._effect(cluster)):
            if (share := np.count_nonzero(trait.holds(own)) / len(own)) <= MOST:
                continue
            contrast = sample.contrast(cluster, share, self._phrases.overall_share(trait))
            if contrast >= LEAST_CONTRAST:
                yield trait._replace(strength=self._relevance * (trait.strength or contrast))


class _Numbers:
    """A value is high if more of the table's values lie below it than above, low the other way
    round, and medium within the middle half. The keys are these ranks, from 0 to 1."""

    def __init__(self, profile: ColumnProfile, column: NumberColumn, sample: Sample) -> None:
        self._profile, self._column, self._sample = profile, column, sample
        self._name, self._scale = _short(profile.name), _scale_words(profile)
        self._whole_days = is_whole_days(column)
        filled = ~np.isnan(column.values)
        self._values, places = np.unique(column.values[filled], return_inverse=True)
        self._below = np.append(0, np.cumsum(np.bincount(places, sample.weights[filled])))
        self._ranks = (self._below[:-1] + self._below[1:]) / 2 / (self._below[-1] or 1)
        self._keys = np.full(len(filled), BLANK)
        self._keys[filled] = self._ranks[places]

    def overall_share(self, trait: Trait) -> float:
        if trait.high == BLANK:
            return float(1 - self._below[-1])
        first, last = self._ranks.searchsorted([trait.low, np.nextafter(trait.high, 2)])
        return float(self._below[last] - self._below[first])

    def about(self, cluster: int, effect: float) -> Iterator[Trait]:
        name, (low, medium, high) = self._name, self._scale
        ranks = np.sort(self._keys[self._sample.members[cluster]])
        ranks = ranks[ranks.searchsorted(0) :]
        if self._profile.clusters[cluster].missing_share > 0.5:
            yield self._trait(f"{name} mostly blank", BLANK, BLANK)
        if not len(ranks):
            return
        fringe = int(FRINGE * len(ranks))
        first, middle, last = ranks[[fringe, len(ranks) // 2, -1 - fringe]].tolist()
        least, median, most = self._values[self._ranks.searchsorted([first, middle, last])].tolist()
        clear = min(abs(effect), 3 + abs(effect) / 100) if abs(effect) >= CLEAR_EFFECT else 0
        zero = self._trait(f"{name} mostly 0", middle, middle, clear)
        if median == 0 and not self._column.is_date and np.mean(ranks == middle) > 0.5:
            yield zero
        elif clear and effect > 0 and middle > 0.5:
            yield self._trait(f"{high} {name}", max(first, 0.5 + 1e-9), 1, clear)
        elif clear and effect < 0 and middle < 0.5:
            yield self._trait(f"{low} {name}", 0, min(last, 0.5 - 1e-9), clear)
        elif 0 < self._ranks.searchsorted(middle) < len(self._ranks) - 1:
            # Lying in the middle says something only where the other rows lie to both sides.
            within = max(first, 0.25), min(last, 0.75)
            yield self._trait(f"{medium} {name}", *within, self._profile.separation**2 + 1e-9)
        ends = [self._spelled(end, most - least) for end in (least, most)]
        words = f"mostly {ends[0]}" if least == most else f"{ends[0]} to {ends[1]}"
        if self._profile.overall.missing_share > FRINGE and not clear:
            yield self._trait(f"{name} filled in", 0, 1)
        yield self._trait(f"{name} {words}", first, last, clear)._replace(is_figure=True)

    def _trait(self, words: str, low: float, high: float, strength: float = 0) -> Trait:
        return Trait(self._profile.name, words, self._keys, low, high, strength)

    def _spelled(self, value: float, spread: float) -> str:
        return spelled(self._column, value, spread, self._whole_days)


class _Levels:
    """The keys are the levels' codes, or whether a row has one of some levels."""

    def __init__(self, profile: ColumnProfile, column: CategoryColumn, sample: Sample) -> None:
        self._profile, self._column, self._sample = profile, column, sample
        self._keys = column.codes.astype(np.float64)
        self._overall = np.bincount(column.codes + 1, sample.weights)

    def overall_share(self, trait: Trait) -> float:
        if trait.keys is self._keys:
            return float(self._overall[int(trait.low) + 1])
        return float(self._sample.weights @ trait.holds(slice(None)))

    def about(self, cluster: int, effect: float) -> Iterator[Trait]:
        column, codes = self._profile.name, self._column.codes
        own = codes[self._sample.members[cluster]]
        levels, counts = np.unique(own, return_counts=True)
        order = np.argsort(-counts, kind="stable")[:2]
        commonest, shares = levels[order].tolist(), counts[order] / len(own)
        named = [
            _short(level_name(self._column.levels[at] if at >= 0 else None)) for at in commonest
        ]
        if shares[0] > MOST:
            words, lead = f"{_short(column)} mostly {named[0]}", commonest[0]
            overall = self._overall[lead + 1]
            gain = self._sample.contrast(cluster, shares[0], overall)
            effect = gain / np.sqrt(max(overall * (1 - overall), 1e-12))
            yield Trait(column, words, self._keys, lead, lead, float(min(effect, 3) * shares[0]))
        elif shares.sum() > MOST:
            either = np.isin(codes, commonest).astype(np.float64)
            yield Trait(column, f"{_short(column)} mostly {' or '.join(named)}", either, 1, 1)


class _Terms:
    """The keys are whether a row has any of some words, or has an option."""

    def __init__(self, profile: ColumnProfile, column: TermsColumn, sample: Sample) -> None:
        self._profile, self._sample, self._is_set = profile, sample, column.kind == "set"
        self._terms = sorted({each.level or "" for c in profile.clusters for each in c.levels})
        self._counts = count_terms(column, column.separator, self._terms).tocsc()

    def overall_share(self, trait: Trait) -> float:
        return float(self._sample.weights @ trait.holds(slice(None)))

    def about(self, cluster: int, effect: float) -> Iterator[Trait]:
        column, name = self._profile.name, _short(self._profile.name)
        levels = self._profile.clusters[cluster].levels
        own = [each.level or "" for each in levels if each.share > each.overall_share]
        strength = min(abs(effect), 3)
        if self._is_set:
            for option in own[:1]:
                words = f"{name} mostly with {_short(option)}"
                yield Trait(column, words, self._has([option]), 1, 1, strength)
            for option in self._least_ticked(cluster):
                words = f"{name} mostly without {_short(option)}"
                yield Trait(column, words, self._has([option]), 0, 0)
            return
        for count in range(min(NAMED_WORDS, len(own)), len(own) + 1 if own else 0):
            *first, last = map(_short, own[:count])
            words = " or ".join(filter(None, [", ".join(first), last]))
            yield Trait(
                column, f"{name} mostly says {words}", self._has(own[:count]), 1, 1, strength
            )

    def _has(self, terms: list[str]) -> Floats:
        chosen = self._counts[:, [self._terms.index(term) for term in terms]]
        return np.asarray(chosen.toarray().any(axis=1), np.float64)

    def _least_ticked(self, cluster: int) -> list[str]:
        own = self._sample.members[cluster]
        gains = self._counts[own].sum(axis=0) / len(own) - self._sample.weights @ self._counts
        return self._terms[int(gains.argmin()) :][:1]


class _Vectors:
    """Vectors have no words. A row's type is the cluster whose mean vector is nearest its own."""

    def __init__(self, profile: ColumnProfile, column: VectorColumn, sample: Sample) -> None:
        self._name, self._sample = profile.name, sample
        means = np.array([column.directions[own].mean(axis=0) for own in sample.members])
        nearness = column.directions @ means.T - np.square(means).sum(axis=1) / 2
        self._keys = np.where(column.blank, BLANK, nearness.argmax(axis=1))

    def overall_share(self, trait: Trait) -> float:
        return float(self._sample.weights @ trait.holds(slice(None)))

    def about(self, cluster: int, effect: float) -> Iterator[Trait]:
        if effect >= CLEAR_EFFECT / 2:
            letters = ascii_uppercase[cluster % 26] * (cluster // 26 + 1)
            words = f"{_short(self._name)} of type {letters}"
            yield Trait(self._name, words, self._keys, cluster, cluster, min(2 * effect, 3))


def _scale_words(profile: ColumnProfile) -> tuple[str, str, str]:
    if profile.kind == "date":
        return "early", "mid-period", "late"
    name = profile.name.lower()
    is_plural = len(name) > 3 and name.endswith("s") and not name.endswith(("ss", "us", "is"))
    if is_plural and _is_count(profile.overall):
        return "few", "some", "many"
    return "low", "medium", "high"


def _is_count(cell: Cell) -> bool:
    """Quartiles of whole numbers are whole quarters."""
    quartiles = cell.lower_quartile, cell.median, cell.upper_quartile
    return all(isinstance(q, float) and 0 <= q < 1000 and q % 0.25 == 0 for q in quartiles)


def _short(text: str) -> str:
    """Cut in the middle, since long names often differ only at the end."""
    line, half = " ".join(text.split()), LONGEST_NAME // 2
    return line if len(line) <= LONGEST_NAME else f"{line[:half]}…{line[1 - half :]}"
