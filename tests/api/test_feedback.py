from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.calls import FEATURES, ok, refused


@pytest.fixture(scope="module")
def untouched(api, dataset_id):
    """A session that waits for its first answer, and its proposal's id."""
    session_id = api.start_rating(dataset_id)
    return session_id, api.proposal(session_id)["id"]


def test_a_proposal_stands_until_it_is_answered(api, dataset_id):
    session_id = api.start_rating(dataset_id)
    first = api.proposal(session_id)
    assert api.wait(session_id, "awaiting_feedback")["proposal_id"] == first["id"]
    assert ok(api.post(f"/sessions/{session_id}/pause"))["status"] == "paused"
    assert ok(api.post(f"/sessions/{session_id}/resume"))["status"] == "awaiting_feedback"
    assert api.proposal(session_id) == first

    ok(api.say(session_id, clustering_id=first["id"], rating=2), 201)
    second = api.proposal(session_id)
    assert api.assignments(second["id"]) != api.assignments(first["id"])
    session = api.wait(session_id, "awaiting_feedback")
    assert session["answers"] == 1
    assert 0 <= session["outlook"]["settled"] <= 1
    assert second["comparison"]["against"] == session["best"]["id"]
    listed = {each["id"] for each in api.read(f"/sessions/{session_id}/clusterings")["items"]}
    assert {first["id"], second["id"], session["best"]["id"]} <= listed


def test_a_search_by_label_proposes_nothing(api, dataset_id):
    ok(api.get(f"/sessions/{api.search(dataset_id)['id']}/proposal?wait=5"), 204)


def test_every_kind_is_logged_and_can_be_undone(api, dataset_id):
    session_id = api.start_rating(dataset_id, proposals="pairs")
    proposal = api.proposal(session_id)
    shown, rival = proposal["id"], proposal["rival"]["id"]
    one, other = (cluster["id"] for cluster in proposal["clusters"][:2])
    about = {"kind": "cluster", "clustering_id": shown, "cluster": one}
    answers = [
        {"kind": "rating", "clustering_id": shown, "rating": 4},
        {"kind": "preference", "better": rival, "worse": shown, "tie": True},
        about | {"remark": "split"},
        about | {"remark": "merge", "other": other},
        {"kind": "column", "column": "spend", "remark": "matters"},
        {"kind": "rows", "first": 0, "second": 119, "together": False},
        {"kind": "skip", "clustering_id": rival},
    ]
    given = [ok(api.say(session_id, **answer, analyst="first"), 201) for answer in answers]
    assert api.wait(session_id, "awaiting_feedback")["answers"] == len(answers)
    for answer, entry in zip(answers, given, strict=True):
        assert answer.items() <= entry["answer"].items()
        assert entry["analyst"] == "first"

    path = f"/sessions/{session_id}/feedback"
    undone = ok(api.delete(f"{path}/{given[1]['id']}"))
    assert undone["undone_at"]
    assert ok(api.delete(f"{path}/{given[1]['id']}")) == undone
    assert api.read(path)["items"] == [given[0], undone, *given[2:]]
    assert api.wait(session_id, "awaiting_feedback")["answers"] == len(answers) - 1


def test_a_column_is_left_out_until_that_is_undone(api, dataset_id):
    session_id = api.start_rating(dataset_id, columns=FEATURES[:2])
    entry = ok(api.say(session_id, kind="column", column="spend", remark="ignore"), 201)
    assert api.read(f"/sessions/{session_id}/best", wait=100)["weights"]["spend"] == 0
    last = api.say(session_id, kind="column", column="visits", remark="ignore")
    assert "every column" in refused(last, 409)
    ok(api.delete(f"/sessions/{session_id}/feedback/{entry['id']}"))
    ok(api.say(session_id, kind="column", column="visits", remark="ignore"), 201)
    assert api.read(f"/sessions/{session_id}/best", wait=100)["weights"]["spend"] == 1


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"clustering_id": "SHOWN", "rating": 7}, "`rating`"),
        ({"clustering_id": "SHOWN", "rating": True}, "`rating`"),
        ({"clustering_id": "nothing", "rating": 3}, "does not exist"),
        ({"clustering_id": "FOREIGN", "rating": 3}, "another session"),
        ({"kind": "praise"}, "`kind` is rating"),
        ({"kind": "preference", "better": "SHOWN", "worse": "SHOWN"}, "the same"),
        ({"kind": "cluster", "clustering_id": "SHOWN", "cluster": 9, "remark": "keep"}, "ids are"),
        ({"kind": "cluster", "clustering_id": "SHOWN", "cluster": 0, "remark": "merge"}, "`other`"),
        ({"kind": "column", "column": "segment", "remark": "matters"}, "'segment'"),
        ({"kind": "rows", "first": 0, "second": 120, "together": True}, "0 to 119"),
    ],
)
def test_bad_feedback_is_refused_and_stores_nothing(api, dataset_id, untouched, answer, cause):
    session_id, shown = untouched
    ids = {"SHOWN": shown}
    if "FOREIGN" in answer.values():
        ids["FOREIGN"] = api.search(dataset_id)["best"]["id"]
    said = {field: ids.get(value, value) for field, value in answer.items()}
    assert cause in refused(api.say(session_id, **said), 422)
    assert api.read(f"/sessions/{session_id}/feedback")["total"] == 0
    assert api.read(f"/sessions/{session_id}")["proposal_id"] == shown


def test_analysts_who_answer_at_once_are_all_heard(api, dataset_id):
    session_id = api.start_rating(dataset_id)
    shown = api.proposal(session_id)["id"]

    def rate(analyst):
        return ok(api.say(session_id, clustering_id=shown, rating=3, analyst=analyst), 201)["id"]

    with ThreadPoolExecutor(6) as pool:
        given = set(pool.map(rate, "abcdefghijkl"))
    assert {entry["id"] for entry in api.read(f"/sessions/{session_id}/feedback")["items"]} == given
    assert api.assignments(api.proposal(session_id)["id"]) != api.assignments(shown)


def test_a_session_with_a_label_takes_feedback_too(api, dataset_id):
    session_id = api.search(dataset_id)["id"]
    ok(api.say(session_id, kind="column", column="spend", remark="ignore"), 201)
    assert api.read(f"/sessions/{session_id}/best", wait=100)["weights"]["spend"] == 0
