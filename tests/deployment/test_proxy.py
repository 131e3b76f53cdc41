"""deploy/nginx.conf, and a bare `proxy_pass`, in a real nginx."""

import json
import mimetypes
import socket
import ssl
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from clustune.ops.runtime import tokens
from tests.calls import Api, customers, ok, refused
from tests.servers import Process, Server, Worker, free_port, program
from tests.web.analyst import Analyst, as_file, chromium, csv_rows

SHIPPED = (Path(__file__).parents[2] / "deploy/nginx.conf").read_text()
BARE = "server { listen 443; location / { proxy_pass http://127.0.0.1:8000; } }"
SELF_SIGNED = (
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN=test "
    "-addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
)


class Nginx(Process):
    """Only the addresses and the certificate's folder differ from the configuration's."""

    def __init__(self, configuration, upstream):
        super().__init__([program("nginx"), "-p", ".", "-c", "nginx.conf", "-e", "stderr"])
        self.port = free_port()
        self.url = f"http{'s' if 'ssl' in configuration else ''}://127.0.0.1:{self.port}"
        here = configuration.replace("http://127.0.0.1:8000", str(upstream).rstrip("/"))
        here = here.replace("listen 443", f"listen 127.0.0.1:{self.port}")
        here = here.replace("/etc/ssl/clustune", str(self.folder))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        (self.folder / "nginx.conf").write_text(
            "daemon off; master_process off; pid pid; events {}"
            f"http {{ access_log off; {scratch}\n{here} }}"
        )
        command = [program("openssl"), *SELF_SIGNED.split()]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def is_ready(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False

    def client(self, token=None):
        trust = ssl.create_default_context(cafile=self.folder / "fullchain.pem")
        headers = {"Origin": self.url} | ({"Authorization": f"Bearer {token}"} if token else {})
        return httpx.Client(
            base_url=self.url, headers=headers, verify=trust, timeout=180, trust_env=False
        )


@pytest.fixture
def database():
    return "sqlite"


@pytest.mark.parametrize("configuration", [SHIPPED, BARE], ids=["shipped", "bare"])
def test_a_proxy_gets_in_only_with_a_token(settings, store, serve, configuration):
    with Nginx(configuration, serve(settings).base_url) as nginx:
        with nginx.client() as anybody:
            for reply in (anybody.get("/datasets"), anybody.post("/datasets/demo")):
                assert "through a proxy" in refused(reply, 401)
        with nginx.client(tokens.create(store, "analyst")) as member:
            ok(member.post("/datasets/demo"), 201)


def test_large_uploads_and_events_work_over_tls(settings, store, serve):
    token, upstream = tokens.create(store, "analyst"), serve(settings).base_url
    with Nginx(SHIPPED, upstream) as nginx, nginx.client(token) as member:
        table = as_file(customers(40_000))["buffer"]
        assert len(table) > 2**20, "past nginx's own limit"
        assert ok(member.post("/datasets", content=table), 201)["row_count"] == 40_000

        with Api(upstream, token) as api:
            endless = f"/sessions/{api.start(api.upload(), label='segment', budget=10**6)}"
        with member.stream("GET", f"{endless}/events") as events:
            sent = (json.loads(line[5:]) for line in events.iter_lines() if line[:5] == "data:")
            assert next(sent)["status"] in ("queued", "running")
            ok(member.post(f"{endless}/pause"))
            assert list(sent)[-1]["status"] == "paused"


@pytest.mark.parametrize("database", ["postgres"])
def test_two_members_use_the_page_on_postgres_and_redis_over_tls(settings, store, redis_server):
    shared = {"database_url": settings.database_url, "redis_url": redis_server.url}
    with (
        Server(**shared) as server,
        Worker(**shared),
        Nginx(SHIPPED, server.url) as nginx,
        chromium() as browser,
    ):
        owner, other = (
            Analyst(browser.new_context(ignore_https_errors=True), nginx.url) for _ in range(2)
        )
        secrets = [tokens.create(store, name) for name in ("owner", "other")]
        for analyst, secret in zip((owner, other), secrets, strict=True):
            analyst.open()
            analyst.sign_in(secret)
        owner.upload(as_file(customers()))
        owner.field("Number of clusters").fill("3")
        owner.button("Start").click()
        owner.press("4")
        owner.click("Split Cluster 0", "Split")
        owner.sees("4 clusters")
        owner.click("More orders", "Make this the result")
        owner.sees("This is now the result")
        shown = owner.proposal()
        owner.turn_to("Result")
        rows = csv_rows(owner.download("Download", "Rows with their clusters (CSV)"))
        with Api(server.url, secrets[0]) as api:
            assert [int(row["cluster"]) for row in rows] == api.assignments(shown)
        owner.turn_to("Assign")
        owner.choose(as_file(customers(30, seed=1)))
        owner.sees("30 rows assigned")

        other.open(f"/sessions/{owner.id_in_address}/result")
        other.sees("There is no session")
        assert owner.faults + other.faults + owner.refusals == []


def test_scripts_keep_their_type_whatever_the_system_calls_them(settings, serve):
    mimetypes.add_type("text/plain", ".js")  # As the registry of some Windows machines does.
    assert serve(settings).get("/main.js").headers["content-type"].startswith("text/javascript")
