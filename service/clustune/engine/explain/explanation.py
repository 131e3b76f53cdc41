"""What an analyst needs to judge a clustering at a glance, in the table's own names and units."""

from dataclasses import dataclass, replace

import numpy as np

from clustune.engine.base.arrays import Floats, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.columns import NumberColumn
from clustune.engine.base.nodes import relabelled
from clustune.engine.base.sampling import stratified_sample
from clustune.engine.explain.descriptions import describe
from clustune.engine.explain.profiles import ColumnProfile, Groups, category_profile, number_profile
from clustune.engine.kernels.distance import distances
from clustune.engine.measures.validity import feature_totals, slot_weights
from clustune.engine.problem import Problem

SHOWN_COLUMNS = 24
MOST_COLUMNS = 60
SHOWN_ROWS = 3
SAMPLED_ROWS = 10_000
SAMPLED_CELLS = 2_000_000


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
    clustering = _in_id_order(clustering)
    assignments, sizes = clustering.assignments, clustering.sizes
    rng, rows = np.random.default_rng(0), len(assignments)
    size = min(SAMPLED_ROWS, max(SAMPLED_CELLS // problem.points.feature_count, 1_000))
    sample = stratified_sample(assignments, size, rng, floor=500)
    places = [np.flatnonzero(assignments[sample] == cluster) for cluster in range(clustering.k)]
    everyone = np.sort(rng.choice(rows, min(rows, SAMPLED_ROWS), replace=False))
    groups = Groups(assignments, sizes, [*(sample[own] for own in places), everyone])
    profiles = _profiles(problem, clustering, groups)
    shares, ids = (sizes / rows).tolist(), clustering.ids.tolist()
    away = distances(
        problem.points.take(sample).shaped(clustering.shapes),
        clustering.weights,
        clustering.centres,
        clustering.p,
    )
    summaries = [
        ClusterSummary(
            ids[cluster],
            int(sizes[cluster]),
            shares[cluster],
            *description,
            *_telling_rows(sample[own], away[:, own].astype(np.float64), cluster, ids),
        )
        for cluster, (own, description) in enumerate(
            zip(places, describe(profiles, shares), strict=True)
        )
    ]
    label = None if problem.label is None else category_profile(problem.label, 0.0, groups)
    return Explanation(summaries, profiles, label)


def _in_id_order(clustering: Clustering) -> Clustering:
    order = np.argsort(clustering.ids)
    assignments = np.argsort(order).astype(np.int32)[clustering.assignments]
    centres, ids = clustering.centres[order], clustering.ids[order]
    nodes = relabelled(clustering.nodes, np.argsort(order))
    return replace(clustering, centres=centres, assignments=assignments, ids=ids, nodes=nodes)


def _profiles(problem: Problem, clustering: Clustering, groups: Groups) -> list[ColumnProfile]:
    names, table = list(problem.space.inputs), {column.name: column for column in problem.columns}
    weights = problem.space.by_input(clustering.weights).tolist()
    profiles = [
        number_profile(column, weights[at], groups)
        if isinstance(column := table[names[at]], NumberColumn)
        else category_profile(column, weights[at], groups)
        for at in _shown_columns(problem, clustering)
    ]
    return sorted(profiles, key=lambda profile: -profile.separation * (profile.weight + 1e-3))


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
    rows: Rows, away: Floats, cluster: int, ids: list[int]
) -> tuple[list[int], list[Borderline]]:
    """A cluster's rows that are nearest its centre, and those that another centre nearly took."""
    own = away[cluster].copy()
    typical = np.argsort(own, kind="stable")[:SHOWN_ROWS]
    if len(ids) == 1:
        return rows[typical].tolist(), []
    away[cluster] = np.inf
    doubt = own / np.maximum(away.min(axis=0), 1e-30)
    doubtful = np.argsort(-doubt, kind="stable")[:SHOWN_ROWS]
    borderline = [Borderline(int(rows[at]), ids[away[:, at].argmin()]) for at in doubtful]
    return rows[typical].tolist(), borderline
