"""Collects a search's experience."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustune.engine.base.clustering import Clustering
from clustune.engine.base.shapes import merged
from clustune.engine.log import Answer
from clustune.engine.problem import Problem
from clustune.engine.reuse.experience import MOST, Experience, Outline, portable
from clustune.engine.search.actions import KIND_NAMES, action_name
from clustune.engine.search.loop import Search
from clustune.engine.search.states import State
from clustune.engine.search.strategies.adaptive import Adaptive

REUSED_STATES = 6


def collect(
    problem: Problem,
    search: Search,
    best: Clustering,
    answers: Sequence[Answer],
    earlier: Sequence[Clustering] = (),
) -> Experience:
    """`earlier` are reused states. They make up for an open list that is short or not begun."""
    names = problem.space.names

    def q_values(state: State | None) -> dict[str, float]:
        tried = search.q.values.get(state.key, {}) if state else {}
        return {action_name(action, names): value for action, value in tried.items()}

    others = [
        state for state in search.open_list if not search.best or state.key != search.best.key
    ]
    others.sort(key=lambda state: state.rank, reverse=True)
    states = [Outline.of(best, q_values(search.best))]
    states += [
        Outline.of(
            replace(state, shapes=merged(state.shapes, problem.shaping.first)), q_values(state)
        )
        for state in others[: REUSED_STATES - 1]
    ]
    for state in earlier:
        known = any(np.allclose(state.weights, each.weights) for each in states)
        if len(states) < REUSED_STATES and not known:
            states.append(Outline.of(state))
    learned: dict[str, object] = {}
    if isinstance(search.strategy, Adaptive):
        lifetime = search.strategy.advantages(search).lifetime(search.q)
        by_kind, by_column = (each.clip(-MOST, MOST) for each in lifetime)
        learned["action_advantages"] = dict(zip(KIND_NAMES, by_kind.T.tolist(), strict=True))
        learned["column_advantages"] = dict(zip(names, by_column.tolist(), strict=True))
    kept = {"space": problem.space, "p": problem.options.search_p, "states": states}
    return Experience.model_validate(kept | learned | {"answers": portable(answers)})
