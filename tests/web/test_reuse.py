"""Experience carried to newer rows, to a new session and to another server."""

from playwright.sync_api import expect

from tests.calls import customers
from tests.web.analyst import as_file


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

    analyst.upload(as_file(customers(seed=1)))
    expect(analyst.field("Nothing: start afresh")).to_be_checked()
    analyst.page.get_by_role("radio", name="Spring").check()
    analyst.button("Start").click()
    analyst.proposal()
    analyst.sees("Building on “Spring”")
    analyst.turn_to("Data")
    expect(analyst.card("Taken over")).to_contain_text("From “Spring”")
    assert api.read(f"/sessions/{analyst.id_in_address}")["reused"]["answers"] == 1
