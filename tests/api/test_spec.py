import json
import os
import re
from pathlib import Path

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st
from schemathesis.specs.openapi import checks

from clustune.api.application import routes
from tests.calls import refused

ROOT = Path(__file__).parents[2]
SPEC = routes().openapi()
OPERATIONS = [(path, method.upper()) for path, each in SPEC["paths"].items() for method in each]
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


def test_the_committed_spec_is_current():
    committed = json.loads((ROOT / "openapi" / "openapi.json").read_text())
    assert committed == SPEC, "Run: python -m clustune.api > openapi/openapi.json"


def test_every_route_is_documented():
    pages = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    named = set(re.findall(r"`([A-Z]+) (/[^`?\s]*)", re.sub(r"\{\w+\}", "{}", pages)))
    assert {(method, re.sub(r"\{\w+\}", "{}", path)) for path, method in OPERATIONS} <= named


def test_what_is_not_a_route_is_a_problem_too(api):
    assert "/openapi.json" in refused(api.get("/nothing"), 404)
    refused(api.put("/sessions"), 405)
    refused(api.get("/sessions/%00"), 404)
    assert "Content-Type" in refused(api.post("/sessions", data={"dataset_id": "x"}), 422)


@pytest.fixture(scope="module")
def schema():
    return schemathesis.openapi.from_dict(SPEC)


@pytest.fixture(scope="module")
def live_ids(api):
    dataset_id = api.upload()
    session = api.search(dataset_id)
    ids = {"dataset_id": dataset_id, "session_id": session["id"], "cluster_id": 0}
    yield ids | {"clustering_id": session["best"]["id"]}
    api.delete(f"/datasets/{dataset_id}?force=true")


@pytest.mark.parametrize(("path", "method"), OPERATIONS)
def test_generated_requests_get_answers_within_the_spec(api, schema, live_ids, path, method):
    operation = schema[path][method]
    modes = schemathesis.GenerationMode

    @hypothesis_settings(
        max_examples=int(os.environ.get("SCHEMATHESIS_EXAMPLES", 6)),
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.one_of(operation.as_strategy(generation_mode=mode) for mode in modes), st.booleans())
    def check(case, with_made_up_ids):
        if not with_made_up_ids and method != "DELETE":
            for part in (case.path_parameters, case.body):
                if isinstance(part, dict):
                    part.update({name: live_ids[name] for name in live_ids.keys() & part.keys()})
        if isinstance(case.query, dict) and "wait" in case.query:
            case.query["wait"] = 0
        case.call_and_validate(base_url=str(api.base_url), checks=CHECKS)

    check()
