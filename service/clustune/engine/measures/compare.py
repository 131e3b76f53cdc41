"""Two clusterings of the same rows, side by side."""

from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from clustune.engine.base.arrays import Floats
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.findings import Differences, Flow, Match, WeightChange
from clustune.engine.measures.rewards import contingency
from clustune.engine.measures.validity import adjusted_rand_index
from clustune.errors import InvalidInputError


def match_ids(reference: Clustering, clustering: Clustering) -> Clustering:
    """`clustering` under the ids that keep the most rows where `reference` has them.

    A cluster without a match gets the lowest id that `reference` does not use.
    """
    before, after = _best_matches(_overlap(reference, clustering))
    ids = np.full(clustering.k, -1, np.int32)
    ids[after] = reference.ids[before]
    unused = np.setdiff1d(np.arange(reference.k + clustering.k), reference.ids)
    ids[ids < 0] = unused[: clustering.k - len(after)]
    return replace(clustering, ids=ids)


def compare(
    before: Clustering,
    old_weights: dict[str, float],
    after: Clustering,
    new_weights: dict[str, float],
) -> Differences:
    """Each clustering comes with its weights by name; a column that one lacks has weight 0."""
    overlap = _overlap(before, after)
    matched = _best_matches(overlap)
    stayed = np.zeros(overlap.shape, bool)
    stayed[matched] = True
    old_ids, new_ids = before.ids.tolist(), after.ids.tolist()
    flows = [
        Flow(
            before=old_ids[old],
            after=new_ids[new],
            rows=int(overlap[old, new]),
            moved=not stayed[old, new],
        )
        for old, new in np.argwhere(overlap).tolist()
    ]
    changes = [
        WeightChange(
            column=name, before=old_weights.get(name, 0.0), after=new_weights.get(name, 0.0)
        )
        for name in old_weights | new_weights
    ]
    moved = int(overlap[~stayed].sum())
    return Differences(
        matches=[
            Match(before=old_ids[old], after=new_ids[new])
            for old, new in zip(*matched, strict=True)
        ],
        moved_rows=moved,
        moved_share=moved / len(after.assignments),
        adjusted_rand_index=adjusted_rand_index(overlap),
        flows=sorted(flows, key=lambda flow: -flow.rows),
        weight_changes=sorted(
            (change for change in changes if abs(change.after - change.before) > 1e-9),
            key=lambda change: -abs(change.after - change.before),
        ),
    )


def _overlap(before: Clustering, after: Clustering) -> Floats:
    if len(before.assignments) != len(after.assignments):
        raise InvalidInputError(
            f"One clustering has {len(before.assignments):,} rows and the other "
            f"{len(after.assignments):,}. Compare two clusterings of the same table."
        )
    return contingency(before.assignments, before.k, after.assignments, after.k)


def _best_matches(overlap: Floats) -> tuple[list[int], list[int]]:
    before, after = linear_sum_assignment(overlap, maximize=True)
    shared = overlap[before, after] > 0
    return before[shared].tolist(), after[shared].tolist()
