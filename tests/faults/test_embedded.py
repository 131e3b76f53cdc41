"""The server that holds its own database and worker."""

import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from clustune.settings import Settings
from tests.calls import Api, customers, ok
from tests.faults.rig import Rig
from tests.faults.team import HURRIED
from tests.faults.work import Work
from tests.servers import Server, eventually, server_thread


def test_a_killed_server_goes_on_where_it_was(tmp_path, calm):
    rig = Rig(tmp_path)
    with rig.fit(Server(**HURRIED)) as server, Api(server.url) as api:
        work = Work(api).get_under_way(rig)
        server.kill()
        # Once more, with a transaction open.
        rig.release()
        rig.turn_on("hold-saving")
        server.start()
        eventually(lambda: any(map(rig.is_holding, [work.rated, *work.searches])))
        server.kill()
        rig.reset()
        server.start()
        assert work.finish() == calm


def test_sigterm_answers_waiters_and_leaves_no_lease_to_wait_for(tmp_path, calm):
    rig = Rig(tmp_path)
    server = rig.fit(Server(**HURRIED | {"lease_seconds": 3600}))
    with server, Api(server.url) as api, ThreadPoolExecutor(1) as pool:
        work = Work(api).get_under_way(rig)
        waiter = pool.submit(api.read, f"/sessions/{work.searches[0]}", wait=170)
        eventually(lambda: "clustune_open_waits 1" in api.get("/metrics").text)
        assert server.stop(signal.SIGTERM) == 0
        assert waiter.result()["status"] == "running"
        assert "Traceback" not in server.log
        server.start()
        assert work.finish() == calm


def test_pages_that_poll_and_a_second_server_never_find_the_database_locked(tmp_path):
    settings = Settings(data_dir=tmp_path, slice_seconds=0.001)
    with ExitStack() as stack:
        servers = [stack.enter_context(server_thread(settings)) for _ in range(2)]
        apis = [stack.enter_context(Api(server.url)) for server in servers]
        dataset_id = apis[0].upload()
        searches = [api.start(dataset_id, label="segment", budget=10**6) for api in apis]

        def use(page):
            api, path = apis[page % 2], f"/sessions/{searches[page // 2]}"
            for turn in range(15):
                assert api.read(path)["status"] in ("queued", "running")
                api.read(f"{path}/history")
                assert ok(api.patch(path, json={"name": f"turn {turn}"}))["error"] is None

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(use, range(4)))
        for search in searches:
            assert eventually(lambda search=search: apis[0].read(f"/sessions/{search}")["best"])


def test_a_refresh_keeps_its_lease_only_while_its_server_lives(tmp_path):
    rig = Rig(tmp_path)
    rig.turn_on("hold-refresh")
    server = rig.fit(Server(lease_seconds=1))

    def lease(column):
        with closing(sqlite3.connect(server.folder / "data/clustune.db")) as database:
            return database.execute(f"SELECT {column} FROM jobs").fetchone()[0]

    with server, Api(server.url) as api, ThreadPoolExecutor(1) as pool:
        dataset_id = api.upload()
        session_id = api.start_rating(dataset_id)
        shown = api.proposal(session_id)["id"]
        ok(api.post(f"/datasets/{dataset_id}/rows", json={"rows": customers(9, seed=1)}), 201)
        pool.submit(api.post, f"/sessions/{session_id}/refresh")
        eventually(lambda: rig.is_holding(session_id))
        first = lease("lease_until")
        eventually(lambda: lease("lease_until") > first)
        server.kill()
        assert lease("lease_until") <= time.time() + 1
        server.start()
        ok(api.say(session_id, clustering_id=shown, rating=2), 201)
        assert api.proposal(session_id)["id"] != shown
