"""A team's deployment as real processes: Postgres, Redis, the API and workers."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
from psycopg.rows import namedtuple_row

from clustune.ops.runtime.startup import migrate_database
from clustune.settings import Settings
from tests.calls import Api, ok
from tests.servers import Postgres, Redis, Server, Worker, eventually

# The shortest slices there are, so that a small search has many.
HURRIED = {"slice_seconds": 0.001, "lease_seconds": 2, "concurrency": 2, "threads": 1}


def is_running(server):
    return server.process is not None and server.process.poll() is None


class Team(ExitStack):
    def __init__(self, rig):
        super().__init__()
        self.rig = rig
        self.workers = []

    def open(self):
        self.postgres = self.enter_context(Postgres())
        self.redis = self.enter_context(Redis())
        self.database_url = self.postgres.new_database()
        migrate_database(Settings(database_url=self.database_url))
        self.settings = HURRIED | {"database_url": self.database_url, "redis_url": self.redis.url}
        self.server = self.push(self.rig.fit(Server(**self.settings)))
        self.api = self.enter_context(Api(self.server.url))
        with ThreadPoolExecutor() as pool:
            for started in [pool.submit(self.server.start), pool.submit(self.add_worker)]:
                started.result()
        return self

    @property
    def worker(self):
        return self.workers[-1]

    def add_worker(self, **settings):
        self.workers.append(self.push(self.rig.fit(Worker(**self.settings | settings))))
        return self.worker.start()

    def repair(self):
        """Whatever the last test did, leave everything running, with one worker and no data."""
        self.rig.reset()
        for server in (self.postgres, self.redis, self.server):
            if not is_running(server):
                server.start()
        eventually(lambda: self.api.get("/readyz").json().get("queue") == "ok")
        for dataset in self.api.read("/datasets")["items"]:
            ok(self.api.delete(f"/datasets/{dataset['id']}?force=true"), 204)
        self.workers = list(filter(is_running, self.workers))
        while len(self.workers) > 1:
            self.workers.pop().stop()
        if not self.workers:
            self.add_worker()
        self.rig.reset()

    def query(self, statement, *values):
        with psycopg.connect(self.database_url, row_factory=namedtuple_row) as connection:
            return connection.execute(statement, values).fetchall()

    def job(self, session_id):
        statement = "SELECT * FROM jobs JOIN sessions USING (id) WHERE id = %s"
        return self.query(statement, session_id)[0]
