"""Large tables: search on a sample, let the best states earn more rows, and finish on all."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustune.engine.base.arrays import Floats, Ints, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.sampling import labelled_sample
from clustune.engine.base.shapes import merged
from clustune.engine.base.threads import run_all
from clustune.engine.clusterers import GRAPH_CLUSTERERS, clusterer_for
from clustune.engine.kernels.points import Points
from clustune.engine.measures.rewards import label_reward
from clustune.engine.problem import Problem
from clustune.engine.search.states import State

MOST_ROWS = 25_000
FEWEST_ROWS = 4_000
MOST_CELLS = 1_000_000
GROWTH = 6
RIVALS = 6


def search_rows(problem: Problem) -> Rows | None:
    """The sample to search on, or None if that is the whole table."""
    assert problem.labels is not None
    size = _sample_size(problem)
    if len(problem.labels) <= size or problem.options.clusterer in GRAPH_CLUSTERERS:
        return None
    rows = labelled_sample(problem.labels, size, np.random.default_rng(problem.options.seed))
    # Where nearly all rows are alike, the rare ones that k clusters need may have been missed.
    return rows if problem.points.take(rows).distinct_rows(problem.k) >= problem.k else None


def _sample_size(problem: Problem) -> int:
    by_width = np.clip(MOST_CELLS // problem.points.feature_count, FEWEST_ROWS, MOST_ROWS)
    return max(int(by_width), 100 * problem.k)


def finish_on_all_rows(problem: Problem, k: int, states: Sequence[State]) -> Clustering:
    """Run the best states again on ever more rows, keeping the better third each time."""
    assert problem.labels is not None
    distinct = sorted({s.key: s for s in states}.values(), key=lambda s: s.rank, reverse=True)
    fixed = problem.shaping.first
    rivals: Sequence[State | Clustering] = [
        replace(state, shapes=merged(state.shapes, fixed)) for state in distinct[:RIVALS]
    ]
    rng, size = np.random.default_rng(problem.options.seed), _sample_size(problem) * GROWTH
    while 2 * size < len(problem.labels):
        rows = labelled_sample(problem.labels, size, rng)
        ranked = _ranked(problem, k, problem.points.take(rows), problem.wanted[rows], rivals)
        rivals, size = ranked[: max(len(ranked) // 3, 1)], size * GROWTH
    return _ranked(problem, k, problem.points, problem.wanted, rivals)[0]


def _ranked(
    problem: Problem,
    k: int,
    points: Points,
    wanted: Ints | Floats,
    rivals: Sequence[State | Clustering],
) -> list[Clustering]:
    cluster, gain = clusterer_for(problem.options), label_reward(wanted, k)

    def run(rival: State | Clustering) -> tuple[bool, Clustering]:
        centres, assignments, settled = cluster(
            points.shaped(rival.shapes), rival.weights, rival.centres
        )
        ids, reward = np.arange(len(centres), dtype=np.int32), gain(assignments, len(centres))
        return settled, Clustering(
            rival.weights, centres, assignments, ids, reward, problem.options.search_p, rival.shapes
        )

    _ = points.tiles  # laid out once, not by each thread
    runs = run_all(run, rivals, len(points) * points.feature_count * k)
    return [found for _, found in sorted(runs, key=lambda r: (r[0], r[1].reward), reverse=True)]
