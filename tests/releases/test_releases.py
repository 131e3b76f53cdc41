"""What each release stored opens whole, and its sessions go on. See keep.py for the archives."""

from contextlib import closing

import pytest

import clustune
from clustune.ops.runtime.startup import open_database
from tests.calls import ok
from tests.releases.keep import HERE, RARE_LEVEL, new_rows, rate, rows
from tests.store.test_erasure import copies, holds

# 0.1.0.zip, the first archive, has no model files and fewer sessions.
full_archives = pytest.mark.parametrize(
    "archive", sorted(HERE.glob("*-*.zip")), ids=lambda archive: archive.stem
)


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


def test_this_version_has_its_archives(database):
    archive = HERE / f"{clustune.__version__}-{database}.zip"
    assert archive.exists(), "Run: python -m tests.releases.keep"


def test_everything_reads_as_it_did(old):
    for path, answer in old.answers.items():
        assert_holds(ok(old.api.get(path)), answer, path)


def test_clusterings_assign_their_own_rows_as_they_did(old):
    api = old.api
    for session in api.read("/sessions")["items"]:
        best, version = api.read(f"/sessions/{session['id']}/best"), session["dataset_version"]
        table = api.read(f"/datasets/{session['dataset_id']}/rows", version=version, limit=1000)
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


@full_archives
def test_models_predict_as_they_did(old):
    for name, kept in old.models.items():
        recorded = kept["prediction"]
        then = {
            field: recorded[field]
            for field in recorded.keys() & {"clusters", "distances", "labels"}
        }
        model = clustune.Model(kept["file"])
        assert_holds(model.predict(new_rows()).model_dump(), then, f"{name}'s file")
        assert (model.names.get(0) == "Regulars") == (name != "refreshed")
        served = old.api.post(
            f"/clusterings/{kept['clustering']}/predict", json={"rows": new_rows()}
        )
        assert_holds(ok(served), then, name)


@full_archives
@pytest.mark.parametrize("name", ["answered", "paired", "mixed"])
def test_a_session_with_every_kind_of_answer_takes_another(old, name):
    api, session_id = old.api, old.ids[name]
    before = old.answers[f"/sessions/{session_id}"]
    assert api.proposal(session_id)["id"] == before["proposal_id"]
    rate(api, session_id, 2)
    after = api.wait(session_id, "awaiting_feedback")
    assert after["answers"] == before["answers"] + 1
    assert after["best"]["weights"]["height"] == api.proposal(session_id)["weights"]["height"] == 0


@full_archives
def test_a_graph_search_goes_on(old):
    path = f"/sessions/{old.ids['graph']}"
    ok(old.api.post(f"{path}/resume", json={"budget": 10}))
    after, before = old.api.wait(old.ids["graph"]), old.answers[path]
    assert after["evaluations"] == before["evaluations"] + 10
    assert after["best"]["reward"] >= before["best"]["reward"]


@full_archives
def test_deleting_a_dataset_scrubs_the_copies_that_were_made_of_it(old):
    api = old.api
    assert holds(old.settings, RARE_LEVEL)
    with closing(open_database(old.settings)) as store:
        before = copies(store)
        ok(api.delete(f"/datasets/{old.ids['private']}?force=true"), 204)
        assert len(before - copies(store)) == len(["copy", "copy of copy", "orphan"])
    assert not holds(old.settings, RARE_LEVEL)
    for name in ("copy", "copy of copy"):
        rate(api, old.ids[name], 2)
        assert api.wait(old.ids[name], "awaiting_feedback")["answers"] == 2
    ok(api.post(f"/sessions/{old.ids['orphan']}/resume", json={"budget": 10}))
    assert api.wait(old.ids["orphan"])["evaluations"] == 30
