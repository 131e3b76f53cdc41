"""Keeps what a release stores, for every later one to open.

    python -m tests.releases.keep

It writes VERSION-sqlite.zip and VERSION-postgres.zip here. Each has a database of synthetic rows, a
session file, model files, and what the server answered about them. It uses only the API and the
commands, so PYTHONPATH can name another release's code. A release's archives never change.
"""

import json
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_LZMA, ZipFile

import clustune
from clustune.settings import Settings
from tests.calls import Api, customers, ok
from tests.servers import Postgres, Redis, program, run_clustune, server_thread

HERE = Path(__file__).parent
RARE_LEVEL = "Quillfeather"
"""In one row of the dataset `private`, and nowhere else."""


def rows(count, seed):
    """With a date, blanks and text beside the numbers and categories."""
    return [
        row
        | {"joined": f"2024-0{1 + at % 9}-1{at % 7}", "email": f"{seed}.{at}@example.org"}
        | ({"age": None, "channel": None} if at % 20 == 5 else {})
        for at, row in enumerate(customers(count, seed))
    ]


def new_rows():
    return [*rows(29, 7), rows(1, 8)[0] | {"channel": "post", "spend": 900}]


@contextmanager
def served(settings):
    with server_thread(settings) as server, Api(server.url) as api:
        yield api


def answer(api, session_id, **said):
    entry = ok(api.say(session_id, **said), 201)
    api.proposal(session_id)
    return entry["id"]


def rate(api, session_id, stars):
    return answer(api, session_id, clustering_id=api.proposal(session_id)["id"], rating=stars)


def say_everything(api, session_id):
    """Every kind of answer, by two analysts, and two that are undone."""

    def shown():
        return api.proposal(session_id)["id"]

    def say(kind, **said):
        return answer(api, session_id, kind=kind, analyst="second", **said)

    first = shown()
    rate(api, session_id, 4)
    undone = [rate(api, session_id, 1), say("column", column="visits", remark="ignore")]
    for entry in undone:
        ok(api.delete(f"/sessions/{session_id}/feedback/{entry}"))
    say("skip", clustering_id=shown())
    say("preference", better=first, worse=shown())
    say("preference", better=shown(), worse=first, tie=True)
    say("cluster", clustering_id=first, cluster=0, remark="keep")
    say("cluster", clustering_id=shown(), cluster=1, remark="split")
    say("cluster", clustering_id=shown(), cluster=0, remark="merge", other=1)
    say("column", column="spend", remark="matters")
    say("column", column="height", remark="ignore")
    say("rows", first=0, second=3, together=True)
    say("rows", first=1, second=2, together=False)


def name_first_cluster(api, session_id):
    best = api.read(f"/sessions/{session_id}/best")["id"]
    named = {"name": "Regulars", "note": "Come weekly"}
    ok(api.patch(f"/clusterings/{best}/clusters/0", json=named))


def fill(api):
    """The ids of what was made, and the session file."""
    dataset = api.upload(rows(90, 0))
    pca = {"kind": "pca", "columns": ["age", "height"]}
    ids = {
        "dataset": dataset,
        "labelled": api.search(dataset, name="labelled", budget=45)["id"],
        "graph": api.search(dataset, name="graph", budget=20, clusterer="knn_graph")["id"],
        "refreshed": api.search(dataset, name="refreshed", budget=20, representations=[pca])["id"],
        "rated": api.start_rating(dataset, name="rated", budget=400),
        "answered": api.start_rating(dataset, name="answered", budget=3000),
        "paired": api.start_rating(dataset, name="paired", budget=3000, proposals="pairs"),
        "mixed": api.search(dataset, name="labelled and answered", budget=30)["id"],
    }
    rated, first = ids["rated"], api.proposal(ids["rated"])["id"]
    rate(api, rated, 4)
    answer(api, rated, kind="preference", better=first, worse=api.proposal(rated)["id"])
    answer(api, rated, kind="cluster", clustering_id=first, cluster=0, remark="keep")
    answer(api, rated, kind="column", column="height", remark="ignore")
    answer(api, rated, kind="rows", first=0, second=3, together=True)
    file = api.get(f"/sessions/{rated}/export").content

    ok(api.post(f"/sessions/{ids['mixed']}/resume", json={"budget": 3000}))
    answer(api, ids["mixed"], kind="rows", first=6, second=9, together=True)
    for name in ("answered", "paired", "mixed"):
        say_everything(api, ids[name])
    for name in ("labelled", "graph", "answered", "paired"):
        name_first_cluster(api, ids[name])

    ok(api.post(f"/datasets/{dataset}/rows", json={"rows": rows(18, 1)}), 201)
    for name in ("refreshed", "paired"):
        ok(api.post(f"/sessions/{ids[name]}/refresh"), 201)
    api.wait(ids["refreshed"])
    rate(api, ids["paired"], 3)
    wanted = {"dataset_id": dataset, "label": "segment", "folds": 2, "budget": 10}
    ids["evaluation"] = ok(api.post("/evaluations", json=wanted), 201)["id"]
    assert api.read(f"/evaluations/{ids['evaluation']}", wait=170)["status"] == "finished"
    ok(api.post(f"/sessions/{ids['graph']}/verdict"), 201)
    assert api.read(f"/sessions/{ids['graph']}/verdict", wait=170)["status"] == "finished"
    ids["reused"] = api.search(dataset, name="reused", budget=20, reuse=ids["labelled"])["id"]
    ids["import"] = ok(api.post("/imports", content=file), 201)["id"]
    return ids | copy_across_datasets(api, dataset), file


