"""How long an analyst waits for the page, in Chromium, on synthetic tables.

    python -m benchmarks.page [FOLDER] [--shapes 1k 100k 1m wide] [--answers 12]

Each time is taken inside the browser, from the click, key press or choice of file to the end of
the first frame that shows the outcome. The server is `clustune serve` at its defaults on the same
machine, and has done the whole job once on a small table before. The tables are CSV files, kept
in FOLDER if one is named. Sessions start with the page's defaults; the rated one leaves the label
column out. The simulated analyst gives seeded random stars, 0.3 s after each proposal appears.
"""

import argparse
import random
import statistics
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import synthetic
from tests.servers import Server
from tests.web.analyst import Analyst, chromium

SHAPES = ("1k", "100k", "1m", "wide")
WARM_UP = synthetic.Shape(300, 5)
PAUSE_MS = 300
HEADS = (
    "Table",
    "Upload to preview",
    "First proposal",
    "Next proposal, median",
    "Next proposal, slowest",
    "Search by label to result",
    "Assign the same file",
)

STOPWATCH = """(selector) => {
    let started;
    const start = (event) => (started = event.timeStamp);
    const acts = ["click", "keydown", "change"];
    for (const act of acts) addEventListener(act, start, true);
    window.elapsed = new Promise((resolve, reject) => {
        const observer = new MutationObserver(() => {
            const error = document.querySelector(".error:not(:empty)");
            if (error) reject(new Error(error.textContent));
            if (!document.querySelector(selector)) return;
            observer.disconnect();
            for (const act of acts) removeEventListener(act, start, true);
            // A task that a frame's callback queues runs once that frame is painted.
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - started)));
        });
        observer.observe(document.body, { subtree: true, childList: true, attributes: true });
    });
}"""


def measure(analyst: Analyst, file: Path, answers: int) -> list[float]:
    """Seconds, in the order of HEADS."""
    page, stars = analyst.page, random.Random(0)

    def until(selector: str, act: Callable[..., object], *arguments: object) -> float:
        page.evaluate(STOPWATCH, selector)
        act(*arguments)
        return page.evaluate("window.elapsed") / 1000

    analyst.open()
    upload = until("[aria-label=Preview]", analyst.choose, file)
    setup = f"/datasets/{analyst.id_in_address}"
    analyst.field("Find a column").fill(synthetic.LABEL)
    analyst.field(synthetic.LABEL).uncheck()
    first = until(".board", analyst.button("Start").click)
    following = []
    for _ in range(answers):
        another = f".stage:not([data-clustering='{analyst.proposal()}'])"
        page.wait_for_timeout(PAUSE_MS)
        following.append(until(another, page.keyboard.press, str(stars.randint(1, 5))))
        if not page.locator(".board").count():
            break

    analyst.open(setup)
    analyst.choose_label(synthetic.LABEL)
    search = until(".result", analyst.button("Start").click)
    analyst.turn_to("Assign")
    assign = until("[aria-label='New rows by cluster']", analyst.choose, file)
    return [upload, first, statistics.median(following), max(following), search, assign]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--shapes", nargs="+", choices=synthetic.SHAPES, default=SHAPES)
    parser.add_argument("--answers", type=int, default=12)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Server() as server, chromium() as browser:
        folder = arguments.folder or Path(scratch)
        analyst = Analyst(browser.new_context(), server.url)
        measure(analyst, synthetic.file(folder, WARM_UP), answers=3)
        print(f"| {' | '.join(HEADS)} |\n|---{'|--:' * (len(HEADS) - 1)}|")
        for shape in (synthetic.SHAPES[name] for name in arguments.shapes):
            seconds = measure(analyst, synthetic.file(folder, shape), arguments.answers)
            size = f"{shape.rows:,} × {shape.numbers + shape.categories:,}"
            print(f"| {size} | {' | '.join(f'{each:.2f} s' for each in seconds)} |", flush=True)
        if analyst.faults:
            raise SystemExit("\n".join(analyst.faults))


if __name__ == "__main__":
    main()
