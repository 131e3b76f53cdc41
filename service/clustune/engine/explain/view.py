"""A two-dimensional picture of a clustering: principal components under its own weights."""

import numpy as np

from clustune.engine.base.arrays import Floats, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.findings import Axis, Landmark, View
from clustune.engine.base.sampling import stratified_sample
from clustune.engine.encoding.representations import principal_axes
from clustune.engine.kernels.distance import slot_weights
from clustune.engine.kernels.points import Points
from clustune.engine.problem import Problem

VIEW_ROWS = 1_000
MOST_DIMENSIONS = 200
NAMED_COLUMNS = 3
DECIMALS = 4


def view(problem: Problem, clustering: Clustering, size: int = VIEW_ROWS) -> View:
    """The sample has about `size` rows, and some of every cluster."""
    points, offsets = problem.points, problem.points.offsets
    rows = stratified_sample(clustering.assignments, size, np.random.default_rng(0))
    stretch = slot_weights(offsets, clustering.weights) ** (1 / clustering.p)
    matrix, kept, variance = _widest_places(points.take(rows).shaped(clustering.shapes), stretch)
    spreads, axes = principal_axes(matrix)
    # A table of one number has only one axis.
    spreads, axes = np.append(spreads, 0)[:2], np.vstack([axes, np.zeros(len(kept))])[:2]
    with_centres = np.vstack([matrix, clustering.centres[:, kept] * stretch[kept]])
    places = (with_centres - matrix.mean(axis=0)) @ axes.T
    x, y = np.round(places / (np.abs(places).max() or 1), DECIMALS).T.tolist()
    widths = np.concatenate([np.ones(offsets[0], int), np.diff(offsets)])
    feature_of = np.repeat(np.arange(len(widths)), widths)[kept]
    described = []
    for spread, axis in zip(spreads, axes, strict=True):
        parts = points.pooled(np.bincount(feature_of, np.square(axis), len(widths))) * points.leads
        main = [at for at in np.argsort(-parts)[:NAMED_COLUMNS] if parts[at] > parts.max() / 10]
        explained = min(float(spread / (variance or 1)), 1.0)
        described.append(
            Axis(explained=explained, columns=[problem.space.shown_names[at] for at in main])
        )
    count, ids = len(rows), clustering.ids
    return View(
        rows=rows.tolist(),
        clusters=ids[clustering.assignments[rows]].tolist(),
        x=x[:count],
        y=y[:count],
        centres=[
            Landmark(cluster=cluster, x=across, y=up)
            for cluster, across, up in zip(ids.tolist(), x[count:], y[count:], strict=True)
        ],
        axes=described,
    )


def _widest_places(sample: Points, stretch: Floats) -> tuple[Floats, Rows, float]:
    """The rows' stretched values in the places of a centre that vary most, those places, and the
    variance of all places. No row is spelt out for every level, of which there may be thousands."""
    count, slots = sample.offsets[0], sample.codes + sample.offsets[:-1]
    shares = np.bincount(slots.ravel(), minlength=sample.centre_width) / len(sample)
    variances = np.concatenate([sample.numbers.var(axis=0), (shares * (1 - shares))[count:]])
    variances *= stretch**2
    kept = np.sort(np.argsort(-variances, kind="stable")[:MOST_DIMENSIONS])
    levels = kept[kept >= count]
    has_level = slots[:, sample.offsets.searchsorted(levels, side="right") - 1] == levels
    cells = np.hstack([sample.numbers[:, kept[kept < count]], has_level])
    return cells * stretch[kept], kept, float(variances.sum())
