"""The SELECT around an expression, with the working columns that the expression rests on."""

import csv
from collections.abc import Sequence
from itertools import count

from sqlglot import exp

from clustune.errors import InvalidInputError
from clustune.schemas.handover import DialectName
from clustune.sql.dialects import DIALECTS, filled
from clustune.sql.terms import Term, bracketed, case, chained, double, whole

MOST_WORKING_COLUMNS = 1_600
"""Postgres takes 1,664 in a SELECT, and SQLite 2,000."""
MOST_STAGES = 48
MOST_CONSTANTS = 250_000

_ROW = "t"


class UnwritableError(InvalidInputError):
    def __init__(self, reason: str) -> None:
        super().__init__(
            f"This clustering cannot be written as SQL: {reason}. Its rules can: ask for "
            "`form=rules`. Or assign rows with `predict`."
        )


class Query:
    def __init__(self, dialect: DialectName) -> None:
        self.name, self.dialect = dialect, DIALECTS[dialect]
        self._stages: list[list[Term]] = []
        self._stage_of: dict[str, int] = {}
        self._constants = 0

    def column(self, name: str) -> Term:
        # SQLite takes a quoted name that it does not know for text, unless it has a table.
        return exp.Column(this=self._identifier(name), table=exp.to_identifier(_ROW))

    def text(self, value: str) -> Term:
        self._check(value)
        if (mark := self.dialect.expands) and mark in value:
            pieces = value.replace(mark, f"{mark[0]}\0{mark[1:]}").split("\0")
            return bracketed(chained(exp.DPipe, [exp.Literal.string(each) for each in pieces]))
        return exp.Literal.string(value)

    def fill(self, template: str, value: Term) -> Term:
        return filled(template, self.name, value)

    def kept(self, term: Term) -> Term:
        """A column that holds the term, so that it is written and worked out only once."""
        if len(self._stage_of) >= MOST_WORKING_COLUMNS:
            raise UnwritableError(f"it needs over {MOST_WORKING_COLUMNS:,} working columns")
        used = (self._stage_of[each.name] for each in term.find_all(exp.Column) if not each.table)
        if (stage := max(used, default=-1) + 1) >= MOST_STAGES:
            raise UnwritableError(f"it needs over {MOST_STAGES} nested subqueries")
        if stage == len(self._stages):
            self._stages.append([])
        name = f"clustune_{len(self._stage_of) + 1}"
        self._stage_of[name] = stage
        self._stages[stage].append(exp.Alias(this=term, alias=exp.to_identifier(name)))
        return exp.column(name)

    def spend(self, constants: int) -> None:
        """Called before they are written, so that a query past the limit is refused quickly."""
        self._constants += constants
        if self._constants > MOST_CONSTANTS:
            raise UnwritableError(f"its centres hold over {MOST_CONSTANTS:,} numbers")

    def looked_up(self, values: Sequence[float], place: Term) -> Term:
        """`place` counts from 0."""
        if not self.dialect.has_arrays:
            branches = ((whole(at), double(v)) for at, v in enumerate(values) if v != values[-1])
            return case(branches, double(values[-1]), of=place)
        array = exp.Array(expressions=[double(value) for value in values])
        typed = exp.Paren(this=exp.Cast(this=array, to=exp.DataType.build("ARRAY<DOUBLE>")))
        return exp.Bracket(this=typed, expressions=[exp.cast(place, "INT")], offset=0)

    def select(self, table: str, result: Term, name: str) -> str:
        """All of the table's columns, and `result` under `name`."""
        source: Term = self._table(table)
        star = exp.Star()
        if self.dialect.drops_columns:
            for stage in self._stages:
                source = _select([exp.Star(), *stage], source).subquery(_ROW, copy=False)
            star.set("except_", [exp.column(each) for each in self._stage_of] or None)
        elif self._stages:
            result = self._for_each_row(result)
        named = exp.Alias(this=result, alias=self._identifier(name))
        return _select([star, named], source).sql(self.name, pretty=True, max_text_width=100) + "\n"

    def _for_each_row(self, result: Term) -> Term:
        source = None
        for number, stage in zip(count(1), self._stages):
            columns = [exp.Star(), *stage] if source else stage
            # The offset keeps the planner from writing a column out again wherever it is used.
            inner = _select(columns, source).offset(0, copy=False)
            source = inner.subquery(f"stage_{number}", copy=False)
        return exp.Subquery(this=_select([result], source))

    def _table(self, path: str) -> Term:
        try:
            (parts,) = csv.reader([path], delimiter=".", strict=True)
        except csv.Error:
            parts = []
        if not 1 <= len(parts) <= 3 or not all(parts):
            raise InvalidInputError(
                "`table` must be a name, schema.name or catalog.schema.name. Put a part that "
                "holds a dot in double quotes."
            )
        named = zip(("this", "db", "catalog"), map(self._identifier, parts[::-1]), strict=False)
        return exp.Table(**dict(named), alias=exp.TableAlias(this=exp.to_identifier(_ROW)))

    def _identifier(self, name: str) -> exp.Identifier:
        self._check(name)
        if (mark := self.dialect.expands) and mark in name:
            raise InvalidInputError(
                f"The name {name!r} holds {mark}, which {self.name} would expand. Rename it."
            )
        return exp.Identifier(this=name, quoted=True)

    def _check(self, text: str) -> None:
        if "\0" in text:
            raise InvalidInputError(f"{text!r} holds a NUL character, which SQL cannot. Remove it.")


def _select(columns: Sequence[Term], source: Term | None) -> exp.Select:
    return exp.Select(expressions=list(columns), from_=source and exp.From(this=source))
