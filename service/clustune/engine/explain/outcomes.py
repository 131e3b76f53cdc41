"""Each cluster's rate or mean of the label: how sure it is, and how it compares with all rows."""

import numpy as np
from scipy.special import stdtrit

from clustune.engine.base.arrays import Floats
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.columns import NumberColumn
from clustune.engine.base.findings import Outcome, SegmentOutcome
from clustune.engine.problem import Problem

Z = 1.96
"""For intervals of 95%."""


def outcome(problem: Problem, clustering: Clustering) -> Outcome | None:
    """Of a number, or of the rarer of two classes."""
    label, labels, classes = problem.label, problem.labels, problem.definition.classes
    if label is None or labels is None or len(classes) > 2:
        return None
    known, case = labels >= 0, None
    if isinstance(label, NumberColumn):
        values = label.values[known]
    else:
        rarer = problem.case
        values, case = (labels[known] == rarer).astype(np.float64), classes[rarer]
    groups, k = clustering.assignments[known], clustering.k
    sizes = np.bincount(groups, minlength=k)
    shares = np.bincount(groups, values / len(values), k)
    overall, means = float(shares.sum()), shares * (len(values) / sizes.clip(1))
    if case is None:
        with np.errstate(over="ignore"):
            variances = np.bincount(groups, np.square(values - means[groups]), k) / (
                sizes - 1
            ).clip(1)
        reach = stdtrit((sizes - 1).clip(1), 0.975) * np.sqrt(variances / sizes.clip(1))
        low, high = means - reach, means + reach
    else:
        low, high = _wilson(means, sizes.clip(1).astype(np.float64))
    is_amount = overall > 0 and values.min() >= 0
    segments = [
        SegmentOutcome(
            id=int(clustering.ids[at]),
            rows=int(sizes[at]),
            value=float(means[at]) if sizes[at] else None,
            interval=(low[at], high[at])
            if sizes[at] > (case is None) and np.isfinite(high[at] - low[at])
            else None,
            lift=means[at] / overall if is_amount and sizes[at] else None,
            share_of_total=shares[at] / overall if is_amount else None,
        )
        for at in np.argsort(clustering.ids).tolist()
    ]
    return Outcome(label=label.name, case=case, overall=overall, clusters=segments)


def _wilson(rates: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    middle = (rates + Z**2 / (2 * sizes)) / (1 + Z**2 / sizes)
    reach = (
        Z
        * np.sqrt((rates * (1 - rates)).clip(0) / sizes + (Z / sizes) ** 2 / 4)
        / (1 + Z**2 / sizes)
    )
    return (middle - reach).clip(0, 1), (middle + reach).clip(0, 1)
