"""A warehouse's typed values, read as a dataset's rules read a file's cells."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from math import isfinite

from sqlglot import exp

from clustune.engine.encoding.space import Space
from clustune.schemas.tables import ColumnRule
from clustune.sql.query import Query
from clustune.sql.terms import Term, among, call, case, chained, double, is_null, whole
from clustune.tables.typing.column import NOT_TICKED

_SPACES = 32, 9, 10, 13, 160
_BLANKS = ("", "?")
_TRUTHS = (("false", "true"), ("no", "yes"), ("f", "t"))
_AS_BOOLEANS = (("false", "0", "0.0"), ("true", "1", "1.0"))
"""An engine that loads a column of `_TRUTHS` may make booleans of it, and SQLite numbers."""


class Cells:
    """With `keep`, a column that is tested many times is read once, into a working column."""

    def __init__(
        self, query: Query, space: Space, rules: Iterable[ColumnRule], keep: bool = True
    ) -> None:
        self._booleans = {each.name: _booleans(each.levels) for each in space.categories}
        self._query, self._rules = query, {rule.name: rule for rule in rules}
        self._keep: Callable[[Term], Term] = query.kept if keep else lambda term: term
        self._kept_number = cache(lambda name: self._keep(self.number(name)))
        self._kept_text = cache(lambda name: self._keep(self._trimmed(name)))

    def number(self, name: str) -> Term:
        """NULL for a blank. A date gives seconds."""
        rule, query, cell = self._rules[name], self._query, self._query.column(name)
        is_date = "date" in (rule.kind, rule.levels_from)
        value = query.fill(query.dialect.seconds if is_date else query.dialect.number, cell)
        if query.dialect.unreadable and not rule.lenient:
            complaint = query.text(
                f"Column {name} must hold {'ISO dates' if is_date else 'numbers'}"
            )
            is_odd: Term = exp.Glob(this=cell, expression=query.text("*[0-9]*"))
            if rule.missing:
                is_marked = among(self._trimmed(name), [*map(query.text, rule.missing)])
                is_odd = exp.And(this=is_odd, expression=exp.Not(this=is_marked))
            failure = query.fill(query.dialect.unreadable, complaint)
            value = call("COALESCE", value, case([(is_odd, failure)], exp.Null()))
        for marker in rule.missing:
            if (marked := _parsed(marker.replace(rule.decimal or ".", "."), is_date)) is not None:
                value = call("NULLIF", value, double(marked))
        return value

    def text(self, name: str) -> Term:
        return self._kept_text(name)

    def is_any(self, name: str, levels: Sequence[str | None]) -> Term:
        """None stands for a blank. Where this is not true it may be NULL."""
        rule = self._rules[name]
        words = [level for level in levels if level is not None]
        values = [_parsed(word, rule.levels_from == "date") for word in words]
        with_blanks = NOT_TICKED in levels if rule.tick_box else None in levels
        if rule.levels_from and None not in values:
            cell = self._kept_number(name)
            wanted = [double(value) for value in values if value is not None]
        else:
            cell = call("LOWER", self.text(name)) if rule.truth else self.text(name)
            written = [word.lower() for word in words] if rule.truth else words
            spellings = [*written, *(unicodedata.normalize("NFD", word) for word in written)]
            booleans = self._booleans.get(name, {})
            spellings += [spelling for word in words for spelling in booleans.get(word, ())]
            spellings += [*_BLANKS, *rule.missing] if with_blanks else []
            wanted = [self._query.text(spelling) for spelling in dict.fromkeys(spellings)]
        tests = [among(cell, wanted)] if wanted else []
        return chained(exp.Or, [*tests, is_null(cell)] if with_blanks else tests or [exp.false()])

    def _trimmed(self, name: str) -> Term:
        text = exp.cast(self._query.column(name), "TEXT")
        spaces = chained(exp.DPipe, [exp.Chr(expressions=[whole(code)]) for code in _SPACES])
        return exp.Trim(this=text, expression=spaces)


def _booleans(levels: Sequence[str | None]) -> dict[str, tuple[str, ...]]:
    words = sorted((level for level in levels if level is not None), key=str.lower)
    is_truth = tuple(map(str.lower, words)) in _TRUTHS
    return dict(zip(words, _AS_BOOLEANS, strict=True)) if is_truth else {}


def _parsed(text: str, is_date: bool) -> float | None:
    with suppress(ValueError):
        if is_date:
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        if isfinite(value := float(text)):
            return value
    return None
