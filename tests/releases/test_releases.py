"""What each release stored opens whole, and its sessions go on. See keep.py for the archives."""

import json
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

import clustune
from clustune.ops.runtime.startup import migrate_database
from clustune.settings import Settings
from tests.api.test_reuse import rate
from tests.calls import ok
from tests.releases.keep import HERE, rows


@pytest.fixture(params=sorted(HERE.glob("*.zip")), ids=lambda archive: archive.stem)
def old(request, tmp_path, serve):
    with ZipFile(request.param) as archive:
        archive.extractall(tmp_path)
    settings = Settings(data_dir=tmp_path)
    migrate_database(settings)
    kept = json.loads((tmp_path / "answers.json").read_text())
    file = (tmp_path / "session.json").read_bytes()
    return SimpleNamespace(api=serve(settings), file=file, **kept)


def assert_holds(now, then, place):
    """Later releases may add fields."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{place} {key}")
    elif isinstance(then, list):
        for at, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place} {at}")
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), place


def test_this_version_has_its_archive():
    assert (HERE / f"{clustune.__version__}.zip").exists(), "Run: python -m tests.releases.keep"


def test_everything_reads_as_it_did(old):
    for path, answer in old.answers.items():
        assert_holds(ok(old.api.get(path)), answer, path)


def test_clusterings_assign_their_own_rows_as_they_did(old):
    api = old.api
    for session in api.read("/sessions")["items"]:
        best, version = api.read(f"/sessions/{session['id']}/best"), session["dataset_version"]
        table = api.read(f"/datasets/{old.ids['dataset']}/rows", version=version, limit=1000)
        found = ok(api.post(f"/clusterings/{best['id']}/predict", json={"rows": table["rows"]}))
        assert found["clusters"] == api.assignments(best["id"])


@pytest.mark.parametrize("name", ["labelled", "reused", "refreshed"])
def test_a_search_goes_on_from_where_it_was(old, name):
    api, path = old.api, f"/sessions/{old.ids[name]}"
    before, states = old.answers[path], old.answers[f"{path}/states"]["items"]
    ok(api.post(f"{path}/resume", json={"budget": 10}))
    after = api.wait(old.ids[name])
    assert after["evaluations"] == before["budget"] + 10
    assert after["best"]["reward"] >= before["best"]["reward"]
    assert_holds(api.read(f"{path}/states", limit=len(states))["items"], states, path)
    assert (after["best"]["clusters"][0]["name"] == "Regulars") == (name == "labelled")


def test_a_rated_session_takes_answers_and_new_rows(old):
    api, session_id = old.api, old.ids["rated"]
    rate(api, session_id, 5)
    assert api.wait(session_id, "awaiting_feedback")["best"]["weights"]["height"] == 0
    ok(api.post(f"/datasets/{old.ids['dataset']}/rows", json={"rows": rows(9, 2)}), 201)
    assert ok(api.post(f"/sessions/{session_id}/refresh"), 201)["rows_after"] == 117
    assert len(api.assignments(api.proposal(session_id)["id"])) == 117


def test_sessions_imports_and_files_can_be_reused(old):
    api = old.api
    fresh = ok(api.post("/imports", content=old.file), 201)["id"]
    for source, answers in ((old.ids["rated"], 5), (old.ids["import"], 4), (fresh, 4)):
        session = api.wait(api.start_rating(old.ids["dataset"], reuse=source), "awaiting_feedback")
        assert session["reused"]["answers"] == answers
        assert session["best"]["weights"]["height"] == 0
