"""Every view and dialog: what axe-core finds, and whether its controls fit a small screen."""

from pathlib import Path

from playwright.sync_api import expect

from tests.calls import customers, ok
from tests.servers import lacking
from tests.web.analyst import as_file

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
SERIOUS = """async () => (await axe.run()).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))"""
# A table may scroll sideways. Anything else must lie within the window and its card.
CUT_OFF = """() => {
    const controls = document.querySelectorAll("button, a, input, select, summary");
    const outside = [...controls].filter((control) => {
        if (control.closest(".scroll, #skip") || !control.checkVisibility()) return false;
        const { left, right } = control.getBoundingClientRect();
        const around = (control.closest(".card, dialog") ?? document.body).getBoundingClientRect();
        return left < around.left - 1 || right > Math.min(around.right, innerWidth) + 1;
    });
    const wider = document.documentElement.scrollWidth > innerWidth ? ["the page"] : [];
    return [...wider, ...outside.map((control) => control.outerHTML)];
}"""


def tour(analyst, api):
    """Shows one thing after another, and yields its name."""
    dataset_id = api.upload()
    labelled = api.search(dataset_id, name="A session with a rather long name")["id"]
    rated = api.start_rating(dataset_id, matters=["spend"], shapes={"spend": "log"})
    shown = api.proposal(rated)["id"]
    ok(api.say(rated, clustering_id=shown, rating=4), 201)
    ok(api.say(rated, kind="cluster", clustering_id=shown, cluster=0, remark="split"), 201)
    ok(api.post(f"/sessions/{labelled}/verdict"), 201)
    ok(api.post(f"/datasets/{dataset_id}/rows", json={"rows": customers(9, seed=1)}), 201)

    def visit(path):
        analyst.open(path)
        for summary in analyst.page.locator("summary").all():
            summary.click()
        return path

    yield visit("/")
    yield visit(f"/datasets/{dataset_id}")
    yield visit(f"/sessions/{labelled}/search")
    visit(f"/sessions/{labelled}/checks")
    analyst.sees("Gain on held-out rows")
    yield "checks"
    yield visit(f"/sessions/{labelled}/result")
    visit(f"/sessions/{rated}/rate")
    analyst.proposal()
    yield "rate"
    for buttons in (
        ["Split Cluster 0"],
        ["More orders"],
        ["More orders", "Set rows apart by a rule…", "Add a condition"],
        ["How it works"],
    ):
        analyst.click(*buttons)
        yield buttons
        analyst.page.keyboard.press("Escape")
    visit(f"/sessions/{rated}/rate?with={shown}&pair=yes")
    analyst.proposal()
    yield "pair"
    yield visit(f"/sessions/{rated}/history")
    visit(f"/sessions/{rated}/assign")
    analyst.choose(as_file(customers(30, seed=1)))
    analyst.sees("30 rows assigned")
    yield "assign"
    yield visit(f"/sessions/{rated}/data")
    analyst.button("Refresh the session").click()
    analyst.sees("Refresh from version 1")
    yield "refresh"
    analyst.page.route("**/server", lambda route: route.fulfill(status=401, json={}))
    visit("/")
    analyst.refusals.clear()
    yield "sign-in"


def test_axe_finds_nothing_serious_in_either_theme(analyst, api):
    if not AXE.is_file():
        lacking("axe-core is not installed (run `npm ci`)")
    analyst.page.add_init_script(path=AXE)
    found = []
    for name in tour(analyst, api):
        expect(analyst.page.locator("[aria-busy]")).to_have_count(0)
        for scheme in ("light", "dark"):
            analyst.page.emulate_media(color_scheme=scheme)
            expect(analyst.page.locator("html")).to_have_attribute("data-theme", scheme)
            found += [(name, scheme, each) for each in analyst.page.evaluate(SERIOUS)]
    assert found == []


def test_no_control_is_cut_off_on_a_phone_or_with_large_text(analyst, api):
    browser = analyst.page.context.new_cdp_session(analyst.page)
    found = []
    for name in tour(analyst, api):
        for width, height, letters in [(320, 640, 16), (390, 800, 24), (1280, 720, 32)]:
            analyst.page.set_viewport_size({"width": width, "height": height})
            browser.send("Page.setFontSizes", {"fontSizes": {"standard": letters}})
            expect(analyst.page.locator("html")).to_have_css("font-size", f"{letters}px")
            found += [(name, width, each) for each in analyst.page.evaluate(CUT_OFF)]
    assert found == []
