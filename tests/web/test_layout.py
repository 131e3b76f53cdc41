"""A table at the limits of what a screen holds, and the two themes."""

import numpy as np
from playwright.sync_api import expect

SCREENS = [(1280, 720), (1024, 768), (768, 1024)]
OVERFLOW = """() => {
    const { scrollWidth, clientWidth, scrollHeight, clientHeight } = document.documentElement;
    return [scrollWidth - clientWidth, scrollHeight - clientHeight];
}"""


def test_300_long_names_and_30_clusters_fit_a_laptop_and_a_tablet(analyst, api):
    names = [f"howSatisfiedWereYouWithTheHandlingOfYourLatestRequest{at}" for at in range(300)]
    values = np.random.default_rng(0).normal(size=(90, 300)).round(2).tolist()
    dataset_id = api.upload([dict(zip(names, row, strict=True)) for row in values])
    session_id = api.start(dataset_id, k=30, name="A long name " * 16)

    def overflows():
        for width, height in SCREENS:
            analyst.page.set_viewport_size({"width": width, "height": height})
            yield analyst.page.evaluate(OVERFLOW)

    analyst.open(f"/datasets/{dataset_id}")
    preview = analyst.page.get_by_role("group", name="Preview")
    preview.evaluate("box => box.scrollTo(box.scrollWidth, 0)")
    expect(preview).to_contain_text(names[15])
    analyst.field("Find a column").fill("request299")
    expect(analyst.rows("Columns")).to_contain_text([names[-1]])
    assert not any(across for across, _ in overflows())

    analyst.open(f"/sessions/{session_id}")
    analyst.proposal()
    expect(analyst.page.locator(".scatter .cloud")).to_have_count(30)
    assert list(overflows()) == [[0, 0]] * len(SCREENS)
    analyst.turn_to("Result")
    assert not any(across for across, _ in overflows())


def test_the_theme_follows_the_system_until_one_is_chosen(analyst):
    analyst.page.emulate_media(color_scheme="dark")
    analyst.open()
    root = analyst.page.locator("html")
    expect(root).to_have_css("color-scheme", "dark")
    analyst.button("Dark theme").click()
    analyst.page.reload()
    expect(root).to_have_css("color-scheme", "light")
