"""Numbers as a report prints them, and the measures that it draws."""

from dataclasses import dataclass
from math import floor, log10

from clustune.engine.base.findings import Cell, ColumnProfile

_STRONGEST_EFFECT = 1.5
_FAINTEST_EFFECT = 0.2


def percent(share: float) -> str:
    """Never rounds to none or all of the rows."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share < 1 else f"{share:.0%}"


def figure(value: float | str | None) -> str:
    if value is None or isinstance(value, str):
        return value or "blank"
    if not 1e-3 <= abs(value) < 1e12:
        return f"{value:.3g}"
    return f"{round(value, max(2 - floor(log10(abs(value))), 0)):,.12g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def shade(profile: ColumnProfile, cell: Cell) -> str:
    """Blue above all rows and orange below. A category has no direction, and is grey."""
    if abs(cell.effect) < _FAINTEST_EFFECT:
        return "transparent"
    tint = (
        "90 100 115"
        if profile.kind not in ("number", "date")
        else "0 114 178"
        if cell.effect > 0
        else "230 140 0"
    )
    return f"rgb({tint} / {0.36 * min(abs(cell.effect) / _STRONGEST_EFFECT, 1):.2f})"


def beside_all(profile: ColumnProfile, cell: Cell) -> str:
    """What all rows have where the cell says what its cluster has."""
    return f"{cell.levels[0].overall_share:.0%}" if cell.levels else profile.overall.text


@dataclass(frozen=True)
class Outcome:
    """The label in each cluster, then in all rows."""

    heading: str
    texts: list[str]
    values: list[float] | None
    """Unless they cannot be put in order."""

    @classmethod
    def of(cls, label: ColumnProfile) -> Outcome:
        cells = [*label.clusters, label.overall]
        if label.kind == "number":
            means = [cell.mean if isinstance(cell.mean, float) else 0.0 for cell in cells]
            return cls(f"Mean {label.name}", [figure(cell.mean) for cell in cells], means)
        classes = [each for each in label.overall.levels if each.level is not None]
        if len(classes) != 2:
            return cls(label.name, [cell.text for cell in cells], None)
        rarer = min(classes, key=lambda each: each.share).level
        rates = [
            sum(each.share for each in cell.levels if each.level == rarer)
            / (1 - cell.missing_share or 1)
            for cell in cells
        ]
        texts = [
            "blank" if c.missing_share == 1 else percent(r)
            for c, r in zip(cells, rates, strict=True)
        ]
        return cls(f"{label.name}: {rarer}", texts, rates)
