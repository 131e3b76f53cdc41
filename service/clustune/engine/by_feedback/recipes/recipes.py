"""A session's themes and rules. They are made afresh when its named or left-out columns change."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.packing import Saved, nest, part
from clustune.engine.by_feedback.belief import Kind
from clustune.engine.by_feedback.recipes.family import Family, usable_features
from clustune.engine.by_feedback.recipes.population import Population
from clustune.engine.by_feedback.recipes.rules import Rules
from clustune.engine.by_feedback.recipes.themes import Themes
from clustune.engine.by_feedback.sample import Sample
from clustune.engine.log import Answer
from clustune.engine.orders.constraints import Constraints

MOST_STAGES = 32
"""Then they start over from the latest answers, which bounds their size and the cost of an undo."""
CATCH_UP_STAGES = 3


class Recipes:
    def __init__(self, sample: Sample, constraints: Constraints) -> None:
        self.columns = columns_key(constraints)
        self.populations: list[Population] = []
        if not sample.by_centres or not sum(map(len, usable_features(sample, constraints))):
            return
        rules = Rules(sample, constraints)
        families: list[Family] = [Themes(sample, constraints), *[rules] * rules.is_possible]
        self.populations = [Population(sample, each, at) for at, each in enumerate(families)]
        self._log: Sequence[Answer] = ()

    def follow(self, log: Sequence[Answer], since: int) -> bool:
        """Take one step towards the answers about rows, of which `since` came before the last
        change of the columns. True if there was none to take."""
        since += (len(log) - since) // MOST_STAGES * MOST_STAGES
        first = max(since - MOST_STAGES, 0)
        self._log, since = log[first:], since - first
        catching_up = np.ceil(np.linspace(0, since, CATCH_UP_STAGES + 1)[1:]).astype(int).tolist()
        counts = sorted({*catching_up, *range(since, len(self._log) + 1)})
        return all([population.follows(self._log, counts) for population in self.populations])  # noqa: C419

    def kinds(self, share: float) -> list[Kind]:
        total = sum(each.family.odds for each in self.populations)
        return [each.kind(self._log, share * each.family.odds / total) for each in self.populations]

    def dump(self) -> dict[str, ArrayLike]:
        saved: dict[str, ArrayLike] = {"columns": np.bytes_(self.columns)}
        for at, population in enumerate(self.populations):
            saved |= nest(str(at), population.dump())
        return saved

    def load(self, saved: Saved) -> None:
        """It stays empty if those were made for other columns."""
        if saved and saved["columns"].item() == self.columns:
            for at, population in enumerate(self.populations):
                population.load(part(str(at), saved))


def columns_key(constraints: Constraints) -> bytes:
    return repr((sorted(constraints.named), np.flatnonzero(~constraints.allowed).tolist())).encode()
