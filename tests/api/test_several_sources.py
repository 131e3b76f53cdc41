"""Reuse of results: from several sources, with their names and orders, and renamed columns."""

import pytest

from tests.api.test_orders import ROWS, Desk, column
from tests.calls import FEATURES, customers, ok, refused

NEXT = customers(150, seed=4)


def cut_by(api, dataset_id, name, k):
    """A session whose result is k bands of one column, each with a name."""
    desk = Desk(api, api.start(dataset_id, k=k, columns=[name], name=name))
    best = desk.session()["best"]
    for cluster in best["clusters"]:
        path = f"/clusterings/{best['id']}/clusters/{cluster['id']}"
        ok(api.patch(path, json={"name": f"{name} {cluster['id']}"}))
    return desk


def predicted(api, desk, rows):
    path = f"/clusterings/{desk.session()['best']['id']}/predict"
    return ok(api.post(path, json={"rows": rows}))["clusters"]


def names(session):
    return {cluster["name"] for cluster in session["best"]["clusters"]}


@pytest.fixture(scope="module")
def purposes(api, dataset_id):
    return [cut_by(api, dataset_id, *each) for each in (("age", 3), ("height", 4), ("spend", 2))]


@pytest.mark.parametrize("meant", range(3))
def test_three_ratings_find_the_purpose_that_is_meant(api, purposes, meant):
    ids = [each.id for each in purposes]
    desk = Desk(api, api.start(api.upload(NEXT), reuse=ids, columns=FEATURES))
    session = desk.session()
    assert [source["source_id"] for source in session["sources"]] == ids
    assert (session["following"], session["k_source"]) == (ids[0], "sources")
    for at, source in enumerate(purposes):
        assert desk.rows().tolist() == predicted(api, source, NEXT)
        desk.say("rating", clustering_id=desk.shown(), rating=5 if at == meant else 1)
    assert desk.best_rows().tolist() == predicted(api, purposes[meant], NEXT)
    assert desk.session()["following"] == ids[meant]
    assert names(desk.session()) == names(purposes[meant].session())
    desk.refresh("rows", customers(9, seed=5))
    assert desk.session()["following"] == ids[meant]
    assert names(desk.session()) == names(purposes[meant].session())


def test_a_result_that_is_rated_down_is_no_longer_followed(api, dataset_id, purposes):
    desk = Desk(api, api.start(dataset_id, reuse=purposes[1].id, columns=FEATURES))
    entry = desk.say("rating", clustering_id=desk.shown(), rating=1)
    assert desk.session()["following"] is None
    desk.undo(entry)
    assert desk.session()["following"] == purposes[1].id


def test_a_label_chooses_among_the_results(api, dataset_id, purposes):
    bands = predicted(api, purposes[1], NEXT)
    rows = [row | {"band": f"band {band}"} for row, band in zip(NEXT, bands, strict=True)]
    wanted = {"label": "band", "k": 4, "columns": FEATURES, "budget": 1}
    session = api.search(api.upload(rows), reuse=[each.id for each in purposes], **wanted)
    assert session["following"] == purposes[1].id
    assert api.assignments(session["best"]["id"]) == bands


def test_a_source_s_results_outlive_its_dataset(api):
    private = api.upload(customers(seed=6))
    ids = [cut_by(api, private, name, 3).id for name in ("age", "height")]
    desk = Desk(api, api.start(api.upload(NEXT), reuse=ids, columns=FEATURES))
    desk.session()
    ok(api.delete(f"/datasets/{private}?force=true"), 204)
    for rating in (1, 5):
        desk.say("rating", clustering_id=desk.shown(), rating=rating)
    assert desk.session()["following"] == ids[1]


def test_orders_come_along_under_a_column_s_new_name(api, dataset_id):
    source, old = Desk(api, api.start_rating(dataset_id, k=3)), sorted(column("age", ROWS))[-25]
    source.say("column", column="height", remark="ignore")
    source.say("sizes", min_share=0.04)
    rule = [{"column": "age", "over": float(old)}]
    source.say("rule", clustering_id=source.shown(), conditions=rule)
    source.say("column", column="spend", remark="matters")
    source.session()
    renamed = {"age": "years", "height": "cm", "spend": "euros"}
    rows = [{renamed.get(name, name): value for name, value in row.items()} for row in NEXT]
    wanted = {"renamed": renamed, "columns": [renamed.get(name, name) for name in FEATURES]}
    desk = Desk(api, api.start(api.upload(rows), reuse=source.id, **wanted))
    assert desk.session()["following"] == source.id
    assert desk.session()["reused"]["columns_dropped"] == []
    orders = {(order["about"], order["column"]) for order in desk.orders()["orders"]}
    assert orders == {
        ("ignore", "cm"),
        ("matters", "euros"),
        ("min_share", None),
        ("cluster", None),
    }
    (kept,) = desk.orders()["kept"]
    for shown in desk.later():
        assert ((desk.rows(shown) == kept) == (column("years", rows) > old)).all()
    desk.edit("release", kept)
    assert desk.orders()["kept"] == []


def test_of_several_sources_only_shared_orders_come_along(api, dataset_id):
    ids = []
    for own in ("age", "spend"):
        source = Desk(api, api.start_rating(dataset_id))
        source.say("column", column="height", remark="ignore")
        source.say("column", column=own, remark="matters")
        ids.append(source.session()["id"])
    desk = Desk(api, api.start_rating(dataset_id, reuse=ids))
    assert [order["text"] for order in desk.orders()["orders"]] == ["Leave height out"]


def test_bad_sources_and_names_are_refused(api, dataset_id, purposes):
    def refusal(status=422, **fields):
        wanted = {"dataset_id": dataset_id, "reuse": purposes[0].id} | fields
        return refused(api.post("/sessions", json=wanted), status)

    assert "nothing" in refusal(404, reuse=[purposes[0].id, "nothing"])
    assert "at most 10" in refusal(reuse=[str(at) for at in range(11)])
    assert "no source clustered by" in refusal(renamed={"years": "age"})
    assert "does not cluster by" in refusal(renamed={"age": "years"})
    assert "only with `reuse`" in refusal(reuse=None, renamed={"age": "height"})
