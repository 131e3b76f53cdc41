"""Whether new rows are like the training rows in the columns that place them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from clustune.engine.base.arrays import Floats, Mask
from clustune.engine.base.columns import CategoryColumn, Column, TermsColumn, VectorColumn
from clustune.engine.base.spelling import is_whole_days, spelled
from clustune.errors import InvalidInputError

FEWEST_ROWS = 20
"""Fewer rows say nothing about a column. Each is still flagged."""
SAMPLED_ROWS = 20_000
KEPT_LEVELS = 20
LEAST_BLANKER = 0.1
LEAST_SHIFT = 0.2
"""The share of rows that must have changed sides. Half a standard deviation gives about this."""
OVER_CHANCE = 2.0
"""Times the root of 1/n + 1/m, which like samples exceed about once in a thousand."""
UNLIKELY = 0.001

Share = Annotated[float, Field(ge=0, le=1)]


class Usual(BaseModel, frozen=True):
    """One column of the training rows. The shares of values leave out the blanks."""

    blank: Share = 0
    values: int = Field(0, ge=0)
    """How many values the shares rest on."""
    deciles: tuple[tuple[FiniteFloat, Share, Share], ...] = ()
    """Each with the share of values under it, and the share over it."""
    levels: dict[str, Share] = {}
    """The commonest."""

    @classmethod
    def of(cls, column: Column) -> Self:
        sample = _sampled(column)
        blank = sample.blank
        usual = cls(blank=float(blank.mean()), values=int(np.count_nonzero(~blank)))
        if not usual.values or isinstance(sample, TermsColumn | VectorColumn):
            return cls(blank=usual.blank)
        if isinstance(sample, CategoryColumn):
            commonest = sorted(_level_shares(sample).items(), key=lambda level: -level[1])
            return usual.model_copy(update={"levels": dict(commonest[:KEPT_LEVELS])})
        ordered = np.sort(sample.values[~blank])
        deciles = ordered[np.arange(1, 10) * len(ordered) // 10]
        sides = np.column_stack([deciles, *_sides(ordered, deciles)]).tolist()
        return usual.model_copy(update={"deciles": tuple(map(tuple, sides))})


class Checked(NamedTuple):
    blank: dict[str, Mask]
    """For each column that has any, the rows that lack a value."""
    notes: list[str]


def check_rows(columns: Sequence[Column], usual: Mapping[str, Usual]) -> Checked:
    """`columns` are those that count. A model of format 1 has nothing `usual` to compare with."""
    rows = len(columns[0]) if columns else 0
    blank = {column.name: mask for column in columns if (mask := column.blank).any()}
    if rows < FEWEST_ROWS:
        return Checked(blank, [])
    shares = {name: float(mask.mean()) for name, mask in blank.items()}
    were = {name: usual.get(name, Usual()).blank for name in blank}
    # A column that was nearly always blank may well be so in a few rows.
    if empty := [name for name in blank if shares[name] == 1 and were[name] ** rows < UNLIKELY]:
        raise InvalidInputError(
            f"The new rows have no value at all in {', '.join(map(repr, empty))}, which the "
            "clustering uses, so many would land in the wrong cluster. Fill in the values."
        )
    notes = [
        f"{name!r} is blank in {share:.0%} of the new rows"
        + (f", against {were[name]:.0%} of the training rows" if name in usual else "")
        + ". Their clusters are less sure."
        for name, share in shares.items()
        if share - were[name]
        >= max(LEAST_BLANKER, 3 * np.sqrt(were[name] * (1 - were[name]) / rows))
    ]
    for column in columns:
        notes += _shift(_sampled(column), usual.get(column.name, Usual()))
    return Checked(blank, notes)


def _shift(column: Column, usual: Usual) -> Iterator[str]:
    if isinstance(column, VectorColumn):
        return
    filled = ~column.blank
    if not usual.values or (count := np.count_nonzero(filled)) < FEWEST_ROWS:
        return
    least = max(LEAST_SHIFT, OVER_CHANCE * np.sqrt(1 / count + 1 / usual.values))
    if isinstance(column, CategoryColumn):
        shares = _level_shares(column)
        moves = [
            (f"are {level!r}", was, shares.get(level, 0)) for level, was in usual.levels.items()
        ]
        others = sum(share for level, share in shares.items() if level not in usual.levels)
        moves.append(("are rare or new", max(1 - sum(usual.levels.values()), 0), others))
    else:
        deciles, *were = np.array(usual.deciles).reshape(-1, 3).T
        now, whole_days = _sides(np.sort(column.values[filled]), deciles), is_whole_days(column)
        words = ("before", "after") if column.is_date else ("under", "over")
        moves = [
            (f"are {word} {spelled(column, at, deciles[-1] - deciles[0], whole_days)}", was, share)
            for word, old, new in zip(words, were, now, strict=True)
            for at, was, share in zip(deciles.tolist(), old, new, strict=True)
        ]
    what, was, share = max(moves, key=lambda move: move[2] - move[1], default=("", 0, 0))
    if max((abs(move[2] - move[1]) for move in moves), default=0) >= least:
        yield (
            f"{column.name!r} has shifted: {share:.0%} of its new values {what}, against "
            f"{was:.0%} in the training rows."
        )


def _sampled(column: Column) -> Column:
    if len(column) <= SAMPLED_ROWS:
        return column
    return column.take(np.sort(np.random.default_rng(0).integers(len(column), size=SAMPLED_ROWS)))


def _sides(ordered: Floats, cuts: Floats) -> tuple[Floats, Floats]:
    under, up_to = ordered.searchsorted(cuts), ordered.searchsorted(cuts, side="right")
    return under / len(ordered), 1 - up_to / len(ordered)


def _level_shares(column: CategoryColumn) -> dict[str, float]:
    codes, counts = np.unique(column.codes[column.codes >= 0], return_counts=True)
    shares = (counts / counts.sum()).tolist()
    return {column.levels[code]: share for code, share in zip(codes.tolist(), shares, strict=True)}
