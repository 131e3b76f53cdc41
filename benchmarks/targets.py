"""The service's speed and size, each beside its target, through HTTP on real server processes.

    python -m benchmarks.targets DATA_DIR [--sections large overhead start size] [--repeats 3]

Peers run in the same run, on all cores like the server. Times are medians of wall-clock time.

large     A synthetic 1,000,000 × 20 table with eight classes, as CSV. A session runs from POST to
          `finished`. The peer is five default `KMeans(8)` fits on the min-max scaled float32 rows.
          Peak memory is the server's high-water mark from its start through one upload, one session
          and its explanation; it is read from /proc, so this needs Linux.
overhead  1,000 evaluations on UCI tables through the service, less the same searches by the engine
          alone in this process, as a share of the latter. HTTP is counted in.
start     `serve` runs from a copy of the package that it cannot write to, with a new home folder.
size      The growth of the SQLite file, once the server has stopped.
"""

import argparse
import compileall
import os
import re
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.preprocessing import minmax_scale

import clustune
from benchmarks import synthetic, uci
from benchmarks.deployments import serve, shared_servers, upload
from clustune.engine.base.options import Options
from clustune.engine.problem import Problem
from clustune.engine.run import Run
from clustune.store.migrate import MIGRATIONS
from tests.calls import Api, ok
from tests.servers import Server, Worker, eventually, run_clustune

BUDGET = 1_000
SMALL_TABLES = ("glass", "heart.c", "credit.g", "vehicle", "vowel")
SINGLE_ROWS = 500


class Figure(NamedTuple):
    name: str
    value: float
    most: float
    unit: str
    detail: str = ""

    def __str__(self) -> str:
        verdict = "yes" if self.value <= self.most else "**no**"
        shown = f"{self.value:.3g}{self.unit} | {self.most:g}{self.unit}"
        return f"| {self.name} | {shown} | {verdict} | {self.detail} |"


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def typical(action: Callable[[], object], repeats: int) -> float:
    return median(seconds(action) for _ in range(repeats))


def ratio(name: str, ours: float, peer: float, most: float) -> Figure:
    return Figure(name, ours / peer, most, "×", f"{ours:.2f} s against {peer:.2f} s")


def send(api: Api, path: str, table: Path) -> Callable[[], dict]:
    """Posts the file. The answer is parsed only on demand, since that is not the server's time."""
    with table.open("rb") as file:
        return api.post(path, files={"file": file}).raise_for_status().json


def peak_megabytes(server: Server) -> float:
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


def large(_: Path, scratch: Path, repeats: int) -> Iterator[Figure]:
    shape = synthetic.SHAPES["1m"]
    table = synthetic.file(scratch, shape)
    features = pd.read_csv(table).drop(columns=synthetic.LABEL)
    matrix = minmax_scale(features.to_numpy(np.float32))
    read_csv = typical(lambda: pd.read_csv(table), repeats)
    five_fits = sum(
        seconds(partial(KMeans(synthetic.CLASSES, random_state=seed).fit, matrix))
        for seed in range(5)
    )
    with ExitStack() as stack:
        server, api = serve(stack)
        dataset_id = send(api, "/datasets", table)()["id"]

        def search(seed: int) -> dict:
            return api.wait(api.start(dataset_id, label=synthetic.LABEL, budget=BUDGET, seed=seed))

        clustering = f"/clusterings/{search(0)['best']['id']}"
        api.read(clustering)
        peak = peak_megabytes(server)
        session = median(seconds(partial(search, seed)) for seed in range(repeats))
        yield ratio("Session on a million rows, to five KMeans fits", session, five_fits, 1)
        yield Figure("Peak memory of that server", peak, 4 * matrix.nbytes / 1e6 + 400, " MB")

        uploading = typical(lambda: send(api, "/datasets", table), repeats)
        yield ratio("Upload of a million rows, to `pandas.read_csv`", uploading, read_csv, 4)
        predict = f"{clustering}/predict"
        predicting = typical(lambda: send(api, predict, table), repeats)
        yield ratio("Predicting a million rows, to their upload", predicting, uploading, 1.5)
        times = [
            1000 * seconds(lambda row=row: ok(api.post(predict, json={"rows": [row]})))
            for row in features[:SINGLE_ROWS].to_dict("records")
        ]
        middle, slow = np.percentile(times, (50, 95))
        yield Figure("Predicting one row, p95", slow, 10, " ms", f"median {middle:.1f} ms")


