"""How likely a remark about clusters, columns or rows is under each hypothesis.

No hypothesis is exactly what the analyst has in mind, so none is ever ruled out.
"""

import numpy as np
from scipy.special import expit

from clustune.engine.base.answers import ClusterRemark, ColumnRemark, RowPair
from clustune.engine.base.arrays import Floats, Ints, Mask
from clustune.engine.base.compiled import kernel
from clustune.engine.by_feedback.log import features_of
from clustune.engine.by_feedback.pool import Pool
from clustune.engine.by_feedback.sample import Sample
from clustune.engine.by_feedback.similarity import Groups

DOUBT = 0.05
"""A remark's chance under a hypothesis that contradicts it, beside one that agrees."""


def remark_chances(
    remark: ClusterRemark | ColumnRemark | RowPair, sample: Sample, pool: Pool, start: int
) -> Floats:
    """For the hypotheses from `start` on."""
    if isinstance(remark, ClusterRemark):
        agrees = _about_clusters(remark, pool, start)
    elif isinstance(remark, ColumnRemark):
        agrees = _about_column(remark, sample, pool, start)
    else:
        first, second = (
            _group_of(row, sample, pool, start) for row in (remark.first, remark.second)
        )
        agrees = ((first == second) == remark.together).astype(np.float64)
    return DOUBT + agrees


def members(remark: ClusterRemark, cluster: int | None) -> Mask:
    clustering = remark.clustering
    inside: Mask = clustering.ids[clustering.assignments] == cluster
    return inside


def _about_clusters(remark: ClusterRemark, pool: Pool, start: int) -> Floats:
    groups, sizes, _ = pool.partitions.take(slice(start, None))

    def spread(cluster: int | None) -> tuple[Floats, int]:
        inside = members(remark, cluster)
        counts = _count_groups(np.ascontiguousarray(groups[:, inside]), sizes.shape[1])
        return counts, max(int(inside.sum()), 1)

    counts, size = spread(remark.cluster)
    agrees: Floats
    if remark.remark == "keep":
        overlap = (counts / (sizes + size - counts)).max(axis=1)
        agrees = overlap**4
    elif remark.remark == "split":
        mixed = 1 - (counts**2).sum(axis=1) / size**2
        agrees = expit((mixed - 0.2) / 0.08)
    else:
        others, other_size = spread(remark.other)
        together = (counts * others).sum(axis=1) / (size * other_size)
        agrees = expit((together - 0.55) / 0.12)
    return agrees


def _about_column(remark: ColumnRemark, sample: Sample, pool: Pool, start: int) -> Floats:
    features = features_of(remark.column, sample.problem.space)
    if not features.any():
        return np.ones(len(pool) - start)
    reliance = pool.reliance(features, start)
    # A column may be left out on principle, however well it goes with the wanted grouping.
    return reliance**2 if remark.remark == "matters" else 1 - 0.9 * reliance


def _group_of(row: int, sample: Sample, pool: Pool, start: int) -> Ints:
    """A row outside the sample goes with its nearest sampled row under each hypothesis."""
    groups = pool.partitions.groups[start:]
    if (place := np.flatnonzero(sample.rows == row)).size:
        return groups[:, place[0]].astype(np.int32)
    table, points = sample.problem.points, sample.points
    gaps = np.hstack(
        [np.abs(points.numbers - table.numbers[row]), points.codes != table.codes[row]]
    )
    # Whole numbers make the product exact, in whatever order it is summed.
    apart = np.rint(pool.weights[start:] * 30_000) @ np.rint(gaps.clip(0, 1) * 255).T
    return np.asarray(groups[np.arange(len(groups)), apart.argmin(axis=1)], np.int32)


@kernel
def _count_groups(groups: Groups, width: int) -> Floats:
    counts = np.zeros((len(groups), width))
    for at in range(len(groups)):
        for group in groups[at]:
            counts[at, group] += 1
    return counts
