"""The model's kernels against plain twins, and its parts against what they promise."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from clustune.engine.by_feedback import scales
from clustune.engine.by_feedback.consensus import consensus
from clustune.engine.by_feedback.dependence import RIDGE, Dependence
from clustune.engine.by_feedback.natural.manifolds import NeighbourGraph
from clustune.engine.by_feedback.natural.mixtures import FULL_FORMS, fit_mixture
from clustune.engine.by_feedback.similarity import Partitions, similarities
from tests.engine.by_feedback.rig import COLUMNS, GROUPINGS
from tests.engine.problems import category, define, numbers


@pytest.mark.parametrize("rows", [5, 64, 131])
@pytest.mark.parametrize("ks", [(1, 2, 5), (3, 12), (2, 13, 40)], ids=str)
def test_similarity_is_the_adjusted_rand_index(rows, ks):
    rng = np.random.default_rng(0)
    first, second = ([rng.integers(k, size=rows) for k in each] for each in (ks, ks[:2]))
    second.append(first[1])
    expected = [[adjusted_rand_score(a, b) for b in second] for a in first]
    found = similarities(Partitions.of(first, rows), Partitions.of(second, rows))
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_the_chances_of_all_answers_sum_to_one():
    for table in (scales.STARS, scales.PREFERENCES):
        np.testing.assert_allclose(table.sum(axis=0), 1, atol=1e-5)


def test_the_consensus_of_noisy_copies_is_the_original():
    rng, wanted = np.random.default_rng(0), GROUPINGS[0]
    noisy = np.where(rng.random((15, len(wanted))) < 0.2, rng.integers(3, size=(15, 1)), wanted)
    renamed = np.array([rng.permutation(3)[groups] for groups in noisy], np.int16)
    found = consensus(renamed, np.full(15, 1 / 15), renamed[0].astype(np.int32))
    assert adjusted_rand_score(found, wanted) == 1


def test_a_partition_explains_a_category_by_its_chi_square():
    rng = np.random.default_rng(0)
    groups = rng.integers(3, size=300)
    levels = np.where(rng.random(300) < 0.6, groups, rng.integers(4, size=300))
    joint = np.histogram2d(groups, levels, (3, 4))[0] / 300
    phi_squared = (joint**2 / np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum() - 1
    dependence = Dependence(define([category("kind", levels)], k=2).points)
    found = dependence.explained(groups[None].astype(np.int16))
    assert found[0, 0] == pytest.approx((phi_squared - 2 * 3 / 300) / np.sqrt(2), rel=1e-4)


def test_separation_is_wilks_lambda():
    points, groups = define(COLUMNS, k=3).points, GROUPINGS[0]
    values = (points.numbers - points.numbers.mean(axis=0)) / points.numbers.std(axis=0)
    within = values - np.array([values[groups == g].mean(axis=0) for g in range(3)])[groups]
    total, rest = (
        np.linalg.slogdet(each.T @ each / len(each) + RIDGE * np.eye(8))[1]
        for each in (values, within)
    )
    found = Dependence(points).separation(groups[None].astype(np.int16))
    assert found[0] == pytest.approx(total - rest, rel=1e-3)


def test_dependent_columns_form_groups():
    found = Dependence(define(COLUMNS, k=3).points).column_groups
    assert {(0, 1), (2, 3), (4, 5)} <= {tuple(columns) for columns, _ in found}


def test_only_a_column_with_several_humps_has_valleys():
    rng = np.random.default_rng(0)
    smooth = rng.normal(size=900), rng.random(900), rng.lognormal(size=900), rng.poisson(3, 900)
    humped = rng.normal(size=900) + 6 * rng.integers(2, size=900)
    valleys = Dependence(define(numbers(np.transpose([*smooth, humped])), k=2).points).valleys()
    assert np.flatnonzero(valleys).tolist() == [4]


@pytest.mark.parametrize("form", FULL_FORMS)
def test_a_mixture_finds_tilted_groups(form):
    rng = np.random.default_rng(0)
    wanted, along = np.arange(400) % 2, rng.normal(0, 5, 400)
    points = define(numbers(np.c_[along, along + 8 * wanted + rng.normal(size=400)]), k=2).points
    start = np.where(rng.random(400) < 0.2, 1 - wanted, wanted).astype(np.int32)
    found = fit_mixture(points, Dependence(points), np.arange(2), start, form)
    assert adjusted_rand_score(found, wanted) > 0.95


def test_neighbours_link_clouds_of_any_size():
    rng, wanted = np.random.default_rng(0), np.repeat([0, 1, 2], [20, 40, 200])
    problem = define(numbers(12 * np.eye(6)[wanted] + rng.normal(size=(260, 6))), k=3)
    graph = NeighbourGraph(problem.points, np.repeat([1 / 3, 0], 3), 1, 3)
    assert adjusted_rand_score(graph.groups(3, rng), wanted) == 1
