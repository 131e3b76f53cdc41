"""Calls on datasets."""

from collections.abc import Mapping
from typing import Any, Unpack

from clustune.client.connection import Connection, Ref, route
from clustune.files import Target, format_of
from clustune.schemas.datasets import Dataset, DatasetSummary, Rows
from clustune.schemas.refreshes import DatasetVersion
from clustune.schemas.reuse import Candidate
from clustune.schemas.tables import ColumnOptions, ExportFormat
from clustune.sources import Data, Reading


class DatasetCalls(Connection):
    def upload(self, data: Data, name: str | None = None, **reading: Unpack[Reading]) -> Dataset:
        """Store a file, a frame or a list of rows. Read the answer's `notes`."""
        return self._upload(Dataset, "/datasets", data, reading, name=name)

    def demo(self) -> Dataset:
        """Store a synthetic table of customers that has several plausible groupings."""
        return self._write(Dataset, "/datasets/demo", {})

    def append(self, dataset: Ref, data: Data, **reading: Unpack[Reading]) -> Dataset:
        """Make a new version with more rows. Sessions keep theirs until they are refreshed."""
        return self._upload(Dataset, route("/datasets/{}/rows", dataset), data, reading)

    def replace(self, dataset: Ref, data: Data, **reading: Unpack[Reading]) -> Dataset:
        """Make a new version with other rows."""
        return self._upload(Dataset, route("/datasets/{}/versions", dataset), data, reading)

    def datasets(self) -> list[DatasetSummary]:
        """Newest first."""
        return list(self._every(DatasetSummary, "/datasets"))

    def dataset(self, dataset: Ref, version: int | None = None) -> Dataset:
        return self._get(Dataset, route("/datasets/{}", dataset), version=version)

    def versions(self, dataset: Ref) -> list[DatasetVersion]:
        return list(self._every(DatasetVersion, route("/datasets/{}/versions", dataset)))

    def export_version(
        self, dataset: Ref, version: int, to: Target, file_format: ExportFormat | None = None
    ) -> None:
        """Its rows as they were read. A path's ending gives the format."""
        path = route("/datasets/{}/versions/{}/export", dataset, str(version))
        self._download(path, to, format=format_of(to, file_format))

    def restore_version(self, dataset: Ref, version: int) -> Dataset:
        """A new version with that one's rows."""
        path = route("/datasets/{}/versions/{}/restore", dataset, str(version))
        return self._write(Dataset, path, {})

    def delete_version(self, dataset: Ref, version: int) -> None:
        """Any but the latest, unless a session or an evaluation has results on it."""
        self._send("DELETE", route("/datasets/{}/versions/{}", dataset, str(version)), {})

    def rows(
        self, dataset: Ref, offset: int = 0, limit: int = 100, version: int | None = None
    ) -> list[dict[str, Any]]:
        """As they were read."""
        path = route("/datasets/{}/rows", dataset)
        return self._get(Rows, path, offset=offset, limit=limit, version=version).rows

    def change_dataset(
        self,
        dataset: Ref,
        name: str | None = None,
        columns: Mapping[str, ColumnOptions | Mapping[str, Any]] | None = None,
        accept_loss: bool = False,
    ) -> Dataset:
        """Rename it, or override columns' `kind` and `used` in a new version. A kind that
        leaves some cells without a value is refused, with their count, unless `accept_loss`."""
        change = {"name": name, "columns": columns or {}, "accept_loss": accept_loss}
        return self._write(Dataset, route("/datasets/{}", dataset), change, "PATCH")

    def reusable(self, dataset: Ref, label: str | None = None) -> list[Candidate]:
        """Earlier sessions that a new one on this dataset could `reuse`, the best first."""
        return list(self._every(Candidate, route("/datasets/{}/reusable", dataset), label=label))

    def delete_dataset(self, dataset: Ref, force: bool = False) -> None:
        """With `force`, its sessions go too."""
        self._send("DELETE", route("/datasets/{}", dataset), {"force": force})
