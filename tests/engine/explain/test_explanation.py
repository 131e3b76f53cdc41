import json

import numpy as np
import pytest

from clustune.engine.explain.explanation import MOST_COLUMNS, explain
from clustune.engine.explain.view import view
from clustune.engine.kernels.distance import distances
from tests.engine.problems import category, customers, define, number, numbers, partition


@pytest.fixture(scope="module")
def shop():
    columns, kind = customers()
    problem = define(columns, k=3)
    return problem, partition(problem, kind, ids=[7, 2, 4])


def test_descriptions_name_what_sets_each_cluster_apart(shop):
    clusters = {each.id: each for each in explain(*shop).clusters}
    assert list(clusters) == [2, 4, 7]
    assert set(clusters[7].description.split(", ")) == {
        "high spend",
        "few visits",
        "channel mostly online",
    }
    assert clusters[4].description.startswith("late joined")
    assert not any("noise" in each.distinguishing for each in clusters.values())


def test_profiles_are_in_the_user_s_units(shop):
    problem, clustering = shop
    profiles = {profile.name: profile for profile in explain(*shop).columns}
    spend = problem.columns[0].values[clustering.assignments == 0]
    cell = profiles["spend"].clusters[2]
    assert cell.mean == pytest.approx(np.nanmean(spend))
    quartiles = cell.lower_quartile, cell.median, cell.upper_quartile
    assert quartiles == pytest.approx(np.nanquantile(spend, [0.25, 0.5, 0.75]))
    assert cell.missing_share == pytest.approx(np.isnan(spend).mean())
    assert profiles["spend"].overall.mean == pytest.approx(np.nanmean(problem.columns[0].values))
    assert profiles["joined"].clusters[1].median.startswith("2023-0")
    online = profiles["channel"].clusters[2].levels[0]
    assert (online.level, online.overall_share) == ("online", pytest.approx(online.share / 3))
    assert list(profiles)[-1] == "noise"


def test_typical_rows_are_central_and_borderline_rows_are_not(shop):
    problem, clustering = shop
    summary = explain(*shop).clusters[2]
    away = distances(problem.points, clustering.weights, clustering.centres, 1)
    assert summary.typical[0] == away[0].argmin()
    edge = summary.borderline[0]
    assert clustering.assignments[edge.row] == 0
    assert edge.rival == clustering.ids[1 + away[1:, edge.row].argmin()]
    assert away[0, edge.row] > np.median(away[0, clustering.assignments == 0])


def test_a_wild_value_does_not_decide_a_description():
    problem = define([number("x", [1e9, *[1, 2] * 50, *[8, 9] * 50])], k=2)
    clusters = explain(problem, partition(problem, [0] * 101 + [1] * 100)).clusters
    assert [each.description for each in clusters] == ["low x", "high x"]


@pytest.mark.parametrize("k", [1, 2, 12, 40])
@pytest.mark.parametrize("sliced", [True, False])
def test_descriptions_always_differ_and_all_is_json(k, sliced):
    rng = np.random.default_rng(k)
    columns = [
        number("x", np.sort(rng.random(400))),
        number("flat", np.full(400, 14.62)),
        number("void", np.full(400, np.nan)),
        number("huge", rng.choice([-1.7e308, 1.7e308], 400)),
        category("code", rng.integers(300, size=400)),
    ]
    problem = define(columns, k=2)
    clustering = partition(problem, np.arange(400) * k // 400 if sliced else np.arange(400) % k)
    result = explain(problem, clustering)
    assert len({each.description for each in result.clusters}) == k
    json.dumps([result, view(problem, clustering)], default=vars, allow_nan=False)


def test_a_wide_table_shows_each_cluster_s_own_column():
    groups = np.arange(1_050) % 35
    matrix = np.random.default_rng(0).normal(size=(1_050, 300))
    matrix[np.arange(1_050), groups * 8] += 8
    problem = define(numbers(matrix), k=35)
    result = explain(problem, partition(problem, groups))
    assert len(result.columns) <= MOST_COLUMNS
    assert [each.description for each in result.clusters] == [f"high x{8 * c}" for c in range(35)]


def test_twelve_rows_among_100_000_are_in_the_view_and_the_profiles():
    groups = np.repeat([0, 1, 2], [60_000, 39_988, 12])
    matrix = np.random.default_rng(0).normal(size=(100_000, 3)) + 6 * np.eye(3)[groups]
    problem = define(numbers(matrix), k=3)
    clustering = partition(problem, groups)
    picture = view(problem, clustering)
    assert picture.clusters.count(2) == 12
    assert len(picture.rows) < 1_100
    assert explain(problem, clustering).clusters[2].description.startswith("high x2")


def test_the_view_follows_the_weights():
    problem = define(numbers(np.random.default_rng(0).random((200, 3))), k=2)
    picture = view(problem, partition(problem, np.arange(200) % 2, [0, 0.2, 0.8]))
    assert [axis.columns for axis in picture.axes] == [["x2"], ["x1"]]
    assert np.corrcoef(picture.x, problem.columns[2].values)[0, 1] > 0.99
    assert sum(axis.explained for axis in picture.axes) == pytest.approx(1)


def test_the_view_finds_the_levels_that_matter_among_many():
    rng, groups = np.random.default_rng(0), np.arange(900) % 2
    columns = [number("x", rng.random(900)), category("code", rng.integers(700, size=900))]
    problem = define([*columns, category("side", groups)], k=2)
    picture = view(problem, partition(problem, groups))
    assert [axis.columns for axis in picture.axes] == [["side"], ["x"]]
    assert abs(np.corrcoef(picture.x, groups)[0, 1]) > 0.99
