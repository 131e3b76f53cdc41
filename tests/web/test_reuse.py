"""Experience carried to newer rows, to a new session and to another server."""

from playwright.sync_api import expect

from tests.calls import customers, ok
from tests.web.analyst import as_file, csv_rows


def test_newer_rows_are_added_and_the_session_is_refreshed(analyst, api, rated):
    analyst.press("5")
    analyst.turn_to("Result")
    analyst.field("Name").fill("Regulars")
    analyst.field("Name").press("Enter")
    analyst.sees("Saved")

    analyst.turn_to("Data")
    analyst.choose(as_file(customers(30, seed=1)))
    analyst.button("Refresh the session").click()
    report = analyst.card("Refresh from version 1 to 2")
    expect(report).to_contain_text("120 → 150")
    expect(report).to_contain_text("Regulars")
    expect(report).to_contain_text(api.read(f"/sessions/{rated}/refreshes")["items"][0]["summary"])
    analyst.link("Before").click()
    analyst.sees("120 rows")
    analyst.link("See the best").click()
    analyst.sees("150 rows")
    analyst.turn_to("Rate")
    analyst.press("3")
    analyst.sees("2 answers")


def test_an_exported_session_is_imported_and_offered_but_never_chosen(analyst, api, rated):
    analyst.press("5")
    analyst.turn_to("Data")
    analyst.field("Name").fill("Spring")
    analyst.button("Rename").click()
    analyst.is_at("Data · Spring")
    exported = analyst.download("Export the session").read_bytes()
    api.delete(f"/sessions/{rated}").raise_for_status()

    analyst.open()
    analyst.choose(as_file(b"{}", "other.json"), "Import a session file")
    analyst.refusal(analyst.page)
    analyst.choose(as_file(exported, "spring.json"), "Import a session file")
    expect(analyst.rows("Imported sessions")).to_contain_text(["Spring"])
    with analyst.page.expect_response("**/imports"):
        analyst.choose(as_file(exported, "again.json"), "Import a session file")
    assert api.read("/imports")["total"] == 1

    analyst.upload(as_file(customers(seed=1)))
    expect(analyst.field("Nothing: start afresh")).to_be_checked()
    analyst.page.get_by_role("radio", name="Spring").check()
    analyst.button("Start").click()
    analyst.proposal()
    analyst.sees("Building on “Spring”")
    analyst.sees("The favourite follows the result of “Spring”.")
    analyst.turn_to("Data")
    expect(analyst.card("Taken over")).to_contain_text("From “Spring”")
    assert api.read(f"/sessions/{analyst.id_in_address}")["reused"]["answers"] == 1


def test_what_is_left_as_it_is_comes_from_the_session_that_is_built_on(analyst, api):
    options = {"metric": "euclidean", "seed": 7, "shapes": {"spend": "rank"}, "matters": ["age"]}
    source = api.search(api.upload(), k=5, name="Spring", min_share=0.02, **options)
    analyst.open(f"/datasets/{source['dataset_id']}")
    analyst.page.get_by_role("radio", name="Spring").check()
    expect(analyst.field("Number of clusters")).to_have_attribute("placeholder", "5, as before")
    analyst.button("Start").click()
    analyst.proposal()
    session = api.read(f"/sessions/{analyst.id_in_address}")
    assert (session["k"], session["options"]) == (5, source["options"])


def test_a_file_added_twice_is_noticed_and_versions_are_restored_and_deleted(analyst, api, rated):
    analyst.turn_to("Data")
    for count in (2, 3):
        analyst.choose(as_file(customers(30, seed=1)))
        expect(analyst.rows("Versions")).to_have_count(count)
    analyst.sees("which the table already had")
    analyst.click("Actions on version 2", "Restore as the latest version")
    analyst.sees("The table has a version 4, with 150 rows")
    assert len(csv_rows(analyst.download("Actions on version 3", "Download (CSV)"))) == 180
    analyst.click("Actions on version 3", "Delete…", "Delete")
    expect(analyst.rows("Versions").locator("th")).to_contain_text(["4", "2", "1"])
    expect(analyst.rows("Versions")).to_have_count(3)


def test_a_refreshed_search_says_that_its_result_was_carried_over(analyst, api):
    session = api.search(api.upload())
    ok(api.post(f"/datasets/{session['dataset_id']}/rows", json={"rows": customers(9, 1)}), 201)
    ok(api.post(f"/sessions/{session['id']}/refresh"), 201)
    analyst.open(f"/sessions/{session['id']}/search")
    analyst.sees("carried over from version 1")
    expect(analyst.card("Progress")).not_to_contain_text("1 of 1")
