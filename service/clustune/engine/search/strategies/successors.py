"""What each of the adaptive strategy's actions does to a state."""

import math
from collections.abc import Sequence

import numpy as np

from clustune.engine.base.arrays import Floats, Floats32
from clustune.engine.base.shapes import reshaped
from clustune.engine.clusterers.guided_kmeans import Guidance
from clustune.engine.encoding.shaping import step
from clustune.engine.encoding.thresholds import roundest
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.search.actions import (
    FIRST_RESHAPE,
    RESHAPE,
    Action,
    ColumnAction,
    column_action,
    paper_step,
)
from clustune.engine.search.states import Move, State
from clustune.engine.search.strategies.starts import class_centres
from clustune.engine.search.task import Task

GUIDED = range(Action.EDGE_TO_LABEL, Action.PURIFY + 1)
LIGHTEST = 0.02
"""The least weight, as a share of an equal one. Below it, no step could bring a column back."""

_NOISE: dict[int, float] = {
    Action.NUDGE: 0.06,
    Action.JITTER: 0.2,
    Action.SHAKE: 0.6,
    Action.SCRAMBLE: 1.6,
}
_POWERS: dict[int, tuple[float, float]] = {Action.SHARPEN: (1.1, 1.6), Action.FLATTEN: (0.6, 0.9)}


class Successors:
    """Makes one step's moves. `heading`, a unit vector or zeros, bends random changes of the
    log-weights towards the columns' advantages."""

    def __init__(
        self, task: Task, open_list: Sequence[State], heading: Floats, rng: np.random.Generator
    ) -> None:
        self.task, self.open_list, self.heading, self.rng = task, open_list, heading, rng

    def move(self, state: State, kind: int, straight: Task) -> Move:
        """`straight` is the task without the state's shapes."""
        if kind == RESHAPE:
            return reshape(straight, state, self.rng)
        return self._move(state, kind)._replace(shapes=state.shapes)

    def _move(self, state: State, kind: int) -> Move:
        if kind in GUIDED:
            return self._guided(state, kind)
        weights, action = state.weights, kind
        if kind >= Action.DENSITY:
            weights, action = self._change_column(weights, kind - Action.DENSITY)
        elif kind in _POWERS:
            weights = weights ** self.rng.uniform(*_POWERS[kind])
        elif kind in (Action.MOVE_CENTRE, Action.RESEED):
            return Move(weights, self._change_centres(state, kind), state.key, action)
        else:
            step = self._step(state, kind)
            length = 0.5 * self.rng.exponential() * math.sqrt(step @ step)
            weights = weights * np.exp(np.minimum(step + length * self.heading, 20))
        weights = np.maximum(weights, LIGHTEST * weights.sum() / len(weights))
        return Move(weights / weights.sum(), state.centres, state.key, action)

    def _guided(self, state: State, kind: int) -> Move:
        rng, weights, centres = self.rng, state.weights, state.centres
        guidance = Guidance.draw(rng, 4, 20) if kind == Action.EDGE_TO_LABEL else Guidance.draw(rng)
        if kind == Action.EDGE_TO_LABEL:
            weights = weights * rng.lognormal(0, 0.2, len(weights))
        elif kind == Action.STEP_TO_LABEL:
            weights = weights * rng.lognormal(0, 1.2, len(weights))
        elif kind == Action.LEAP_TO_LABEL:
            change = Action.RESEED if rng.random() < 0.5 else Action.MOVE_CENTRE
            centres = self._change_centres(state, change)
            weights = np.sqrt(weights + 0.1 / len(weights))
        elif kind == Action.SPLIT_MIXED:
            centres = self._change_centres(state, kind)
        else:
            centres = self._majority_means(state)
        return Move(weights / weights.sum(), centres, state.key, kind, guidance)

    def _step(self, state: State, kind: int) -> Floats:
        """A change of the log-weights."""
        rng, count = self.rng, len(state.weights)
        if kind == Action.SEVERAL_COLUMNS:
            step = np.zeros(count)
            step[rng.integers(count, size=3)] = rng.normal(0, 1.2, 3)
            return step
        if kind == Action.BLEND and len(self.open_list) > 1:
            # The difference of two good states is a step of a length and direction that suit.
            first, second = (self.open_list[i] for i in rng.permutation(len(self.open_list))[:2])
            difference: Floats = np.log((first.weights + 1e-9) / (second.weights + 1e-9))
            return 0.5 * difference
        return rng.normal(0, _NOISE.get(kind, 0.2), count)

    def _change_column(self, weights: Floats, kind: int) -> tuple[Floats, int]:
        rng, count = self.rng, len(weights)
        if kind == ColumnAction.RAISE_FAR:
            column, changed = int(rng.integers(count)), weights.copy()
            changed[column] = max(
                weights[column] * rng.uniform(2, 4), rng.uniform(0.3, 1.5) / count
            )
            return changed, column_action(column, kind)
        column = draw(np.sqrt(weights), rng)  # scaling a light column would change nothing
        if kind == ColumnAction.LOWER_FAR:
            changed = weights.copy()
            changed[column] *= rng.uniform(0.02, 0.3)
            return changed, column_action(column, kind)
        return paper_step(weights, column, kind, rng), column_action(column, kind)

    def _change_centres(self, state: State, kind: int) -> Floats32:
        task, rng = self.task, self.rng
        if kind == Action.RESEED:
            if task.labels is None or state.k != task.k:
                return task.random_start(state.weights, rng, state.k).centres
            return class_centres(task, task.labels, state.weights, rng)
        centres = state.centres.copy()
        if kind == Action.SPLIT_MIXED:
            # A small cluster's centre goes to a large minority within another cluster.
            counts = task.class_counts(state.assignments, state.k)
            smallness = 1 / (counts.sum(axis=1) + 1)
            counts[np.arange(state.k), counts.argmax(axis=1)] = 0
            if counts.any():
                cluster, label = divmod(draw(counts.ravel() ** 2, rng), counts.shape[1])
                minority = (state.assignments == cluster) & (task.labels == label)
                smallness[cluster] = 1e-12
                mean = cluster_means(task.points, minority.astype(np.int32) - 1, 1)
                centres[draw(smallness, rng)] = mean[0]
                return centres
        row = rng.integers(len(task.points), size=1)
        centres[rng.integers(state.k)] = task.points.as_centres(row)[0]
        return centres

    def _majority_means(self, state: State) -> Floats32:
        counts = self.task.class_counts(state.assignments, state.k)
        means = cluster_means(self.task.points, self.task.majority_rows(state, counts), state.k)
        return np.where(counts.any(axis=1, keepdims=True), means, state.centres)


