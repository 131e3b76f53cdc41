"""The page's main way in Firefox."""

import socket

import pytest
from marionette_driver import By
from marionette_driver.marionette import Marionette

from tests.calls import customers
from tests.servers import Process, eventually, free_port, program
from tests.web.analyst import as_file, csv_rows

PREFERENCES = """
user_pref("marionette.port", {port});
user_pref("browser.download.folderList", 2);
user_pref("browser.download.dir", "{folder}");
user_pref("network.proxy.type", 1);
user_pref("network.proxy.http", "127.0.0.1");
user_pref("network.proxy.ssl", "127.0.0.1");
user_pref("network.proxy.http_port", {nowhere});
user_pref("network.proxy.ssl_port", {nowhere});
user_pref("network.proxy.failover_direct", false);
"""


class Firefox(Process):
    """Playwright drives only its own build, so this uses Mozilla's driver. Its proxy is a port
    that never answers, so that it reaches nothing but loopback."""

    def __init__(self, nowhere):
        super().__init__([program("firefox-esr"), "--headless", "--marionette", "--profile", "."])
        self.port = free_port()
        chosen = PREFERENCES.format(port=self.port, folder=self.folder, nowhere=nowhere)
        (self.folder / "user.js").write_text(chosen)

    def is_ready(self):
        return f"Listening on port {self.port}" in self.log


@pytest.fixture
def firefox():
    with socket.create_server(("127.0.0.1", 0)) as deaf, Firefox(deaf.getsockname()[1]) as process:
        driver = Marionette(port=process.port)
        driver.start_session({"strictFileInteractability": False})
        driver.set_window_rect(width=1280, height=800)
        driver.downloads = process.folder
        yield driver
        driver.delete_session()


def test_the_main_way_in_firefox(firefox, api, tmp_path):
    def find(path):
        """Once the page is at rest."""
        resting = f"{path}[not(//*[@aria-busy])]"
        return eventually(lambda: firefox.find_elements(By.XPATH, resting), pause=0.1)[0]

    def press(*names):
        for name in names:
            find(f"//*[self::button or self::a][. = '{name}' or @aria-label = '{name}']").click()

    def sees(text):
        find(f"//main[contains(., '{text}')]")

    file = tmp_path / "customers.csv"
    file.write_bytes(as_file(customers())["buffer"])
    firefox.navigate(str(api.base_url))
    find("//div[@class = 'dropzone']/input").send_keys(str(file))
    find("//input[@name = 'k']").send_keys("3")
    press("Start")
    find("//*[@class = 'cloud']")
    press("4 Good")
    sees("1 answer")
    find("//main").send_keys("2")
    sees("2 answers")
    press("Split Cluster 0")
    find("//dialog//button[. = 'Split']").click()
    sees("4 clusters")
    press("Result")
    name = find("//input[@name = 'name']")
    name.clear()
    name.send_keys("Regulars\n")
    find("//button[. = 'Regulars']")
    press("Download", "Rows with their clusters (CSV)")

    def saved():
        return next((csv_rows(path) for path in firefox.downloads.glob("*.csv")), None)

    rows, (session,) = eventually(saved), api.read("/sessions")["items"]
    assert [int(row["cluster"]) for row in rows] == api.assignments(session["best"]["id"])
    assert "Regulars" in {row["cluster_name"] for row in rows}
