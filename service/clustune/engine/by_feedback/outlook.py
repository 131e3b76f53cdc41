"""Whether it is worth answering more, and what to tell the analyst."""

from collections.abc import Sequence

from clustune.engine.answers import PreferenceFeedback, RatingFeedback
from clustune.engine.base.progress import Outlook
from clustune.engine.by_feedback import tuning
from clustune.engine.log import Answer


def outlook(
    agreement: float, answers: Sequence[Answer], exhausted: bool, unmet: Sequence[str] = ()
) -> Outlook:
    """`agreement` is the best clustering's expected similarity to the wanted grouping."""
    judged = [a.said for a in answers if a.said.is_about_rows and not a.said.is_order]
    own = [answer.said for answer in answers if not answer.reused]
    ratings = [said.rating for said in own if isinstance(said, RatingFeedback)]
    compared = any(isinstance(said, PreferenceFeedback) and not said.tie for said in judged)
    flat = len(ratings) >= tuning.FLAT_AFTER and len(set(ratings)) == 1 and not compared
    settled = min(max(agreement, 0.0), 1.0) * min(len(judged) / tuning.FEWEST_JUDGEMENTS, 1)
    # Who has just given an order wants something else, and has not yet said if this is it.
    if flat or (own and own[-1].is_order):
        settled /= 2
    more = settled < tuning.SETTLED and not exhausted
    if exhausted:
        advice = "No distinct clustering is left to show. Try another k or other columns."
        if any(said.is_order for said in own):
            advice = "No distinct clustering is left to show. Release an order, or give another."
    elif flat:
        advice = "Every rating is the same, which says little. Compare two clusterings instead."
    elif not more and ratings and max(ratings) <= tuning.LUKEWARM:
        advice = (
            "The result has settled, though nothing was rated highly. "
            "If it is not what you want, say which column matters."
        )
    elif not more:
        advice = "The result has settled. More answers are unlikely to change it much."
    elif len(judged) >= tuning.LONG_UNDECIDED:
        advice = (
            "The answers still fit several groupings. Compare two clusterings, "
            "or say which column matters."
        )
    else:
        advice = "More answers are likely to improve the result."
    if unmet:
        advice += f" An order is not in force: {unmet[-1]}"
    return Outlook(settled, more, exhausted, advice)
