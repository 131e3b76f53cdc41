"""One line for each cluster, such as "high spend, few visits, channel mostly online".

Each phrase is a test on rows. A line's phrases hold together for most of its cluster's rows, and
more are added while they also hold for most rows of another cluster.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats, Ints, Mask
from clustune.engine.base.columns import Column
from clustune.engine.base.findings import ColumnProfile
from clustune.engine.explain.traits import MOST, Sample, Trait, traits_of

USUAL_TRAITS = 3
MOST_TRAITS = 5
CANDIDATE_COLUMNS = 8
WORTH_SAYING = 0.25
SHARE_OF_STRONGEST = 0.4
LEAST_EXCLUDED = 0.2
"""Of the rows of a cluster that a line also fits, for one more phrase to be worth adding."""
NOTHING_TO_SAY = "no one trait sets it apart"


class Description(NamedTuple):
    text: str
    columns: list[str]
    """Those that set the cluster apart, the clearest first."""


def describe(
    profiles: Sequence[ColumnProfile], columns: Sequence[Column], assignments: Ints, shares: Floats
) -> list[Description]:
    """No two clusters get the same text. `columns` are the profiled ones and, like `assignments`,
    hold a sample of every cluster. `shares` are the clusters' shares of the whole table."""
    sample = Sample(assignments, shares)
    heaviest = max(profile.weight for profile in profiles) or 1
    by_column = [
        traits_of(profile, column, sample, 0.3 + 0.7 * (profile.weight / heaviest) ** 0.5)
        for profile, column in zip(profiles, columns, strict=True)
    ]
    lines = [
        _line(sorted(own, key=lambda traits: -traits[0].strength), cluster, sample)
        for cluster, own in enumerate(filter(None, each) for each in zip(*by_column, strict=True))
    ]
    for twins in _alike(lines):
        for place, twin in enumerate(sorted(twins, key=lambda twin: -shares[twin])):
            text = f"{lines[twin].text} ({place + 1} of {len(twins)})"
            lines[twin] = lines[twin]._replace(text=text)
    return lines


def _line(by_column: list[list[Trait]], cluster: int, sample: Sample) -> Description:
    """`by_column` has each column's traits, the plainest first."""
    plain = [traits[0] for traits in by_column]
    least = max(WORTH_SAYING, SHARE_OF_STRONGEST * plain[0].strength) if plain else 0
    clear = [trait for trait in plain if trait.strength >= least]
    said: dict[str, Trait] = {}

    def fitting(rows: Ints | slice, added: Trait | None = None) -> Mask:
        traits = said | {added.column: added} if added else said
        fits: Mask = np.ones(len(sample.assignments[rows]), bool)
        for trait in traits.values():
            fits &= trait.holds(rows)
        return fits

    own = sample.members[cluster]
    for trait in clear:
        if len(said) < USUAL_TRAITS and fitting(own, trait).mean() > MOST:
            said[trait.column] = trait
    candidates = [trait for traits in by_column[:CANDIDATE_COLUMNS] for trait in traits]
    for _ in range(MOST_TRAITS):
        fitted = sample.shares_of(fitting(slice(None)))
        fitted[cluster] = 0
        if (share := fitted.max()) <= 0.5:
            break
        rival = sample.members[int(fitted.argmax())]
        sharper = [
            (excluded * (0.5 if trait.is_figure else 1), trait)
            for trait in candidates
            if (trait.column in said or len(said) < MOST_TRAITS)
            and (excluded := share - fitting(rival, trait).mean()) >= LEAST_EXCLUDED
            and fitting(own, trait).mean() > MOST
        ]
        if not sharper:
            break
        _, trait = max(sharper, key=lambda scored: scored[0])
        said[trait.column] = trait
    text = ", ".join(trait.words for trait in said.values()) or NOTHING_TO_SAY
    return Description(text, [*dict.fromkeys([*said, *(t.column for t in clear)])][:MOST_TRAITS])


def _alike(lines: Sequence[Description]) -> Iterator[list[int]]:
    clusters = defaultdict(list)
    for cluster, line in enumerate(lines):
        clusters[frozenset(line.text.split(", "))].append(cluster)
    return (twins for twins in clusters.values() if len(twins) > 1)
