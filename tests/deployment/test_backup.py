"""Backup and restore, by the commands in docs/operations.md."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.calls import Api, ok, refused
from tests.servers import environment, eventually, program, server_thread

MANUAL = Path(__file__).parents[2] / "docs" / "operations.md"
TOOLS = {"sqlite": "sqlite3", "postgres": "pg_dump"}


def run_documented(verb, database, settings, folder):
    section = rf"### {verb} {database}\n.*?```sh\n(.*?)```"
    script = re.search(section, MANUAL.read_text(), re.DOTALL | re.IGNORECASE)[1]
    variables = environment(data_dir=settings.data_dir, database_url=settings.database_url)
    variables["PATH"] = f"{Path(program(TOOLS[database])).parent}{os.pathsep}{variables['PATH']}"
    return subprocess.run(
        ["sh", "-ec", script], env=variables, cwd=folder, capture_output=True, text=True
    )


@pytest.mark.parametrize("target", ["the same database", "a new one"])
def test_a_backup_taken_in_mid_search_goes_on_to_the_same_end(
    request, database, settings, tmp_path, target
):
    folder = tmp_path / "backups"
    folder.mkdir()
    settings = settings.model_copy(update={"slice_seconds": 0.01, "lease_seconds": 1})
    with server_thread(settings) as server, Api(server.url) as api:
        dataset_id = api.upload()
        rated = api.start_rating(dataset_id)
        rating = ok(api.say(rated, clustering_id=api.proposal(rated)["id"], rating=4), 201)
        search = f"/sessions/{api.start(dataset_id, label='segment', budget=1_000_000)}"
        eventually(lambda: api.read(search)["evaluations"])

        backup = run_documented("Back up", database, settings, folder)
        assert backup.returncode == 0, backup.stderr

        backed_up = api.read(search)["evaluations"]
        eventually(lambda: api.read(search)["evaluations"] > backed_up + 20)
        states_after = api.read(f"{search}/states", offset=backed_up, limit=20)["items"]
        proposal = api.assignments(api.proposal(rated)["id"])
        rows = api.read(f"/datasets/{dataset_id}/rows")
        ok(api.delete(f"/datasets/{dataset_id}", params={"force": True}), 204)
        too_late = api.upload()
    [file] = folder.iterdir()
    assert file.stat().st_mode & 0o077 == 0

    if target == "a new one":
        url = settings.database_url and request.getfixturevalue("postgres").new_database()
        settings = settings.model_copy(update={"data_dir": tmp_path / "new", "database_url": url})
    restore = run_documented("Restore", database, settings, folder)
    assert restore.returncode == 0, restore.stderr

    with server_thread(settings) as server, Api(server.url) as api:
        refused(api.get(f"/datasets/{too_late}"), 404)
        assert api.read(f"/datasets/{dataset_id}/rows") == rows
        assert api.read(f"/sessions/{rated}/feedback")["items"] == [rating]
        assert api.assignments(api.proposal(rated)["id"]) == proposal
        eventually(lambda: api.read(search)["evaluations"] > backed_up + 20)
        assert api.read(f"{search}/states", offset=backed_up, limit=20)["items"] == states_after


def test_restoring_without_a_backup_changes_nothing(database, settings, serve, tmp_path):
    api = serve(settings)
    dataset_id = api.upload()
    assert run_documented("Restore", database, settings, tmp_path).returncode != 0
    assert api.read(f"/datasets/{dataset_id}")["row_count"] == 120
