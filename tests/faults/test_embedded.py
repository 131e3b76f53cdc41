"""The server that holds its own database and worker."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from clustune.settings import Settings
from tests.calls import Api, ok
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
