"""Clustune as it is deployed, on loopback ports and in temporary folders."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks import uci
from tests.calls import Api, ok
from tests.servers import Postgres, Redis, Server, eventually, run_clustune


@contextmanager
def shared_servers() -> Iterator[dict[str, str]]:
    """The settings that name a migrated Postgres, which syncs its commits, and a Redis."""
    with Postgres(durable=True) as postgres, Redis() as redis:
        settings = {"database_url": postgres.new_database(), "redis_url": redis.url}
        run_clustune("migrate", **settings).check_returncode()
        yield settings


def serve(stack: ExitStack, **settings: object) -> tuple[Server, Api]:
    """A server that has its kernels ready, and a client of it."""
    server = stack.enter_context(Server(**settings))
    api = stack.enter_context(Api(server.url))
    eventually(lambda: api.read("/readyz")["compiled"], seconds=600, pause=0.1)
    return server, api


def upload(api: Api, folder: Path, name: str) -> tuple[str, str]:
    """The id of one of the UCI tables as a new dataset, and the name of its label."""
    with uci.path(folder, name).open("rb") as file:
        dataset = ok(api.post("/datasets", files={"file": file}), 201)
    return dataset["id"], uci.label_name(folder, name)
