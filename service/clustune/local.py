"""The service's use cases without a server: no socket and no worker, in this thread.

`Local` has those of the client's methods that `clustune fit` needs, under the same names.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

from pydantic import RootModel

from clustune.engine.answers import NewFeedback
from clustune.engine.base.threads import set_threads
from clustune.ops.datasets import datasets
from clustune.ops.datasets.storage import Upload
from clustune.ops.results import clusterings, explanations, exports, models
from clustune.ops.runtime.service import Service
from clustune.ops.runtime.startup import open_database
from clustune.ops.sessions import feedback, orders, search, sessions
from clustune.ops.slices import leases
from clustune.progress import finish
from clustune.schemas.clusterings import ClusterChange, Clustering, ClusterSummary, Proposal
from clustune.schemas.datasets import Dataset
from clustune.schemas.feedback import Feedback, Orders
from clustune.schemas.sessions import NewSession, Session
from clustune.schemas.tables import ExportFormat, ReadOptions
from clustune.settings import Settings
from clustune.sources import Data, checked, opened
from clustune.tables.write.workbook_writer import check_fits

_ADDED_COLUMNS = 3


class _NoOutbox:
    """Due jobs are found in the database: by `Local.wait`, or by a later server's sweep."""

    def send(self, job_id: str, token: int, urgent: bool) -> None: ...

    def announce(self, job_id: str) -> None: ...

    def is_up(self) -> bool:
        return True


class Local:
    def __init__(self, settings: Settings) -> None:
        set_threads(settings.threads)
        self._service = Service(settings, open_database(settings), _NoOutbox())

    def close(self) -> None:
        self._service.database.close()

    def upload(self, data: Data, **reading: Any) -> Dataset:
        options = checked(ReadOptions, reading)
        with opened(data) as source:
            upload = Upload(source.readable(), source.filename, options=options)
            return datasets.create(self._service, upload)

    def demo(self) -> Dataset:
        return datasets.create_demo(self._service)

    def start(self, dataset: str, **options: Any) -> Session:
        return sessions.create(
            self._service, checked(NewSession, options | {"dataset_id": dataset})
        )

    def wait(self, session: str) -> Session:
        return finish(self._search(session))

    def _search(self, session: str) -> Iterator[Session]:
        service = self._service
        while True:
            yield (state := sessions.get(service, session))
            if not state.is_searching:
                return
            due = leases.longest_waiting(service)
            assert due is not None, "only this thread takes leases"
            if job := leases.claim(service, due.id, due.lease_token):
                try:
                    leases.run_slice(service, job, search.advance, lambda: False)
                except KeyboardInterrupt:
                    leases.hand_back(service, job)
                    raise

    def proposal(self, session: str) -> Proposal | None:
        self.wait(session)
        now = sessions.standing(self._service, session)
        if now.proposal_id is None:
            return None
        return explanations.proposal(self._service, now.proposal_id, now.rival_id, now.best_id)

    def clustering(self, clustering: str) -> Clustering:
        return explanations.clustering(self._service, clustering)

    def answer(self, session: str, kind: str = "rating", **fields: Any) -> Feedback:
        said = checked(RootModel[NewFeedback], {"kind": kind, **fields}).root
        return feedback.give(self._service, session, said, None, None)

    def undo(self, given: Feedback, /) -> Feedback:
        return feedback.undo(self._service, given.session_id, given.id, None)

    def orders(self, session: str) -> Orders:
        return orders.get(self._service, session)

    def pin(self, clustering: Clustering) -> Session:
        return sessions.pin(self._service, clustering.session_id, clustering.id)

    def unpin(self, session: str) -> Session:
        return sessions.pin(self._service, session, None)

    def name_cluster(self, clustering: str, cluster: int, *, name: str) -> ClusterSummary:
        change = checked(ClusterChange, {"name": name})
        return clusterings.name_cluster(self._service, clustering, cluster, change)

    def check_exportable(self, dataset: Dataset, file_format: ExportFormat) -> None:
        if file_format == "xlsx":
            check_fits(dataset.row_count, dataset.column_count + _ADDED_COLUMNS)

    def export(self, clustering: str, to: BinaryIO, file_format: ExportFormat) -> None:
        to.writelines(exports.rows(self._service, clustering, file_format).content)

    def export_model(self, clustering: str, to: BinaryIO) -> None:
        to.write(models.model_file(self._service, clustering))


@contextmanager
def temporary() -> Iterator[Local]:
    """On a database of its own, whichever one the environment names."""
    with TemporaryDirectory(prefix="clustune-") as folder:
        own = {"data_dir": Path(folder), "database_url": None}
        with closing(Local(Settings.load().model_copy(update=own))) as local:
            yield local
