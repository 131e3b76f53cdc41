"""From a file to a session."""

from playwright.sync_api import expect

from tests.calls import customers
from tests.web.analyst import as_file

DRAGGED = """(text) => {
    const dragged = new DataTransfer();
    dragged.items.add(new File([text], "dropped.csv"));
    return dragged;
}"""


def test_two_clicks_lead_from_the_demo_to_a_proposal(analyst):
    analyst.open()
    analyst.button("Try the demo").click()
    expect(analyst.rows("Columns").first).to_contain_text("Left out: it is an identifier")
    analyst.button("Start").click()
    analyst.proposal()

    analyst.link("Clustune").click()
    expect(analyst.rows("Sessions")).to_contain_text(["Waiting for you"])
    analyst.button("Delete the table “Demo customers (synthetic)”").click()
    analyst.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(analyst.card("Sessions")).to_be_hidden()


def test_an_ambiguous_file_is_settled_by_choices_and_a_broken_one_is_refused(analyst):
    analyst.open()
    dragged = analyst.page.evaluate_handle(DRAGGED, "a,b\n1,2\n3,4\n5,6,7\n8,9\n")
    analyst.page.get_by_text("Drop a table here").dispatch_event("drop", {"dataTransfer": dragged})
    assert "line 4" in analyst.refusal(analyst.page.locator(".upload")).lower()

    lines = [f"0{day}/02/2024,{day * 7},café" for day in range(1, 9)]
    analyst.choose(as_file("\n".join(["when,amount,place", *lines]).encode("cp1252")))
    analyst.button("cp1252").click()
    analyst.button("Day first").click()
    expect(analyst.rows("Preview").nth(2)).to_contain_text("2024-02-03")
    expect(analyst.rows("Preview").nth(2)).to_contain_text("café")
    assert [reply.status for reply in analyst.refusals] == [422, 422]
    analyst.refusals.clear()


def test_overrides_survive_a_reload_and_a_refusal_and_reach_the_session(analyst, api):
    analyst.upload(as_file(customers()))
    analyst.field("height").uncheck()
    analyst.field("Kind of age").select_option("category")
    analyst.field("Session name").fill("Spring")
    analyst.field("Number of clusters").fill("500")
    analyst.page.get_by_text("Advanced options").click()
    analyst.field("Distance").select_option("euclidean")
    analyst.button("Add a representation").click()
    analyst.button("Ordered categories").click()
    analyst.field("Column").select_option("segment")
    analyst.field("Values").fill("low\nmiddle\nhigh")
    analyst.button("Add").click()

    analyst.page.reload()
    analyst.button("Start").click()
    assert "500" in analyst.refusal(analyst.card("New session"))
    analyst.field("Number of clusters").fill("4")
    analyst.button("Start").click()
    profiles = api.read(f"/clusterings/{analyst.proposal()}")["columns"]

    assert {column["name"]: column["kind"] for column in profiles}["age"] == "category"
    session = api.read(f"/sessions/{analyst.id_in_address}")
    assert (session["name"], session["k"]) == ("Spring", 4)
    assert session["columns"] == ["spend", "visits", "age", "channel", "segment"]
    assert session["options"]["metric"] == "euclidean"
    assert session["options"]["representations"][0]["levels"] == ["low", "middle", "high"]


def test_a_scale_is_offered_as_ordered(analyst, api):
    steps = ["Disagree", "Neutral", "Agree"]
    analyst.upload(as_file([{"spend": at * 1.5, "q": steps[at % 3]} for at in range(60)]))
    analyst.button("Treat q as ordered").click()
    analyst.button("Start").click()
    analyst.proposal()
    options = api.read(f"/sessions/{analyst.id_in_address}")["options"]
    assert options["representations"] == [{"kind": "ordered", "column": "q", "levels": steps}]


def test_a_kind_that_loses_values_is_asked_about(analyst, api):
    rows = [{"x": "many" if at % 3 else at % 4, "y": at % 7} for at in range(200)]
    analyst.upload(as_file(rows))
    analyst.field("Kind of x").select_option("number")
    analyst.button("Start").click()
    expect(analyst.page.get_by_role("dialog")).to_contain_text("lose 133 of its 200 values")
    analyst.refusals.clear()
    analyst.button("Start without them").click()
    analyst.sees("Rate this clustering")
    assert api.read(f"/sessions/{analyst.id_in_address}")["kinds"] == {"x": "number"}


def test_columns_are_named_shapes_fixed_and_a_least_share_set(analyst, api):
    analyst.upload(as_file(customers()))
    for name in ("spend", "height", "age"):
        analyst.field("Columns that you care about").select_option(name)
    analyst.field("height").uncheck()
    analyst.field("How spend counts").select_option("By ratio")
    analyst.field("How age counts").select_option("Over a threshold or not")
    analyst.field("Threshold of age").fill("40")
    analyst.page.get_by_text("Advanced options").click()
    analyst.field("Smallest cluster (%)").fill("30")
    analyst.field("Number of clusters").fill("4")
    analyst.page.reload()
    analyst.button("Start").click()
    analyst.refusal(analyst.card("New session"))
    analyst.sees("“Smallest cluster (%)”")
    analyst.field("Number of clusters").fill("2")
    analyst.button("Start").click()
    analyst.proposal()

    options = api.read(f"/sessions/{analyst.id_in_address}")["options"]
    assert (options["matters"], options["min_share"]) == (["spend", "age"], 0.3)
    assert options["shapes"] == {"spend": "log", "age": {"over": 40}}
    expect(analyst.page.get_by_role("columnheader", name="spend")).to_contain_text(["by ratio"])
    analyst.turn_to("Result")
    expect(analyst.card("Influence")).to_contain_text("age, over 40 or not")
    expect(analyst.card("Every column")).to_contain_text("spend, by ratio")


def test_a_chosen_kind_and_use_all_tick_every_column(analyst):
    rows = [row | {"id": at, "note": f"Seen on visit {at}"} for at, row in enumerate(customers())]
    analyst.upload(as_file(rows))
    analyst.sees("6 of 8 count")
    analyst.field("Kind of note").select_option("category")
    expect(analyst.field("note")).to_be_checked()
    analyst.button("Reset").click()
    analyst.sees("6 of 8 count")
    analyst.button("Use all").click()
    analyst.sees("8 of 8 count")
