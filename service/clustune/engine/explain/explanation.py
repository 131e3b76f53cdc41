"""What an analyst needs to judge a clustering at a glance, in the table's own names and units."""

from dataclasses import dataclass

import numpy as np

from clustune.engine.base.arrays import Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.findings import ColumnProfile
from clustune.engine.explain.borders import borders
from clustune.engine.explain.descriptions import describe
from clustune.engine.explain.drivers import influence
from clustune.engine.explain.profiles import Groups, profile_of
from clustune.engine.kernels.distance import feature_totals, own_distances, slot_weights
from clustune.engine.problem import Problem

SHOWN_COLUMNS = 24
MOST_COLUMNS = 60
SHOWN_ROWS = 3


@dataclass(frozen=True)
class Borderline:
    row: int
    rival: int
    """The id of the other cluster that the row is nearest to."""


@dataclass(frozen=True)
class ClusterSummary:
    """Rows are numbered from 0, as in the table."""

    id: int
    size: int
    share: float
    description: str
    distinguishing: list[str]
    """The columns that set this cluster apart, the clearest first. Each has a profile."""
    typical: list[int]
    borderline: list[Borderline]


@dataclass(frozen=True)
class Explanation:
    """A grid: `columns[j].clusters[i]` belongs to `clusters[i]`, and clusters are in id order."""

    clusters: list[ClusterSummary]
    columns: list[ColumnProfile]
    """Those that separate the clusters most come first. A wide table's others are left out."""
    label: ColumnProfile | None
    """The classes that each cluster holds."""


def explain(problem: Problem, clustering: Clustering) -> Explanation:
    """Sizes, means and shares are exact. On a large table, quartiles and rows come of a sample."""
    groups, ids = Groups.of(clustering), np.sort(clustering.ids).tolist()
    table = {column.name: column for column in problem.columns}
    profiles = _profiles(problem, clustering, groups)
    shares = groups.sizes / len(groups.assignments)
    descriptions = describe(profiles, table, groups)
    examples = _telling_rows(problem, clustering, groups.sample)
    summaries = [
        ClusterSummary(cluster, size, share, *description, *examples[cluster])
        for cluster, size, share, description in zip(
            ids, groups.sizes.tolist(), shares.tolist(), descriptions, strict=True
        )
    ]
    label = None if problem.label is None else profile_of(problem.label, groups)
    return Explanation(summaries, profiles, label)


def _profiles(problem: Problem, clustering: Clustering, groups: Groups) -> list[ColumnProfile]:
    names, table = list(problem.space.inputs), {column.name: column for column in problem.columns}
    weights = problem.space.input_weights(clustering.weights)
    shown = [names[at] for at in _shown_columns(problem, clustering)]
    profiles = [
        profile_of(table[name], groups, weights[name], share)
        for name, share in influence(problem, clustering, shown).items()
    ]
    return sorted(profiles, key=lambda each: -each.separation * ((each.influence or 0) + 0.01))


def _shown_columns(problem: Problem, clustering: Clustering) -> list[int]:
    """Each cluster's own best few, then those that part the centres most on the whole."""
    if len(problem.space.inputs) <= SHOWN_COLUMNS:
        return list(range(len(problem.space.inputs)))
    offsets, sizes = problem.points.offsets, clustering.sizes
    gaps = np.abs(clustering.centres - np.average(clustering.centres, axis=0, weights=sizes))
    terms = gaps * slot_weights(offsets, clustering.weights + 1e-9)
    parts = problem.space.by_input(feature_totals(offsets, terms))
    own_best = np.argsort(-parts, axis=1)[np.argsort(-sizes), :3].T.ravel().tolist()
    best = np.argsort(-(sizes @ parts))[:SHOWN_COLUMNS].tolist()
    count = min(max(len(set(own_best)), SHOWN_COLUMNS), MOST_COLUMNS)
    return list(dict.fromkeys(own_best + best))[:count]


def _telling_rows(
    problem: Problem, clustering: Clustering, sample: Rows
) -> dict[int, tuple[list[int], list[Borderline]]]:
    """By id: a cluster's rows that are nearest its centre, and those that another nearly took."""
    points, own, ids = problem.points.take(sample), clustering.assignments[sample], clustering.ids
    shaped = points.shaped(clustering.shapes)
    away = own_distances(shaped, clustering.weights, clustering.centres, own, clustering.p)
    margins, rivals, _ = borders(clustering.tree, points, own)
    examples = {}
    for position, cluster in enumerate(ids.tolist()):
        members = np.flatnonzero(own == position)
        typical, doubtful = (
            members[np.argsort(by[members], kind="stable")[:SHOWN_ROWS]] for by in (away, margins)
        )
        borderline = [
            Borderline(int(sample[at]), int(ids[rivals[at]])) for at in doubtful if rivals[at] >= 0
        ]
        examples[cluster] = sample[typical].tolist(), borderline
    return examples
