"""A description is read back as a person would read it, and checked on the table's own values."""

import re

import numpy as np
import pytest

from clustune.engine.explain.descriptions import NOTHING_TO_SAY
from clustune.engine.explain.explanation import explain
from tests.engine.problems import category, cluster, define, number, partition


def awkward_table(rng, rows=500):
    def sometimes(values, share, otherwise):
        return np.where(rng.random(rows) < share, values, otherwise)

    return {
        "skewed": rng.lognormal(0, 2, rows),
        "zeroed": sometimes(rng.lognormal(3, 1, rows), rng.uniform(0.05, 0.5), 0),
        "gappy": sometimes(rng.normal(size=rows), rng.uniform(0.1, 0.6), np.nan),
        "stepped": rng.poisson(1.5, rows).astype(float),
        "plain": rng.normal(size=rows),
        "kind": rng.choice(["a", "b", "c", "d", "blank"], rows, p=rng.dirichlet(np.ones(5))),
    }


def reading(phrase, table):
    """The rows of which the phrase is true."""
    first, second, *rest = phrase.split()
    if first == "kind":
        return np.isin(table["kind"], rest[::2])
    values = table[first if first in table else second]
    if phrase.endswith(("mostly blank", "filled in")):
        return np.isnan(values) == (second == "mostly")
    if first in table:
        ends = [float(end.replace(",", "")) for end in re.findall(r"-?[\d.,]+(?:e-\d+)?", phrase)]
        return (values >= ends[0] - abs(ends[0]) / 200) & (values <= ends[-1] + abs(ends[-1]) / 200)
    filled = values[~np.isnan(values)]
    under, over = ((side * filled < side * values[:, None]).mean(axis=1) for side in (1, -1))
    middling = (np.abs(under - over) <= 0.5 + 1e-9) & (under > 0) & (over > 0)
    return {"high": under > over, "low": under < over, "medium": middling}[first]


@pytest.mark.parametrize("seed", range(40))
def test_a_description_is_true_of_most_of_its_rows_and_of_fewer_others(seed):
    rng = np.random.default_rng(seed)
    table = awkward_table(rng)
    columns = [number(name, values) for name, values in table.items() if name != "kind"]
    columns.append(category("kind", [None if each == "blank" else each for each in table["kind"]]))
    problem = define(columns, k=int(rng.integers(2, 8)))
    clustering = cluster(problem, rng.dirichlet(np.full(6, 0.4)))
    summaries = explain(problem, clustering).clusters
    assert len({each.description for each in summaries}) == clustering.k
    for each in summaries:
        assert NOTHING_TO_SAY not in each.description
        fits = np.all([reading(phrase, table) for phrase in each.description.split(", ")], axis=0)
        own = clustering.assignments == each.id
        assert fits[own].mean() > 0.5, each.description
        assert fits[own].mean() > fits[~own].mean() + 0.15, each.description


def test_zeros_are_called_zeros_and_only_blanks_are_called_blank():
    spend = np.concatenate([np.zeros(180), np.linspace(50, 900, 20)])
    problem = define([number("spend", spend), category("kind", np.arange(200) % 7)], k=2)
    clusters = explain(problem, partition(problem, spend > 0)).clusters
    assert [each.description for each in clusters] == ["spend mostly 0", "high spend"]