def reshape(task: Task, state: State, rng: np.random.Generator) -> Move:
    """One number takes another shape. Its weight and centres follow, so that it keeps its say."""
    shaping, points = task.shaping, task.points
    assert shaping is not None
    column = draw(np.sqrt(state.weights[: points.offsets[0]]) + 1e-9, rng)
    values = points.numbers[:, column]
    was = next((shape for shape in state.shapes if shape.feature == column), None)
    options = [shaping.shape(column, kind) for kind in (None, "log", "rank")]
    lower, upper = np.sort(values[rng.integers(len(values), size=2)])
    if lower < upper:
        cut = roundest(shaping, column, lower, upper)
        options.append(step(shaping.space, *cut))
    options = [
        shape for shape in dict.fromkeys(options) if shape != was and column not in shaping.fixed
    ] or [was]
    shape = options[rng.integers(len(options))]
    before, after = (each(values) if each else values for each in (was, shape))
    weights, centres = state.weights.copy(), state.centres.copy()
    weights[column] *= np.clip((before.std() + 1e-6) / (after.std() + 1e-6), 0.05, 20) ** min(
        task.p, 2
    )
    centres[:, column] = np.bincount(state.assignments, after) / np.bincount(state.assignments)
    shapes = reshaped(state.shapes, column, shape)
    return Move(weights / weights.sum(), centres, state.key, FIRST_RESHAPE + column, shapes=shapes)


def draw(odds: Floats, rng: np.random.Generator) -> int:
    cumulative = odds.cumsum()
    return int(cumulative.searchsorted(rng.random() * cumulative[-1]))
