"""Retries and errors, with a proxy between the client and a real server that loses answers."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pandas as pd
import pytest

from clustune import Client, ClustuneError
from clustune.client import AccessError, NoServerError
from clustune.errors import InvalidInputError, UnavailableError
from clustune.ops.runtime import tokens
from clustune.ops.runtime.startup import open_database
from clustune.settings import Settings
from tests.calls import FEATURES, customers
from tests.servers import server_thread


class Relay(BaseHTTPRequestHandler):
    """Passes each request on. The next of the server's `faults` then spoils the answer."""

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.keys.append(self.headers.get("Idempotency-Key"))
        answer = self.server.upstream.request(
            self.command, self.path, headers=dict(self.headers), content=body
        )
        fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, int):
            self.send_error(fault)
        elif fault != "lost":
            self.send_response(answer.status_code)
            self.send_header("Content-Length", str(len(answer.content)))
            self.end_headers()
            self.wfile.write(answer.content[: 10 if fault == "cut" else None])

    do_GET = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass


@pytest.fixture
def proxy(url):
    with (
        HTTPServer(("127.0.0.1", 0), Relay) as server,
        httpx.Client(base_url=url, trust_env=False, timeout=120) as server.upstream,
        Client(f"http://127.0.0.1:{server.server_port}") as server.client,
    ):
        server.faults, server.keys = [], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("table", [customers(), pd.DataFrame(customers())], ids=["rows", "file"])
def test_an_upload_whose_answer_is_lost_is_stored_once(proxy, client, table):
    before = len(client.datasets())
    proxy.faults = ["lost", 503, "cut"]
    dataset = proxy.client.upload(table)
    assert dataset.row_count == 120
    assert len(client.datasets()) == before + 1
    assert proxy.keys == [proxy.keys[0]] * 4


def test_each_change_happens_once_whatever_is_lost(proxy, client, tmp_path):
    def despite_loss(call, *arguments, **keywords):
        proxy.faults = ["lost"]
        return call(*arguments, **keywords)

    unlucky, dataset = proxy.client, client.upload(customers())
    session = despite_loss(unlucky.start, dataset, label="segment", budget=10)
    assert [each.id for each in client.sessions(dataset)] == [session.id]
    despite_loss(unlucky.resume, client.wait(session), budget=10)
    assert client.wait(session).evaluations == 20
    despite_loss(unlucky.append, dataset, customers(30, seed=1))
    assert client.dataset(dataset).row_count == 150
    client.export_session(session, path := tmp_path / "session.json")
    before = len(client.imports())
    despite_loss(unlucky.import_session, path)
    assert len(client.imports()) == before + 1
    rated = client.start(dataset, k=3, columns=FEATURES)
    despite_loss(unlucky.rate, client.proposal(rated), 4)
    assert len(client.feedback(rated)) == 1


def test_a_deletion_that_may_have_arrived_is_not_repeated(proxy, client):
    proxy.faults = ["lost"]
    with pytest.raises(UnavailableError, match="did not finish"):
        proxy.client.delete_dataset(client.upload(customers()))
    assert len(proxy.keys) == 1


def test_retries_end(proxy):
    proxy.faults = [503] * 100
    with (
        Client(proxy.client.url, patience=0.1) as hasty,
        pytest.raises(UnavailableError, match="503"),
    ):
        hasty.server()


def test_an_answer_from_something_else_is_called_that(proxy):
    proxy.faults = [404]
    with pytest.raises(ClustuneError, match="not as Clustune does"):
        proxy.client.server()


def test_a_broken_download_leaves_no_file(proxy, session, tmp_path):
    proxy.faults = ["cut"]
    with pytest.raises(UnavailableError, match="broke off"):
        proxy.client.export(session.best, tmp_path / "rows.csv")
    assert not list(tmp_path.iterdir())


def test_without_a_server_the_error_says_how_to_start_one(vacant_url):
    with Client(vacant_url) as client, pytest.raises(NoServerError, match="clustune serve"):
        client.datasets()


@pytest.mark.parametrize("address", ["no-scheme", "ftp://", "http://"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(InvalidInputError, match="not a server's address"):
        Client(address)


def test_the_token_comes_from_the_environment(tmp_path, monkeypatch):
    settings = Settings(data_dir=tmp_path)
    database = open_database(settings)
    token = tokens.create(database, "analyst")
    database.close()
    with server_thread(settings) as server:
        with Client(server.url) as client, pytest.raises(AccessError, match="CLUSTUNE_TOKEN"):
            client.datasets()
        monkeypatch.setenv("CLUSTUNE_TOKEN", token)
        with Client(server.url) as client:
            assert client.datasets() == []
            assert token not in repr(client)
