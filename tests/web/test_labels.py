"""Searches by label, and the checks on them."""

import re

from playwright.sync_api import expect

from tests.calls import customers, ok
from tests.web.analyst import as_file


def test_a_search_is_watched_paused_and_resumed(analyst, api):
    session_id = api.start(api.upload(customers(600)), label="channel", budget=1_000_000)
    analyst.open(f"/sessions/{session_id}")
    expect(analyst.page.get_by_role("img", name=re.compile("Reward curve: from"))).to_be_visible()
    analyst.button("Pause").click()
    analyst.sees("Paused")
    analyst.page.reload()
    tried = f"{api.wait(session_id, 'paused')['evaluations']:,} of 1,000,000"
    analyst.sees(tried)

    analyst.button("Resume").click()
    expect(analyst.card("Progress")).not_to_contain_text(tried)
    analyst.button("Pause").click()
    analyst.sees("Paused")
    analyst.link("Clustune").click()
    expect(analyst.rows("Sessions")).to_contain_text(["Paused"])
    analyst.button("Resume").click()
    expect(analyst.card("Progress")).to_contain_text("Searching")


def test_a_label_leads_to_a_result_a_verdict_and_an_evaluation(analyst, api):
    rows = [row | {"tier": row["segment"].upper()} for row in customers()]
    analyst.upload(as_file(rows))
    analyst.choose_label("segment")
    analyst.field("Kind of age").select_option("category")
    analyst.page.get_by_text("Advanced options").click()
    analyst.field("Clusterings to try").fill("40")
    analyst.button("Start").click()
    analyst.is_at("Result")
    path = f"/sessions/{analyst.id_in_address}"
    (warning,) = [note for note in api.read(path)["notes"] if "'tier'" in note]
    analyst.sees(warning.replace("`", ""))
    expect(analyst.page.get_by_role("columnheader", name="segment the label")).to_be_visible()

    analyst.link("Check it on held-out rows").click()
    analyst.sees("Gain on held-out rows")
    verdict = api.read(f"{path}/verdict")["result"]["summary"]
    analyst.sees(verdict)

    analyst.field("Hill climbing").check()
    analyst.field("Folds").fill("2")
    analyst.field("Tries for each search").fill("10")
    with analyst.page.expect_request("**/evaluations") as asked:
        analyst.button("Run the comparison").click()
    assert asked.value.post_data_json["kinds"] == {"age": "category"}
    expect(analyst.card("1 × 2 folds")).to_contain_text("Finished")
    analyst.page.reload()
    contenders = ["Equal weights", "Adaptive", "Hill climbing"]
    expect(analyst.rows("Scores on held-out rows")).to_contain_text(contenders)
    analyst.turn_to("Result")
    analyst.sees(verdict)


def test_an_outcome_starts_from_the_advised_k_and_shows_each_segments_rate(analyst, api):
    rows = [row | {"left": "yes" if row["age"] > 62 else "no"} for row in customers(300)]
    dataset_id = api.upload(rows)
    counts = ok(api.post(f"/datasets/{dataset_id}/segment-counts", json={"label": "left"}))
    analyst.open(f"/datasets/{dataset_id}")
    analyst.choose_label("left")
    analyst.sees("Held-out AUC")
    last = counts["scores"][-1]
    analyst.page.get_by_role("button", name=f"{last['k']} clusters: {last['score']:.2f}").click()
    expect(analyst.field("Number of clusters")).to_have_value(str(last["k"]))
    analyst.field("Number of clusters").clear()
    with analyst.page.expect_request("**/sessions") as asked:
        analyst.button("Start").click()
    assert asked.value.post_data_json["k"] == counts["recommended"]

    analyst.is_at("Result")
    best = api.read(f"/sessions/{analyst.id_in_address}/best")
    top = max(best["outcome"]["clusters"], key=lambda segment: segment["value"])
    low, high = top["interval"]
    first = analyst.card("How often “left” is yes").locator("tbody tr").first
    expect(first).to_contain_text(f"{top['value']:.1%}{low:.1%} to {high:.1%}× {top['lift']:.2f}")
    analyst.turn_to("Assign")
    analyst.choose(as_file(rows))
    placed = ok(api.post(f"/clusterings/{best['id']}/predict", json={"rows": rows}))
    analyst.sees(f"{placed['probabilities'][str(top['id'])]['yes']:.1%} yes")


def test_a_label_is_read_as_a_number_and_checked_by_r2(analyst, api):
    rows = [row | {"stars": 1 + row["age"] // 20} for row in customers()]
    analyst.upload(as_file(rows))
    analyst.choose_label("stars")
    analyst.field("Read the label as").select_option("A number")
    analyst.sees("Held-out R²")
    analyst.page.get_by_text("Advanced options").click()
    analyst.field("Clusterings to try").fill("20")
    analyst.button("Start").click()
    mean = sum(row["stars"] for row in rows) / len(rows)
    expect(analyst.card("Mean “stars”")).to_contain_text(f"All rows: {mean:.3g}")
    analyst.link("Check it on held-out rows").click()
    analyst.sees("R² on held-out rows")
    analyst.field("Folds").fill("2")
    analyst.field("Tries for each search").fill("5")
    analyst.button("Run the comparison").click()
    expect(analyst.card("1 × 2 folds")).to_contain_text("R²")
    analyst.turn_to("Assign")
    analyst.choose(as_file(rows))
    analyst.sees("Expected “stars”")
