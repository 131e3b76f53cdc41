"""A tree while it is being edited, with the leaf of each row."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from clustune.engine.base.arrays import Floats, Ints, Mask
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import Node, Tree, relabelled
from clustune.engine.kernels.kmeans import cluster_means
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.tree import clustering_of, pruned, walk
from clustune.engine.problem import Problem


class Draft(NamedTuple):
    """A graph clusterer's rows go by `leaves` alone, and its tree only carries the weights."""

    tree: Tree
    leaves: Ints

    @classmethod
    def of(cls, clustering: Clustering) -> Self:
        return cls(clustering.tree, clustering.assignments)

    @classmethod
    def walked(cls, tree: Tree, points: Points) -> Self:
        return cls(tree, walk(tree, points))

    @property
    def leaf_count(self) -> int:
        return max(int(self.leaves.max()), *(int(node.targets.max()) for node in self.tree)) + 1

    @property
    def used(self) -> Mask:
        """The features that have weight in any node."""
        return np.array([node.weights for node in self.tree]).max(axis=0) > 0

    def relabelled(self, leaves: ArrayLike, below: Draft | None = None) -> Draft:
        """Leaf i becomes `leaves[i]` or, where that is `BELOW`, leads on to `below`."""
        moved = np.asarray(leaves, np.int32)[self.leaves]
        if below is None:
            return Draft(relabelled(self.tree, leaves), moved)
        tree = relabelled(self.tree, leaves, below.tree)
        return Draft(tree, np.where(moved < 0, below.leaves, moved))

    def tidied(self, problem: Problem) -> Draft:
        """Without the nodes that part no rows of the table."""
        if not problem.by_members:
            return Draft(pruned(self.tree, problem.points), self.leaves)
        root = self.tree[0]
        return Draft((Node.of(self._weights, root.centres[:1], root.p),), self.leaves)

    def finished(self, problem: Problem, ids: Ints | None = None) -> Clustering:
        """The clustering of the whole table. `ids` go by leaf."""
        if not problem.by_members:
            return clustering_of(self.tree, problem.points, ids)
        filled, positions = np.unique(self.leaves, return_inverse=True)
        assignments, shapes = positions.astype(np.int32), problem.shaping.first
        found = Clustering(
            self._weights,
            cluster_means(problem.points.shaped(shapes), assignments, len(filled)),
            assignments,
            np.arange(len(filled), dtype=np.int32),
            0.0,
            problem.options.search_p,
            shapes,
        )
        return found if ids is None else replace(found, ids=ids[filled])

    @property
    def _weights(self) -> Floats:
        weights: Floats = np.mean([node.weights for node in self.tree], axis=0)
        return weights
