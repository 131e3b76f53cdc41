"""Clusters' names and notes, which follow the rows that they were given to."""

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple

from clustune.engine.base.clustering import Clustering
from clustune.engine.measures.overlap import SAME_CLUSTER, same_clusters
from clustune.ops.runtime.lookup import required
from clustune.ops.runtime.service import Service
from clustune.store import clusterings
from clustune.store.database import Connection, Row

_BYTES_PER_MATCH = 100


class Naming(NamedTuple):
    name: str | None = None
    note: str | None = None


def unnamed(cluster: int) -> str:
    return f"Cluster {cluster}"


def own_name(name: str | None, cluster: int) -> str | None:
    """A form sends the stand-in back with a note. It tells of an id, so it must not travel."""
    return None if name == unnamed(cluster) else name


class Names:
    """What was given in one session, as one transaction sees it. A list of sessions reads the
    rows of all at once, and passes them as `given`."""

    def __init__(
        self, service: Service, db: Connection, session_id: str, given: Sequence[Row] | None = None
    ) -> None:
        self._service, self._db, self._session_id = service, db, session_id
        given = clusterings.names(db, [session_id]) if given is None else given
        self._given = [row for row in given if row.session_id == session_id]
        self._replacements = cache(partial(_replacements, db, session_id))

    def of(
        self, clustering_id: str, version: int, its_slice: int | None = None
    ) -> dict[int, Naming]:
        """By cluster id. With `its_slice`, what was given in later clusterings does not count.

        A cluster takes what it was given itself, or else the latest that its rows were given.
        """
        given = [row for row in self._given if its_slice is None or row.slice <= its_slice]
        # Of the sources' names, those of the result that shares the most clusters count first.
        unlisted = [row for row in given if row.slice == clusterings.UNLISTED]
        shared = Counter(
            row.clustering_id
            for row in unlisted
            if self._follow(row, clustering_id, version) is not None
        )
        given[: len(unlisted)] = sorted(unlisted, key=lambda row: shared[row.clustering_id])
        if its_slice is not None:
            given.sort(key=lambda row: row.clustering_id == clustering_id)
        namings: dict[int, Naming] = {}
        given_in: dict[str | None, str] = {}
        for row in reversed(given):
            cluster = self._follow(row, clustering_id, version)
            if cluster is None or cluster in namings:
                continue
            name = own_name(row.name, row.cluster)
            # A name that was given again, to other rows, has moved there.
            moved = given_in.setdefault(name, row.clustering_id) != row.clustering_id
            namings[cluster] = Naming(None if moved else name, row.note)
        return namings

    def _follow(self, given: Row, target: str, version: int) -> int | None:
        """Where the table was replaced on the way, only the refresh's report links the rows."""
        source, cluster = given.clustering_id, given.cluster
        first, last = sorted((given.version, version))
        between = (
            [r for r in self._replacements() if first < r.to_version <= last]
            if first < last
            else []
        )
        step = 1 if given.version < version else -1
        for refresh in between[::step]:
            near, far = (refresh.report["before_id"], refresh.report["after_id"])[::step]
            source, cluster = far, self._matches(source, near).get(cluster)
            if not any(
                each["id"] == cluster and _lives_on(each) for each in refresh.report["clusters"]
            ):
                return None
        if source == target:
            return int(cluster)
        return self._matches(source, target).get(cluster)

    def _matches(self, source: str, target: str) -> dict[int, int]:
        """Clusterings never change, so two of them are read and compared once."""
        return self._service.results.get(
            ("same clusters", self._session_id, source, target),
            lambda: same_clusters(self._read(source), self._read(target)),
            lambda matches: _BYTES_PER_MATCH * len(matches),
        )

    def _read(self, clustering_id: str) -> Clustering:
        data = clusterings.data(self._db, clustering_id)
        # Only its rows are wanted, so any exponent will do.
        return Clustering.unpack(required(data, "clustering", clustering_id), p=1)


def _replacements(db: Connection, session_id: str) -> list[Row]:
    return [row for row in clusterings.refreshes_of(db, session_id) if not row.report["same_rows"]]


def _lives_on(course: dict[str, Any]) -> bool:
    """Reports of 0.1.0 give no overlap."""
    is_in_both = course["size_before"] and course["size_after"]
    return bool(is_in_both and course.get("overlap", 1) >= SAME_CLUSTER)
