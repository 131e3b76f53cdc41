"""The hypotheses that a session begins with: as many different natural groupings as it can find."""

import numpy as np

from clustune.engine.base.arrays import Floats, Mask, Rows
from clustune.engine.by_feedback import tuning
from clustune.engine.by_feedback.dependence import MOST_COLUMN_GROUPS
from clustune.engine.by_feedback.natural.maker import HypothesisMaker, obeying
from clustune.engine.by_feedback.natural.manifolds import NeighbourGraph
from clustune.engine.by_feedback.natural.mixtures import FORMS, FULL_FORMS
from clustune.engine.by_feedback.natural.pool import Hypothesis


def begin(maker: HypothesisMaker) -> None:
    sample, width = maker.sample, len(maker.allowed)
    maker.cluster(np.ones(width), sample.k)
    groups = _column_groups(maker)
    restarts = len(sample.ks) + 1 if sample.k_is_open else 2 if sample.k <= 3 else 5
    for columns, worth in groups:
        for turn in range(sample.scaled(restarts * worth)):
            k = sample.ks[(sample.ks.index(sample.k) + turn) % len(sample.ks)]
            _from_column_group(maker, columns, k, worth)
    if sample.takes_mixtures:
        for columns, worth in groups[: sample.scaled(2 * tuning.GRAPHS)][: tuning.GRAPHS]:
            _from_neighbours(maker, columns, worth)
    valleys = sample.dependence.valleys()
    promise = np.where(_usable(maker), sample.dependence.ties() + 10 * valleys, -1)
    strongest = np.argsort(-promise, kind="stable")[: sample.scaled(tuning.SINGLE_COLUMNS, 4)]
    for column in strongest[promise[strongest] >= 0]:
        from_column(maker, int(column), 1.0, tuning.VALLEY_WORTH * valleys[column])
    for columns, worth in groups:
        for turn in range(sample.scaled(tuning.SUBSETS * worth, 0)):
            shares = maker.rng.dirichlet(np.full(len(columns), 0.7))
            found = maker.cluster(_on_columns(maker, columns, shares), maker.any_k(), worth)
            if turn < tuning.SUBSET_MIXTURES * worth * sample.effort:
                maker.mix(found, columns, FULL_FORMS[turn % 2], tuning.MIXTURE_WORTH * worth)
    for _ in range(sample.scaled(tuning.SPARSE, 4)):
        at_random(maker, 1.0)


def without(maker: HypothesisMaker, dropped: Mask, worth: float) -> None:
    """A few fresh starts, once columns are left out: mainly from those that went with them."""
    sample = maker.sample
    maker.cluster(np.ones(len(dropped)), sample.k, worth)
    for columns in [columns for columns, _ in _column_groups(maker) if dropped[columns].any()][:1]:
        if len(left := columns[maker.allowed[columns]]):
            _from_column_group(maker, left, sample.k, worth)
    for _ in range(sample.scaled(tuning.SPARSE / 4)):
        at_random(maker, worth)


def at_random(maker: HypothesisMaker, worth: float) -> None:
    width = len(maker.allowed)
    maker.cluster(
        maker.rng.dirichlet(np.full(width, min(3 / width, 0.5))) + 1e-9, maker.any_k(), worth
    )


def from_column(maker: HypothesisMaker, column: int, worth: float, worth_alone: float = 0) -> None:
    """The column alone, with the columns that depend on it, and grown into those it explains."""
    sample = maker.sample
    alone, near = np.arange(len(maker.allowed)) == column, sample.dependence.association(column)
    # A little weight elsewhere lets a column with few values still fill k clusters.
    others = 0.02 * (near + 1e-3) / (near + 1e-3).sum()
    found = maker.cluster(alone + others, maker.any_k(), 2 * worth + worth_alone)
    found = maker.cluster((alone + near**2) / sample.spreads, found, worth)
    maker.cluster(sample.explaining(found.groups), found, worth)


def _usable(maker: HypothesisMaker) -> Mask:
    return maker.allowed & maker.sample.dependence.varies


def _column_groups(maker: HypothesisMaker) -> list[tuple[Rows, float]]:
    sample, width = maker.sample, len(maker.allowed)
    groups = sample.dependence.column_groups[: sample.scaled(2 * MOST_COLUMN_GROUPS, 3)]
    if all(len(columns) < width for columns, _ in groups):
        groups.append((np.arange(width), 0.3))
    return groups


def _on_columns(maker: HypothesisMaker, columns: Rows, shares: Floats | float = 1.0) -> Floats:
    """Weights halfway between equal ones and those that standardise the columns."""
    weights = np.zeros(len(maker.allowed))
    weights[columns] = shares / np.sqrt(maker.sample.spreads[columns])
    return obeying(weights, maker.allowed)


def _from_column_group(maker: HypothesisMaker, columns: Rows, k: int, worth: float) -> None:
    sample = maker.sample
    inside = np.isin(np.arange(len(maker.allowed)), columns).astype(np.float64)
    fits = [maker.cluster(weights, k, worth) for weights in (inside, inside / sample.spreads)]
    explained = sample.dependence.explained(sample.partitions([fit.groups for fit in fits]).groups)
    better = fits[int(explained[:, columns].sum(axis=1).argmax())]
    has_numbers = columns[0] < sample.points.numbers.shape[1]
    for form in FORMS if has_numbers else FORMS[:1]:
        maker.mix(better, columns, form, tuning.MIXTURE_WORTH * worth)
    for sharpness in (1, 3):
        found = better
        for _ in range(2):
            found = maker.cluster(
                sample.explaining(found.groups, sharpness) * inside, found, worth / 2
            )


def _from_neighbours(maker: HypothesisMaker, columns: Rows, worth: float) -> None:
    sample, weights = maker.sample, _on_columns(maker, columns)
    graph = NeighbourGraph(sample.points, weights, sample.p, sample.k)
    for _ in range(3 if sample.ks[-1] > 3 else 1):
        found = maker.offer(Hypothesis(graph.groups(maker.any_k(), maker.rng), weights, worth))
        for form in FULL_FORMS:
            maker.mix(found, columns, form, tuning.GRAPH_WORTH * worth)
