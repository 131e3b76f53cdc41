"""A synthetic table with rival groupings, and a session on it that tests can answer."""

import numpy as np

from benchmarks.ratings import saying
from benchmarks.ratings.analysts import ari
from clustune.engine.base.nodes import relabelled
from clustune.engine.by_label.threshold_trees import grow, leaves_of
from clustune.engine.encoding.thresholds import tree_of
from clustune.engine.kernels.tree import clustering_of
from clustune.engine.run import Run
from tests.engine.problems import define, numbers, partition


def rival_groupings(ks=(3, 3, 3), rows=240, seed=0):
    """Grouping g lies in the columns x(2g) and x(2g + 1). Two columns of noise follow."""
    rng = np.random.default_rng(seed)
    groupings = [rng.integers(k, size=rows) for k in ks]
    blocks = [
        4 * np.sqrt(k) * wave(2 * np.pi * groups / k + 0.5)
        for k, groups in zip(ks, groupings, strict=True)
        for wave in (np.cos, np.sin)
    ]
    matrix = np.transpose([*blocks, np.zeros(rows), np.zeros(rows)])
    return numbers(matrix + rng.normal(size=matrix.shape)), groupings


COLUMNS, GROUPINGS = rival_groupings()


class Session:
    def __init__(self, columns=COLUMNS, label=None, **options):
        self.problem = define(columns, label, **{"k": 3} | options)
        self.run, self.log, self.journal = Run(self.problem), [], []
        self.say()

    def say(self, *answers):
        self.log += answers
        self.now = self.run.advance(self.problem.default_budget, self.log)
        self.journal.append(self.now.journal)
        return self

    def rate(self, wanted, times):
        for _ in range(times):
            self.say(saying.stars(self.shown, honest_stars(self.shown, wanted)))
        return self

    @property
    def shown(self):
        return self.now.proposals[0]

    def score(self, wanted):
        return ari(self.now.best.assignments, wanted)

    def clustering(self, groups):
        """One that was never proposed. Its centres need not give its groups."""
        return partition(self.problem, groups)

    def fitted(self, groups):
        """One whose tree gives these very groups."""
        points, shaping = self.problem.points, self.problem.shaping
        everything = np.ones(points.feature_count, bool)
        splits = grow(shaping, points, np.eye(max(groups) + 1)[groups], everything, 100, 1)
        leaves = leaves_of(splits, len(points))
        own = [groups[np.argmax(leaves == leaf)] for leaf in range(len(splits) + 1)]
        tree = relabelled(tree_of(self.problem.space, [split[:2] for split in splits]), own)
        return clustering_of(tree, points, np.arange(max(groups) + 1, dtype=np.int32))

    @property
    def constraints(self):
        return self.run.book.fold(self.log)[-1]

    def outcome(self):
        clusterings = self.now.best, *self.now.proposals
        return [clustering.pack() for clustering in clusterings], self.now.outlook


def honest_stars(clustering, wanted):
    return round(1 + 4 * max(ari(clustering.assignments, wanted), 0))


def ids_of(clustering):
    return clustering.ids[clustering.assignments]
