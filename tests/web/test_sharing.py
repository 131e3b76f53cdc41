from playwright.sync_api import expect

from clustune.ops.runtime import tokens
from tests.calls import Api


def sign_in(analyst, token):
    analyst.field("Token").fill(token)
    analyst.button("Sign in").click()


def test_a_session_is_shared_rated_and_taken_back_on_the_page(analyst, api, store):
    secrets = {name: tokens.create(store, name) for name in ("owner", "rater")}
    with Api(api.base_url, secrets["owner"]) as owner:
        session_id = owner.start_rating(owner.upload(), name="Spring")
        analyst.open()
        sign_in(analyst, secrets["owner"])
        analyst.button("Share the session “Spring”").click()
        analyst.field("Member's name").fill("rater")
        analyst.field("Access").select_option("rate")
        analyst.button("Share").click()
        expect(analyst.page.get_by_role("dialog")).to_contain_text("rater may rate.")
        analyst.button("Close").click()

        analyst.button("Sign out").click()
        sign_in(analyst, secrets["rater"])
        analyst.link("Spring").click()
        analyst.press("4")
        analyst.turn_to("Result")
        (entry,) = owner.read(f"/sessions/{session_id}/feedback")["items"]
        assert entry["analyst"] == "rater"

        analyst.link("Clustune").click()
        analyst.button("Sign out").click()
        sign_in(analyst, secrets["owner"])
        analyst.button("Share the session “Spring”").click()
        analyst.button("Stop sharing").click()
        expect(analyst.page.get_by_role("dialog")).to_contain_text("shared with nobody")
        assert owner.read(f"/sessions/{session_id}/shares")["shares"] == []
    assert {reply.status for reply in analyst.refusals} == {401}
    analyst.refusals.clear()
