"""Calls on sessions, and on the files that carry them from one server to another."""

from collections.abc import Iterator, Mapping
from typing import BinaryIO, Unpack

from clustune.client.connection import Connection, Ref, id_of, route
from clustune.client.options import Searching
from clustune.files import Target
from clustune.progress import finish
from clustune.schemas.common import Status
from clustune.schemas.evaluations import Trials
from clustune.schemas.refreshes import Refresh
from clustune.schemas.reuse import ImportedSession
from clustune.schemas.search import History, HistoryPoint, OpenList, OpenState, QValue, VisitedState
from clustune.schemas.sessions import Session
from clustune.sources import FilePath

_POLL_SECONDS = 0.5
"""The server answers as soon as a job stops, so this only paces the news in between."""


class SessionCalls(Connection):
    def start(
        self,
        dataset: Ref,
        reuse: Ref | list[Ref] | None = None,
        renamed: Mapping[str, str] | None = None,
        **options: Unpack[Searching],
    ) -> Session:
        """Start a search, and return at once. Without a `label` it learns from feedback.

        `renamed` has this table's name for a column of the sessions in `reuse`.
        """
        sources = reuse if isinstance(reuse, list | tuple) else [] if reuse is None else [reuse]
        given = {"reuse": [*map(id_of, sources)], "renamed": dict(renamed or {})}
        return self._write(Session, "/sessions", {"dataset_id": id_of(dataset), **given, **options})

    def watch(self, session: Ref) -> Iterator[Session]:
        """The session now and as it goes on, until it is neither queued nor running."""
        return self._watch(Session, route("/sessions/{}", session))

    def wait(
        self, session: Ref, progress: bool | None = None, timeout: float | None = None
    ) -> Session:
        """The session once it is finished, is paused or awaits feedback. Raises if it failed."""
        return finish(self.watch(session), progress, timeout)

    def _watch[Job: Session | Trials](self, job: type[Job], path: str) -> Iterator[Job]:
        yield (state := self._get(job, path))
        while state.is_searching:
            yield (state := self._get(job, path, wait=_POLL_SECONDS))

    def session(self, session: Ref) -> Session:
        return self._get(Session, route("/sessions/{}", session))

    def sessions(self, dataset: Ref | None = None, status: Status | None = None) -> list[Session]:
        """Newest first."""
        dataset_id = None if dataset is None else id_of(dataset)
        return list(self._every(Session, "/sessions", dataset_id=dataset_id, status=status))

    def pause(self, session: Ref) -> Session:
        return self._write(Session, route("/sessions/{}/pause", session), {})

    def resume(self, session: Ref, budget: int | None = None) -> Session:
        """Go on, with `budget` more evaluations."""
        return self._write(Session, route("/sessions/{}/resume", session), {"budget": budget})

    def refresh(
        self, session: Ref, dataset_version: int | None = None, k: int | None = None
    ) -> Refresh:
        """Wait for it, move it to the dataset's latest version, and report on each cluster."""
        wanted = {"dataset_version": dataset_version, "k": k}
        return self._write(Refresh, route("/sessions/{}/refresh", self.wait(session)), wanted)

    def refreshes(self, session: Ref) -> list[Refresh]:
        return list(self._every(Refresh, route("/sessions/{}/refreshes", session)))

    def rename_session(self, session: Ref, name: str | None) -> Session:
        return self._write(Session, route("/sessions/{}", session), {"name": name}, "PATCH")

    def delete_session(self, session: Ref) -> None:
        self._send("DELETE", route("/sessions/{}", session), {})

    def history(self, session: Ref) -> list[HistoryPoint]:
        """One point for each new best."""
        return self._get(History, route("/sessions/{}/history", session)).points

    def visited_states(self, session: Ref) -> Iterator[VisitedState]:
        return self._every(VisitedState, route("/sessions/{}/states", session))

    def q_values(self, session: Ref) -> Iterator[QValue]:
        return self._every(QValue, route("/sessions/{}/q-values", session))

    def open_list(self, session: Ref) -> list[OpenState]:
        return self._get(OpenList, route("/sessions/{}/open-list", session)).states

    def export_session(self, session: Ref, to: Target) -> None:
        """Wait for it, and write what it has learned as a file for `import_session`."""
        self._download(route("/sessions/{}/export", self.wait(session)), to)

    def import_session(self, file: FilePath | BinaryIO) -> ImportedSession:
        """Store an exported session, for `start` to `reuse`."""
        return self._upload(ImportedSession, "/imports", file, {})

    def imports(self) -> list[ImportedSession]:
        return list(self._every(ImportedSession, "/imports"))

    def imported(self, imported: Ref) -> ImportedSession:
        return self._get(ImportedSession, route("/imports/{}", imported))

    def delete_import(self, imported: Ref) -> None:
        self._send("DELETE", route("/imports/{}", imported), {})
