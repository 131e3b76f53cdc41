from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from clustune.engine.kernels.neighbours import nearest_rows, row_distances
from clustune.engine.kernels.points import Points
from clustune.engine.predict.model import Model
from clustune.engine.predict.prediction import Predictor, rank_rows
from clustune.errors import InvalidInputError
from tests.engine.problems import (
    category,
    cluster,
    customers,
    define,
    number,
    numbers,
    partition,
    take,
)


def predictor(**options):
    columns, kind = customers()
    label = category("kind", [None if row % 10 == 0 else "abc"[k] for row, k in enumerate(kind)])
    problem = define(columns, label, **options)
    return Predictor(problem, cluster(problem))


@pytest.mark.parametrize("p", [1, 2, 3.5])
def test_a_saved_model_predicts_the_stored_clusters_row_by_row_too(p):
    served = predictor(k=7, p=p)
    loaded = Model.model_validate_json(served.model.model_dump_json())
    columns = served.problem.columns
    ours, theirs = loaded.predict(columns), served.predict(columns)
    assert (ours.clusters == served.clustering.assignments).all()
    assert (ours.distances == theirs.distances).all()
    assert (ours.labels == theirs.labels).all()
    assert ours.far.mean() < 0.02
    for row in (0, 77, 599):
        assert loaded.predict(take(columns, [row])).distances == ours.distances[row]


@pytest.mark.parametrize("classifier", ["ncc", "1nn"])
def test_classifiers_label_new_rows(classifier):
    columns, kind = customers(seed=1)
    served = predictor()
    labels = served.predict(columns, classifier).labels
    assert np.mean(labels == np.array(list("abc"))[kind]) > 0.97
    nothing = [column.take(np.arange(0)) for column in columns]
    assert len(served.predict(nothing, classifier).labels) == 0


def test_an_unseen_level_is_flagged_and_the_other_columns_decide():
    served = predictor()
    columns = take(served.problem.columns, [0, 1, 2])
    columns[2] = category("channel", ["kiosk", "shop", "kiosk"])
    result = served.predict(columns)
    assert result.unseen["channel"].tolist() == [True, False, True]
    assert (result.clusters == served.clustering.assignments[:3]).all()


def test_far_rows_are_flagged():
    matrix = np.random.default_rng(0).normal(size=(400, 30)) + 12 * (np.arange(400) % 2)[:, None]
    problem = define(numbers(matrix), k=2)
    usual, between, wild = np.zeros(30), np.full(30, 6), np.eye(30)[0] * 1e6
    result = Model.of(problem, cluster(problem)).predict(numbers([usual, between, wild]))
    assert result.far.tolist() == [False, True, True]
    assert result.labels is None


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3}, "Upgrade Clustune"),
        ({"weights": [1.0]}, "differ in size"),
        ({"centres": [[0.0]] * 3}, "differ in size"),
        ({"members": {"numbers": [[0] * 4], "codes": [[99]], "assignments": [0]}}, "differ in"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(change, message):
    with pytest.raises(ValidationError, match=message):
        Model.model_validate(predictor().model.model_dump() | change)


def test_the_lecture_s_table_2():
    problem = define(numbers([(1.9, 1.7), (2.1, 2.1), (2.6, 3.0), (2.2, 2.5), (1.8, 2.0)]), k=2)
    ranking = rank_rows(problem, numbers([(2.5, 2.9)]), scaled=False, p=2)
    assert ranking.rows == [2, 3, 1, 4, 0]
    assert ranking.distances == pytest.approx([0.141, 0.500, 0.894, 1.140, 1.341], abs=1e-3)


def test_ranking_follows_the_weights():
    problem = define([number("a", [0, 1, 9]), number("b", [9, 1, 0])], k=2)
    query = [number("b", [0]), number("a", [0])]
    assert rank_rows(problem, query, limit=1).rows == [1]
    learned = replace(
        partition(problem, np.arange(len(problem.points)) % 2), weights=np.array([0.0, 1.0])
    )
    assert rank_rows(problem, query, learned, limit=2).rows == [2, 1]
    with pytest.raises(InvalidInputError, match="exactly one"):
        rank_rows(problem, problem.columns)


@pytest.mark.parametrize("rows", [1, 64, 65, 20_000])
@pytest.mark.parametrize("p", [1, 2, 3])
def test_row_distances_equal_the_plain_formula(rows, p):
    rng = np.random.default_rng(rows)
    values = rng.integers(8, size=(rows + 20, 3)).astype(np.float32)
    codes = rng.integers([3, 40], size=(rows + 20, 2)).astype(np.int32)
    both = Points(values, codes, np.array([3, 7, 48], np.int32))
    points, queries = both.take(np.arange(rows)), both.take(np.arange(rows, rows + 20))
    weights = rng.dirichlet(np.ones(5))
    gaps = np.dstack([abs(values[rows:, None] - values[:rows]), codes[rows:, None] != codes[:rows]])
    ours = row_distances(points, weights, queries, p)
    np.testing.assert_allclose(ours, (gaps**p @ weights) ** (1 / p), rtol=1e-4)
    assert (nearest_rows(points, weights, queries, p) == ours.argmin(axis=1)).all()
