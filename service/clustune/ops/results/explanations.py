"""A clustering as a person judges it: explained, scored and compared."""

from dataclasses import dataclass
from typing import Any

from clustune.engine.base.findings import ColumnProfile, Indices, Outcome, View
from clustune.engine.explain.explanation import Explanation, explain
from clustune.engine.explain.outcomes import outcome
from clustune.engine.explain.view import view
from clustune.engine.measures.compare import compare
from clustune.engine.measures.validity import validity
from clustune.errors import InvalidInputError
from clustune.ops.datasets import problems, storage
from clustune.ops.results import clusterings
from clustune.ops.runtime.service import Service
from clustune.schemas.clusterings import Clustering, Proposal
from clustune.schemas.explanations import Comparison
from clustune.store.database import Row

_NARROW_TABLE = 60
_LEADING_COLUMNS = 5
"""Kept in a wide table's example rows, since that is where rows are usually identified."""

_BYTES_PER_VIEW_ROW = 130
_BYTES_PER_CELL = 1_500
_BYTES_PER_VALUE = 80


@dataclass(frozen=True)
class _Explained:
    """All but the names, which alone can change."""

    clusters: list[dict[str, Any]]
    columns: list[ColumnProfile]
    label: ColumnProfile | None
    outcome: Outcome | None
    view: View
    indices: Indices

    @property
    def size(self) -> int:
        examples = [row for each in self.clusters for row in each["typical"] + each["borderline"]]
        return (
            _BYTES_PER_VIEW_ROW * len(self.view.rows)
            + _BYTES_PER_CELL * len(self.columns) * (len(self.clusters) + 1)
            + _BYTES_PER_VALUE * sum(len(row["values"]) for row in examples)
        )


def clustering(service: Service, clustering_id: str, against: str | None = None) -> Clustering:
    found = clusterings.find(service, clustering_id)
    comparison = None if against is None else _compared(service, found, against)
    explained = service.results.get(
        ("explained", found.problem_id, found.id),
        lambda: _explain(service, found),
        lambda e: e.size,
    )
    entry = clusterings.entry(service, found)
    clusters = [
        explanation | dict(named)
        for explanation, named in zip(explained.clusters, entry.clusters, strict=True)
    ]
    return Clustering.model_validate(
        dict(entry) | vars(explained) | {"clusters": clusters, "comparison": comparison}
    )


def proposal(
    service: Service, clustering_id: str, rival_id: str | None, against: str | None
) -> Proposal:
    rival = None if rival_id is None else clustering(service, rival_id, clustering_id)
    return Proposal(**dict(clustering(service, clustering_id, against)), rival=rival)


def _explain(service: Service, found: Row) -> _Explained:
    problem = problems.load(service, found.problem_id)
    judged = clusterings.load(service, found.id)
    explanation = explain(problem, judged)
    values = _example_values(service, found.version_id, explanation)
    clusters = [
        vars(each)
        | {
            "typical": [{"row": row, "values": values[row]} for row in each.typical],
            "borderline": [vars(near) | {"values": values[near.row]} for near in each.borderline],
        }
        for each in explanation.clusters
    ]
    return _Explained(
        clusters,
        explanation.columns,
        explanation.label,
        outcome(problem, judged),
        view(problem, judged),
        validity(problem.points, judged, problem.labels if problem.definition.classes else None),
    )


def _example_values(
    service: Service, version_id: str, explanation: Explanation
) -> dict[int, dict[str, Any]]:
    rows = [row for each in explanation.clusters for row in each.typical]
    rows += [near.row for each in explanation.clusters for near in each.borderline]
    table = storage.table(service, version_id)
    names = [column.name for column in table.info.columns]
    if len(names) > _NARROW_TABLE:
        names = [*names[:_LEADING_COLUMNS], *(column.name for column in explanation.columns)]
    return {
        row: {name: values[name] for name in names}
        for row, values in zip(rows, table.rows_at(rows), strict=True)
    }


def _compared(service: Service, found: Row, against: str) -> Comparison:
    other = clusterings.find(service, against)
    if other.rows_id != found.rows_id:
        raise InvalidInputError(
            f"Clustering {against!r} was made on other rows. Compare two clusterings of the "
            "same table and version."
        )
    before, after = clusterings.load(service, other.id), clusterings.load(service, found.id)
    compared = compare(before, other.summary["weights"], after, found.summary["weights"])
    return Comparison(**dict(compared), against=against)
