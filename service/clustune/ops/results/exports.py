"""A clustering's rows and profiles, and a table's versions, to browse or to download."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from clustune.engine.base.arrays import Floats32
from clustune.engine.base.findings import Cell, ColumnProfile
from clustune.engine.kernels.distance import own_distances
from clustune.engine.log import check_cluster
from clustune.errors import NotFoundError
from clustune.ops.datasets import problems, storage
from clustune.ops.results import clusterings, explanations, insights, predictions
from clustune.ops.runtime.lookup import find_dataset, find_session
from clustune.ops.runtime.service import Service
from clustune.schemas.clusterings import ClusterRows
from clustune.schemas.predictions import Classifier
from clustune.schemas.tables import ExportFormat
from clustune.store.database import Row
from clustune.tables.write.assigned import cluster_columns, export_assigned, read_sent
from clustune.tables.write.export import export_records, export_rows

_PROFILE_FIELDS = {"name", "note", "size", "share", "description"}
_ENDING = re.compile(r"(?<=.)(\.(csv|tsv|txt|arff|jsonl?|xls[xmb]?|ods|parquet|gz|zip))+$", re.I)
_LONGEST_STEM = 50


@dataclass(frozen=True)
class Download:
    stem: str
    format: ExportFormat
    content: Iterator[bytes]
    notes: Sequence[str] = ()


def table_name(service: Service, dataset_id: str) -> str:
    """A dataset's name, without the ending of the file that it came from."""
    with service.database.read() as db:
        return _ENDING.sub("", find_dataset(db, dataset_id).name)


def session_stem(service: Service, session_id: str, what: str) -> str:
    """For a file's name: the words of the session's, or else of its dataset's, then `what`."""
    with service.database.read() as db:
        session = find_session(db, session_id)
    name = unicodedata.normalize("NFC", session.name or table_name(service, session.dataset_id))
    words = "".join(c if unicodedata.category(c)[0] in "LMN" or c == "_" else " " for c in name)
    return "-".join([*words[:_LONGEST_STEM].split(), what])


def stem(service: Service, clustering_id: str, what: str) -> str:
    return session_stem(service, clusterings.find(service, clustering_id).session_id, what)


def _distances(service: Service, found: Row) -> Floats32:
    """From each row to the centre of its cluster."""

    def measure() -> Floats32:
        problem = problems.load(service, found.problem_id)
        own = clusterings.load(service, found.id)
        points = problem.points.shaped(own.shapes)
        return own_distances(points, own.weights, own.centres, own.assignments, own.p)

    key = ("distances", found.problem_id, found.id)
    return service.results.get(key, measure, lambda distances: distances.nbytes)


def cluster_rows(
    service: Service,
    clustering_id: str,
    cluster: int,
    order: Literal["table", "distance"],
    offset: int,
    limit: int,
) -> ClusterRows:
    found = clusterings.find(service, clustering_id)
    check_cluster(found.summary["ids"], cluster, NotFoundError)
    position = found.summary["ids"].index(cluster)
    members = np.flatnonzero(clusterings.load(service, found.id).assignments == position)
    distances = _distances(service, found)
    if order == "distance":
        members = members[np.argsort(distances[members], kind="stable")]
    shown = members[offset : offset + limit]
    listed = predictions.with_values(
        service, found.version_id, shown.tolist(), distances[shown].tolist()
    )
    return ClusterRows(rows=listed, total=len(members), offset=offset, limit=limit)


def version(service: Service, dataset_id: str, number: int, file_format: ExportFormat) -> Download:
    with service.database.read() as db:
        found = find_dataset(db, dataset_id, number)
    table = storage.table(service, found.version_id)
    content = export_rows(table.batches(), {}, file_format, table.info.row_count)
    return Download(f"table-{dataset_id}-version-{number}", file_format, content)


def rows(service: Service, clustering_id: str, file_format: ExportFormat) -> Download:
    found = clusterings.find(service, clustering_id)
    clustering = clusterings.load(service, found.id)
    name_of = {each.id: each.name for each in clusterings.entry(service, found).clusters}
    ids = clustering.ids[clustering.assignments]
    extra = cluster_columns(ids, name_of, _distances(service, found))
    table = storage.table(service, found.version_id)
    content = export_rows(table.batches(), extra, file_format, table.info.row_count)
    return Download(stem(service, found.id, "clusters"), file_format, content)


def predicted_rows(
    service: Service,
    clustering_id: str,
    upload: storage.Upload,
    classifier: Classifier,
    file_format: ExportFormat,
) -> Download:
    """New rows as they were sent, with what was predicted beside them."""
    predicted, names = predictions.assign(service, clustering_id, upload, classifier)
    rules = problems.recipe(
        service, clusterings.find(service, clustering_id).problem_id
    ).selection.rules
    sent = read_sent(rules, upload.source, upload.filename, upload.options, storage.limits(service))
    content = export_assigned(sent, rules, upload.options, predicted, names, file_format)
    return Download(stem(service, clustering_id, "assigned"), file_format, content, predicted.notes)


def profiles(service: Service, clustering_id: str, file_format: ExportFormat) -> Download:
    """One line for each cluster, then one for all rows, with every column of the table."""
    clustering = explanations.clustering(service, clustering_id)
    records: list[dict[str, Any]] = [
        {"cluster": each.id} | each.model_dump(include=_PROFILE_FIELDS)
        for each in clustering.clusters
    ]
    size = sum(each.size for each in clustering.clusters)
    records.append({"name": "All rows", "size": size, "share": 1.0})
    for column in insights.columns(service, clustering_id).items:
        for record, cell in zip(records, [*column.clusters, column.overall], strict=True):
            record |= {f"{column.name} ({k})": v for k, v in _figures(column, cell).items()}
    return Download(
        stem(service, clustering.id, "profiles"), file_format, export_records(records, file_format)
    )


def _figures(column: ColumnProfile, cell: Cell) -> dict[str, object]:
    if column.kind in ("category", "set", "text"):
        if not cell.levels:
            return {}
        return {"level": cell.levels[0].level, "share": cell.levels[0].share, "index": cell.index}
    middle: dict[str, object] = {"mean": cell.mean, "median": cell.median}
    if column.kind in ("date", "vector"):
        return middle
    return middle | {"total": cell.total, "share of total": cell.total_share, "index": cell.index}
