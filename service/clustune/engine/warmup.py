"""Compiles the kernels, or loads them from numba's cache, before a user has to wait for them.

It does on a tiny table what users do, the commonest things first. The metric's p is an argument of
the kernels, so one metric compiles them all.
"""

import numpy as np

from clustune.engine.answers import ClusterFeedback
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.columns import CategoryColumn, Column, NumberColumn
from clustune.engine.base.options import Options, Pca
from clustune.engine.explain.explanation import explain
from clustune.engine.explain.view import view
from clustune.engine.log import Answer
from clustune.engine.measures.validity import validity
from clustune.engine.predict.prediction import Predictor, rank_rows
from clustune.engine.problem import Problem
from clustune.engine.rules.summary import summarise
from clustune.engine.run import Run

ROWS = 80


def warm_up() -> None:
    rng = np.random.default_rng(0)
    codes = rng.integers(2, size=(2, ROWS), dtype=np.int32)
    # Arrow lends its memory read-only, which numba compiles for separately.
    lent = rng.random(ROWS)
    lent.flags.writeable = False
    columns: list[Column] = [
        NumberColumn("x", lent),
        NumberColumn("y", rng.random(ROWS)),
        CategoryColumn("kind", codes[0], ("a", "b")),
    ]
    label = CategoryColumn("label", codes[1], ("a", "b"))

    labelled = Problem.define(columns, label, Options())
    best = _best(labelled, 200)
    explain(labelled, best)
    view(labelled, best)
    validity(labelled.points, best, labelled.labels)

    rated = Problem.define(columns, None, Options())
    split = ClusterFeedback(kind="cluster", clustering_id="best", cluster=0, remark="split")
    Run(rated).advance(rated.default_budget, [Answer(split, {"best": best})])

    Predictor(labelled, best).predict(columns, "1nn")
    rank_rows(labelled, [column.take(np.arange(1)) for column in columns])
    summarise(labelled, best, None)
    _best(Problem.define(columns[1:], columns[0], Options()), 100)
    for options in (
        Options(clusterer="knn_graph"),
        Options(clusterer="mutual_neighbour", representations=(Pca(),)),
    ):
        _best(Problem.define(columns, label, options), 2)


def _best(problem: Problem, budget: int) -> Clustering:
    best = Run(problem).advance(budget).best
    assert best is not None
    return best
