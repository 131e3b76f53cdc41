"""Tokens, addresses that lead nowhere, and tables that hold markup."""

from playwright.sync_api import expect

from clustune.ops.runtime import tokens
from tests.calls import customers
from tests.web.analyst import Analyst, as_file

MARKUP = ["<img src=x onerror=alert(1)>", "<script>alert(1)</script>", '"><marquee>&amp;']
FOREIGN = "main img, main script, marquee"


def test_a_token_is_asked_for_kept_and_asked_for_again_once_revoked(analyst, api, store):
    session = api.search(api.upload())
    secret = tokens.create(store, "analyst-1", is_admin=True)
    analyst.open(f"/sessions/{session['id']}/result")
    analyst.field("Token").fill("wrong")
    analyst.button("Sign in").click()
    analyst.refusal(analyst.card("This server needs a token"))
    analyst.field("Token").fill(secret)
    analyst.button("Sign in").click()
    analyst.is_at("Result")

    analyst.page.reload()
    expect(analyst.page.get_by_role("banner")).to_contain_text("analyst-1")
    assert analyst.download("Download", "Model (JSON)").stat().st_size
    tokens.revoke(store, "analyst-1")
    analyst.link("History").click()
    analyst.is_at("Sign in")
    assert {reply.status for reply in analyst.refusals} == {401}
    analyst.refusals.clear()


def test_signing_out_leaves_nothing_in_any_tab(analyst, api, store):
    path = f"/datasets/{api.upload()}"
    first, second = (tokens.create(store, name, is_admin=True) for name in ("first", "second"))
    other = Analyst(analyst.page.context, analyst.url)
    for tab in (analyst, other):
        tab.open(path)
    analyst.field("Token").fill(first)
    analyst.field("Remember it on this device").check()
    analyst.sign_in(first)
    for tab in (analyst, other):
        expect(tab.page.get_by_role("banner")).to_contain_text("first")
        tab.field("Session name").fill("Redundancies")

    analyst.button("Sign out").click()
    for tab in (analyst, other):
        tab.is_at("Sign in")
        assert tab.page.evaluate("sessionStorage.length") == 0
    analyst.sign_in(second)
    analyst.field("Session name").fill("Bonuses")

    tokens.revoke(store, "second")
    analyst.page.reload()
    analyst.sign_in(first)
    expect(analyst.field("Session name")).to_have_value("")


def test_a_fault_of_the_page_is_not_shown_in_a_programmers_words(analyst):
    analyst.page.route("**/imports?*", lambda route: route.fulfill(json={}))
    analyst.open()
    analyst.sees("Something went wrong in this page")
    assert "TypeError" in analyst.faults.pop()


def test_an_address_that_leads_nowhere_says_so(analyst):
    analyst.open("/nothing")
    analyst.sees("No such page")
    analyst.open("/sessions/gone/result")
    said, _, for_programs = analyst.refusals.pop().json()["detail"].partition(" GET ")
    analyst.sees(said)
    expect(analyst.page.get_by_role("main")).not_to_contain_text(for_programs)


def test_markup_in_names_and_cells_stays_text_in_every_view(analyst):
    image, script, quote = MARKUP
    rows = [
        {image: row["spend"], "__proto__": row["visits"], quote: 2 * MARKUP[at % 3], script: at % 7}
        | {"label": 3 * MARKUP[at % 3]}
        for at, row in enumerate(customers())
    ]

    def shows(*texts):
        for text in texts:
            analyst.sees(text)
        expect(analyst.page.locator(FOREIGN)).to_have_count(0)

    policy = analyst.page.goto(analyst.url).headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    analyst.upload(as_file(rows, f"{image}.csv"))
    shows(*MARKUP)
    analyst.choose_label("label")
    analyst.field("Session name").fill(script)
    analyst.button("Start").click()
    analyst.is_at("Result")
    analyst.field("Name").fill(image)
    analyst.button("Save").click()
    shows("Saved", "__proto__", *MARKUP)
    analyst.turn_to("Rate")
    analyst.button(image).first.click()
    analyst.button("This column matters").click()
    shows(f"Done: {image} matters")
    for tab in ("Search", "History", "Data", "Assign"):
        analyst.turn_to(tab)
        shows(image if tab != "Search" else quote)
    analyst.choose(as_file(rows, f"{image}.csv"))
    shows("120 rows assigned", image)
    analyst.link("Clustune").click()
    shows(script, image)
