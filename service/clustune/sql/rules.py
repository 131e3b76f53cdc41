"""Rules as one CASE that a person can read and change."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from sqlglot import exp

from clustune.engine.base.rules import Rule, RuleCondition
from clustune.engine.encoding.space import Space
from clustune.schemas.handover import DialectName
from clustune.schemas.tables import ColumnRule
from clustune.sql.cells import Cells
from clustune.sql.query import Query
from clustune.sql.terms import Term, bracketed, call, case, chained, whole

_COMPARISONS = frozendict(over=exp.GT, at_least=exp.GTE, under=exp.LT, at_most=exp.LTE)


def rules_sql(
    rules: Sequence[Rule],
    space: Space,
    reading: Iterable[ColumnRule],
    dialect: DialectName,
    table: str,
    column: str,
) -> str:
    query = Query(dialect)
    cells = Cells(query, space, reading, keep=False)
    branches = [
        (chained(exp.And, [_test(cells, each) for each in rule.conditions]), whole(rule.cluster))
        for rule in rules[:-1]
    ]
    return query.select(table, case(branches, whole(rules[-1].cluster)), column)


def _test(cells: Cells, condition: RuleCondition) -> Term:
    name, blank = condition.column, condition.blank
    if condition.levels is not None:
        return bracketed(cells.is_any(name, [*condition.levels, *[None] * blank]))
    if condition.not_levels is not None:
        is_out = cells.is_any(name, [*condition.not_levels, *[None] * (not blank)])
        return exp.Not(this=call("COALESCE", is_out, exp.false()))
    bounds = [
        compare(this=cells.number(name), expression=_number(bound))
        for field, compare in _COMPARISONS.items()
        if (bound := getattr(condition, field)) is not None
    ]
    inside = chained(exp.And, bounds)
    return call("COALESCE", inside, exp.true()) if blank else inside


def _number(bound: float | str) -> Term:
    if isinstance(bound, str):
        bound = datetime.fromisoformat(bound).replace(tzinfo=UTC).timestamp()
    return exp.Literal(this=repr(bound).removesuffix(".0"), is_string=False)
