"""Pieces of an expression. sqlglot's own operators copy their operands, which is too slow here."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import batched

from sqlglot import exp

type Term = exp.Expr

_LONGEST_CHAIN = 50
"""Engines parse a sum by recursion, and limit a function's arguments."""


def double(value: float) -> Term:
    """With an exponent, or DuckDB and Spark would take it for a decimal."""
    text = repr(float(value))
    return exp.Literal(this=text if "e" in text else f"{text}e0", is_string=False)


def whole(value: int) -> Term:
    return exp.Literal.number(int(value))


def call(name: str, *arguments: Term) -> Term:
    """A function that has one name in every dialect."""
    return exp.Anonymous(this=name, expressions=list(arguments))


def bracketed(term: Term) -> Term:
    return exp.Paren(this=term) if isinstance(term, exp.Binary) else term


def minus(term: Term, value: float) -> Term:
    sign = exp.Add if value < 0 else exp.Sub
    return sign(this=term, expression=double(abs(value))) if value else term


def times(factor: float, term: Term) -> Term:
    return exp.Mul(this=double(factor), expression=bracketed(term))


def over(term: Term, divisor: float) -> Term:
    return exp.Div(this=bracketed(term), expression=double(divisor), typed=True)


def total(terms: Sequence[Term]) -> Term:
    return chained(exp.Add, terms)


def chained(operator: type[exp.Binary], terms: Sequence[Term]) -> Term:
    if len(terms) > _LONGEST_CHAIN:
        parts = batched(terms, _LONGEST_CHAIN, strict=False)
        return chained(operator, [bracketed(chained(operator, part)) for part in parts])
    return reduce(lambda left, right: operator(this=left, expression=right), terms)


def least(terms: Sequence[Term]) -> Term:
    if len(terms) > _LONGEST_CHAIN:
        return least([least(part) for part in batched(terms, _LONGEST_CHAIN, strict=False)])
    first, *rest = terms
    return exp.Least(this=first, expressions=rest, ignore_nulls=True) if rest else first


def among(term: Term, values: Sequence[Term]) -> Term:
    if len(values) == 1:
        return exp.EQ(this=bracketed(term), expression=values[0])
    return exp.In(this=bracketed(term), expressions=list(values))


def is_null(term: Term) -> Term:
    return exp.Is(this=bracketed(term), expression=exp.Null())


def case(branches: Iterable[tuple[Term, Term]], otherwise: Term, of: Term | None = None) -> Term:
    """A CASE in the last branch joins this one, so that a chain of conditions stays flat."""
    ifs = [exp.If(this=when, true=then) for when, then in branches]
    if not ifs:
        return otherwise
    if of is None and isinstance(otherwise, exp.Case) and otherwise.this is None:
        return exp.Case(ifs=[*ifs, *otherwise.args["ifs"]], default=otherwise.args.get("default"))
    return exp.Case(this=of, ifs=ifs, default=otherwise)
