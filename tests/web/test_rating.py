"""Every kind of answer, from the key or the click to what the server holds."""

from playwright.sync_api import expect

from tests.calls import FEATURES


def standing(api, session_id):
    entries = api.read(f"/sessions/{session_id}/feedback")["items"]
    return [entry["answer"] for entry in entries if not entry["undone_at"]]


def test_keys_rate_skip_and_undo(analyst, api, rated):
    first = analyst.proposal()
    expect(analyst.rows("Cluster profiles")).to_have_count(3 + 1)
    expect(analyst.page.locator(".scatter .cloud")).to_have_count(3)
    second = analyst.press("4")
    expect(analyst.card("Against the favourite so far")).to_contain_text("moved")
    analyst.sees("1 answer")
    third = analyst.press("s")
    assert len({first, second, third}) == 3

    analyst.page.reload()
    assert analyst.proposal() == third
    assert analyst.press("u") == second
    analyst.page.reload()
    assert analyst.proposal() == second
    analyst.press("1")
    said = [(answer["clustering_id"], answer["rating"]) for answer in standing(api, rated)]
    assert said == [(first, 4), (second, 1)]

    analyst.turn_to("History")
    expect(analyst.rows("Answers")).to_contain_text(["1 star", "Undone", "4 stars"])
    analyst.rows("Answers").first.get_by_role("button", name="Undo").click()
    expect(analyst.rows("Answers").first).to_contain_text("Undone")
    assert len(standing(api, rated)) == 1
    analyst.rows("Answers").first.get_by_role("link", name="No.").click()
    analyst.is_at("An earlier clustering")


def test_two_rows_are_said_to_belong_apart_and_the_proposal_stays(analyst, api, rated):
    shown = analyst.proposal()
    boxes = [analyst.rows("Example rows").nth(at).get_by_role("checkbox") for at in (0, 1)]
    for box in boxes:
        box.check()
    rows = sorted(int(box.get_attribute("value")) for box in boxes)
    analyst.button("Belong apart").click()
    analyst.sees("belong apart")
    analyst.page.reload()
    assert analyst.proposal() == shown
    (apart,) = standing(api, rated)
    assert [apart["first"], apart["second"], apart["together"]] == [*rows, False]


def test_two_clusterings_are_compared_side_by_side(analyst, api):
    session_id = api.start_rating(api.upload(), proposals="pairs")
    pair = api.proposal(session_id)
    analyst.open(f"/sessions/{session_id}")
    assert analyst.proposal() == pair["id"]
    expect(analyst.card("Map of B")).to_be_visible()
    analyst.press("c")
    expect(analyst.card("Example rows")).to_be_visible()
    analyst.press("c")
    analyst.press("b")
    analyst.press("t")
    preference, tie = standing(api, session_id)
    assert (preference["better"], preference["worse"]) == (pair["rival"]["id"], pair["id"])
    assert (preference["tie"], tie["tie"]) == (False, True)


def test_it_says_when_to_stop(analyst, api):
    rows = [{"x": 10.5 * (row % 2)} for row in range(20)]
    session_id = api.start_rating(api.upload(rows), k=2, columns=["x"])
    analyst.open(f"/sessions/{session_id}")
    analyst.proposal()
    analyst.page.keyboard.press("5")
    analyst.sees("Nothing is left to rate")
    analyst.sees("Fine to stop")
    analyst.link("See the result").first.click()
    analyst.is_at("Result")


def test_an_answer_that_fails_says_why_and_can_be_given_again(analyst, api):
    session_id = api.start_rating(api.upload(), columns=FEATURES[:1])
    analyst.open(f"/sessions/{session_id}")
    shown = analyst.proposal()
    analyst.button("spend").click()
    analyst.button("Leave it out").click()
    analyst.refusal(analyst.page)

    analyst.page.context.set_offline(True)
    assert analyst.press("2") == shown
    expect(analyst.page.get_by_role("alert")).to_contain_text("cannot be reached")
    analyst.page.context.set_offline(False)
    analyst.page.keyboard.press("2")
    analyst.sees("Last answer: 2 stars")
    expect(analyst.page.get_by_role("alert")).to_have_count(0)
    assert [answer["rating"] for answer in standing(api, session_id)] == [2]
