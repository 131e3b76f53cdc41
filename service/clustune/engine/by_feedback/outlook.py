"""Whether it is worth answering more, and what to tell the analyst."""

from collections.abc import Sequence

from clustune.engine.base.answers import Answer, Preference, Skip, Stars
from clustune.engine.base.progress import Outlook

SETTLED = 0.8
FEWEST_ANSWERS = 5
"""With fewer, the agreement says more about the table than about the analyst."""
FLAT_AFTER = 4
LUKEWARM = 3


def outlook(
    agreement: float, answers: Sequence[Answer], exhausted: bool, kept_columns: Sequence[str]
) -> Outlook:
    """`agreement` is the best clustering's expected similarity to the wanted grouping."""
    told = [answer for answer in answers if not isinstance(answer, Skip)]
    ratings = [a.rating for a in told if isinstance(a, Stars) and not a.reused]
    compared = any(isinstance(answer, Preference) and not answer.tie for answer in told)
    flat = len(ratings) >= FLAT_AFTER and len(set(ratings)) == 1 and not compared
    settled = min(max(agreement, 0.0), 1.0) * min(len(told) / FEWEST_ANSWERS, 1)
    if flat:
        settled /= 2
    more = settled < SETTLED and not exhausted
    if exhausted:
        advice = "No distinct clustering is left to show. Try another k or other columns."
    elif flat:
        advice = "Every rating is the same, which says little. Compare two clusterings instead."
    elif not more and ratings and max(ratings) <= LUKEWARM:
        advice = (
            "The result has settled, though nothing was rated highly. "
            "If it is not what you want, say which column matters."
        )
    elif not more:
        advice = "The result has settled. More answers are unlikely to change it much."
    elif len(told) >= 15:
        advice = (
            "The answers still fit several groupings. Compare two clusterings, "
            "or say which column matters."
        )
    else:
        advice = "More answers are likely to improve the result."
    if kept_columns:
        advice += f" {kept_columns[0]!r} is still used, because no other column is left."
    return Outlook(settled, more, exhausted, advice)
