"""A condition on one column as a node. Leaf 1 has the rows that meet it, and leaf 0 the rest."""

from dataclasses import replace

import numpy as np

from clustune.engine.base.nodes import Node
from clustune.engine.base.options import Condition
from clustune.engine.encoding.shaping import in_units, step, threshold_words
from clustune.engine.encoding.space import Space
from clustune.errors import InvalidInputError


def over_node(space: Space, feature: int, threshold: float, under: bool = False) -> Node:
    """With `under`, leaf 1 also has the threshold itself."""
    node = _blank(space, feature)
    node.centres[1, feature] = 1
    return replace(node, shapes=(step(space, feature, threshold, under),))


def level_node(space: Space, feature: int, slots: list[int]) -> Node:
    """One centre for each wanted level, and one that lies a little nearer to all the others."""
    start, stop = space.offsets[feature - len(space.numbers) :][:2]
    node = _blank(space, feature, len(slots))
    others = start + np.setdiff1d(np.arange(stop - start - 1), slots)
    node.centres[0, others] = 1 / max(len(others), 1)
    node.centres[1 + np.arange(len(slots)), start + np.array(slots)] = 1
    return node


def _blank(space: Space, feature: int, meeting: int = 1) -> Node:
    weights = (np.arange(len(space.names)) == feature).astype(np.float64)
    centres = np.zeros((1 + meeting, space.offsets[-1]), np.float32)
    return Node(weights, centres, 1.0, (), np.array([0, *[1] * meeting], np.int32))


def condition_node(space: Space, condition: Condition) -> Node:
    name = condition.column
    if name not in space.names:
        raise InvalidInputError(
            f"{name!r} counts only through a representation, so it takes no condition."
        )
    feature, is_number = space.names.index(name), space.names.index(name) < len(space.numbers)
    if (condition.levels is None) != is_number:
        remedy = "a threshold" if is_number else "`levels`"
        raise InvalidInputError(f"A condition on {name!r} needs {remedy}.")
    if condition.levels is not None:
        slot_of = space.categories[feature - len(space.numbers)].slot_of
        if unknown := [level for level in condition.levels if level not in slot_of]:
            known = ", ".join(map(repr, list(slot_of)[:10]))
            raise InvalidInputError(f"{name!r} has no level {unknown[0]!r}. It has {known}.")
        return level_node(space, feature, sorted({slot_of[level] for level in condition.levels}))
    under = condition.under is not None
    node = over_node(space, feature, in_units(space.numbers[feature], condition.threshold), under)
    return replace(node, targets=node.targets[::-1].copy()) if under else node


def condition_words(space: Space, condition: Condition) -> str:
    if condition.levels is not None:
        return (
            f"{condition.column} is {' or '.join(level or 'blank' for level in condition.levels)}"
        )
    number = space.numbers[space.names.index(condition.column)]
    threshold = in_units(number, condition.threshold)
    return f"{number.name} {threshold_words(number, threshold, condition.under is not None)}"