def overhead(folder: Path, _: Path, repeats: int) -> Iterator[Figure]:
    with ExitStack() as stack:
        yield added_time("SQLite", serve(stack)[1], folder, repeats)
    with ExitStack() as stack:
        settings = stack.enter_context(shared_servers())
        stack.enter_context(Worker(**settings))
        yield added_time("Postgres and Redis", serve(stack, **settings)[1], folder, repeats)


def added_time(deployment: str, api: Api, folder: Path, repeats: int) -> Figure:
    def alone(table: tuple, seed: int) -> None:
        Run(Problem.define(*table, Options(seed=seed))).advance(BUDGET)

    def served(dataset_id: str, label: str, seed: int) -> None:
        api.wait(api.start(dataset_id, label=label, budget=BUDGET, seed=seed))

    pairs = []
    for name in SMALL_TABLES:
        sides = partial(alone, uci.load(folder, name)), partial(served, *upload(api, folder, name))
        times = [[seconds(partial(side, seed)) for side in sides] for seed in range(3 * repeats)]
        pairs.append(np.median(times, axis=0))
    engine, service = 1000 * np.mean(pairs, axis=0)
    detail = f"{service:.0f} ms a session against {engine:.0f} ms"
    name = f"Storage and queue on {deployment}, to the search"
    return Figure(name, service / engine - 1, 0.5, "×", detail)


def start(_: Path, scratch: Path, repeats: int) -> Iterator[Figure]:
    helping = typical(lambda: run_clustune("--help").check_returncode(), 3 * repeats)
    yield Figure("`clustune --help`", helping, 0.3, " s")

    site, home = read_only_install(scratch / "site"), scratch / "home"
    answering, compiling, written = [], [], []
    for _ in range(1 + repeats):
        server = Server()
        server.options["env"] |= {"PYTHONPATH": str(site), "HOME": str(home)}
        for cache in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"):
            server.options["env"].pop(cache, None)
        if os.geteuid() == 0:  # Root could write there all the same.
            server.command[:0] = ["setpriv", "--bounding-set=-dac_override"]
        started = time.perf_counter()
        with server, Api(server.url) as api:
            answering.append(time.perf_counter() - started)
            eventually(lambda api=api: api.read("/readyz")["compiled"], 600, 0.1)
            compiling.append(time.perf_counter() - started)
        written.append({(file, file.stat().st_mtime_ns) for file in home.rglob("*.nbc")})
    subprocess.run(["chmod", "-R", "u+w", site], check=True)
    assert written[0], "the kernels were not kept in the home folder"
    yield Figure("First `serve` answers", answering[0], 2, " s", f"ready at {compiling[0]:.0f} s")
    later = f"ready at {median(compiling[1:]):.1f} s"
    yield Figure("Later `serve` answers", median(answering[1:]), 2, " s", later)
    again = len(written[-1] - written[0])
    yield Figure("Kernels compiled again", again, 0, "", f"of {len(written[0])}")


def read_only_install(site: Path) -> Path:
    package, caches = site / "clustune", shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(clustune.__file__).parent, package, ignore=caches)
    shutil.copytree(MIGRATIONS, package / "migrations", ignore=caches, dirs_exist_ok=True)
    compileall.compile_dir(package, quiet=1)  # As pip does.
    subprocess.run(["chmod", "-R", "a-w", site], check=True)
    return site


def size(folder: Path, scratch: Path, _: int) -> Iterator[Figure]:
    for strategy in ("adaptive", "paper"):
        data = scratch / strategy
        with ExitStack() as stack:
            dataset_id, label = upload(serve(stack, data_dir=data)[1], folder, "vowel")
        before = megabytes(data)
        with ExitStack() as stack:
            api = serve(stack, data_dir=data)[1]
            api.wait(api.start(dataset_id, label=label, budget=60_000, strategy=strategy))
        yield Figure(
            f"60,000 evaluations on vowel, {strategy}", megabytes(data) - before, 50, " MB"
        )


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.iterdir()) / 1e6


SECTIONS = {section.__name__: section for section in (large, overhead, start, size)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_dir", type=Path, help="the UCI tables")
    parser.add_argument("--sections", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    print("| | Measured | At most | Met | |\n|---|--:|--:|---|---|")
    with TemporaryDirectory() as scratch:
        for name in given.sections:
            for figure in SECTIONS[name](given.data_dir, Path(scratch), given.repeats):
                print(figure, flush=True)


if __name__ == "__main__":
    main()
