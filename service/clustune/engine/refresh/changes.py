"""What became of each cluster between two versions of a table."""

from itertools import pairwise

import numpy as np

from clustune.engine.base.arrays import Floats32, Mask
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.findings import Change, ClusterCourse, ColumnShift, Finding
from clustune.engine.encoding.features import LARGEST
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.measures.overlap import jaccards
from clustune.engine.measures.rewards import contingency
from clustune.engine.refresh.version_pair import VersionPair

LEAST_RESIZE = 0.1
"""Of the cluster's share of the table."""
RESIZE_OVER_CHANCE = 3.0
LEAST_PART = 0.2
"""Of an old cluster, for a new one to be a part of it, or for it to live on in another."""
MOST_SHIFTS = 3


class Changes(Finding):
    kept_share: float
    far_rows: int
    clusters: list[ClusterCourse]


def changes(versions: VersionPair, after: Clustering) -> Changes:
    before, old_points, points = versions.before, versions.old_points, versions.points
    old_ids, new_ids = before.ids.tolist(), after.ids.tolist()
    courses = {each: ClusterCourse(id=each) for each in sorted({*old_ids, *new_ids})}
    for each, size in zip(old_ids, before.sizes.tolist(), strict=True):
        courses[each].size_before = size
    for each, size in zip(new_ids, after.sizes.tolist(), strict=True):
        courses[each].size_after = size

    if versions.same_rows:
        placed = after.assignments[: len(old_points)]
    else:
        placed = versions.problem.assign(after, versions.old_unshaped)
    shared = contingency(before.assignments, before.k, placed, after.k)
    old_flows, overlaps = shared / before.sizes[:, None], jaccards(shared)
    expected_sizes = before.sizes[:, None] * (len(points) / len(old_points))
    new_flows = contingency(versions.expected, before.k, after.assignments, after.k)
    new_flows = new_flows / expected_sizes

    def relate(change: Change, one: int, other: int) -> None:
        for own, partner in ((courses[one], other), (courses[other], one)):
            own.changes += [] if change in own.changes else [change]
            own.related.append(partner)

    born = ~np.isin(after.ids, before.ids)
    for new in np.flatnonzero(born).tolist():
        old = int(old_flows[:, new].argmax())
        # A cluster that is gone has split only if its rows went to several new ones.
        parted = old_ids[old] in new_ids or np.sum(old_flows[old, born] >= LEAST_PART) > 1
        if old_flows[old, new] >= LEAST_PART and parted:
            relate("split", old_ids[old], new_ids[new])
        else:
            courses[new_ids[new]].changes.append("new")
    for old in np.flatnonzero(~np.isin(before.ids, after.ids)).tolist():
        new = int(np.argmax(new_flows[old] * ~born))
        if not born[new] and new_flows[old, new] >= LEAST_PART:
            relate("merged", old_ids[old], new_ids[new])
        elif not courses[old_ids[old]].changes:
            courses[old_ids[old]].changes.append("vanished")

    means = cluster_means(points, after.assignments, after.k)
    for new in np.flatnonzero(~born).tolist():
        course, old = courses[new_ids[new]], old_ids.index(new_ids[new])
        course.overlap = float(overlaps[old, new])
        course.drift, drifted = versions.drift(old, means[new], course.size_after)
        if not course.changes:
            course.changes += _resized(versions, course)
            if drifted:
                course.changes.append("drifted")
                course.shifts = _shifts(versions, old, after.assignments == new, means[new])

    away = versions.own_distances(points, before.centres, versions.expected)
    far = (away > versions.radii[versions.expected])[len(old_points) * versions.same_rows :]
    kept = np.mean(after.ids[placed] == before.ids[before.assignments])
    return Changes(kept_share=kept, far_rows=int(far.sum()), clusters=list(courses.values()))


def _resized(versions: VersionPair, course: ClusterCourse) -> list[Change]:
    old_rows, rows = len(versions.old_points), len(versions.points)
    was, now = course.size_before / old_rows, course.size_after / rows
    pooled = (course.size_before + course.size_after) / (old_rows + rows)
    # Rows that both versions have add no chance of their own.
    chance = 1 / old_rows - 1 / rows if versions.same_rows else 1 / old_rows + 1 / rows
    least = max(LEAST_RESIZE * was, RESIZE_OVER_CHANCE * np.sqrt(pooled * (1 - pooled) * chance))
    if abs(now - was) <= least:
        return []
    # A share also moves when other clusters do, and then the cluster's own size says otherwise.
    growth = course.size_after / course.size_before - 1
    if now > was:
        return ["grew"] if growth > LEAST_RESIZE / 2 or rows < old_rows / 2 else []
    return ["shrank"] if growth < -LEAST_RESIZE / 2 or rows > 2 * old_rows else []


def _shifts(versions: VersionPair, old: int, members: Mask, now: Floats32) -> list[ColumnShift]:
    was = versions.old_means[old]
    space, offsets = versions.problem.space, versions.points.offsets
    gaps, numbers = np.abs(now - was), len(space.numbers)
    slots = [*range(numbers)]
    slots += [int(a + gaps[a:b].argmax()) for a, b in pairwise(offsets)]
    parts = versions.weights ** (1 / versions.p) * gaps[slots]
    # The distance says which columns moved. Their means are told without its shapes.
    was = cluster_means(versions.old_unshaped, versions.before.assignments, versions.before.k)[old]
    now = cluster_means(versions.problem.points, members.astype(np.int32) - 1, 1)[0]
    shifts = []
    for at in np.argsort(-parts, kind="stable")[:MOST_SHIFTS].tolist():
        if parts[at] < parts.max() / 4:
            break
        both = [float(was[slots[at]]), float(now[slots[at]])]
        if at < numbers:
            feature = space.numbers[at]
            values = np.clip(
                [feature.low + feature.span * each for each in both], -LARGEST, LARGEST
            )
            shown = [
                str(np.datetime64(int(v), "s")) if feature.is_date else float(v) for v in values
            ]
            shifts.append(ColumnShift(column=feature.name, before=shown[0], after=shown[1]))
        else:
            category = space.categories[at - numbers]
            levels = [*(level or "blank" for level in category.levels), "other", "other"]
            level = levels[slots[at] - offsets[at - numbers]]
            shifts.append(
                ColumnShift(column=category.name, level=level, before=both[0], after=both[1])
            )
    return shifts
