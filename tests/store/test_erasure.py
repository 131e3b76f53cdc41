"""Once a dataset is deleted its values are gone, and the sessions that reused it go on."""

import subprocess

import sqlalchemy as sa

from clustune.ops import upkeep
from clustune.ops.datasets import datasets
from clustune.settings import Settings
from clustune.store.schema import inheritances
from tests.calls import customers, ok
from tests.releases.keep import RARE_LEVEL, rate
from tests.servers import program


def holds(settings, text):
    """Whether SQLite's files have it, or Postgres's rows."""
    if settings.database_url is None:
        return any(text.encode() in f.read_bytes() for f in settings.data_dir.glob("clustune.db*"))
    dump = subprocess.check_output([program("pg_dump"), settings.database_url], text=True)
    return text in dump or text.encode().hex() in dump


def copies(store):
    with store.read() as db:
        return set(db.scalars(sa.select(inheritances.c.experience)))


def private_table():
    return [customers(1)[0] | {"channel": RARE_LEVEL}, *customers(40, seed=3)]


def test_a_deleted_dataset_leaves_nothing_in_copies_replies_or_files(settings, store, serve):
    api = serve(settings)
    sent = {"json": {"rows": private_table()}, "headers": {"Idempotency-Key": "upload"}}
    private, kept = ok(api.post("/datasets", **sent), 201)["id"], api.upload()
    source = api.start_rating(private)
    rate(api, source, 5)
    ok(api.say(source, kind="column", column="height", remark="ignore"), 201)
    copy = api.start_rating(kept, reuse=source)
    rate(api, copy, 4)
    second = api.start_rating(kept, reuse=copy)
    api.proposal(second)
    ok(api.post(f"/datasets/{kept}/rows", json={"rows": customers(9, seed=1)}), 201)
    ok(api.post(f"/sessions/{copy}/refresh"), 201)
    ok(api.delete(f"/sessions/{source}"), 204)
    touched = copies(store)
    api.search(kept, reuse=api.search(kept)["id"])
    (unrelated,) = copies(store) - touched
    assert holds(settings, RARE_LEVEL)

    ok(api.delete(f"/datasets/{private}"), 204)
    assert not holds(settings, RARE_LEVEL)
    assert len(copies(store) - touched - {unrelated}) == len(touched) == 3
    assert unrelated in copies(store)
    for session_id in (copy, second):
        rate(api, session_id, 3)
        assert api.wait(session_id, "awaiting_feedback")["best"]["weights"]["height"] == 0


def test_upkeep_finishes_a_delete_that_was_cut_short(settings, service, serve):
    api = serve(settings)
    private = api.upload(private_table())
    heir = api.search(api.upload(), reuse=api.search(private)["id"])
    datasets.delete(service, private, with_sessions=True)
    assert holds(settings, RARE_LEVEL)
    upkeep.tidy(service)
    assert not holds(settings, RARE_LEVEL)
    ok(api.post(f"/sessions/{heir['id']}/resume", json={"budget": 10}))
    assert api.wait(heir["id"])["best"]["reward"] >= heir["best"]["reward"]


def test_sqlite_gives_the_space_back(tmp_path, serve):
    api = serve(Settings(data_dir=tmp_path))

    def size():
        return sum(file.stat().st_size for file in tmp_path.glob("clustune.db*"))

    ok(api.delete(f"/datasets/{api.upload()}"), 204)
    empty = size()
    large = api.upload(customers(20_000))
    assert size() > empty
    ok(api.delete(f"/datasets/{large}"), 204)
    assert size() == empty