def copy_across_datasets(api, dataset):
    """A copy of a dataset with three versions, a copy of that, and one whose source is deleted."""
    table = [rows(1, 3)[0] | {"channel": RARE_LEVEL}, *rows(59, 4)]
    private = api.upload(rows(30, 5))
    ok(api.post(f"/datasets/{private}/versions", json={"rows": table}), 201)
    ok(api.patch(f"/datasets/{private}", json={"columns": {"joined": {"used": False}}}))
    ids = {"private": private, "source": api.start_rating(private, name="source")}
    rate(api, ids["source"], 5)
    for name, source in (("copy", "source"), ("copy of copy", "copy")):
        ids[name] = api.start_rating(dataset, name=name, reuse=ids[source])
        rate(api, ids[name], 4)
    deleted = api.search(private, budget=20)["id"]
    ids["orphan"] = api.search(dataset, name="orphan", budget=20, reuse=deleted)["id"]
    ok(api.delete(f"/sessions/{deleted}"), 204)
    return ids


def leave_half_done(settings, session_id):
    """With Redis a server has no worker, so the session is paused at a known place."""
    with Redis() as redis, served(settings.model_copy(update={"redis_url": redis.url})) as api:
        ok(api.post(f"/sessions/{session_id}/resume", json={"budget": 45}))
        ok(api.post(f"/sessions/{session_id}/pause"))


def stored(api, ids):
    """The answers, by path, that only repeat what is stored."""
    paths = [f"/imports/{ids['import']}", f"/evaluations/{ids['evaluation']}"]
    paths += [f"/sessions/{ids['graph']}/verdict"]
    for each in api.read("/datasets")["items"]:
        dataset, numbers = f"/datasets/{each['id']}", range(1, each["version"] + 1)
        paths += [f"{dataset}{part}?version={at}" for part in ("", "/rows") for at in numbers]
        paths += [f"{dataset}/versions"]
    for session in (f"/sessions/{each['id']}" for each in api.read("/sessions")["items"]):
        parts = ("history", "states", "q-values", "feedback", "clusterings", "refreshes")
        paths += [session, *(f"{session}/{part}" for part in parts)]
        listed = api.read(f"{session}/clusterings")["items"]
        paths += [f"/clusterings/{each['id']}/assignments" for each in listed]
    return {path: ok(api.get(path)) for path in paths}


def models(api, ids):
    """Model files, each with what the server predicted by its clustering for `new_rows`."""
    kept = {}
    for name in ("labelled", "graph", "refreshed", "answered"):
        clustering = api.read(f"/sessions/{ids[name]}/best")["id"]
        path = f"/clusterings/{clustering}"
        kept[name] = {
            "clustering": clustering,
            "file": api.get(f"{path}/model").text,
            "prediction": ok(api.post(f"{path}/predict", json={"rows": new_rows()})),
        }
    return kept


def back_up(folder, url):
    """The backup's name in the archive, and its bytes."""
    if url is not None:
        dump = [program("pg_dump"), "--format=custom", "--compress=0", url]
        return "clustune.dump", subprocess.run(dump, check=True, capture_output=True).stdout
    with closing(sqlite3.connect(folder / "clustune.db")) as database:
        database.execute("VACUUM INTO ?", [str(folder / "whole.db")])
    return "clustune.db", (folder / "whole.db").read_bytes()


def keep(folder, url, archive):
    where = {"data_dir": folder, "database_url": url}
    settings = Settings(**where, redis_url=None)
    run_clustune("migrate", **where).check_returncode()
    with served(settings) as api:
        ids, file = fill(api)
    leave_half_done(settings, ids["labelled"])
    with served(settings) as api:
        recorded = {"ids": ids, "answers": stored(api, ids), "models": models(api, ids)}
    recorded["token"] = run_clustune("token", "create", "kept", **where).stdout.split()[-1]
    with ZipFile(archive, "x", ZIP_LZMA) as kept:
        kept.writestr(*back_up(folder, url))
        kept.writestr("session.json", file)
        kept.writestr("answers.json", json.dumps(recorded))


if __name__ == "__main__":
    with Postgres() as postgres:
        for kind, url in (("sqlite", None), ("postgres", postgres.new_database())):
            with TemporaryDirectory() as scratch:
                keep(Path(scratch), url, HERE / f"{clustune.__version__}-{kind}.zip")
