"""Time each operation through HTTP, the client and the command line, on five shapes of table.

    python -m benchmarks.doors [--shapes 1k wide] [--doors http cli] [--only search] [--full]

Each shape gets a new embedded server, warmed up on a small table. Each door then uploads its own
copy, so none profits from another's caches. A figure is one run's wall-clock seconds as the caller
sees them, from the request to the whole result; a command's include starting Python. `--cpu` gives
the CPU seconds of server and caller instead, which hold up better on a busy machine.

Variants of a format, strategy, metric or clusterer differ only in the server, so they go through
HTTP alone. Memory is the server's peak resident size during the operation through HTTP, caches
included, as Linux records it. Growth is the factor in time for ten times the rows.
"""

import argparse
import math
import os
import re
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, get_args

import psutil

from benchmarks import synthetic
from benchmarks.callers import DOORS, Door, UnmeasuredError
from benchmarks.deployments import serve
from benchmarks.synthetic import CLASSES, LABEL, SHAPES, Shape
from clustune.engine.base.options import ClustererName, StrategyName

BUDGET, VARIANT_BUDGET = 1_000, 100
VARIANTS = {
    **{f"strategy {name}": {"strategy": name} for name in get_args(StrategyName)},
    "metric euclidean": {"metric": "euclidean"},
    "metric minkowski 3": {"metric": "minkowski", "p": 3},
    **{f"clusterer {name}": {"clusterer": name} for name in get_args(ClustererName)[1:]},
}
TALL = ("1k", "100k", "1m")
WARM_UP = Shape(300, 4, categories=2, levels=5)
XLSX_ROWS = 100_000  # Without --full. Writing and reading a million takes minutes.


class Meter:
    """Measures calls to one server."""

    def __init__(self, pid: int, arguments: argparse.Namespace) -> None:
        self._server, self._arguments = psutil.Process(pid), arguments
        self.seconds: dict[tuple[str, str], float | str] = {}
        self.megabytes: dict[tuple[str, str], float] = {}

    def _clock(self) -> float:
        if self._arguments.cpu:
            return sum(self._server.cpu_times()[:2]) + sum(os.times()[:4])
        return time.perf_counter()

    def wants(self, name: str) -> bool:
        return bool(re.search(self._arguments.only, name))

    def measure(
        self, name: str, door: Door, call: Callable[..., Any], *given: Any, **more: Any
    ) -> Any:
        kernel = Path(f"/proc/{self._server.pid}")
        (kernel / "clear_refs").write_text("5")  # Resets the peak.
        key, started, result = (name, door.name), self._clock(), None
        try:
            result = call(*given, **more)
            self.seconds[key] = self._clock() - started
        except UnmeasuredError as error:
            self.seconds[key] = str(error)
        peak = re.search(r"VmHWM:\s*(\d+)", (kernel / "status").read_text())
        self.megabytes[key] = int(peak[1]) / 1024
        print(f"{name} through {door.name}: {cell(self.seconds[key])}", file=sys.stderr)
        return result


