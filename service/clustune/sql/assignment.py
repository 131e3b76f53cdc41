"""A model's tree as one expression that gives each row's cluster."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from sqlglot import exp

from clustune.engine.base.arrays import Ints
from clustune.engine.base.nodes import Node
from clustune.engine.base.shapes import Shape
from clustune.engine.kernels.distance import gap_table
from clustune.engine.kernels.outcomes import outcomes
from clustune.engine.predict.model import Model
from clustune.errors import InvalidInputError
from clustune.schemas.handover import DialectName
from clustune.schemas.tables import ColumnRule
from clustune.sql.cells import Cells
from clustune.sql.features import Features
from clustune.sql.query import Query, UnwritableError
from clustune.sql.terms import Term, among, call, case, double, least, minus, times, total, whole

HIGHEST_P = 50
"""Past it, the power of a small gap is too small for a double."""
MOST_COMBINATIONS = 256
"""Up to this many, a node of steps and categories becomes conditions, whose ties are exact."""
TIE = 1e-12
"""Added for each place, so that rounding gives a tie to no later centre."""
_MOST_REPEATED = 8
"""Conditions. A longer choice that several ways lead to is kept in a working column."""
_DEEPEST = 6
"""Of nested CASEs, which the parsers of older SQLites cannot take many of."""


def assignment_sql(
    model: Model, rules: Iterable[ColumnRule], dialect: DialectName, table: str, column: str
) -> str:
    if model.members is not None:
        raise UnwritableError("a graph clusterer sends a row to the nearest of all training rows")
    if blocks := model.space.weighted_blocks(np.sum([n.weights for n in model.tree], axis=0)):
        raise InvalidInputError(
            f"This clustering goes by {blocks[0]!r}, and a vector, text, set or place cannot be "
            "written as SQL. Tell the session to ignore it, or assign rows with `predict`."
        )
    query = Query(dialect)
    writer = _Writer(query, Features(query, Cells(query, model.space, rules), model.space))
    ways = Counter(
        at - step
        for at, node in enumerate(model.tree)
        for step in set(node.targets.tolist())
        if step < 0
    )
    choices: dict[int, _Choice] = {}
    for at, node in reversed(list(enumerate(model.tree))):
        if at == 0 or ways[at]:
            ends = {
                to: _Choice(whole(model.ids[to])) if to >= 0 else choices[at - to]
                for to in node.targets.tolist()
            }
            choices[at] = writer.choice(node, ends)
            if ways[at] > 1:
                choices[at] = writer.repeatable(choices[at])
    return query.select(table, choices[0].term, column)


class _Choice(NamedTuple):
    """What gives a row's cluster from some node on."""

    term: Term
    conditions: int = 0
    depth: int = 0


type _Ends = dict[int, _Choice]
"""By a node's target."""


