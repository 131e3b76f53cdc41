"""The commands and both deployments, as real processes."""

import json
from concurrent.futures import ThreadPoolExecutor

from clustune.settings import Settings
from tests.calls import Api, ok, refused
from tests.servers import Postgres, Server, Worker, eventually, run_clustune


def test_the_embedded_server_stops_gracefully_and_goes_on_after_a_restart():
    with Server() as server, Api(server.url) as api, ThreadPoolExecutor() as pool:
        path = f"/sessions/{api.start(api.upload(), label='segment', budget=1_000_000)}"
        waiting = pool.submit(api.read, path, wait=170)
        eventually(lambda: "clustune_open_waits 1.0" in api.get("/metrics").text)
        before = eventually(lambda: api.read(path)["evaluations"], seconds=170)
        eventually(lambda: api.read("/readyz")["compiled"], seconds=170)
        assert server.stop() == 0
        assert waiting.result()["status"] == "running"
        address, *logged = server.log.splitlines()
        assert address == f"Clustune is at {server.url}"
        assert {json.loads(line)["level"] for line in logged} == {"info"}, server.log
        request = {"method": "POST", "path": "/sessions", "status": 201}
        assert any(request.items() <= json.loads(line).items() for line in logged)

        server.start()
        stopped_at = api.read(path)["evaluations"]
        assert stopped_at >= before
        eventually(lambda: api.read(path)["evaluations"] > stopped_at)


def test_a_team_deployment_outlasts_its_redis_and_reports_its_database(redis_server, serve):
    with Postgres() as postgres:
        urls = {"database_url": postgres.url(), "redis_url": redis_server.url}
        assert "migrated" in run_clustune("migrate", **urls).stdout
        api = serve(Settings(**urls))
        dataset_id = api.upload()
        redis_server.stop()
        session_id = api.start(dataset_id, label="segment", budget=50)
        assert api.read("/readyz")["queue"] == "down"
        redis_server.start()
        with Worker(**urls) as worker:
            api.wait(session_id)
            postgres.stop()
            for path in ("/readyz", "/sessions"):
                assert "database" in refused(api.get(path), 503)
            assert "clustune_database_up 0.0" in api.get("/metrics").text
            ok(api.get("/healthz"))
            postgres.start()
            assert api.outcome(api.search(dataset_id, budget=50)["id"]) == api.outcome(session_id)
            assert worker.stop() == 0


def test_tokens_are_made_listed_and_revoked(tmp_path):
    def token(*arguments):
        return run_clustune("token", *arguments, data_dir=tmp_path)

    secret = token("create", "analyst").stdout.strip()
    assert secret.startswith("ct_")
    assert not any(secret.encode() in file.read_bytes() for file in tmp_path.iterdir())
    again = token("create", "analyst")
    assert (again.returncode, again.stderr.count("\n")) == (1, 1)
    assert token("revoke", "analyst").returncode == 0
    assert token("list").stdout.startswith("analyst\trevoked")
