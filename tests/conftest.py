"""Real databases and servers. A test that takes `database` or `api` runs on both databases."""

import os
from contextlib import ExitStack

import pytest

from clustune.jobs.queue import Queue
from clustune.ops.runtime.service import Service
from clustune.ops.runtime.startup import migrate_database, open_database
from clustune.settings import Settings
from tests.calls import Api
from tests.servers import Postgres, Redis, server_thread


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test can reach the developer's own database or server through the environment."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("CLUSTUNE_")]:
            patch.delenv(name)
        patch.setenv("CLUSTUNE_DATA_DIR", str(tmp_path_factory.mktemp("default-data")))
        yield


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture
def redis_server():
    with Redis() as server:
        yield server


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def database(request):
    return request.param


def _migrated(request, database, folder):
    url = None
    if database == "postgres":
        server = request.getfixturevalue("postgres")
        url = server.new_database()
        # Files that have reached the disk can take far longer to remove.
        request.addfinalizer(lambda: server.drop_database(url))
    settings = Settings(data_dir=folder, database_url=url)
    migrate_database(settings)
    return settings


@pytest.fixture
def settings(request, database, tmp_path):
    """For a migrated, empty database of this test's own."""
    return _migrated(request, database, tmp_path)


@pytest.fixture
def store(settings):
    opened = open_database(settings)
    yield opened
    opened.close()


@pytest.fixture
def service(settings, store):
    """With no server and no worker."""
    return Service(settings, store, Queue())


@pytest.fixture(scope="session")
def api(request, database, tmp_path_factory):
    """A client of a server that tests share, so it may hold other tests' datasets."""
    settings = _migrated(request, database, tmp_path_factory.mktemp("shared"))
    with server_thread(settings) as server, Api(server.url) as client:
        yield client


@pytest.fixture(scope="session")
def dataset_id(api):
    """`customers()` on the shared server. Tests leave it as it is."""
    return api.upload()


@pytest.fixture
def serve():
    """`serve(settings, max_k=5)` starts a server for this test, and returns a client of it."""
    with ExitStack() as cleanup:

        def start(settings, **changes):
            server = cleanup.enter_context(server_thread(settings.model_copy(update=changes)))
            return cleanup.enter_context(Api(server.url))

        yield start
