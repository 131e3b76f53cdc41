import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from clustune.engine.base.columns import CategoryColumn
from clustune.engine.encoding.space import MOST_LEVELS, SLOTS_FOR_ALL_LEVELS, Space
from clustune.errors import InvalidInputError
from tests.engine.problems import category, cluster, customers, define, number, take


def scaled(values):
    columns = [number("x", values)]
    return Space.fit(columns).encode(columns).numbers[:, 0]


@pytest.mark.parametrize(("factor", "shift"), [(1000, 0), (1e-12, 0), (1.8, 32), (1e300, 0)])
def test_a_change_of_unit_changes_nothing(factor, shift):
    values = np.random.default_rng(0).lognormal(size=300)
    np.testing.assert_allclose(scaled(values * factor + shift), scaled(values), atol=1e-6)


def test_salary_does_not_drown_age_or_categories():
    rng = np.random.default_rng(0)
    group = np.arange(200) % 2
    columns = [
        number("salary", rng.normal(60_000, 15_000, 200)),
        number("age", 25 + 30 * group + rng.normal(0, 3, 200)),
        category("city", group),
        category("plan", group),
    ]
    assert adjusted_rand_score(group, cluster(define(columns, k=2)).assignments) == 1


def test_a_column_of_mostly_one_value_gets_a_sane_range():
    assert scaled([10, 10, 10, 10, 12]).tolist() == [0, 0, 0, 0, 1]
    assert scaled([10] * 999 + [12]).max() == 1


def test_a_constant_or_empty_column_adds_no_distance():
    assert not scaled([14.62] * 9).any()
    assert not scaled([np.nan] * 9).any()


@pytest.mark.parametrize("rows", [20, 200, 60_000])
@pytest.mark.parametrize("wild", [1e9, -1e9, 1.7e308])
def test_one_wild_value_does_not_hide_two_groups(rows, wild):
    group = np.arange(rows) % 2
    values = 10 * group + np.random.default_rng(0).normal(0, 0.5, rows)
    values[0] = wild
    found = cluster(define([number("x", values)], k=2)).assignments
    assert adjusted_rand_score(group[1:], found[1:]) == 1


def test_a_blank_is_the_median_or_a_level_of_its_own():
    assert scaled([0, 1, 4, np.nan]).tolist() == [0, 0.25, 1, 0.25]
    columns = [category("c", ["hid", "hId", None, "NA"])]
    assert len(set(Space.fit(columns).encode(columns).codes[:, 0])) == 4


def test_columns_and_levels_are_matched_by_name():
    columns, _ = customers(30)
    space = Space.model_validate_json(Space.fit(columns).model_dump_json())
    new = [number("extra", [1]), category("channel", ["shop"]), *take(columns, [1])[::-1]]
    del new[4]
    assert space.encode(new).numbers.tolist() == space.encode(columns).numbers[1:2].tolist()
    assert space.categories[0].levels[space.encode(new).codes[0, 0]] == "shop"
    with pytest.raises(InvalidInputError, match=r"'spend' \(number\), 'visits'"):
        space.encode(columns[2:])


def test_rare_levels_past_the_limit_share_a_slot():
    codes = np.concatenate([np.arange(50_000), np.full(500, 49_999)]).astype(np.int32)
    column = CategoryColumn("zip", codes, tuple(map(str, range(50_000))))
    problem = define([column], k=2)
    assert problem.points.centre_width == MOST_LEVELS + 2
    assert "49999" in problem.space.categories[0].levels
    assert not problem.space.unseen([column], problem.points)
    assert "'zip' has too many levels" in problem.definition.notes[0]


def test_many_wide_categories_share_a_bounded_centre():
    levels, codes = tuple(map(str, range(900))), np.arange(900, dtype=np.int32)
    space = Space.fit([CategoryColumn(f"c{j}", codes, levels) for j in range(100)])
    assert space.offsets[-1] <= SLOTS_FOR_ALL_LEVELS + 200


@pytest.mark.parametrize(
    ("columns", "label", "options", "message"),
    [
        ([number("x", [1, 1, 2, 2])], None, {"k": 3}, "only 2 distinct rows"),
        ([number("x", [1, 2])], category("y", "aa"), {}, "only one class"),
        ([category("y", "ab")], category("y", "ab"), {}, "No column is left"),
        ([number("x", range(3003))], category("y", [*range(1001)] * 3), {}, "1,001 classes"),
        ([number("x", range(300))], category("y", range(300)), {}, "names single rows"),
        ([number("x", range(2000))], None, {"k": 1001}, "at most 1,000"),
    ],
)
def test_an_impossible_problem_is_refused(columns, label, options, message):
    with pytest.raises(InvalidInputError, match=message):
        define(columns, label, **options)


def test_options_load_no_numeric_library():
    script = "import sys, clustune.engine.base.options; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
