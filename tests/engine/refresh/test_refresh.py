"""A clustering follows its table, and the report says what happened and no more."""

import numpy as np
import pytest

from clustune.engine.clusterers import GRAPH_CLUSTERERS
from clustune.engine.refresh.changes import changes
from clustune.engine.refresh.follow import follow, successor
from clustune.engine.refresh.version_pair import VersionPair
from clustune.ops.refresh.reports import worded
from tests.engine.problems import cluster, define, numbers, partition, rings, take

A, B, C = (0, 0), (30, 0), (0, 30)
USUAL = {A: 300, B: 200, C: 200}
IDS = [4, 7, 9]


def blobs(sizes, rng):
    return np.vstack([centre + rng.normal(0, 1.5, (size, 2)) for centre, size in sizes.items()])


def refreshed(sizes, seed, append=False, k=None):
    rng = np.random.default_rng(seed)
    old_rows, rows = blobs(USUAL, rng), blobs(sizes, rng)
    old = define(numbers(old_rows), k=3)
    before = partition(old, np.repeat(range(3), list(USUAL.values())), ids=IDS)
    new = define(numbers(np.vstack([old_rows, rows]) if append else rows), k=3)
    versions = VersionPair(old, before, successor(old, new, append), append)
    return changes(versions, follow(versions, k))


def told(found):
    return {course.id: course.changes for course in found.clusters if course.changes}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(
    ("sizes", "append", "expected"),
    [
        (USUAL, False, {}),
        ({A: 60, B: 40, C: 40}, True, {}),
        ({A: 30, B: 20, C: 20}, False, {}),
        ({A: 3000, B: 2000, C: 2000}, False, {}),
        ({B: 200}, True, {7: ["grew"]}),
        ({A: 300, B: 330, C: 70}, False, {7: ["grew"], 9: ["shrank"]}),
        ({A: 300, (33, 0): 200, C: 200}, False, {7: ["drifted"]}),
        ({A: 300, (39, 0): 200, C: 200}, False, {7: ["drifted"]}),
        ({A: 30, B: 20, C: 20, (30, 30): 40}, True, {10: ["new"]}),
        ({(900, 900): 40}, True, {10: ["new"]}),
        ({A: 300, (30, 6): 120, (30, -6): 80, C: 200}, False, {7: ["split"], 10: ["split"]}),
        ({(15, 0): 500, C: 200}, False, {4: ["merged"], 7: ["merged"]}),
        ({A: 300, B: 200}, False, {9: ["vanished"]}),
    ],
)
def test_the_report_names_the_change(sizes, append, expected, seed):
    assert told(refreshed(sizes, seed, append)) == expected


def test_a_few_outliers_are_counted_but_make_no_cluster():
    found = refreshed({A: 60, B: 40, C: 40, (90, 0): 1, (0, -70): 1, (1e9, 5): 1}, 0, append=True)
    assert (told(found), found.kept_share) == ({}, 1)
    assert 3 <= found.far_rows <= 5


def test_a_drift_is_told_in_the_table_s_units():
    found = refreshed({A: 300, (33, 0): 200, C: 200}, 0)
    (shift,) = found.clusters[1].shifts
    assert (shift.column, round(shift.before), round(shift.after)) == ("x0", 30, 33)
    assert worded(found, {})["clusters"][1].summary.startswith("Drifted: x0 went from ")


def test_a_set_k_joins_or_splits_under_the_old_ids():
    joined = refreshed(USUAL, 0, append=True, k=2)
    assert sorted(told(joined).values()) == [["merged"], ["merged"]]
    assert sum(course.size_after > 0 for course in joined.clusters) == 2
    split = refreshed(USUAL, 0, append=True, k=4)
    assert [course.id for course in split.clusters if course.size_after] == [*IDS, 10]


@pytest.mark.parametrize("seed", range(5))
def test_overlapping_clusters_keep_their_rows(seed):
    columns = numbers(np.random.default_rng(seed).normal(size=(600, 5)))
    old = define(take(columns, range(500)), k=6)
    versions = VersionPair(old, cluster(old), define(columns, k=6), same_rows=True)
    found = changes(versions, follow(versions))
    assert found.kept_share >= 0.95
    assert not told(found)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("clusterer", sorted(GRAPH_CLUSTERERS))
@pytest.mark.parametrize("newcomers", [0, 40])
def test_a_graph_s_clusters_outlast_a_few_new_edges(clusterer, newcomers, seed):
    rng = np.random.default_rng(seed)
    rows = rng.permutation(blobs({A: 120, (8, 0): 120, (0, 8): 120}, rng))
    rows = np.vstack([rows, blobs({(40, 40): newcomers}, rng)])
    old, new = (define(numbers(each), k=3, clusterer=clusterer) for each in (rows[:300], rows))
    versions = VersionPair(old, cluster(old), new, same_rows=True)
    found = changes(versions, follow(versions))
    assert found.kept_share >= 0.95
    assert (["new"] in told(found).values()) == bool(newcomers)


def test_a_scale_stays_until_the_values_outgrow_it():
    rows = np.random.default_rng(0).lognormal(size=(600, 2))
    rows[500:, 1] += 100
    old, new = (define(numbers(each), k=3) for each in (rows[:500], rows))
    assert old.space.numbers[0] != new.space.numbers[0]
    assert successor(old, new, True).space.numbers == (old.space.numbers[0], new.space.numbers[1])


def test_rings_keep_their_ids():
    columns, ring = rings(900)
    order = np.random.default_rng(0).permutation(900)
    old, new = (define(take(columns, r), k=2, clusterer="knn_graph") for r in (order[:750], order))
    before = partition(old, ring[order[:750]], ids=[5, 2])
    after = follow(VersionPair(old, before, new, same_rows=True))
    assert after.ids[after.assignments].tolist() == np.array([5, 2])[ring[order]].tolist()
