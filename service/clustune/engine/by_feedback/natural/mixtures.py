"""Mixture models, which find groupings that k-means slides away from: stretched, tilted, or of
unequal size and spread. Numbers are normal within a group, and categories independent."""

from typing import Literal

import numpy as np

from clustune.engine.base.arrays import Floats32, Ints, Rows
from clustune.engine.by_feedback.dependence import Dependence
from clustune.engine.kernels.points import Points

type Form = Literal["ranked", "upright", "tilted", "free"]
"""Ranked: one variance a column, of its ranks. Upright: one a column and group. Tilted: one
covariance for all groups. Free: one for each."""
FORMS: tuple[Form, ...] = ("ranked", "upright", "tilted", "free")
FULL_FORMS = FORMS[2:]

MOST_COLUMNS = 48
MOST_GROUPS = 32
ITERATIONS = 20
LEAST_VARIANCE = 0.03
"""Of a column's own. It keeps a group from collapsing onto a repeated value."""
IMAGINED_ROWS = 0.3
"""In each group and level, so that no level is impossible."""


def fit_mixture(
    points: Points, dependence: Dependence, columns: Rows, start: Ints, form: Form
) -> Ints:
    """Expectation-maximisation on `columns`, from the groups `start`."""
    count, rows = points.numbers.shape[1], len(points)
    chosen = columns[columns < count]
    values = dependence.ranks[chosen] if form == "ranked" else points.numbers[:, chosen].T
    values = values - values.mean(axis=1, keepdims=True)
    values = np.ascontiguousarray(values / (values.std(axis=1, keepdims=True) + 1e-9), np.float32)
    levels = [_indicators(dependence.levels[j]) for j in columns[columns >= count] - count]
    indicators = np.concatenate([np.empty((0, rows), np.float32), *levels])
    belongs, groups = _indicators(start), start
    for _ in range(ITERATIONS):
        sizes = belongs.sum(axis=1, keepdims=True) + np.float32(1e-3)
        shares = (belongs @ indicators.T + IMAGINED_ROWS) / (sizes + 3 * IMAGINED_ROWS)
        scores = np.log(shares) @ indicators + np.log(sizes)
        if len(values):
            scores += _normal_scores(values, belongs, sizes, form)
        belongs = np.exp(np.maximum(scores - scores.max(axis=0), -30))
        belongs /= belongs.sum(axis=0)
        before, groups = groups, scores.argmax(axis=0).astype(np.int32)
        if np.count_nonzero(before != groups) <= rows // 500:
            break
    return groups


def _indicators(codes: Ints) -> Floats32:
    return np.equal.outer(np.arange(codes.max() + 1), codes).astype(np.float32)


def _normal_scores(values: Floats32, belongs: Floats32, sizes: Floats32, form: Form) -> Floats32:
    """[group, row]: the log-density, up to a term that all groups share."""
    count, rows = values.shape
    means = belongs @ values.T / sizes
    if form in ("ranked", "upright"):
        squares = values * values
        variances = np.maximum(belongs @ squares.T / sizes - means**2, 0) + LEAST_VARIANCE
        if form == "ranked":
            variances = np.broadcast_to(sizes.T @ variances / rows, means.shape)
        constant = (means**2 / variances + np.log(variances)).sum(axis=1, keepdims=True)
        return np.asarray((means / variances) @ values - ((1 / variances) @ squares + constant) / 2)
    floor = LEAST_VARIANCE * np.eye(count, dtype=np.float32)
    shared = (values @ values.T - (means * sizes).T @ means) / rows
    if form == "tilted":
        slopes = np.linalg.solve(shared + floor, means.T).T
        return np.asarray(slopes @ values - (slopes * means).sum(axis=1, keepdims=True) / 2)
    scores = np.empty_like(belongs)
    for group, (mean, size) in enumerate(zip(means, sizes, strict=True)):
        gaps = values - mean[:, None]
        own = ((gaps * belongs[group]) @ gaps.T + count * shared) / (size + count)
        root = np.linalg.cholesky(own + floor)
        white = np.linalg.inv(root) @ gaps
        scores[group] = -np.einsum("ij,ij->j", white, white) / 2 - np.log(root.diagonal()).sum()
    return scores
