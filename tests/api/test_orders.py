"""Orders and pinned results through HTTP: what lasts across storage, refresh and reuse."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.calls import FEATURES, Api, customers, ok, refused
from tests.servers import server_thread

ROWS = customers()


def column(name, rows=ROWS):
    return np.array([row[name] for row in rows])


class Desk:
    """A session, with its orders and its rows at hand."""

    def __init__(self, api, session_id):
        self.api, self.id, self.path = api, session_id, f"/sessions/{session_id}"

    def session(self):
        return self.api.read(self.path, wait=170)

    def shown(self):
        """The proposal or, where a search by label has none, its best."""
        session = self.session()
        return session["proposal_id"] or session["best"]["id"]

    def rows(self, clustering_id=None):
        return np.array(self.api.assignments(clustering_id or self.shown()))

    def best_rows(self):
        return self.rows(self.api.read(f"{self.path}/best", wait=170)["id"])

    def say(self, kind, **fields):
        return ok(self.api.say(self.id, kind=kind, **fields), 201)

    def edit(self, remark, cluster, **fields):
        about = {"clustering_id": self.shown(), "cluster": cluster}
        return self.say("cluster", remark=remark, **about, **fields)

    def later(self, stars=(2, 4, 1)):
        """The ids of each further proposal, and then of the best."""
        for rating in stars:
            self.say("rating", clustering_id=self.shown(), rating=rating)
            yield self.shown()
        yield self.session()["best"]["id"]

    def undo(self, entry):
        return ok(self.api.delete(f"{self.path}/feedback/{entry['id']}"))

    def orders(self):
        return self.api.read(f"{self.path}/orders")

    def pin(self, clustering_id):
        return self.api.put(f"{self.path}/result", json={"clustering_id": clustering_id})

    def refresh(self, how, rows):
        dataset_id = self.session()["dataset_id"]
        ok(self.api.post(f"/datasets/{dataset_id}/{how}", json={"rows": rows}), 201)
        return ok(self.api.post(f"{self.path}/refresh"), 201)


@pytest.fixture
def rated(api):
    return Desk(api, api.start_rating(api.upload(), k=4))


@pytest.fixture
def labelled(api):
    return Desk(api, api.search(api.upload(), k=4)["id"])


@pytest.fixture(params=["rated", "labelled"])
def desk(request, api):
    return request.getfixturevalue(request.param)


def test_a_merge_is_the_next_proposal_and_lasts(desk):
    before = desk.rows()
    desk.edit("merge", 1, other=3)
    merged = np.where(before == 3, 1, before)
    assert (desk.rows(desk.api.proposal(desk.id)["id"]) == merged).all()
    assert (desk.session()["k"], desk.orders()["kept"]) == (3, [1])
    for later in desk.later():
        assert ((desk.rows(later) == 1) == (merged == 1)).all()
    predicted = ok(desk.api.post(f"/clusterings/{later}/predict", json={"rows": ROWS}))
    assert predicted["clusters"] == desk.rows(later).tolist()


@pytest.mark.parametrize("how", [{}, {"by": ["age", "height"], "into": 3}])
def test_a_split_moves_no_other_row_and_its_parts_stay_apart(desk, how):
    before = desk.rows()
    inside = before == 0
    desk.edit("split", 0, **how)
    after = desk.rows(desk.api.proposal(desk.id)["id"])
    assert (after[~inside] == before[~inside]).all()
    assert sorted({*after[inside]}) == sorted(desk.orders()["apart"])
    assert len({*after[inside]}) == how.get("into", 2)
    for later in desk.later():
        assert (desk.rows(later)[inside] == after[inside]).all()


def test_a_kept_cluster_outlasts_poor_ratings_until_it_is_released(rated):
    kept = rated.rows() == 2
    rated.edit("keep", 2)
    for later in rated.later([1, 2, 1]):
        assert ((rated.rows(later) == 2) == kept).all()
    assert [order["clusters"] for order in rated.edit("release", 2)["replaced"]] == [[2]]
    assert any(((rated.rows(later) == 2) != kept).any() for later in rated.later([1, 1, 1]))


def test_a_column_that_matters_moves_rows(desk):
    desk.say("column", column="height", remark="matters")
    rng = np.random.default_rng(0)
    for later in desk.later():
        heights = np.concatenate([rng.permutation(column("height")) for _ in range(20)])
        rows = [row | {"height": height} for row, height in zip(ROWS * 20, heights, strict=True)]
        placed = ok(desk.api.post(f"/clusterings/{later}/predict", json={"rows": rows}))
        assert (placed["clusters"] != np.tile(desk.rows(later), 20)).mean() >= 0.05


@pytest.mark.parametrize("label", [None, "segment"])
def test_no_cluster_is_under_the_least_share(api, label):
    rows = [row | {"spend": 1e6} if at < 2 else row for at, row in enumerate(ROWS)]
    options = {"k": 4, "min_share": 0.2, "label": label, "budget": 200}
    desk = Desk(api, api.start_rating(api.upload(rows), **options))
    for each in [desk.shown(), *desk.later()]:
        assert np.unique_counts(desk.rows(each)).counts.min() >= 24
    assert "cannot each hold" in refused(api.say(desk.id, kind="sizes", k=6), 409)
    assert desk.session()["answers"] == 3


def test_a_pinned_result_outlasts_answers_and_a_resume(api, desk):
    first = desk.shown()
    assert ok(desk.pin(first))["pinned"]
    desk.say("sizes", k=2)
    ok(api.post(f"{desk.path}/resume", json={"budget": 30}))
    assert list(desk.later([5]))[-1] == first == desk.orders()["pinned_id"]
    assert api.read(f"{desk.path}/best")["id"] == first
    unpinned = ok(api.delete(f"{desk.path}/result"))
    assert (unpinned["pinned"], len(unpinned["best"]["clusters"])) == (False, 2)


def test_only_a_sessions_own_clustering_can_be_pinned(rated, labelled):
    assert "another session" in refused(rated.pin(labelled.shown()), 422)
    assert "does not exist" in refused(rated.pin("nothing"), 422)


def pinned_against_the_answers(desk):
    """The rows of a pinned clustering that is not what the search would choose."""
    desk.edit("merge", 0, other=1)
    ok(desk.pin(chosen := desk.shown()))
    desk.edit("release", 0)
    desk.say("sizes", k=5)
    list(desk.later([5, 5]))
    return desk.rows(chosen)


def test_a_refresh_follows_the_pinned_result(api, desk):
    pinned, old = pinned_against_the_answers(desk), desk.session()["best"]["id"]
    report = desk.refresh("rows", customers(12, seed=1))
    assert report["before_id"] == old
    assert any("pinned" in note for note in report["notes"])
    assert desk.session()["pinned"]
    assert (desk.best_rows()[:120] == pinned).mean() > 0.9
    assert "version 1" in refused(desk.pin(old), 409)
    ok(api.delete(f"{desk.path}/result"))
    assert len({*desk.best_rows()}) == 5


@pytest.mark.parametrize("through_a_file", [False, True])
def test_reuse_and_export_take_the_pinned_result(api, through_a_file):
    # A file leaves out any cluster of under five rows.
    rated = Desk(api, api.start_rating(api.upload(), k=4, min_share=0.05))
    pinned, source = pinned_against_the_answers(rated), rated.id
    dataset_id = rated.session()["dataset_id"]
    (offer,) = [
        each
        for each in api.read(f"/datasets/{dataset_id}/reusable", limit=1000)["items"]
        if each["id"] == source
    ]
    assert any("pinned" in reason for reason in offer["reasons"])
    if through_a_file:
        source = ok(api.post("/imports", json=api.read(f"{rated.path}/export")), 201)["id"]
    again = Desk(api, api.start(dataset_id, reuse=source, columns=FEATURES))
    assert again.session()["k"] == offer["k"] == 3
    assert {*again.best_rows()} == {*pinned}
    # A file's centres are blurred.
    assert (again.best_rows() == pinned).mean() >= (0.9 if through_a_file else 1)
    assert (again.rows() == again.best_rows()).all()


def test_orders_hold_after_a_restart(settings):
    with server_thread(settings) as server, Api(server.url) as api:
        desk = Desk(api, api.start_rating(api.upload(), k=4, min_share=0.02))
        desk.say("column", column="height", remark="ignore")
        desk.edit("merge", 0, other=1)
        merged, orders = desk.rows() == 0, desk.orders()
    with server_thread(settings) as server, Api(server.url) as desk.api:
        assert desk.orders() == orders
        for later in desk.later():
            assert ((desk.rows(later) == 0) == merged).all()
            assert desk.api.read(f"/clusterings/{later}")["weights"]["height"] == 0


@pytest.mark.parametrize("how", ["rows", "versions"])
def test_orders_hold_on_a_refreshed_table(desk, how):
    desk.say("column", column="height", remark="ignore")
    desk.say("rule", clustering_id=desk.shown(), conditions=[{"column": "age", "over": 65}])
    before, newer = desk.orders(), customers(90, seed=1)
    (held,) = before["kept"]
    report = desk.refresh(how, newer)
    assert desk.orders() == before
    old = column("age", ROWS + newer if how == "rows" else newer) > 65
    for later in [report["after_id"], *desk.later()]:
        assert ((desk.rows(later) == held) == old).all()
        assert desk.api.read(f"/clusterings/{later}")["weights"]["height"] == 0


def test_a_kept_cluster_keeps_its_rows_when_more_are_appended(desk):
    kept = desk.rows() == 1
    desk.edit("keep", 1)
    report = desk.refresh("rows", customers(90, seed=1))
    for later in [report["after_id"], *desk.later()]:
        assert ((desk.rows(later)[:120] == 1) == kept).all()


def test_an_order_that_a_new_table_cannot_meet_is_named(rated):
    rated.say("rule", clustering_id=rated.shown(), conditions=[{"column": "age", "over": 65}])
    report = rated.refresh("versions", [row for row in ROWS if row["age"] < 60])
    assert (rated.orders()["kept"], len(rated.orders()["unmet"])) == ([], 1)
    assert any("no longer in force" in note for note in report["notes"])


def test_a_verdict_does_without_a_column_that_is_left_out(api):
    dataset_id, gains = api.upload(), []
    for left_out in ("height", "spend"):
        desk = Desk(api, api.search(dataset_id, columns=["spend", "age", "height"])["id"])
        desk.say("column", column=left_out, remark="ignore")
        assert desk.session()["best"]["weights"][left_out] == 0
        assert api.post(f"{desk.path}/verdict").is_success
        gains.append(api.read(f"{desk.path}/verdict", wait=170)["result"]["held_out_gain"])
    assert gains[0] > 0.5 > 0.2 > gains[1], "only `spend` tells the segments apart"


def test_undoing_a_labelled_sessions_only_answer_leaves_no_outlook(labelled):
    before = labelled.session()
    entry = labelled.say("rating", clustering_id=before["best"]["id"], rating=2)
    assert labelled.session()["outlook"]
    labelled.undo(entry)
    after = labelled.session()
    assert (after["outlook"], after["status"], after["answers"]) == (None, "finished", 0)
    assert (labelled.best_rows() == labelled.rows(before["best"]["id"])).all()


@pytest.mark.parametrize("label", [None, "segment"])
def test_reuse_takes_k_the_ids_and_the_options_of_its_source(api, dataset_id, label):
    options = {"k": 5, "metric": "euclidean", "seed": 7, "shapes": {"spend": "rank"}}
    taught = {"label": label, "columns": FEATURES, "budget": 60 if label else None}
    source = Desk(api, api.start(dataset_id, **options, **taught))
    if not label:
        list(source.later([2, 5]))
    wanted = source.best_rows()
    again = Desk(api, api.start(dataset_id, reuse=source.id, **taught | {"budget": label and 1}))
    assert (again.session()["k"], again.session()["options"]) == (5, source.session()["options"])
    assert (again.best_rows() == wanted).mean() > 0.95


def test_an_identifier_is_refused_as_the_label(api):
    dataset_id = api.upload([row | {"id": f"C{at:04}"} for at, row in enumerate(customers(300))])
    asked = api.post("/sessions", json={"dataset_id": dataset_id, "label": "id"})
    assert "names single rows" in refused(asked, 422)


def test_a_retried_order_takes_effect_once(api, rated):
    split = {"kind": "cluster", "clustering_id": rated.shown(), "cluster": 0, "remark": "split"}
    headers = {"Idempotency-Key": rated.id}

    def send(body):
        return api.post(f"{rated.path}/feedback", json=body, headers=headers)

    with ThreadPoolExecutor() as pool:
        replies = [ok(reply, 201) for reply in pool.map(send, [split] * 3)]
    assert replies == [ok(send(split), 201)] * 3
    assert (rated.session()["answers"], rated.session()["k"]) == (1, 5)
    refused(send(split | {"cluster": 1}), 422)


def test_two_orders_at_once_both_hold(api, rated):
    shown, before = rated.shown(), rated.rows()

    def keep(cluster):
        return rated.say("cluster", clustering_id=shown, cluster=cluster, remark="keep")

    with ThreadPoolExecutor() as pool:
        assert [entry["replaced"] for entry in pool.map(keep, [0, 2])] == [[], []]
    assert sorted(rated.orders()["kept"]) == [0, 2]
    for later in rated.later([1]):
        assert all(((rated.rows(later) == each) == (before == each)).all() for each in (0, 2))


def test_of_two_orders_at_once_that_cannot_both_hold_one_is_refused(api, rated):
    rated.shown()
    with ThreadPoolExecutor() as pool:
        sent = [{"k": 8}, {"min_share": 0.2}]
        replies = list(pool.map(lambda sizes: api.say(rated.id, kind="sizes", **sizes), sent))
    assert sorted(reply.status_code for reply in replies) == [201, 409]
    assert (len(rated.orders()["orders"]), rated.orders()["unmet"]) == (1, [])
