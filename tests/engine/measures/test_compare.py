import numpy as np
import pytest

from clustune.engine.base.clustering import Clustering
from clustune.engine.base.findings import Flow, Match, WeightChange
from clustune.engine.measures.compare import compare, match_ids
from clustune.errors import InvalidInputError


def made(assignments, ids=None, weights=(0.5, 0.5)):
    k = max(assignments) + 1
    ids = np.array(ids or range(k), np.int32)
    centres = np.zeros((k, 2), np.float32)
    return Clustering(np.array(weights), centres, np.array(assignments, np.int32), ids, 0.0, 1.0)


@pytest.mark.parametrize("seed", range(5))
def test_a_relabelled_clustering_gets_its_ids_back(seed):
    rng = np.random.default_rng(seed)
    groups = np.arange(60) % 6
    reference = made(groups, rng.permutation(20)[:6].tolist())
    matched = match_ids(reference, made(rng.permutation(6)[groups]))
    assert (matched.ids[matched.assignments] == reference.ids[groups]).all()


def test_the_smaller_part_of_a_split_gets_a_fresh_id():
    matched = match_ids(made([0, 0, 0, 1, 1], [2, 0]), made([1, 2, 2, 0, 0]))
    assert matched.ids.tolist() == [0, 1, 2]


def test_a_merge_keeps_the_larger_part_s_id():
    assert match_ids(made([0, 1, 1, 2], [5, 6, 7]), made([0, 0, 0, 1])).ids.tolist() == [6, 7]


def test_a_comparison_spans_other_columns_and_another_k():
    before = made([0, 0, 0, 1, 1], [4, 9])
    after = made([1, 1, 2, 0, 0], weights=(0.8, 0.2))
    result = compare(before, {"a": 0.5, "b": 0.5}, after, {"b": 0.8, "c": 0.2})
    assert result.matches == [Match(before=4, after=1), Match(before=9, after=0)]
    assert (result.moved_rows, result.moved_share) == (1, 0.2)
    assert [flow for flow in result.flows if flow.moved] == [
        Flow(before=4, after=2, rows=1, moved=True)
    ]
    assert [change.column for change in result.weight_changes] == ["a", "b", "c"]
    assert result.weight_changes[0] == WeightChange(column="a", before=0.5, after=0.0)


def test_other_rows_are_refused():
    with pytest.raises(InvalidInputError, match="same table"):
        match_ids(made([0, 1]), made([0, 1, 1]))
