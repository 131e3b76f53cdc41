"""Orders and pinning, from the click to what the server holds and the screen shows."""

import numpy as np
from playwright.sync_api import expect

from tests.calls import customers
from tests.web.analyst import as_file, csv_rows
from tests.web.test_rating import standing


def shown_rows(analyst, api):
    return np.array(api.assignments(analyst.proposal()))


def locks(analyst):
    return analyst.page.get_by_role("img", name="Locked")


def orders(analyst):
    return analyst.card("Orders in force").get_by_role("listitem")


def test_a_kept_cluster_is_locked_at_once_and_until_it_is_released(analyst, api, rated):
    shown, kept = analyst.proposal(), shown_rows(analyst, api) == 1
    analyst.button("Keep Cluster 1").click()
    expect(locks(analyst)).to_have_count(1)
    expect(orders(analyst)).to_contain_text(["Keep this clusterCluster 1"])
    analyst.page.reload()
    assert analyst.proposal() == shown
    expect(locks(analyst)).to_have_count(1)
    assert analyst.press("1") != shown
    assert ((shown_rows(analyst, api) == 1) == kept).all()
    analyst.turn_to("Result")
    expect(locks(analyst)).to_have_count(1)
    analyst.turn_to("Rate")
    analyst.button("Release Cluster 1").click()
    expect(locks(analyst)).to_have_count(0)
    expect(analyst.card("Orders in force")).to_be_hidden()


def test_merges_and_splits_show_at_once_and_say_what_they_replace(analyst, api, rated):
    before, ages = shown_rows(analyst, api), np.array([row["age"] for row in customers()])
    analyst.button("Merge Cluster 0").click()
    analyst.page.get_by_role("dialog").get_by_role("button", name="Cluster 2").click()
    analyst.sees("Done: Merge Cluster 0 with Cluster 2")
    merged = shown_rows(analyst, api)
    assert (merged == np.where(before == 2, 0, before)).all()

    analyst.button("Split Cluster 0").click()
    analyst.field("Split by").select_option("age")
    analyst.field("At").fill("40")
    analyst.button("Split").click()
    analyst.sees("This replaced an earlier order: Keep the merged cluster (Cluster 0)")
    parts = shown_rows(analyst, api)[merged == 0]
    assert len({*zip(parts, ages[merged == 0] > 40, strict=True)}) == len({*parts}) == 2
    expect(locks(analyst)).to_have_count(2)

    analyst.press("u")
    assert (shown_rows(analyst, api) == merged).all()
    expect(locks(analyst)).to_have_count(1)
    analyst.button("Split Cluster 1").click()
    analyst.field("Parts").fill("3")
    analyst.button("Split").click()
    expect(analyst.card("4 clusters")).to_be_visible()
    orders(analyst).filter(has_text="parts").get_by_role("button").click()
    expect(locks(analyst)).to_have_count(1)


def test_rows_are_set_apart_by_a_rule(analyst, api, rated):
    analyst.click("More orders", "Set rows apart by a rule…", *["Add a condition"] * 2)
    for at, (column, value) in enumerate([("age", "50"), ("channel", "web"), ("channel", "shop")]):
        analyst.field("Column").nth(at).select_option(column)
        analyst.field("Value").nth(at).fill(value)
    analyst.button("Set them apart").click()
    analyst.sees("Done: Set apart the rows with age under 50 and channel web or shop")
    wanted = [row["age"] < 50 and row["channel"] != "phone" for row in customers()]
    (new,) = api.read(f"/sessions/{rated}/orders")["kept"]
    assert ((shown_rows(analyst, api) == new) == wanted).all()


def test_columns_and_sizes_are_ordered_and_a_refusal_says_why(analyst, api, rated):
    analyst.click("spend", "This column matters")
    expect(analyst.button("spend matters")).to_be_visible()
    analyst.click("More orders", "An order on a column…")
    analyst.field("Column").select_option("spend")
    analyst.page.keyboard.press("3")  # Keys mean nothing in a dialog.
    analyst.button("Leave it out").click()
    analyst.sees("This replaced an earlier order: spend matters")
    assert api.read(f"/clusterings/{analyst.proposal()}")["weights"]["spend"] == 0
    analyst.button("Release: Leave spend out").click()
    analyst.sees("Done: Release spend")

    analyst.click("More orders", "Number and size of clusters…")
    analyst.field("Number of clusters").fill("6")
    analyst.field("Smallest cluster (%)").fill("20")
    analyst.button("Apply").click()
    assert "cannot each hold" in analyst.refusal(analyst.page.get_by_role("dialog"))
    analyst.field("Smallest cluster (%)").fill("12.5")
    analyst.button("Apply").click()
    expect(analyst.card("6 clusters")).to_be_visible()
    assert np.unique_counts(shown_rows(analyst, api)).counts.min() >= 15
    assert [answer["kind"] for answer in standing(api, rated)] == ["column"] * 3 + ["sizes"]


def test_a_clustering_is_pinned_from_history_and_its_users_say_so(analyst, api, rated):
    first = analyst.proposal()
    analyst.press("1")
    analyst.press("5")
    analyst.turn_to("History")
    about = analyst.rows("Answers").last.get_by_role("link")
    assert first in about.get_attribute("href")
    analyst.button(f"Pin {about.inner_text()} as the result").click()
    pinned = analyst.rows("Clusterings").filter(has_text="Pinned result")
    expect(pinned).to_contain_text(f"{about.inner_text()} · 3 clusters")

    analyst.turn_to("Assign")
    analyst.choose(as_file(customers()))
    expect(analyst.card("120 rows assigned")).to_contain_text("By the pinned result")
    analyst.turn_to("Data")
    analyst.sees("One file with the pinned result")
    analyst.turn_to("Result")
    analyst.sees("This result is pinned")
    rows = csv_rows(analyst.download("Download", "Rows with their clusters (CSV)"))
    assert [int(row["cluster"]) for row in rows] == api.assignments(first)
    analyst.button("Unpin").click()
    expect(analyst.button("Unpin")).to_be_hidden()

    analyst.open(f"/sessions/{rated}/result?clustering={first}")
    analyst.button("Make this the result").click()
    analyst.sees("This result is pinned")
    analyst.turn_to("Rate")
    analyst.click("Unpin")
    analyst.sees("own best again")
    shown = analyst.proposal()
    analyst.click("More orders", "Make this the result")
    expect(orders(analyst)).to_contain_text(["The result is pinned"])
    assert api.read(f"/sessions/{rated}/orders")["pinned_id"] == shown


def test_history_follows_an_undo(analyst, api, rated):
    analyst.press("5")
    analyst.turn_to("History")
    expect(analyst.card("Clusterings")).to_contain_text("5 ★")
    analyst.button("Undo").click()
    expect(analyst.card("Clusterings")).not_to_contain_text("★")
    best = api.wait(rated, "awaiting_feedback")["best"]["id"]
    analyst.rows("Clusterings").filter(has_text="Best").get_by_role("link").click()
    assert best in analyst.page.url
