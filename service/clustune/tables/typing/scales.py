"""Answers that are steps of a scale, such as "Strongly disagree" to "Strongly agree"."""

import re

from clustune.tables.typing.column import TypedColumn

_FEWEST_STEPS, _MOST_STEPS = 3, 11
# Lowest first. Words that mean the same step are joined by `|`.
_SCALES = (
    ("disagree", "agree"),
    ("dissatisfied|unsatisfied", "satisfied"),
    ("unlikely", "likely"),
    ("unimportant", "important"),
    ("unhappy", "happy"),
    ("difficult|hard", "easy"),
    ("negative", "positive"),
    ("worse", "better"),
    ("low", "high"),
    ("small", "large|big"),
    ("terrible|awful", "poor|bad", "fair", "average|ok|okay", "good", "great|excellent"),
    ("never", "rarely|seldom", "occasionally", "sometimes", "often|frequently", "always"),
    ("never", "yearly|annually", "quarterly", "monthly", "weekly", "daily"),
    ("none", "mild", "moderate", "severe"),
    ("xxs", "xs", "s", "m", "l", "xl", "xxl"),
)
_MIDDLE = re.compile(r"neutral|neither .*|undecided|medium|med|mid|middle|moderate|average|same")
# How far each word moves a step away from the middle of its scale.
_DEGREES = {
    **dict.fromkeys(("extremely", "completely", "totally"), 0.3),
    **dict.fromkeys(("strongly", "very", "much", "extra"), 0.2),
    **dict.fromkeys(("somewhat", "moderately", "fairly", "mostly"), -0.1),
    "slightly": -0.2,
}
# Scales with one pole: "Not at all important" to "Extremely important".
_INTENSITIES = ("not at all", "not", "slightly", "somewhat", "moderately", "", "very", "extremely")


def order_of(column: TypedColumn) -> list[str] | None:
    """The categories, lowest first, if each is a different step of one scale."""
    if column.rule.kind != "category" or not _FEWEST_STEPS <= column.distinct <= _MOST_STEPS:
        return None
    levels: list[str] = column.values.combine_chunks().dictionary.to_pylist()
    plain = {level: " ".join(level.lower().replace("_", " ").split()) for level in levels}
    pole = plain[levels[0]].rpartition(" ")[2]
    one_sided = tuple(f"{degree} {pole}".strip() for degree in _INTENSITIES)
    for scale in (*_SCALES, one_sided):
        places = {}
        for level, words in plain.items():
            if (place := _place(words, scale)) is None:
                break
            places[place] = level
        if len(places) == len(levels):
            return [places[place] for place in sorted(places)]
    return None


def _place(words: str, scale: tuple[str, ...]) -> float | None:
    middle = (len(scale) - 1) / 2
    degree, _, rest = words.partition(" ")
    for place, step in enumerate(scale):
        if words in step.split("|"):
            return place
        if degree in _DEGREES and rest in step.split("|") and scale in _SCALES:
            return place + _DEGREES[degree] * (1 if place > middle else -1)
    return middle if len(scale) == 2 and _MIDDLE.fullmatch(words) else None
