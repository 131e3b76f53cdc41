"""One line for each cluster, such as "high spend, few visits, channel mostly online"."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from clustune.engine.explain.profiles import Cell, ColumnProfile, level_name

USUAL_TRAITS = 3
MOST_TRAITS = 5
LONGEST_NAME = 40
CLEAR_EFFECT = 0.5
WORTH_SAYING = 0.25
SHARE_OF_STRONGEST = 0.4


class Trait(NamedTuple):
    strength: float
    column: str
    words: str
    exact_words: str


class Description(NamedTuple):
    text: str
    columns: list[str]
    """Those that set the cluster apart, the clearest first."""


def describe(profiles: Sequence[ColumnProfile], shares: Sequence[float]) -> list[Description]:
    """No two clusters get the same text. `shares` are their shares of the rows."""
    heaviest = max(profile.weight for profile in profiles)
    traits = [
        sorted((_trait(each, cluster, share, heaviest) for each in profiles), reverse=True)
        for cluster, share in enumerate(shares)
    ]
    clear = [
        [t for t in own if t.strength >= max(WORTH_SAYING, SHARE_OF_STRONGEST * own[0].strength)]
        for own in traits
    ]
    said = [{t.column: t.words for t in own[:USUAL_TRAITS]} for own in clear]
    for _ in range(MOST_TRAITS - USUAL_TRAITS):
        for twins in _alike(said):
            _tell_apart([traits[twin] for twin in twins], [said[twin] for twin in twins])
    texts = [", ".join(words.values()) or "close to the average" for words in said]
    for twins in _alike(said):
        for place, twin in enumerate(sorted(twins, key=lambda twin: -shares[twin])):
            texts[twin] += f" ({place + 1} of {len(twins)})"
    return [
        Description(text, list(dict.fromkeys([*words, *(t.column for t in own)]))[:MOST_TRAITS])
        for text, words, own in zip(texts, said, clear, strict=True)
    ]


def _alike(said: Sequence[dict[str, str]]) -> list[list[int]]:
    clusters = defaultdict(list)
    for cluster, words in enumerate(said):
        clusters[frozenset(words.items())].append(cluster)
    return [twins for twins in clusters.values() if len(twins) > 1]


def _tell_apart(traits: Sequence[list[Trait]], said: Sequence[dict[str, str]]) -> None:
    """Add the clearest column that has different words for these clusters, or else figures."""
    by_column: dict[str, list[Trait]] = defaultdict(list)
    for own in traits:
        for trait in own:
            by_column[trait.column].append(trait)
    options = [
        (max(t.strength for t in across) * (0.3 if exact else 1), column, words)
        for column, across in by_column.items()
        for exact in (False, True)
        if len(set(words := [t.exact_words if exact else t.words for t in across])) > 1
    ]
    if options:
        _, column, words = max(options)
        for own_words, added in zip(said, words, strict=True):
            own_words[column] = added


def _trait(profile: ColumnProfile, cluster: int, share: float, heaviest: float) -> Trait:
    cell, name = profile.clusters[cluster], _short(profile.name)
    # A cluster that holds most rows is close to the average, yet may be far from the other rows.
    effect = cell.effect / max(1 - share, 1e-9)
    if cell.levels:
        lead = cell.levels[0]
        how = "mostly" if lead.share > 0.5 else "often" if lead.share > 0.2 else "sometimes"
        words = f"{name} {how} {_short(level_name(lead.level))}"
        exact = f"{name} {lead.share:.0%} {_short(level_name(lead.level))}"
        strength = min(effect, 3) * lead.share
    elif cell.median is None or cell.missing_share > max(0.5, 2 * profile.overall.missing_share):
        words = exact = f"{name} mostly blank"
        strength = 2 * (cell.missing_share - profile.overall.missing_share)
    else:
        side = 0 if abs(effect) < CLEAR_EFFECT else 1 if effect > 0 else -1
        words, exact = f"{_scale_words(profile)[side + 1]} {name}", f"{name} around {cell.text}"
        # Lying in the middle says something only where other clusters lie to both sides.
        strength = min(abs(effect), 3 + abs(effect) / 100) if side else profile.separation**2
    relevance = 0.3 + 0.7 * (profile.weight / heaviest) ** 0.5
    return Trait(strength * relevance, profile.name, words, exact)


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
