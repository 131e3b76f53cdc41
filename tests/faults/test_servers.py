"""The API, Redis and Postgres going away."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from tests.calls import Api, ok, refused
from tests.faults.work import Work
from tests.servers import eventually

CRASH = signal.SIGQUIT  # Postgres stops with no checkpoint, and has to recover.


def test_searches_go_on_while_the_api_is_dead(team, calm):
    work = Work(team.api).get_under_way(team.rig)
    team.server.kill()
    team.rig.release()
    eventually(lambda: all(team.job(search).status == "finished" for search in work.searches))
    team.server.start()
    assert work.finish() == calm


def test_flushing_redis_loses_nothing(team, calm):
    work = Work(team.api).get_under_way(team.rig)
    assert team.redis.client.dbsize() > 0
    team.redis.client.flushall()
    team.rig.release()
    assert work.finish() == calm


def test_restarting_redis_loses_nothing(team, calm):
    work = Work(team.api).get_under_way(team.rig)
    team.redis.kill()
    team.redis.start()
    team.rig.release()
    assert work.finish() == calm


def test_without_redis_writes_are_accepted_and_run(team, calm):
    work = Work(team.api).get_under_way(team.rig)
    team.redis.kill()
    assert team.api.read("/readyz")["queue"] == "down"
    begun_in_the_outage = Work(team.api)
    team.rig.release()
    assert work.finish() == calm
    assert begun_in_the_outage.finish() == calm


def test_doubled_messages_change_nothing(team, calm):
    team.rig.turn_on("double")
    work = Work(team.api).get_under_way(team.rig)
    team.add_worker()
    team.rig.release()
    assert work.finish() == calm
    for search in work.searches:
        job = team.job(search)
        assert team.rig.slices().count(search) == job.lease_token


@pytest.mark.parametrize(("hold", "ending"), [("hold", signal.SIGINT), ("hold-saving", CRASH)])
def test_without_postgres_callers_get_503_and_nothing_is_lost(team, calm, hold, ending):
    api = team.api
    work = Work(api).get_under_way(team.rig, hold)
    complaints = team.worker.log.count("the database is down")
    team.postgres.stop(ending)
    team.rig.release()
    eventually(lambda: team.worker.log.count("the database is down") > complaints)
    for answer in (
        api.get("/readyz"),
        api.get(f"/sessions/{work.rated}"),
        api.say(work.rated, kind="column", column="age", remark="matters"),
    ):
        assert "database is not available" in refused(answer, 503)
        assert answer.headers["retry-after"]
    assert api.get("/healthz").status_code == 200
    assert "clustune_database_up 0" in api.get("/metrics").text
    team.postgres.start()
    assert work.finish() == calm


def test_every_acknowledged_rating_is_kept_once_through_crashes(team):
    session_id = team.api.start_rating(team.api.upload())
    clustering_id = team.api.proposal(session_id)["id"]
    path, acknowledged, enough = f"/sessions/{session_id}/feedback", [], threading.Event()

    def attempt(api, number):
        rating = {"clustering_id": clustering_id, "rating": 1 + number % 5}
        with suppress(httpx.TransportError):
            answer = api.post(path, json=rating, headers={"Idempotency-Key": f"rating-{number}"})
            return answer.status_code != 503 and ok(answer, 201)
        return None

    def keep_rating():
        with Api(team.server.url) as api:
            while not enough.is_set() and len(acknowledged) < 5_000:
                acknowledged.append(eventually(lambda: attempt(api, len(acknowledged))))

    def some_more_ratings():
        goal = len(acknowledged) + 3
        eventually(lambda: rating.done() or len(acknowledged) >= goal, pause=0.001)

    with ThreadPoolExecutor(1) as pool:
        rating = pool.submit(keep_rating)
        try:
            for server, ending in ((team.postgres, CRASH), (team.server, signal.SIGKILL)):
                some_more_ratings()
                server.stop(ending)
                server.start()
            some_more_ratings()
        finally:
            enough.set()
        rating.result()
    assert team.api.wait(session_id, "awaiting_feedback")["answers"] == len(acknowledged)
    assert team.api.read(path, limit=200)["items"] == acknowledged[:200]
