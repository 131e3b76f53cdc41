"""An answer is recorded once, as its analyst's own, about what was on screen."""

import pytest
from playwright.sync_api import expect

from tests.web.analyst import Analyst
from tests.web.test_rating import standing


def lose_next_reply(analyst, pattern):
    """The server gets the request, and the page gets no reply."""

    def lose(route):
        route.fetch()
        route.abort()

    analyst.page.route(pattern, lose, times=1)


def test_each_browser_undoes_only_its_own_answers(browser, analyst, api, rated):
    analyst.press("4")
    analyst.button("Give your name").click()
    analyst.field("Your name").fill("<b>North</b> office")
    analyst.button("Save").click()
    expect(analyst.button("<b>North</b> office")).to_be_visible()
    analyst.press("5")
    with browser.new_context() as context:
        other = Analyst(context, api.base_url)
        other.open(f"/sessions/{rated}")
        other.proposal()
        expect(other.button("U Undo")).to_be_disabled()
        other.press("1")
        other.turn_to("History")
        other.rows("Answers").last.get_by_role("button", name="Undo").click()
        other.sees("Undo someone else")
    names = [entry["analyst"] for entry in api.read(f"/sessions/{rated}/feedback")["items"]]
    assert names[1] == "<b>North</b> office"
    assert len(set(names) - {None}) == 3
    analyst.page.reload()
    analyst.press("u")
    analyst.press("u")
    assert [answer["rating"] for answer in standing(api, rated)] == [1]


def test_a_double_click_is_one_answer(analyst, api, rated):
    first = analyst.proposal()
    analyst.page.clock.install()
    analyst.page.clock.pause_at(2**32)
    good = analyst.button("4 Good")
    good.click()
    expect(analyst.page.locator(".stage")).not_to_have_attribute("data-clustering", first)
    analyst.page.clock.run_for(350)
    good.click()
    analyst.page.clock.resume()
    analyst.proposal()
    assert [answer["clustering_id"] for answer in standing(api, rated)] == [first]


@pytest.mark.parametrize("second", [4, 2])
def test_an_answer_whose_reply_was_lost_counts_once(analyst, api, rated, second):
    shown = analyst.proposal()
    lose_next_reply(analyst, "**/feedback")
    assert analyst.press("4") == shown
    assert len(standing(api, rated)) == 1
    analyst.press(str(second))
    said = [(answer["clustering_id"], answer["rating"]) for answer in standing(api, rated)]
    assert said == [(shown, second)]


def test_undoing_a_preference_brings_the_pair_back_as_it_stood(analyst, api):
    session_id = api.start_rating(api.upload(), proposals="pairs")
    analyst.open(f"/sessions/{session_id}")
    left = analyst.proposal()
    for key in "ba":
        analyst.press(key)
        assert analyst.press("u") == left


def test_a_name_that_fails_to_save_says_so(analyst, api):
    session = api.search(api.upload())
    analyst.open(f"/sessions/{session['id']}")
    analyst.page.route("**/clusters/0", lambda route: route.abort(), times=1)
    analyst.field("Name").fill("Regulars")
    analyst.field("Note").focus()
    analyst.sees("“Regulars” was not saved")
    analyst.button("Try again").click()
    expect(analyst.button("Regulars")).to_be_visible()
    assert api.read(f"/sessions/{session['id']}")["best"]["clusters"][0]["name"] == "Regulars"
