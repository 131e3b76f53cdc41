"""A member has what is theirs and what is shared with them, and nothing else."""

import json
import re
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from clustune.api.access import ID_FIELDS
from clustune.api.application import routes
from clustune.ops.runtime import tokens
from tests.calls import Api, customers, ok, refused
from tests.servers import run_clustune

SPEC = routes().openapi()
OPERATIONS = [
    (method.upper(), path, operation)
    for path, operations in SPEC["paths"].items()
    for method, operation in operations.items()
]
UNKNOWN = "0" * 20


@pytest.fixture
def team(settings, store, serve):
    """Clients of one server, and `unowned`, a dataset from before it had tokens."""
    anonymous = serve(settings)
    unowned = anonymous.upload()
    with ExitStack() as stack:
        clients = {
            name: stack.enter_context(
                Api(anonymous.base_url, tokens.create(store, name, is_admin=name == "admin"))
            )
            for name in ("owner", "other", "third", "admin")
        }
        yield SimpleNamespace(unowned=unowned, **clients)


def one_of_everything(api):
    """Ids, by the kind of thing."""
    dataset = api.upload()
    session = api.start_rating(dataset)
    clustering = api.proposal(session)["id"]
    ok(api.say(session, clustering_id=clustering, rating=4), 201)
    api.proposal(session)
    file = api.get(f"/sessions/{session}/export").content
    wanted = {"dataset_id": dataset, "label": "segment", "folds": 2, "budget": 2}
    return {
        "dataset": dataset,
        "session": session,
        "session or import": session,
        "clustering": clustering,
        "import": ok(api.post("/imports", content=file), 201)["id"],
        "evaluation": ok(api.post("/evaluations", json=wanted), 201)["id"],
    }


def filled(path, ids):
    return re.sub(r"\{(\w+)\}", lambda name: ids.get(ID_FIELDS.get(name[1]), "0"), path)


def share(api, path, access, member="other"):
    who = {"member": member} if member else {"everyone": True}
    return api.patch(f"{path}/shares", json=who | {"access": access})


def is_id(schema):
    inner = [*schema.get("anyOf", ()), *filter(None, [schema.get("items")])]
    return (schema.get("minLength"), schema.get("maxLength")) == (1, 64) or any(map(is_id, inner))


