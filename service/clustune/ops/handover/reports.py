"""Gathers what a report tells of a clustering."""

from clustune.ops.datasets import storage
from clustune.ops.handover import rules
from clustune.ops.heldout import verdicts
from clustune.ops.results import clusterings, explanations, exports, insights
from clustune.ops.runtime.service import Service
from clustune.ops.sessions import orders, sessions
lazy from clustune.report.page import Contents, render

_PROFILED_COLUMNS = 300


def report(service: Service, clustering_id: str, leaves: int | None) -> str:
    found = clusterings.find(service, clustering_id)
    verdict = verdicts.get(service, found.session_id)
    contents = Contents(
        session=sessions.get(service, found.session_id),
        table_name=exports.table_name(service, found.dataset_id),
        table=storage.table(service, found.version_id).info,
        clustering=explanations.clustering(service, found.id),
        profiles=insights.columns(service, found.id, limit=_PROFILED_COLUMNS).items,
        influence=insights.influence(service, found.id),
        stability=insights.stability(service, found.id),
        rules=rules.get(service, found.id, leaves) if rules.are_possible(service, found) else None,
        orders=orders.get(service, found.session_id),
        verdict=verdict.result if verdict and verdict.clustering_id == found.id else None,
    )
    return render(contents)
