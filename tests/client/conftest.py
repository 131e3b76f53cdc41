"""One embedded server for the tests of the client, the commands and the model."""

import socket

import pytest

from clustune import Client
from clustune.settings import Settings
from tests.calls import customers
from tests.servers import server_thread


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    with server_thread(Settings(data_dir=tmp_path_factory.mktemp("data"))) as server:
        yield server.url


@pytest.fixture(scope="session")
def client(url):
    with Client(url) as connected:
        yield connected


@pytest.fixture(scope="session")
def dataset(client):
    """Tests leave it as it is."""
    return client.upload(customers(), "shared customers")


@pytest.fixture(scope="session")
def session(client, dataset):
    """Finished. Tests leave it as it is."""
    return client.wait(client.start(dataset, label="segment", budget=60, name="shared session"))


@pytest.fixture
def vacant_url():
    """A port that is held for this test, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
