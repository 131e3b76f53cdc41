"""Actions and their numbers. Those on the whole state come first, then four for each column."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache

import numpy as np

from clustune.engine.base.arrays import Floats
from clustune.engine.search.states import START


class Action(IntEnum):
    # All weights at random, by ever larger steps
    NUDGE = 0
    JITTER = 1
    SHAKE = 2
    SCRAMBLE = 3
    # The weights in other ways
    SEVERAL_COLUMNS = 4
    SHARPEN = 5
    FLATTEN = 6
    BLEND = 7
    # The centres
    MOVE_CENTRE = 8
    RESEED = 9
    # Guided by the label: from the state, from shaken weights, and from other centres
    EDGE_TO_LABEL = 10
    STEP_TO_LABEL = 11
    LEAP_TO_LABEL = 12
    SPLIT_MIXED = 13
    PURIFY = 14
    # Only the density strategy takes this one
    DENSITY = 15


class ColumnAction(IntEnum):
    RAISE = 0
    LOWER = 1
    RAISE_FAR = 2
    LOWER_FAR = 3


FIRST_COLUMN_ACTION = 32
"""Stored Q-values hold these numbers, so the gap leaves room for more actions."""


def column_action(column: int, kind: int) -> int:
    return FIRST_COLUMN_ACTION + column * len(ColumnAction) + kind


def split_column_action(action: int) -> tuple[int, int]:
    """The column and the kind."""
    return divmod(action - FIRST_COLUMN_ACTION, len(ColumnAction))


FIRST_RESHAPE = 2**20
"""From here on, an action gives one column another shape."""

RESHAPE = Action.DENSITY + len(ColumnAction)
KINDS = RESHAPE + 1
"""The adaptive strategy learns by kind: each `Action` of its own, each `ColumnAction`, and this."""
KIND_NAMES = [kind.name.lower() for kind in (*list(Action)[: Action.DENSITY], *ColumnAction)]
KIND_NAMES.append("reshape")


@cache
def kind_of(action: int) -> int:
    if action < FIRST_COLUMN_ACTION:
        return action
    if action >= FIRST_RESHAPE:
        return RESHAPE
    return Action.DENSITY + (action - FIRST_COLUMN_ACTION) % len(ColumnAction)


def action_name(action: int, names: Sequence[str]) -> str:
    if action == START:
        return "start"
    if action < FIRST_COLUMN_ACTION:
        return Action(action).name.lower()
    if action >= FIRST_RESHAPE:
        return f"reshape:{names[action - FIRST_RESHAPE]}"
    column, kind = split_column_action(action)
    return f"{ColumnAction(kind).name.lower()}:{names[column]}"


def action_numbers(names: Sequence[str]) -> dict[str, int]:
    """The inverse of `action_name`, for the actions of the adaptive strategy."""
    actions = *range(Action.DENSITY), *range(FIRST_COLUMN_ACTION, column_action(len(names), 0))
    actions += (*range(FIRST_RESHAPE, FIRST_RESHAPE + len(names)),)
    return {action_name(action, names): action for action in actions}


def paper_step(weights: Floats, column: int, kind: int, rng: np.random.Generator) -> Floats:
    """The paper's action: change one weight by a random 25 to 50 percent, and renormalise."""
    delta = rng.uniform(0.25, 0.5)
    changed = weights.copy()
    changed[column] *= 1 + delta if kind == ColumnAction.RAISE else 1 - delta
    changed /= changed.sum()
    return changed
