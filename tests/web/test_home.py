"""Finding earlier work, and uploading."""

from playwright.sync_api import expect

from tests.calls import customers, ok
from tests.web.analyst import as_file
from tests.web.test_answers import lose_next_reply


def test_sessions_are_searched_and_sorted_and_a_delete_says_what_goes(analyst, api):
    dataset_id = api.upload()
    for name in ["North 10", "South", "North 9", *["Trial"] * 9]:
        session = api.search(dataset_id, name=name, budget=1)
    ok(api.say(session["id"], clustering_id=session["best"]["id"], rating=3), 201)
    analyst.open()
    titles = analyst.rows("Sessions").locator("th a")
    expect(titles.first).to_have_text("Trial (9)")
    analyst.field("Search the sessions").fill("north")
    analyst.field("Order of the sessions").select_option("Oldest first")
    analyst.page.reload()
    expect(titles).to_have_text(["North 10", "North 9"])
    analyst.field("Order of the sessions").select_option("By name")
    expect(titles).to_have_text(["North 9", "North 10"])
    analyst.button("Delete the table “customers”").click()
    analyst.sees("12 sessions and 1 answer go with it")


def test_an_upload_is_cancelled_and_a_retry_makes_one_table(analyst, api, tmp_path):
    file = tmp_path / "customers.csv"
    file.write_bytes(as_file(customers())["buffer"])
    analyst.open()
    held = []
    analyst.page.route("**/datasets", lambda route: held.append(route), times=1)
    analyst.choose(file)
    analyst.button("Cancel").click()
    expect(analyst.page.get_by_role("progressbar")).to_have_count(0)
    assert api.read("/datasets")["total"] == 0

    def lose_the_reply(route):
        # Chromium doesn't show Playwright a file from the disk, so this sends it in its place.
        key = {"Idempotency-Key": route.request.headers["idempotency-key"]}
        sent = {"files": {"file": (file.name, file.read_bytes())}, "data": {"options": "{}"}}
        ok(api.post("/datasets", headers=key, **sent), 201)
        route.abort()

    analyst.page.route("**/datasets", lose_the_reply, times=1)
    analyst.choose(file)
    analyst.sees("cannot be reached")
    analyst.choose(file)
    analyst.is_at("Set-up")

    lose_next_reply(analyst, "**/sessions")
    analyst.button("Start").click()
    analyst.sees("cannot be reached")
    analyst.button("Start").click()
    analyst.proposal()
    assert [api.read(path)["total"] for path in ("/datasets", "/sessions")] == [1, 1]


def test_it_says_while_the_server_compiles(analyst):
    analyst.page.route("**/readyz", lambda route: route.fulfill(json={"compiled": False}))
    analyst.open()
    word = analyst.page.get_by_text("The server is compiling")
    expect(word).to_be_visible()
    analyst.page.unroute("**/readyz")
    expect(word).to_be_hidden()
