"""Naming, browsing, downloading and assigning."""

import json

from playwright.sync_api import expect

from tests.calls import customers, ok
from tests.web.analyst import as_file, csv_rows


def test_clusters_are_named_browsed_and_downloaded(analyst, api):
    session = api.search(api.upload())
    best = session["best"]
    analyst.open(f"/sessions/{session['id']}")
    expect(analyst.page.locator(".scatter .cloud")).to_have_count(3)
    strongest = next(iter(api.read(f"/clusterings/{best['id']}/influence")["columns"]))
    expect(analyst.card("Influence").locator("li").first).to_contain_text(strongest)

    analyst.button("Cluster 1").click()
    expect(analyst.field("Name")).to_have_value("Cluster 1")
    analyst.field("Name").fill("Regulars")
    analyst.field("Note").fill("Write to them in May")
    analyst.button("Save").click()
    analyst.sees("Saved")
    analyst.field("Order of rows").select_option("table")
    members = [row + 1 for row, own in enumerate(api.assignments(best["id"])) if own == 1]
    numbers = analyst.rows("Rows of the cluster").locator("th")
    expect(numbers).to_have_text([str(row) for row in members[:15]])
    analyst.button("Next").click()
    expect(numbers).to_have_text([str(row) for row in members[15:30]])
    analyst.page.reload()
    expect(numbers).to_have_text([str(row) for row in members[15:30]])
    expect(analyst.field("Name")).to_have_value("Regulars")
    expect(analyst.field("Note")).to_have_value("Write to them in May")

    rows = csv_rows(analyst.download("Download", "Rows with their clusters (CSV)"))
    assert [at + 1 for at, row in enumerate(rows) if row["cluster_name"] == "Regulars"] == members
    profiles = analyst.download("Download", "Cluster profiles (Excel)")
    assert profiles.read_bytes().startswith(b"PK")
    model = json.loads(analyst.download("Download", "Model (JSON)").read_text())
    assert model == api.read(f"/clusterings/{best['id']}/model")


def test_a_new_file_is_assigned(analyst, api):
    session = api.search(api.upload())
    analyst.open(f"/sessions/{session['id']}/assign")
    analyst.choose(as_file([{"other": 1}, {"other": 2}]))
    assert "spend" in analyst.refusal(analyst.page.locator(".upload"))

    rows = customers(30, seed=1)
    rows[4] |= {"spend": 1e6, "visits": 1e6, "channel": "drone"}
    rows[10:20] = [row | {"spend": None} for row in rows[10:20]]
    expected = ok(api.post(f"/clusterings/{session['best']['id']}/predict", json={"rows": rows}))
    analyst.choose(as_file(rows))
    analyst.sees("30 rows assigned")
    analyst.sees("1 row with a new value in “channel”, placed by the other columns: 5")
    analyst.sees("far from every cluster")
    analyst.sees("'spend' is blank in 33% of the new rows")
    analyst.sees("10 rows with a blank in “spend”: 11; 12")
    counts = [str(expected["clusters"].count(cluster)) for cluster in range(3)]
    expect(analyst.rows("New rows by cluster").locator("td:nth-child(2)")).to_have_text(counts)
    saved = csv_rows(analyst.download("Download", "CSV"))
    assert [int(row["cluster"]) for row in saved] == expected["clusters"]
    analyst.page.reload()
    expect(analyst.rows("New rows by cluster").locator("td:nth-child(2)")).to_have_text(counts)
    expect(analyst.card("30 rows assigned")).to_contain_text("By the session’s best clustering")


def test_columns_rows_and_stability_are_explained(analyst, api):
    session = api.search(api.upload(), columns=["spend", "visits"])
    path = f"/clusterings/{session['best']['id']}"
    analyst.open(f"/sessions/{session['id']}")
    expect(analyst.rows("Every column")).to_contain_text(["Share", "age", "segment"])
    analyst.field("Figure").select_option("total")
    ages = analyst.rows("Every column").filter(has_text="age")
    expect(ages).to_contain_text("not used")
    expect(ages).to_contain_text(f"{sum(row['age'] for row in customers()):,}")
    trust = [f"{each['jaccard']:.2f}" for each in api.read(f"{path}/stability")["clusters"]]
    expect(analyst.card("Stability").locator("li")).to_contain_text(trust)
    row = api.read(f"{path}/clusters/0/rows", order="distance")["rows"][0]["row"]
    analyst.button(f"Why is row {row + 1} here?").click()
    analyst.sees(api.read(f"{path}/rows/{row}")["summary"])
    expect(analyst.rows("Reasons")).to_have_count(2)
