"""Drives the page in Chromium as a person would: by what its controls are called."""

import csv
import io
import re
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.servers import program

PATIENCE_MS = 60_000


@contextmanager
def chromium():
    """The system's own Chromium; Playwright downloads none."""
    path = program("chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as found:
        yield found


def as_file(content, name="customers.csv"):
    """Rows or bytes, as a file that can be chosen."""
    if not isinstance(content, bytes):
        text = io.StringIO()
        writer = csv.DictWriter(text, content[0])
        writer.writeheader()
        writer.writerows(content)
        content = text.getvalue().encode()
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Analyst:
    """One browser tab. `faults` gathers errors, breaches of the policy and foreign requests."""

    def __init__(self, context, url):
        self.url = str(url).rstrip("/")
        self.faults, self.refusals = [], []
        self.page = page = context.new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.set_viewport_size({"width": 1280, "height": 720})
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", self._on_console)
        page.on("request", self._on_request)
        page.on("response", lambda reply: reply.status >= 400 and self.refusals.append(reply))

    def _on_console(self, message):
        # Chromium also logs each refusal, and those are in `refusals`.
        if message.type == "error" and "Failed to load resource" not in message.text:
            self.faults.append(message.text)

    def _on_request(self, request):
        if not request.url.removeprefix("blob:").startswith(f"{self.url}/"):
            self.faults.append(f"A request went to {request.url}")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def card(self, title):
        return self.page.get_by_role("region", name=title, exact=True)

    def rows(self, table):
        return self.page.get_by_role("table", name=table, exact=True).locator("tbody tr")

    def sees(self, text):
        expect(self.page.get_by_role("main")).to_contain_text(text)

    def is_at(self, title):
        expect(self.page).to_have_title(re.compile(f"^{title}"))

    def open(self, path="/"):
        self.page.goto("about:blank")
        self.page.goto(f"{self.url}/#{path}")
        expect(self.page.get_by_role("heading", level=1)).to_be_attached()

    def turn_to(self, tab):
        link = self.page.get_by_role("navigation").get_by_role("link", name=tab)
        link.click()
        expect(link).to_have_attribute("aria-current", "page")

    @property
    def id_in_address(self):
        return re.search(r"#/\w+/(\w+)", self.page.url)[1]

    def choose(self, file, button="Choose a file"):
        with self.page.expect_file_chooser() as asked:
            self.button(button).click()
        asked.value.set_files(file)

    def upload(self, file):
        self.open()
        self.choose(file)
        self.is_at("Set-up")

    def choose_label(self, name):
        self.page.get_by_label("A label column").check()
        self.field("Label").select_option(name)

    def sign_in(self, token):
        self.field("Token").fill(token)
        self.button("Sign in").click()
        expect(self.button("Sign out")).to_be_visible()
        assert {reply.status for reply in self.refusals} <= {401}
        self.refusals.clear()

    def click(self, *buttons):
        for name in buttons:
            self.button(name).click()

    def proposal(self):
        """The id of the clustering that waits for an answer."""
        expect(self.page.locator(".stage:not([aria-busy]) .board")).to_be_visible()
        expect(self.page.locator("[aria-busy]")).to_have_count(0)
        return self.page.locator(".stage").get_attribute("data-clustering")

    def press(self, key):
        """Answers by a key, and returns the id of the clustering that comes of it."""
        self.proposal()
        self.page.keyboard.press(key)
        return self.proposal()

    def download(self, *buttons):
        """The path of the file that pressing these buttons saves."""
        with self.page.expect_download() as saved:
            self.click(*buttons)
        return saved.value.path()

    def refusal(self, near):
        """The API's sentence, once it is seen in the alert within `near`."""
        alert = near.get_by_role("alert")
        expect(alert).to_be_visible()
        detail = self.refusals.pop().json()["detail"]
        # The page calls an option by its control's name, and leaves out advice for programs.
        for piece in re.sub(r"(?<=\. )[^.]*(GET|POST) /.*", "", detail).split("`")[::2]:
            expect(alert).to_contain_text(piece)
        return detail
