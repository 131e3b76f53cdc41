"""One line for each cluster, such as "high spend, few visits, channel mostly online".

Each phrase is a test on rows. A line's phrases hold together for most of its cluster's rows, and
more are added while they also hold for most rows of another cluster.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Ints, Mask
from clustune.engine.base.columns import Column
from clustune.engine.base.findings import ColumnProfile
from clustune.engine.explain.profiles import Groups
from clustune.engine.explain.traits import MOST, Sample, Trait, Traits

USUAL_TRAITS = 3
MOST_TRAITS = 5
CANDIDATE_COLUMNS = 10
TELLING_COLUMNS = 3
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
    profiles: Sequence[ColumnProfile], columns: Mapping[str, Column], groups: Groups
) -> list[Description]:
    """No two clusters get the same text."""
    sample, heaviest = Sample(groups), max(profile.weight for profile in profiles) or 1
    by_column = [
        Traits(each, columns[each.name], sample, 0.3 + 0.7 * (each.weight / heaviest) ** 0.5)
        for each in profiles
    ]
    lines = [_line(by_column, cluster, sample) for cluster in range(len(groups.sizes))]
    for twins in _alike(lines):
        for place, twin in enumerate(sorted(twins, key=lambda twin: -groups.sizes[twin])):
            text = f"{lines[twin].text} ({place + 1} of {len(twins)})"
            lines[twin] = lines[twin]._replace(text=text)
    return lines


def _line(by_column: list[Traits], cluster: int, sample: Sample) -> Description:
    promising = sorted(by_column, key=lambda traits: -traits.promise(cluster))[:CANDIDATE_COLUMNS]
    plainest = filter(None, (next(traits.of(cluster), None) for traits in promising))
    plain = sorted(islice(plainest, MOST_TRAITS), key=lambda trait: -trait.strength)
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
    for _ in range(MOST_TRAITS):
        fitted = sample.shares_of(fitting(slice(None)))
        fitted[cluster] = 0
        if (share := fitted.max()) <= 0.5:
            break
        rival = int(fitted.argmax())
        telling = sorted(by_column, key=lambda traits: -traits.gap(cluster, rival))
        sharper = [
            (excluded * (0.5 if trait.is_figure else 1), trait)
            for traits in telling[:TELLING_COLUMNS]
            for trait in traits.of(cluster)
            if (trait.column in said or len(said) < MOST_TRAITS)
            and (excluded := share - fitting(sample.members[rival], trait).mean()) >= LEAST_EXCLUDED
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
