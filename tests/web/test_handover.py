"""The report, the rules, SQL, and a colleague's copy."""

from playwright.sync_api import expect

from tests.calls import customers, ok
from tests.web.analyst import as_file


def test_a_result_is_handed_over(analyst, api):
    session = api.search(api.upload(), name="Été")
    analyst.open(f"/sessions/{session['id']}")
    report = analyst.download("Download", "Report (HTML)")
    assert "3 segments of the 120 rows" in report.read_text()
    analyst.field("Most rules").fill("3")
    analyst.button("Find rules").click()
    expect(analyst.rows("Rules")).to_have_count(3)
    analyst.field("Assign rows").select_option("rules")
    with analyst.page.expect_download() as offered:
        analyst.button("Download SQL").click()
    assert offered.value.suggested_filename == "Été-rules-duckdb.sql"
    assert offered.value.path().read_text().count("THEN") == 2
    analyst.button("Adopt the rules").click()
    analyst.sees("These rules are the clustering itself.")


def test_an_import_is_copied_on_the_same_rows(analyst, api):
    session = api.search(api.upload())
    ok(api.patch(f"/clusterings/{session['best']['id']}/clusters/1", json={"name": "Regulars"}))
    ok(api.post("/imports", content=api.get(f"/sessions/{session['id']}/export").content), 201)
    ok(api.delete(f"/sessions/{session['id']}"), 204)
    analyst.open()
    analyst.upload(as_file(customers()))
    analyst.button("Same rows? Copy it exactly").click()
    expect(analyst.button("Regulars")).to_be_visible()