def tour(meter: Meter, door: Door, shape: Shape, folder: Path, full: bool) -> None:
    def needed(name: str, call: Callable[..., Any], *given: Any, **more: Any) -> Any:
        return meter.measure(name, door, call, *given, **more)

    def timed(name: str, call: Callable[..., Any], *given: Any, **more: Any) -> Any:
        return needed(name, call, *given, **more) if meter.wants(name) else None

    def formats(endings: tuple[str, ...]) -> list[str]:
        return [each for each in endings if each != "xlsx" or full or shape.rows <= XLSX_ROWS]

    def sample(rows: int) -> Path:
        return synthetic.file(folder, replace(shape, rows=rows), seed=1)

    has_variants, table = door.name == "http", synthetic.file(folder, shape)
    dataset = needed("upload csv", door.upload, table)
    session = needed(
        f"search, {BUDGET:,} evaluations", door.search, dataset, label=LABEL, budget=BUDGET
    )
    if session is None:
        raise SystemExit("The first search gave no result. Raise --patience.")
    timed("explanation", door.explain, session)
    timed("first prediction, one CSV row", door.predict, session, sample(1))
    timed("predict one CSV row", door.predict, session, sample(1))
    timed("predict the table", door.predict, session, table)
    for ending in formats(("csv", "parquet", "xlsx") if has_variants else ("csv",)):
        timed(f"export {ending}", door.export, session, folder / f"exported.{ending}")
    short = {"label": LABEL, "budget": VARIANT_BUDGET}
    timed(f"reuse, {VARIANT_BUDGET} evaluations", door.search, dataset, reuse=session, **short)
    timed("evaluation, 3 folds", door.evaluate, dataset, folds=3, **short)
    if meter.wants("first proposal") or meter.wants("next proposal"):
        shown = needed("first proposal", door.first_proposal, dataset, k=CLASSES)
        if shown:
            timed("next proposal", door.rate, shown, 3)
    for name, options in VARIANTS.items() if has_variants else ():
        timed(f"{name}, {VARIANT_BUDGET} evaluations", door.search, dataset, **short, **options)
    if meter.wants("append a tenth") or meter.wants("refresh"):
        needed("append a tenth", door.append, dataset, sample(shape.rows // 10))
        timed("refresh", door.refresh, session)
    door.forget(dataset)
    for ending in formats(synthetic.FORMATS[1:]) if has_variants else ():
        if meter.wants(name := f"upload {ending}"):
            door.forget(needed(name, door.upload, synthetic.file(folder, shape, ending)))


def measure_shape(name: str, folder: Path, arguments: argparse.Namespace) -> Meter:
    with ExitStack() as stack:
        server, _ = serve(stack)
        unread, meter = (Meter(server.process.pid, arguments) for _ in range(2))
        try:
            print("Warming up", file=sys.stderr)
            tour(unread, DOORS["http"](server.url, 600), WARM_UP, folder, full=True)
            print(f"Shape {name}", file=sys.stderr)
            for door in arguments.doors:
                opened = DOORS[door](server.url, arguments.patience)
                tour(meter, opened, SHAPES[name], folder, arguments.full)
        except Exception as error:
            error.add_note(f"The server's log ends:\n{server.log[-3000:]}")
            raise
    return meter


def cell(figure: float | str | None) -> str:
    if isinstance(figure, float):
        return (
            f"{figure:,.0f}"
            if figure >= 100
            else f"{figure:.3f}"
            if figure < 1
            else f"{figure:.3g}"
        )
    return figure or ""


def growth(figures: dict[str, float | str], fewer: str, more: str) -> str:
    before, after = figures.get(fewer), figures.get(more)
    if not (isinstance(before, float) and isinstance(after, float) and before):
        return ""
    return f"{(after / before) ** (1 / math.log10(SHAPES[more].rows / SHAPES[fewer].rows)):.1f}×"


def print_table(headers: list[str], rows: list[list[str]]) -> None:
    for row in [headers, ["---"] * len(headers), *rows]:
        print(f"| {' | '.join(row)} |")
    print()


def report(meters: dict[str, Meter], unit: str) -> None:
    seconds: dict[str, dict[str, dict[str, float | str]]] = defaultdict(lambda: defaultdict(dict))
    for shape, meter in meters.items():
        for (name, door), figure in meter.seconds.items():
            seconds[name][door][shape] = figure
    steps = list(pairwise(shape for shape in TALL if shape in meters))
    print_table(
        [unit, "Door", *meters, *(f"Growth to {more}" for _, more in steps)],
        [
            [name, door, *(cell(figures.get(shape)) for shape in meters)]
            + [growth(figures, *step) for step in steps]
            for name, doors in seconds.items()
            for door, figures in doors.items()
        ],
    )
    peaks = [
        [name, *(cell(meter.megabytes.get((name, "http"))) for meter in meters.values())]
        for name, doors in seconds.items()
        if "http" in doors
    ]
    print_table(["Server's peak MB", *meters], peaks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--doors", nargs="+", choices=DOORS, default=list(DOORS))
    parser.add_argument("--only", default="", help="A pattern for the operations' names.")
    parser.add_argument("--cpu", action="store_true", help="CPU time in place of wall-clock time.")
    parser.add_argument("--full", action="store_true", help="Workbooks of a million rows too.")
    parser.add_argument("--patience", type=int, default=60, help="Seconds to wait for a search.")
    parser.add_argument("--folder", type=Path, help="Keep the tables' files here for later runs.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.folder or Path(temporary)
        meters = {name: measure_shape(name, folder, arguments) for name in arguments.shapes}
    report(meters, "CPU seconds" if arguments.cpu else "Seconds")


if __name__ == "__main__":
    main()
