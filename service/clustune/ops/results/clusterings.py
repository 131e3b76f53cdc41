"""Stored clusterings: their ids, summaries and names."""

import hashlib
from typing import Any

from clustune.engine.base.arrays import Ints
from clustune.engine.base.clustering import Clustering
from clustune.engine.encoding.shaping import shape_words
from clustune.engine.log import check_cluster
from clustune.engine.problem import Problem
from clustune.engine.reuse.transfer import Transfer
from clustune.errors import NotFoundError
from clustune.ops.datasets import problems
from clustune.ops.results.names import Names, Naming, unnamed
from clustune.ops.runtime.lookup import find_clustering, lock_session, required, session_standing
from clustune.ops.runtime.service import Service
from clustune.schemas.clusterings import (
    ClusterChange,
    ClusteringEntry,
    ClusteringSummary,
    ClusterSummary,
)
from clustune.schemas.common import Page
from clustune.store import clusterings
from clustune.store.database import Connection, Row


def prepare(problem_id: str, problem: Problem, clustering: Clustering) -> dict[str, Any]:
    """Its id, summary and data. The id comes from the content, so a slice that is run twice
    stores one clustering."""
    data = clustering.pack()
    weights = problem.space.shown_weights(clustering.weights)
    return {
        "id": hashlib.sha256(problem_id.encode() + data).hexdigest()[:20],
        "summary": {
            "reward": float(clustering.reward),
            "weights": weights,
            "shapes": shape_words(problem.space, clustering.tree),
            "ids": clustering.ids.tolist(),
            "sizes": clustering.sizes.tolist(),
        },
        "data": data,
    }


def load(service: Service, clustering_id: str) -> Clustering:
    def read() -> Clustering:
        with service.database.read() as db:
            data = clusterings.data(db, clustering_id)
        options = problems.recipe(
            service, find(service, clustering_id).problem_id
        ).definition.options
        return Clustering.unpack(required(data, "clustering", clustering_id), options.search_p)

    return service.results.get(("clustering", clustering_id), read, size)


def size(clustering: Clustering) -> int:
    centres = clustering.centres.nbytes + sum(node.centres.nbytes for node in clustering.nodes)
    return clustering.assignments.nbytes + centres


class OutOfReachError(Exception):
    """A clustering rests on columns that the problem lacks."""


def load_on(service: Service, problem_id: str, clustering_id: str) -> Clustering:
    """A session's clustering on the rows of one of its problems, whichever it was made on."""
    owner = service.results.get(
        ("owner", clustering_id), lambda: find(service, clustering_id).problem_id, len
    )
    if owner == problem_id:
        return load(service, clustering_id)

    def move() -> Clustering:
        space = problems.recipe(service, owner).definition.space
        transfer = Transfer(space, problems.load(service, problem_id))
        old = load(service, clustering_id)
        if not transfer.recognises(old.weights):
            raise OutOfReachError
        return transfer.clustering(old)

    return service.inputs.get(("moved", problem_id, clustering_id), move, size)


def find(service: Service, clustering_id: str) -> Row:
    """Always asks the database, since a cache cannot know what another process has deleted."""
    with service.database.read() as db:
        return find_clustering(db, clustering_id)


def assignments(service: Service, clustering_id: str) -> Ints:
    clustering = load(service, find(service, clustering_id).id)
    return clustering.ids[clustering.assignments]


def summarise(
    clustering_id: str, summary: dict[str, Any], names: dict[int, Naming]
) -> ClusteringSummary:
    clusters = [
        ClusterSummary(
            id=cluster,
            name=names.get(cluster, Naming()).name or unnamed(cluster),
            note=names.get(cluster, Naming()).note,
            size=size,
        )
        for cluster, size in sorted(zip(summary["ids"], summary["sizes"], strict=True))
    ]
    return ClusteringSummary(
        id=clustering_id,
        reward=summary["reward"],
        weights=summary["weights"],
        shapes=summary.get("shapes", {}),
        clusters=clusters,
    )


def entry(service: Service, found: Row) -> ClusteringEntry:
    with service.database.read() as db:
        return _entries(service, db, found.session_id, [found])[0]


def _entries(
    service: Service, db: Connection, session_id: str, found: list[Row]
) -> list[ClusteringEntry]:
    names = Names(service, db, session_id)
    return [
        ClusteringEntry(
            **row._asdict()
            | dict(summarise(row.id, row.summary, names.of(row.id, row.dataset_version, row.slice)))
        )
        for row in found
    ]


def page(service: Service, session_id: str, offset: int, limit: int) -> Page[ClusteringEntry]:
    with service.database.read() as db:
        session_standing(db, session_id)
        found, total = clusterings.page(db, session_id, offset, limit)
        return Page(
            items=_entries(service, db, session_id, found), total=total, offset=offset, limit=limit
        )


def name_cluster(
    service: Service, clustering_id: str, cluster: int, wanted: ClusterChange
) -> ClusterSummary:
    with service.database.write() as db:
        found = find_clustering(db, clustering_id)
        check_cluster(found.summary["ids"], cluster, NotFoundError)
        lock_session(db, found.session_id)
        names = Names(service, db, found.session_id).of(
            found.id, found.dataset_version, found.slice
        )
        kept = names.get(cluster, Naming())._asdict()
        clusterings.name_cluster(db, found, cluster, **kept | wanted.model_dump(exclude_unset=True))
        (after,) = _entries(service, db, found.session_id, [found])
    return next(each for each in after.clusters if each.id == cluster)
