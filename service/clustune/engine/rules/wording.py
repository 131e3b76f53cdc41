"""A rule's clauses as one condition for each column, in the table's own units."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from clustune.engine.base.columns import Column
from clustune.engine.base.rules import RuleCondition
from clustune.engine.encoding.features import CategoryFeature, NumberFeature
from clustune.engine.encoding.representations import Steps
from clustune.engine.encoding.shaping import threshold_text
from clustune.engine.encoding.space import Space
from clustune.engine.explain.profiles import level_name
from clustune.engine.rules.lists import Clause

_BOUNDS = frozendict(
    {
        (True, False): ("over", "over", "after"),
        (True, True): ("at_least", "at least", "from"),
        (False, True): ("under", "under", "before"),
        (False, False): ("at_most", "at most", "up to"),
    }
)
"""By whether the cut is met and whether it is `under`: the field, then a number's and a date's
words."""


def conditions(
    space: Space, rule: Iterable[Clause], columns: Sequence[Column]
) -> list[RuleCondition]:
    found, orders = [], {each.column: each for each in space.derivations if isinstance(each, Steps)}
    for feature, grouped in groupby(sorted(rule), key=lambda clause: clause.cut.feature):
        clauses, name = list(grouped), space.names[feature]
        if feature >= len(space.numbers):
            found.append(_on_levels(space.categories[feature - len(space.numbers)], clauses))
        elif name in orders:
            found.append(_on_steps(space.numbers[feature], orders[name], clauses))
        else:
            has_blanks = bool(next(each for each in columns if each.name == name).blank.any())
            found.append(_on_range(space.numbers[feature], clauses, has_blanks))
    return found


def _passes(number: NumberFeature, clauses: Sequence[Clause], value: float) -> bool:
    at, *edges = number.scale(np.array([value, *(clause.cut.value for clause in clauses)], float))
    sides = zip(clauses, edges, strict=True)
    return all((at >= edge if cut.under else at > edge) == is_met for (cut, is_met), edge in sides)


def _on_range(number: NumberFeature, clauses: Sequence[Clause], has_blanks: bool) -> RuleCondition:
    rising = sorted(clauses, key=lambda clause: (clause.cut.value, not clause.cut.under))
    tightest = [c for c in rising if c.is_met][-1:] + [c for c in rising if not c.is_met][:1]
    bounds: dict[str, Any] = {}
    words = []
    for cut, is_met in tightest:
        field, *said = _BOUNDS[is_met, cut.under]
        text = threshold_text(number, cut.value)
        bounds[field] = text if number.is_date else cut.value
        words.append(f"{said[number.is_date]} {text}")
    blank = _passes(number, clauses, np.nan)
    text = f"{number.name} {' but '.join(words)}{' (or blank)' * (blank and has_blanks)}"
    return RuleCondition(column=number.name, text=text, blank=blank, **bounds)


def _on_steps(number: NumberFeature, order: Steps, clauses: Sequence[Clause]) -> RuleCondition:
    """A blank, or a level that the order lacks, goes with the median."""
    inside = [level for at, level in enumerate(order.levels) if _passes(number, clauses, at)]
    text = f"{number.name} is {_either(inside)}"
    if not _passes(number, clauses, np.nan):
        return RuleCondition(column=number.name, text=text, levels=inside, blank=False)
    outside = [level for level in order.levels if level not in inside]
    return RuleCondition(column=number.name, text=text, not_levels=outside, blank=True)


def _on_levels(category: CategoryFeature, clauses: Sequence[Clause]) -> RuleCondition:
    met, failed = (
        [category.levels[int(cut.value)] for cut, is_met in clauses if is_met == side]
        for side in (True, False)
    )
    name, named = category.name, [level for level in met or failed if level is not None]
    if met:
        text = f"{name} is {_either(met)}"
        return RuleCondition(column=name, text=text, levels=named, blank=None in met)
    left = [level for level in category.levels if level not in failed]
    is_shorter = 0 < len(left) <= len(failed) and not category.pooled
    text = f"{name} is {_either(left) if is_shorter else f'not {_either(failed)}'}"
    return RuleCondition(column=name, text=text, not_levels=named, blank=None not in failed)


def _either(levels: Iterable[str | None]) -> str:
    return " or ".join(map(level_name, levels))
