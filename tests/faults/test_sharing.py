"""Sessions that compete for a worker, or are deleted under it."""

from collections import Counter

from tests.calls import ok, refused
from tests.faults.work import Work
from tests.servers import eventually

ENDLESS = {"label": "segment", "budget": 1_000_000}


def fill_both_slots(team, dataset_id):
    team.rig.turn_on("hold-stubbornly")  # Else a filler would give up its slot to a rater.
    fillers = [team.api.start(dataset_id, **ENDLESS) for _ in range(2)]
    eventually(lambda: all(map(team.rig.is_holding, fillers)))
    team.rig.turn_off("hold-stubbornly")
    return fillers


def run_in_one_slot(team, filler, slices):
    """Free one slot, and return the sessions of the next slices."""
    seen = len(team.rig.slices())
    ok(team.api.delete(f"/sessions/{filler}"), 204)
    team.rig.release(filler)
    eventually(lambda: len(team.rig.slices()) >= seen + slices)
    return team.rig.slices()[seen : seen + slices]


def test_a_rater_goes_ahead_of_batch_searches(team):
    api, dataset_id = team.api, team.api.upload()
    rated = api.start_rating(dataset_id)
    proposal = api.proposal(rated)
    filler, _ = fill_both_slots(team, dataset_id)
    for _ in range(3):
        api.start(dataset_id, **ENDLESS)
    ok(api.say(rated, clustering_id=proposal["id"], rating=3), 201)
    assert run_in_one_slot(team, filler, 1) == [rated]


def test_batch_searches_take_turns(team):
    dataset_id = team.api.upload()
    filler, _ = fill_both_slots(team, dataset_id)
    searches = [team.api.start(dataset_id, **ENDLESS) for _ in range(4)]
    assert run_in_one_slot(team, filler, 20) == searches * 5


def test_raters_cannot_starve_batch_searches(team):
    dataset_id = team.api.upload()
    filler, _ = fill_both_slots(team, dataset_id)
    urgent = team.api.start(dataset_id, name="urgent", **ENDLESS)
    searches = [team.api.start(dataset_id, **ENDLESS) for _ in range(2)]
    turns = Counter(run_in_one_slot(team, filler, 30))
    assert turns[urgent] >= 20
    assert min(turns[search] for search in searches) >= 2


def test_deleting_a_running_session_leaves_the_others_alone(team, calm):
    work = Work(team.api).get_under_way(team.rig)
    work.searches, deleted = [], work.searches
    for session_id in deleted:
        ok(team.api.delete(f"/sessions/{session_id}"), 204)
    team.rig.release()
    assert work.finish() == calm
    for session_id in deleted:
        refused(team.api.get(f"/sessions/{session_id}"), 404)
    assert len(team.query("SELECT FROM checkpoints")) == 3


def test_a_dataset_in_use_is_deleted_only_by_force_and_then_wholly(team, calm):
    work = Work(team.api).get_under_way(team.rig)
    path = f"/datasets/{work.dataset_id}"
    assert "in use" in refused(team.api.delete(path), 409)
    ok(team.api.delete(path, params={"force": True}), 204)
    team.rig.release()

    later = Work(team.api)
    assert later.finish() == calm
    ok(team.api.delete(f"/datasets/{later.dataset_id}", params={"force": True}), 204)
    tables = team.query("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    filled = {table for (table,) in tables if team.query(f"SELECT FROM {table}")}
    assert filled <= {"alembic_version", "idempotency_keys"}
