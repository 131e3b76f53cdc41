"""The same operations through each door, each as its user would do it, for `doors.py`.

Every method returns once the whole result is with the caller.
"""

import json
import subprocess
from pathlib import Path
from typing import Any

from clustune import Client
from tests.calls import Api, ok
from tests.servers import CLUSTUNE


class UnmeasuredError(Exception):
    """The message stands in the figure's place."""


class Http:
    """A job that takes longer than `patience` seconds is given up."""

    name = "http"

    def __init__(self, url: str, patience: float) -> None:
        self._api, self._patience = Api(url), patience
        self._api.timeout = None

    def _send(self, path: str, table: Path) -> Any:
        with table.open("rb") as file:
            return self._api.post(path, files={"file": file}).raise_for_status()

    def _run(self, jobs: str, **wanted: Any) -> Any:
        started = self._api.post(jobs, json=wanted)
        if started.status_code == 422:  # Past a clusterer's stated limit.
            raise UnmeasuredError("refused")
        path = f"{jobs}/{ok(started, 201)['id']}"
        job = self._api.read(path, wait=self._patience)
        if job["status"] in ("queued", "running"):
            self._api.delete(path)
            raise UnmeasuredError(f"over {self._patience} s")
        assert job["status"] != "failed", job["error"]
        return job

    def upload(self, table: Path) -> str:
        return self._send("/datasets", table).json()["id"]

    def append(self, dataset: str, table: Path) -> None:
        self._send(f"/datasets/{dataset}/rows", table)

    def search(self, dataset: str, reuse: Any = None, **options: Any) -> Any:
        return self._run("/sessions", dataset_id=dataset, reuse=reuse and reuse["id"], **options)

    def explain(self, session: Any) -> None:
        self._api.read(f"/clusterings/{session['best']['id']}")

    def predict(self, session: Any, table: Path) -> None:
        self._send(f"/clusterings/{session['best']['id']}/predict", table)

    def export(self, session: Any, to: Path) -> None:
        path = f"/clusterings/{session['best']['id']}/export?format={to.suffix[1:]}"
        with self._api.stream("GET", path) as response, to.open("wb") as file:
            file.writelines(response.raise_for_status().iter_bytes())

    def evaluate(self, dataset: str, **options: Any) -> None:
        self._run("/evaluations", dataset_id=dataset, **options)

    def first_proposal(self, dataset: str, **options: Any) -> Any:
        return self._api.proposal(self.search(dataset, **options)["id"])

    def rate(self, shown: Any, stars: int) -> None:
        ok(self._api.say(shown["session_id"], clustering_id=shown["id"], rating=stars), 201)
        self._api.proposal(shown["session_id"])

    def refresh(self, session: Any) -> None:
        ok(self._api.post(f"/sessions/{session['id']}/refresh"), 201)

    def forget(self, dataset: str) -> None:
        self._api.delete(f"/datasets/{dataset}?force=true").raise_for_status()


class Python:
    name = "client"

    def __init__(self, url: str, _: float) -> None:
        self._client = client = Client(url)
        self.upload, self.append, self.refresh = client.upload, client.append, client.refresh
        self.explain, self.predict, self.export = client.clustering, client.predict, client.export

    def search(self, dataset: Any, **options: Any) -> Any:
        return self._client.wait(self._client.start(dataset, **options), progress=False)

    def evaluate(self, dataset: Any, **options: Any) -> None:
        self._client.wait_for_evaluation(self._client.evaluate(dataset, **options), progress=False)

    def first_proposal(self, dataset: Any, **options: Any) -> Any:
        return self._client.proposal(self._client.start(dataset, **options), progress=False)

    def rate(self, shown: Any, stars: int) -> None:
        self._client.rate(shown, stars)
        self._client.proposal(shown.session_id, progress=False)

    def forget(self, dataset: Any) -> None:
        self._client.delete_dataset(dataset, force=True)


class Commands:
    name = "cli"

    def __init__(self, url: str, _: float) -> None:
        self._url = url

    def _run(self, *words: object, typed: str = "", **options: object) -> str:
        flags = [f"--{name}={value}" for name, value in options.items()]
        command = [*CLUSTUNE, *map(str, words), *flags, "--url", self._url, "--json"]
        return subprocess.run(
            command, input=typed, capture_output=True, text=True, check=True
        ).stdout

    def upload(self, table: Path) -> str:
        return json.loads(self._run("upload", table))["id"]

    def append(self, dataset: str, table: Path) -> None:
        self._run("upload", table, append=dataset)

    def search(self, dataset: str, **options: Any) -> str:
        return json.loads(self._run("start", dataset, "--wait", **options))["id"]

    def explain(self, session: str) -> None:
        self._run("show", session)

    def predict(self, session: str, table: Path) -> None:
        self._run("predict", session, table)

    def export(self, session: str, to: Path) -> None:
        self._run("export", session, output=to)

    def evaluate(self, dataset: str, **options: Any) -> None:
        self._run("evaluate", dataset, **options)

    def first_proposal(self, dataset: str, **options: Any) -> str:
        session = json.loads(self._run("start", dataset, **options))["id"]
        self._run("rate", session)
        return session

    def rate(self, session: str, stars: int) -> None:
        self._run("rate", session, typed=f"{stars}\n")

    def refresh(self, session: str) -> None:
        self._run("refresh", session)

    def forget(self, dataset: str) -> None:
        self._run("delete", "dataset", dataset, "--force")


type Door = Http | Python | Commands
DOORS = {door.name: door for door in (Http, Python, Commands)}
