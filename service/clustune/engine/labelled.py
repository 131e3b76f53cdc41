"""A search for the clustering that says most about a label."""

from collections.abc import Callable

import numpy as np

from clustune.engine.clusterers import clusterer_for
from clustune.engine.clustering import Clustering
from clustune.engine.problem import Problem
from clustune.engine.progress import Findings
from clustune.engine.rewards import InformationGain
from clustune.engine.search import Search
from clustune.engine.strategies import strategy_for
from clustune.engine.task import Task


class LabelledSearch:
    def __init__(self, problem: Problem) -> None:
        assert problem.labels is not None
        options = problem.options
        task = Task(problem.points, problem.k, options.p, problem.labels)
        reward = InformationGain(problem.labels, problem.k)
        self.search = Search(
            task, clusterer_for(options), reward, strategy_for(options), options.seed
        )

    def advance(self, budget: int, keep_going: Callable[[], bool]) -> Findings:
        search, before = self.search, self.search.best
        while search.evaluations < budget:
            search.step(budget - search.evaluations)
            if not keep_going():
                break
        best, clustering = search.best, None
        if best is not None and best is not before:
            ids = np.arange(best.k, dtype=np.int32)
            clustering = Clustering(best.weights, best.centres, best.assignments, ids, best.reward)
        return Findings("finished" if search.evaluations >= budget else "running", clustering)
