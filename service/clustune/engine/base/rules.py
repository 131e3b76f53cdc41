"""A threshold rule, in the form that the API sends. Nothing here may import numpy."""

from clustune.engine.base.findings import Finding


class RuleCondition(Finding):
    """On one column. A date's bounds are ISO 8601 text."""

    column: str
    text: str
    over: float | str | None = None
    at_least: float | str | None = None
    under: float | str | None = None
    at_most: float | str | None = None
    levels: list[str] | None = None
    not_levels: list[str] | None = None
    blank: bool
    """Whether a blank meets it."""


class Rule(Finding):
    """Its figures are of held-out rows."""

    cluster: int
    text: str
    conditions: list[RuleCondition]
    rows: int
    """That it takes: they fit it, and no earlier rule."""
    coverage: float
    """Their share of all rows."""
    precision: float | None
    """The share of them that are in its cluster. Null if it takes none."""