def id_fields(schema, depth=0):
    """The fields of a body that have the type `Id`, each with how deep it lies."""
    if "$ref" in schema:
        schema = SPEC["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    for choice in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from id_fields(choice, depth)
    for inner in (schema.get("items"), schema.get("additionalProperties")):
        if isinstance(inner, dict):
            yield from id_fields(inner, depth + 1)
    for name, field in schema.get("properties", {}).items():
        yield from [(name, depth)] if is_id(field) else id_fields(field, depth + 1)


def ids_in_body(operation):
    content = operation.get("requestBody", {}).get("content", {})
    return set(id_fields(content.get("application/json", {}).get("schema", {})))


def ids_in_query(operation):
    return {
        each["name"]
        for each in operation.get("parameters", ())
        if each["in"] == "query"
        and (each["name"] in ID_FIELDS or each["name"].endswith("_id") or is_id(each["schema"]))
    }


def test_every_id_that_a_request_can_give_is_one_that_is_checked():
    found = set()
    for _, path, operation in OPERATIONS:
        found |= ids_in_body(operation) | {(name, 0) for name in ids_in_query(operation)}
        found |= {(name, 0) for name in re.findall(r"\{(\w+)\}", path)[:1]}
    assert found == {(name, 0) for name in ID_FIELDS}


def test_on_every_route_a_stranger_finds_what_they_would_if_it_did_not_exist(team):
    hidden, own = one_of_everything(team.owner), one_of_everything(team.other)
    absent = dict.fromkeys(hidden, UNKNOWN)

    def attempts(path, operation, ids):
        if "{" in path:
            yield filled(path, ids), {}
        for name in ids_in_query(operation):
            yield filled(path, own), {"params": {name: ids[ID_FIELDS[name]]}}
        for name, _ in ids_in_body(operation):
            for value in (ids[ID_FIELDS[name]], [own[ID_FIELDS[name]], ids[ID_FIELDS[name]]]):
                yield filled(path, own), {"json": {name: value}}

    def refusals(method, path, operation, ids):
        sent = attempts(path, operation, ids)
        details = [refused(team.other.request(method, url, **how), 404) for url, how in sent]
        return [re.sub("[0-9a-f]{20}", "ID", detail) for detail in details]

    for method, path, operation in OPERATIONS:
        assert refusals(method, path, operation, hidden) == refusals(
            method, path, operation, absent
        )
        if method == "GET" and not path.endswith("/events"):
            shown = team.other.get(filled(path, own)).text
            assert not [each for each in [*hidden.values(), team.unowned] if each in shown], path
    for kind in ("dataset", "session", "import", "evaluation"):
        assert team.other.read(f"/{kind}s", limit=1)["total"] == 1
        assert team.admin.read(f"/{kind}s", limit=1)["total"] == 2 + (kind == "dataset")
    assert team.other.read(f"/datasets/{own['dataset']}/reusable")["total"] == 2


def test_a_viewer_reads_on_every_route_and_changes_nothing(team):
    ids = one_of_everything(team.owner)
    for kind in ("session", "import", "evaluation"):
        ok(share(team.owner, f"/{kind}s/{ids[kind]}", "view"))
    for method, path, _ in OPERATIONS:
        if "{" in path:
            url = filled(path, ids)
            status = team.other.request(method, url).status_code
            if method == "GET" or path.endswith(("/predict", "/ranking", "/segment-counts")):
                assert status == team.owner.request(method, url).status_code, path
            else:
                assert status == 403, (method, path)
    for kind in ("dataset", "session", "import", "evaluation"):
        assert [each["id"] for each in team.other.read(f"/{kind}s")["items"]] == [ids[kind]]
        assert team.third.read(f"/{kind}s")["total"] == 0


def test_each_level_adds_its_own_rights(team):
    owner, other, ids = team.owner, team.other, one_of_everything(team.owner)
    path, rating = f"/sessions/{ids['session']}", {"clustering_id": ids["clustering"], "rating": 2}
    owners_answer = f"{path}/feedback/{owner.read(f'{path}/feedback')['items'][0]['id']}"
    ok(share(owner, path, "view"))
    assert "owner, for rate access" in refused(other.say(ids["session"], **rating), 403)

    ok(share(owner, path, "rate"))
    said = ok(other.say(ids["session"], **rating), 201)
    ok(other.delete(f"{path}/feedback/{said['id']}"))
    refused(other.delete(owners_answer), 403)
    refused(other.patch(path, json={"name": "Mine"}), 403)

    ok(share(owner, path, "edit"))
    ok(other.patch(path, json={"name": "Ours"}))
    ok(other.delete(owners_answer))
    assert other.read(f"{path}/shares") == {"owner": "owner", "access": "edit", "shares": []}
    refused(other.delete(path), 403)
    refused(share(other, path, "view", "third"), 403)
    refused(other.post(f"/datasets/{ids['dataset']}/rows", json={"rows": customers(3)}), 403)
    ok(owner.delete(path), 204)
    assert other.read("/datasets")["total"] == 0


def test_taking_a_share_back_hides_it_from_a_retry_too(team):
    ids = one_of_everything(team.owner)
    path = f"/sessions/{ids['session']}"
    ok(share(team.owner, path, "edit", member=None))
    retry = {"url": f"{path}/pause", "headers": {"Idempotency-Key": "pause"}}
    ok(team.other.post(**retry))
    assert ok(share(team.owner, path, "none", member=None))["shares"] == []
    refused(team.other.post(**retry), 404)
    refused(team.other.get(f"/datasets/{ids['dataset']}"), 404)


def test_only_a_dataset_s_owner_decides_who_sees_its_rows(team):
    dataset = team.owner.upload()
    ok(share(team.owner, f"/datasets/{dataset}", "view"))
    path = f"/sessions/{team.other.start_rating(dataset)}"
    refused(team.owner.get(path), 404)
    assert "not shared with 'third'" in refused(share(team.other, path, "view", "third"), 409)
    ok(share(team.other, path, "view", member=None))
    ok(team.owner.get(path))
    refused(team.third.get(path), 404)
    ok(share(team.owner, f"/datasets/{dataset}", "none"))
    refused(team.other.get(path), 404)
    assert team.other.read("/sessions")["total"] == 0


def test_what_was_stored_without_tokens_is_the_administrators(team, settings):
    path = f"/datasets/{team.unowned}"
    refused(team.other.get(path), 404)
    assert ok(share(team.admin, path, "edit"))["owner"] is None
    ok(team.other.patch(path, json={"name": "Ours"}))
    assert [api.read("/server")["is_admin"] for api in (team.admin, team.other)] == [True, False]

    where = {"data_dir": settings.data_dir, "database_url": settings.database_url}
    for options, sees in (([], 0), (["--admin"], 1)):
        made = run_clustune("token", "create", f"new {sees}", *options, **where)
        assert ("belongs to the administrators" in made.stderr) == (not sees)
        with Api(team.admin.base_url, made.stdout.strip()) as api:
            assert api.read("/datasets")["total"] == sees


def test_a_share_that_makes_no_sense_is_refused(team):
    dataset = team.owner.upload()
    path = f"/datasets/{dataset}"
    assert "No member is named" in refused(share(team.owner, path, "view", "nobody"), 422)
    assert "Only a session" in refused(share(team.owner, path, "rate"), 422)
    assert "either" in refused(team.owner.patch(f"{path}/shares", json={"access": "view"}), 422)
    refused(share(team.owner, f"/sessions/{dataset}", "view"), 404)
    refused(team.owner.get("/nothing"), 404)
    headers = {"Content-Type": "application/json"}
    for odd in ([], {"dataset_id": 3}, {"dataset_id": "\ud800\0"}, {"reuse": [[dataset]]}):
        assert team.other.post(
            "/sessions", content=json.dumps(odd), headers=headers
        ).is_client_error


def test_a_column_named_like_an_id_is_only_a_column(team):
    rows = [row | {"session_id": row["segment"]} for row in customers()]
    dataset = team.owner.upload(rows)
    ok(team.owner.post(f"/datasets/{dataset}/ranking", json={"query": rows[0]}))
