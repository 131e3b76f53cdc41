"""What each cluster says of the label: the chance of each class, or the expected number."""

import numpy as np

from clustune.engine.base.arrays import Floats
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.columns import NumberColumn
from clustune.engine.measures.rewards import contingency
from clustune.engine.problem import Problem

PRIOR_ROWS = 4
"""Each cluster counts as having this many more rows that are like the whole table. The search chose
its rows for their labels, so its plain rate would promise too much."""


def expectations(problem: Problem, clustering: Clustering) -> Floats:
    """[cluster, class], or for a number [cluster, 1]."""
    labels, k = problem.labels, clustering.k
    assert labels is not None
    if isinstance(problem.label, NumberColumn):
        groups, values = clustering.assignments[labels >= 0], problem.label.values[labels >= 0]
        shares = np.bincount(groups, values / len(values), k)[:, None]
        sizes = np.bincount(groups, minlength=k)[:, None] / len(values)
        prior = PRIOR_ROWS / len(values)
    else:
        counts = contingency(clustering.assignments, k, labels, len(problem.definition.classes))
        shares, prior = counts / counts.sum(), PRIOR_ROWS / counts.sum()
        sizes = shares.sum(axis=1, keepdims=True)
    expected: Floats = (shares + prior * shares.sum(axis=0)) / (sizes + prior)
    return expected
