"""Calls on clusterings. Given a session, each waits for it and takes its best clustering."""

import json
from collections.abc import Sequence
from typing import Literal, TypedDict, Unpack

from clustune.client.connection import Ref, id_of, route
from clustune.client.options import Querying
from clustune.client.sessions import SessionCalls
from clustune.engine.base.findings import ColumnProfile
from clustune.errors import ConflictError, NotFoundError
from clustune.files import Target, check_apart, format_of
from clustune.schemas.clusterings import (
    Assignments,
    Clustering,
    ClusteringEntry,
    ClusterRows,
    ClusterSummary,
)
from clustune.schemas.display import Profiles
from clustune.schemas.explanations import Influence, RowExplanation, Stability
from clustune.schemas.predictions import NOTES_HEADER, Classifier, Prediction, RankedRow, Ranking
from clustune.schemas.sessions import Session
from clustune.schemas.tables import ExportFormat
from clustune.sources import Data, Reading


class Naming(TypedDict, total=False):
    """A field that is left out stays as it is, and None clears one."""

    name: str | None
    note: str | None


class ClusteringCalls(SessionCalls):
    def best(self, session: Ref, against: Ref | None = None) -> Clustering:
        """The best so far, explained. It does not wait."""
        other = None if against is None else self._clustering_id(against)
        return self._get(Clustering, route("/sessions/{}/best", session), against=other)

    def clustering(self, clustering: Ref, against: Ref | None = None) -> Clustering:
        """Explained, and compared with `against`."""
        other = None if against is None else self._clustering_id(against)
        return self._get(Clustering, self._under(clustering), against=other)

    def clusterings(self, session: Ref) -> list[ClusteringEntry]:
        """All that it has proposed or held to be its best, newest first."""
        return list(self._every(ClusteringEntry, route("/sessions/{}/clusterings", session)))

    def assignments(self, clustering: Ref) -> list[int]:
        """One cluster id for each row, in the table's order."""
        return self._get(Assignments, f"{self._under(clustering)}/assignments").clusters

    def cluster_rows(
        self,
        clustering: Ref,
        cluster: int,
        order: Literal["table", "distance"] = "table",
        offset: int = 0,
        limit: int = 100,
    ) -> list[RankedRow]:
        path = f"{self._under(clustering)}/clusters/{cluster:d}/rows"
        return self._get(ClusterRows, path, order=order, offset=offset, limit=limit).rows

    def profiles(self, clustering: Ref) -> Profiles:
        """Of every column of the table, whether it was clustered by or not."""
        entry = self._get(ClusteringEntry, self._under(clustering))
        columns = self._every(ColumnProfile, route("/clusterings/{}/columns", entry.id))
        return Profiles(columns, entry.clusters)

    def influence(self, clustering: Ref) -> dict[str, float]:
        """The share of rows that move when a column alone is shuffled, largest first."""
        return self._get(Influence, f"{self._under(clustering)}/influence").columns

    def explain_row(self, clustering: Ref, row: int) -> RowExplanation:
        """Why a row, counted from 0, is in its cluster, and how near it is to the next."""
        return self._get(RowExplanation, f"{self._under(clustering)}/rows/{row:d}")

    def stability(self, clustering: Ref) -> Stability:
        """How well each cluster comes back on resampled rows."""
        return self._get(Stability, f"{self._under(clustering)}/stability")

    def name_cluster(
        self, clustering: Ref, cluster: int, **naming: Unpack[Naming]
    ) -> ClusterSummary:
        """The name and the note follow the cluster's rows to the session's later clusterings."""
        path = f"{self._under(clustering)}/clusters/{cluster:d}"
        return self._write(ClusterSummary, path, naming, "PATCH")

    def predict(
        self,
        clustering: Ref,
        data: Data,
        classifier: Classifier = "ncc",
        **reading: Unpack[Reading],
    ) -> Prediction:
        """Assign new rows. Columns are matched by name."""
        path = f"{self._under(clustering)}/predict"
        return self._upload(Prediction, path, data, reading, classifier=classifier)

    def export_predictions(
        self,
        clustering: Ref,
        data: Data,
        to: Target,
        file_format: ExportFormat | None = None,
        classifier: Classifier = "ncc",
        **reading: Unpack[Reading],
    ) -> list[str]:
        """Write new rows as they came, with what `predict` finds beside them. Returns its notes."""
        check_apart(data, to)
        query: dict[str, object] = {
            "classifier": classifier,
            "download": format_of(to, file_format),
        }
        path = f"{self._under(clustering)}/predict"
        response = self._send_table(path, data, reading, query, stream=True)
        self._save(response, to)
        return list(json.loads(response.headers.get(NOTES_HEADER, "[]")))

    def rank(
        self,
        clustering: Ref,
        weights: Literal["learned", "equal"] = "learned",
        **query: Unpack[Querying],
    ) -> list[RankedRow]:
        """The table's rows nearest to `query`, a row's values, or to the row numbered `row`."""
        path = f"{self._under(clustering)}/ranking"
        return self._write(Ranking, path, {"weights": weights, **query}).rows

    def rank_dataset(
        self, dataset: Ref, columns: Sequence[str] | None = None, **query: Unpack[Querying]
    ) -> list[RankedRow]:
        """As `rank`, under equal weights and with no session."""
        path = route("/datasets/{}/ranking", dataset)
        return self._write(Ranking, path, {"columns": columns, **query}).rows

    def export(self, clustering: Ref, to: Target, file_format: ExportFormat | None = None) -> None:
        """The table's rows with cluster, name and distance. A path's ending gives the format."""
        self._download(f"{self._under(clustering)}/export", to, format=format_of(to, file_format))

    def export_profiles(
        self, clustering: Ref, to: Target, file_format: ExportFormat | None = None
    ) -> None:
        """One line for each cluster, then one for all rows."""
        self._download(f"{self._under(clustering)}/profiles", to, format=format_of(to, file_format))

    def export_model(self, clustering: Ref, to: Target) -> None:
        """The JSON that `clustune.Model.load` reads."""
        self._download(f"{self._under(clustering)}/model", to)

    def _under(self, clustering: Ref) -> str:
        return route("/clusterings/{}", self._clustering_id(clustering))

    def _clustering_id(self, clustering: Ref) -> str:
        is_bare_id = isinstance(clustering, str)
        if not (self._is_session(clustering) if is_bare_id else isinstance(clustering, Session)):
            return id_of(clustering)
        session = self.wait(clustering)
        if session.best is None:
            raise ConflictError(f"The session is {session.status} with no clustering. Resume it.")
        return session.best.id

    def _is_session(self, ref: Ref) -> bool:
        try:
            self.session(ref)
        except NotFoundError:
            return False
        return True
