"""Keeps what this version stores, for every later one to open.

    python -m tests.releases.keep

Run it for each release. It writes VERSION.zip here, with a database of synthetic rows, a session
file, and what the server answered about them. The archive of a released version never changes.
"""

import json
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_LZMA, ZipFile

import clustune
from clustune.jobs.queue import Queue
from clustune.ops.runtime.service import Service
from clustune.ops.runtime.startup import open_database
from clustune.ops.sessions import sessions
from clustune.settings import Settings
from tests.api.test_reuse import rate
from tests.calls import Api, customers, ok
from tests.servers import server_thread

HERE = Path(__file__).parent


def rows(count, seed):
    """With a date, blanks and text beside the numbers and categories."""
    return [
        row
        | {"joined": f"2024-0{1 + at % 9}-1{at % 7}", "email": f"{seed}.{at}@example.org"}
        | ({"age": None, "channel": None} if at % 20 == 5 else {})
        for at, row in enumerate(customers(count, seed))
    ]


@contextmanager
def served(settings):
    with server_thread(settings) as server, Api(server.url) as api:
        yield api


def fill(api):
    """The ids of what was made, and the session file."""
    dataset = api.upload(rows(90, 0))
    labelled = api.search(dataset, name="labelled", budget=45)
    cluster = f"/clusterings/{labelled['best']['id']}/clusters/0"
    ok(api.patch(cluster, json={"name": "Regulars", "note": "Come weekly"}))

    rated = api.start_rating(dataset, name="rated", budget=400)
    first = rate(api, rated, 4)["answer"]["clustering_id"]
    ok(api.delete(f"/sessions/{rated}/feedback/{rate(api, rated, 1)['id']}"))
    for said in (
        {"kind": "preference", "better": first, "worse": api.proposal(rated)["id"]},
        {"kind": "cluster", "clustering_id": first, "cluster": 0, "remark": "keep"},
        {"kind": "column", "column": "height", "remark": "ignore"},
        {"kind": "rows", "first": 0, "second": 3, "together": True},
    ):
        ok(api.say(rated, **said), 201)
        api.proposal(rated)
    file = api.get(f"/sessions/{rated}/export").content

    pca = {"kind": "pca", "columns": ["age", "height"]}
    refreshed = api.search(dataset, name="refreshed", budget=20, representations=[pca])["id"]
    ok(api.post(f"/datasets/{dataset}/rows", json={"rows": rows(18, 1)}), 201)
    ok(api.post(f"/sessions/{refreshed}/refresh"), 201)
    api.wait(refreshed)
    wanted = {"dataset_id": dataset, "label": "segment", "folds": 2, "budget": 10}
    evaluation = ok(api.post("/evaluations", json=wanted), 201)["id"]
    assert api.read(f"/evaluations/{evaluation}", wait=170)["status"] == "finished"
    ids = {
        "dataset": dataset,
        "labelled": labelled["id"],
        "rated": rated,
        "refreshed": refreshed,
        "reused": api.search(dataset, name="reused", budget=20, reuse=labelled["id"])["id"],
        "evaluation": evaluation,
        "import": ok(api.post("/imports", content=file), 201)["id"],
    }
    return ids, file


def leave_half_done(settings, session_id):
    """With no worker, so that the session is paused at a known place."""
    with closing(open_database(settings)) as database:
        service = Service(settings, database, Queue())
        sessions.resume(service, session_id, 45)
        sessions.pause(service, session_id)


def stored(api, ids):
    """The answers, by path, that only repeat what is stored."""
    dataset = f"/datasets/{ids['dataset']}"
    paths = [f"{dataset}{part}?version={number}" for part in ("", "/rows") for number in (1, 2)]
    paths += [f"{dataset}/versions", f"/imports/{ids['import']}"]
    paths += [f"/evaluations/{ids['evaluation']}"]
    for session in (f"/sessions/{each['id']}" for each in api.read("/sessions")["items"]):
        parts = ("history", "states", "q-values", "feedback", "clusterings", "refreshes")
        paths += [session, *(f"{session}/{part}" for part in parts)]
        listed = api.read(f"{session}/clusterings")["items"]
        paths += [f"/clusterings/{each['id']}/assignments" for each in listed]
    return {path: ok(api.get(path)) for path in paths}


def keep(folder, archive):
    settings = Settings(data_dir=folder, database_url=None, redis_url=None)
    with served(settings) as api:
        ids, file = fill(api)
    leave_half_done(settings, ids["labelled"])
    with served(settings) as api:
        answers = stored(api, ids)
    with closing(sqlite3.connect(folder / "clustune.db")) as database:
        database.execute("VACUUM INTO ?", [str(folder / "whole.db")])
    with ZipFile(archive, "w", ZIP_LZMA) as kept:
        kept.write(folder / "whole.db", "clustune.db")
        kept.writestr("session.json", file)
        kept.writestr("answers.json", json.dumps({"ids": ids, "answers": answers}))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        keep(Path(scratch), HERE / f"{clustune.__version__}.zip")