class _Writer:
    def __init__(self, query: Query, features: Features) -> None:
        self._query, self._features, self._space = query, features, features.space

    def repeatable(self, choice: _Choice) -> _Choice:
        is_short = choice.conditions <= _MOST_REPEATED
        return choice if is_short else _Choice(self._query.kept(choice.term))

    def choice(self, node: Node, ends: _Ends) -> _Choice:
        if len(ends) == 1:
            return next(iter(ends.values()))
        used, shapes = np.flatnonzero(node.weights).tolist(), {s.feature: s for s in node.shapes}
        if (targets := outcomes(node, self._space.offsets, MOST_COMBINATIONS)) is None:
            return self._by_distance(node, used, shapes, ends)
        if len(used) > 1:
            ends = {to: self.repeatable(end) for to, end in ends.items()}
        return self._by_conditions(targets, used, shapes, ends)

    def _width(self, feature: int) -> int:
        """The slots that a category's rows can have. A pool takes the unseen levels too."""
        category = feature - len(self._space.numbers)
        return len(self._space.categories[category].levels) + 1 if category >= 0 else 1

    def _by_conditions(
        self, targets: Ints, used: list[int], shapes: dict[int, Shape], ends: _Ends
    ) -> _Choice:
        if not used:
            return ends[targets.item()]
        feature, *rest = used
        alike: dict[bytes, list[int]] = {}
        for value, outcome in enumerate(targets):
            alike.setdefault(outcome.tobytes(), []).append(value)
        ways = [
            (values, self._by_conditions(targets[values[0]], rest, shapes, ends))
            for values in alike.values()
        ]
        if len(ways) == 1:
            return ways[0][1]
        if feature in shapes:
            is_past = self._features.is_past(shapes[feature])
            return self._first_of([(exp.Not(this=is_past), ways[0][1]), (is_past, ways[1][1])])
        slot = self._features.slot(feature)
        return self._first_of([(among(slot, [*map(whole, at)]), end) for at, end in ways])

    def _first_of(self, ways: Sequence[tuple[Term, _Choice]]) -> _Choice:
        """Exactly one test holds. The deepest way comes last, where it needs no nesting."""
        (_, last), *others = sorted(ways, key=lambda way: -way[1].depth)
        return self._joined(others, last)

    def _joined(
        self, ways: Sequence[tuple[Term, _Choice]], last: _Choice, of: Term | None = None
    ) -> _Choice:
        term = case([(test, end.term) for test, end in ways], last.term, of)
        is_flat = of is None and last.term.args.get("this") is None
        depth = max(last.depth + (not is_flat), *(end.depth + 1 for _, end in ways))
        if depth > _DEEPEST:
            return _Choice(self._query.kept(term))
        return _Choice(term, last.conditions + sum(end.conditions + 1 for _, end in ways), depth)

    def _by_distance(
        self, node: Node, used: list[int], shapes: dict[int, Shape], ends: _Ends
    ) -> _Choice:
        scores, targets = self._scores(node, used, shapes), node.targets.tolist()
        for to, count in Counter(targets).items():
            ends[to] = self.repeatable(ends[to]) if count > 1 else ends[to]
        if len(scores) == 2:
            is_first = exp.LTE(this=scores[0], expression=scores[1])
            is_second = exp.GT(this=scores[0], expression=scores[1])
            return self._first_of([(is_first, ends[targets[0]]), (is_second, ends[targets[1]])])
        kept = [self._query.kept(score) for score in scores]
        *ways, (_, last) = zip(kept, (ends[to] for to in targets), strict=True)
        return self._joined(ways, last, of=self._query.kept(least(kept)))

    def _scores(self, node: Node, used: list[int], shapes: dict[int, Shape]) -> list[Term]:
        """For each centre, a number that is in the order of the distances."""
        if (p := float(node.p)) > HIGHEST_P:
            raise UnwritableError(f"its exponent is over {HIGHEST_P}")
        offsets, count = self._space.offsets, len(self._space.numbers)
        widths = [self._width(feature) for feature in used]
        self._query.spend(len(node.centres) * sum(widths))
        scores = []
        for place, centre in enumerate(gap_table(node.centres, offsets, p).astype(np.float64)):
            terms, constant = [], place * TIE * (p <= 2)
            for feature, width in zip(used, widths, strict=True):
                weight = node.weights[feature]
                if feature >= count:
                    gaps = weight * centre[offsets[feature - count] :][:width] ** p
                    terms.append(self._query.looked_up(gaps.tolist(), self._features.slot(feature)))
                    continue
                value, middle = self._features.shaped(feature, shapes.get(feature)), centre[feature]
                if p == 2:  # Every centre has the same w x², so it is left out.
                    terms.append(times(-2 * weight * middle, value))
                    constant += weight * middle**2
                else:
                    terms.append(times(weight, _raised(call("ABS", minus(value, middle)), p)))
            scores.append(total([*terms, double(constant)] if constant else terms))
        return scores


def _raised(gap: Term, p: float) -> Term:
    if p == 1:
        return gap
    # Postgres fails where a power underflows.
    floored = exp.Greatest(this=gap, expressions=[double(10 ** (-250 / p))], ignore_nulls=True)
    return call("POWER", floored, double(p))
