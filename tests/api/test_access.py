"""Tokens, the closed loopback default, limits and retries."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from clustune.api.application import routes
from clustune.ops.runtime import tokens
from tests.calls import Api, customers, ok, refused
from tests.servers import eventually

PUBLIC = {"/healthz", "/readyz", "/metrics"}


def test_once_a_token_exists_every_data_route_needs_one(settings, store, serve):
    anonymous = serve(settings)
    assert anonymous.read("/server")["caller"] is None
    secret = tokens.create(store, "analyst-1")
    for path, operations in routes().openapi()["paths"].items():
        for method in operations:
            assert anonymous.request(method, path).status_code == (200 if path in PUBLIC else 401)

    with Api(anonymous.base_url, secret) as api:
        session_id = api.start_rating(api.upload())
        said = {"clustering_id": api.proposal(session_id)["id"], "rating": 3, "analyst": "other"}
        assert ok(api.say(session_id, **said), 201)["analyst"] == "analyst-1"
        tokens.revoke(store, "analyst-1")
        assert "revoked" in refused(api.get("/sessions"), 401)
    assert "clustune token create" in refused(anonymous.get("/sessions"), 401)


@pytest.mark.parametrize("header", ["X-Forwarded-For", "X-Real-IP", "Forwarded", "Via"])
def test_a_caller_from_behind_a_proxy_needs_a_token(api, header):
    detail = refused(api.get("/datasets", headers={header: "127.0.0.1"}), 401)
    assert "through a proxy" in detail
    assert "clustune token create" in detail


def test_other_sites_pages_are_kept_out_of_a_server_without_tokens(api):
    port = api.base_url.port
    assert "localhost" in refused(api.get("/datasets", headers={"Host": f"a.example:{port}"}), 403)
    ok(api.get("/datasets", headers={"Host": f"localhost:{port}"}))
    rows = {"rows": customers(3)}
    for headers in (
        {"Origin": "https://a.example"},
        {"Origin": f"http://127.0.0.1:{port + 1}"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        refused(api.post("/datasets", json=rows, headers=headers), 403)
    own = api.post("/datasets", json=rows, headers={"Origin": f"http://127.0.0.1:{port}"})
    ok(own, 201)
    assert "access-control-allow-origin" not in own.headers
    assert "script-src 'self';" in own.headers["content-security-policy"]


def test_input_past_a_limit_is_refused(settings, serve):
    api = serve(settings, max_upload_bytes=5000, max_body_bytes=100, max_rows=20, max_columns=6)
    large = b"x\n" + b"1\n" * 3000
    for sent in ({"files": {"file": large}}, {"content": large}, {"content": iter([large])}):
        assert "CLUSTUNE_MAX_UPLOAD_BYTES" in refused(api.post("/datasets", **sent), 413)
    assert "20 rows" in refused(api.post("/datasets", json={"rows": customers(21)}), 413)
    wide = [dict.fromkeys("abcdefg", 1)]
    assert "6 columns" in refused(api.post("/datasets", json={"rows": wide}), 413)
    assert "MAX_BODY_BYTES" in refused(api.post("/sessions", json={"name": "x" * 100}), 413)
    assert "MAX_WAIT_SECONDS" in refused(api.get("/sessions/any?wait=601"), 422)
    assert api.read("/datasets")["total"] == 0


def test_open_waits_are_limited_and_freed(settings, serve):
    api = serve(settings, max_open_waits=1)
    path = f"/sessions/{api.start(api.upload(), label='segment', budget=1_000_000)}"
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.read, path, wait=100)
        eventually(lambda: "clustune_open_waits 1.0" in api.get("/metrics").text)
        assert "already waiting" in refused(api.get(f"{path}?wait=1"), 503)
        ok(api.get(path))
        api.post(f"{path}/pause")
        assert waiting.result(30)["status"] == "paused"
    ok(api.get(f"{path}?wait=1"))


def test_a_retry_with_the_same_key_has_no_second_effect(api):
    def retried(path, key, **sent):
        def post(_):
            return api.post(path, headers={"Idempotency-Key": key}, **sent)

        with ThreadPoolExecutor(4) as pool:
            first, *others = pool.map(post, range(4))
        assert first.is_success, first.text
        assert all((o.status_code, o.json()) == (first.status_code, first.json()) for o in others)
        return first.json()["id"]

    before = api.read("/datasets")["total"]
    file = b"x,y\n" + b"".join(b"%d,%d\n" % (row % 7, row * row % 11) for row in range(40))
    dataset_id = retried("/datasets", "upload", files={"file": ("t.csv", file)})
    assert api.read("/datasets")["total"] == before + 1
    session_id = retried("/sessions", "start", json={"dataset_id": dataset_id, "budget": 5000})
    assert api.read("/sessions", dataset_id=dataset_id)["total"] == 1
    path = f"/sessions/{session_id}"
    rating = {"clustering_id": api.proposal(session_id)["id"], "rating": 5}
    retried(f"{path}/feedback", "rate", json=rating)
    retried(f"{path}/resume", "more", json={"budget": 10})
    assert {"answers": 1, "budget": 5010}.items() <= api.read(path).items()

    other = api.post(
        f"{path}/feedback", json=rating | {"rating": 1}, headers={"Idempotency-Key": "rate"}
    )
    assert "different request" in refused(other, 422)


def test_a_refused_request_does_not_use_up_its_key(api, dataset_id):
    headers = {"Idempotency-Key": "second try"}
    path = f"/sessions/{api.search(dataset_id)['id']}/resume"
    refused(api.post(path, json={"budget": 1_000_000}, headers=headers), 422)
    ok(api.post(path, json={"budget": 1}, headers=headers))


def test_a_retry_after_a_delete_neither_names_nor_remakes_what_is_gone(settings, serve):
    api = serve(settings)

    def post(path, **sent):
        return api.post(path, headers={"Idempotency-Key": path}, **sent)

    dataset_id = ok(post("/datasets/demo"), 201)["id"]
    wanted = {"dataset_id": dataset_id, "k": 2}
    ok(api.delete(f"/sessions/{ok(post('/sessions', json=wanted), 201)['id']}"), 204)
    assert "since been deleted" in refused(post("/sessions", json=wanted), 409)
    ok(api.delete(f"/datasets/{dataset_id}"), 204)
    assert "since been deleted" in refused(post("/datasets/demo"), 409)
    assert api.read("/datasets")["total"] == 0
