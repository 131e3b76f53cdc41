"""How well each number of segments tells the label on held-out rows, and which to start from."""

from typing import Literal

import numpy as np

from clustune.engine.base.findings import SegmentCount, SegmentCounts
from clustune.engine.base.options import Plan
from clustune.engine.by_label.session import DIRECT_AFTER
from clustune.engine.heldout.evaluation import Evaluation
from clustune.engine.predict.model import Model
from clustune.engine.problem import Problem
from clustune.engine.run import Run

KS = (2, 3, 4, 6, 8, 12)
FOLDS = 3
MOST_CELLS = 100_000
FEWEST_ROWS_A_SEGMENT = 10
NEARLY_ALL = 0.95
"""Of the best score's lead over chance. The smallest k that gets this much is recommended."""


def segment_counts(problem: Problem, most_k: int) -> SegmentCounts:
    classes = len(problem.definition.classes)
    trials = Evaluation(problem, Plan(folds=FOLDS), most_cells=MOST_CELLS)
    folds = [trials.fold(split, problem.options.strategy) for split in range(FOLDS)]
    most = min(
        len(trials.rows) // FEWEST_ROWS_A_SEGMENT,
        most_k,
        *(f.problem.points.distinct_rows(most_k) for f in folds),
    )
    wanted = KS if classes <= 2 else (classes, classes * 3 // 2, classes * 2)
    measure: Literal["r2", "auc", "gain"] = (
        "r2" if not classes else "auc" if classes == 2 else "gain"
    )
    scores = {}
    for k in [each for each in wanted if each <= most] or [max(min(wanted[0], most), 2)]:
        own = []
        for fold in folds:
            searched = fold.problem.with_k(k)
            found = Run(searched).advance(DIRECT_AFTER).best
            assert found is not None
            own.append(fold.gains(found, Model.of(searched, found, classify=False))[measure])
        scores[k] = float(np.mean(own))
    chance = 0.5 * (measure == "auc")
    enough = chance + NEARLY_ALL * (max(scores.values()) - chance)
    return SegmentCounts(
        measure=measure,
        rows=len(trials.rows),
        scores=[SegmentCount(k=k, score=score) for k, score in scores.items()],
        recommended=min((k for k, score in scores.items() if score >= enough), default=min(scores)),
    )
