"""Experience that may leave the server: cut to size, and with no single row to be read from it."""

from collections.abc import Callable
from math import floor, log10

import numpy as np

from clustune.engine.base.arrays import Ints
from clustune.engine.encoding.features import CategoryFeature, NumberFeature
from clustune.engine.kernels.assignment import assign
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.problem import Problem
from clustune.engine.reuse.experience import Experience, Outline, RowPair, outlines
from clustune.engine.reuse.transfer import Transfer
from clustune.errors import ConflictError

FEWEST_ROWS = 5
"""Behind every centre and every named level."""
DECIMALS = 3


def trimmed(experience: Experience, price: Callable[[Outline], float]) -> Experience:
    """The result, then the newest answers, then other states, while their prices stay within 1."""
    spent, answers, states = price(experience.states[0]), [], experience.states[:1]
    for answer in reversed(experience.answers):
        if spent + (cost := sum(map(price, outlines(answer).values()))) <= 1 or not cost:
            spent += cost
            answers.append(answer)
    for state in experience.states[1:]:
        if (spent := spent + price(state)) <= 1:
            states.append(state)
    return experience.model_copy(update={"states": states, "answers": answers[::-1]})


def blurred(experience: Experience, problem: Problem) -> Experience:
    """`problem` is the one on which the experience was gathered."""
    space, codes = problem.space, problem.points.codes
    coarse = space.model_copy(
        update={
            "numbers": tuple(map(_rounded, space.numbers)),
            "categories": tuple(_common(f, codes[:, j]) for j, f in enumerate(space.categories)),
        }
    )
    target = Problem(problem.definition.model_copy(update={"space": coarse}), problem.columns, None)
    transfer, points = Transfer(space, target), target.points

    def blur(outline: Outline) -> Outline | None:
        weights, centres = np.array(outline.weights), np.array(outline.centres, np.float32)
        assignments = assign(problem.points, weights, centres, experience.p)
        sizes = np.bincount(assignments, minlength=len(centres))
        large = sizes >= FEWEST_ROWS
        means = cluster_means(points, assignments, len(centres))[large].astype(np.float64)
        # Two exact means of clusters that differ by one row would give that row away. So a
        # centre lies on a grid whose step is at least what any one row adds to it.
        steps = 2 ** -np.floor(np.log2(sizes[large, None]))
        means = (means / steps).round() * steps
        changes = {
            "weights": transfer.weights(weights).round(8).tolist(),
            "centres": means.round(DECIMALS).tolist(),
            "ids": np.array(outline.ids)[large].tolist(),
        }
        return outline.model_copy(update=changes) if large.any() else None

    result, *others = map(blur, experience.states)
    if result is None:
        raise ConflictError(
            f"Every cluster has fewer than {FEWEST_ROWS} rows, so its centre would give them "
            "away. Export a session with a lower k, or download the model."
        )
    answers, aliases = [], {"": ""}
    for answer in experience.answers:
        shown = {name: blur(outline) for name, outline in outlines(answer).items()}
        if not isinstance(answer, RowPair) and all(shown.values()):
            alias = aliases.setdefault(answer.analyst, f"analyst {len(aliases)}")
            answers.append(answer.model_copy(update={**shown, "analyst": alias}))
    return experience.model_copy(
        update={
            "space": coarse.model_copy(update={"derivations": ()}),
            "states": [result, *filter(None, others)],
            "answers": answers,
        }
    )


def _rounded(feature: NumberFeature) -> NumberFeature:
    """The ends of a range and its median are single cells, so only their leading digits stay."""
    digits = 1 - floor(log10(feature.span))
    try:
        rounded = {
            name: round(getattr(feature, name), digits) for name in ("low", "span", "median")
        }
    except OverflowError:
        return feature
    return feature.model_copy(update=rounded)


def _common(feature: CategoryFeature, slots: Ints) -> CategoryFeature:
    counts = np.bincount(slots, minlength=len(feature.levels))
    levels = [level for at, level in enumerate(feature.levels) if counts[at] >= FEWEST_ROWS]
    pooled = feature.pooled or len(levels) < len(feature.levels)
    return CategoryFeature(name=feature.name, levels=tuple(levels), pooled=pooled)
