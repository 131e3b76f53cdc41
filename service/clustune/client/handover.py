"""Calls that hand a clustering over: as a report, as rules, as SQL, and as a copy."""

from clustune.client.clusterings import ClusteringCalls
from clustune.client.connection import Ref, id_of, route
from clustune.files import Target
from clustune.schemas.clusterings import ClusteringEntry
from clustune.schemas.handover import DialectName, Rules, SqlForm
from clustune.schemas.sessions import Session


class HandoverCalls(ClusteringCalls):
    def report(self, clustering: Ref, to: Target, leaves: int | None = None) -> None:
        """Write one HTML file, with at most `leaves` rules."""
        self._download(f"{self._under(clustering)}/report", to, leaves=leaves)

    def rules(self, clustering: Ref, leaves: int | None = None) -> Rules:
        """At most `leaves` threshold rules that imitate it, each scored on held-out rows."""
        return self._get(Rules, f"{self._under(clustering)}/rules", leaves=leaves)

    def adopt_rules(self, clustering: Ref, leaves: int | None = None) -> ClusteringEntry:
        """Make those rules the session's result."""
        return self._write(ClusteringEntry, f"{self._under(clustering)}/rules", {"leaves": leaves})

    def sql(
        self,
        clustering: Ref,
        dialect: DialectName = "duckdb",
        table: str | None = None,
        form: SqlForm = "exact",
        leaves: int | None = None,
        column: str | None = None,
    ) -> str:
        """One SELECT of all of `table`'s columns and `cluster`, to run where the table is."""
        names = {"table": table, "column": column}
        query = {"dialect": dialect, "form": form, "leaves": leaves, **names}
        return self._send("GET", f"{self._under(clustering)}/sql", query).text

    def copy_import(self, imported: Ref, dataset: Ref, name: str | None = None) -> Session:
        """An imported session as it stood, on a dataset that has the very rows it was made on."""
        wanted = {"dataset_id": id_of(dataset), "name": name}
        return self._write(Session, route("/imports/{}/copy", imported), wanted)
