"""What a second worker adds, and how soon a killed worker's session moves again.

    python -m benchmarks.workers DATA_DIR [--repeats 3]

Eight searches run at once, by wall-clock time, after a shorter round that warms the workers up. It
needs two idle cores, which the workers share with Postgres, Redis and the API. The workers' CPU
time shows what handing searches to and fro costs, even on a busy machine.
"""

import argparse
import time
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import psutil

from benchmarks.deployments import serve, shared_servers, upload
from tests.calls import Api, ok
from tests.servers import Worker, eventually

TABLES = ("vowel", "vehicle", "credit.g", "segment")
SEEDS = 2
ONE_THREAD = {"threads": 1, "concurrency": 1}

Tables = list[tuple[str, str]]


def search_all(api: Api, tables: Tables, budget: int) -> int:
    searches = [
        api.start(dataset_id, label=label, budget=budget, seed=seed)
        for dataset_id, label in tables
        for seed in range(SEEDS)
    ]
    return sum(api.wait(search)["evaluations"] for search in searches)


def throughput(api: Api, settings: dict, tables: Tables, count: int, budget: int) -> np.ndarray:
    """Evaluations in a second, and in a second of the workers' CPU time."""
    with ExitStack() as stack:
        workers = [stack.enter_context(Worker(**settings, **ONE_THREAD)) for _ in range(count)]

        def clocks() -> np.ndarray:
            used = sum(sum(psutil.Process(each.process.pid).cpu_times()[:2]) for each in workers)
            return np.array([time.perf_counter(), used])

        search_all(api, tables, budget // 5)
        started = clocks()
        return search_all(api, tables, budget) / (clocks() - started)


def seconds_to_recover(api: Api, settings: dict, tables: Tables) -> float:
    """From kill -9 of the worker that holds a search to its next saved slice, at the defaults."""
    dataset_id, label = tables[0]
    with Worker(**settings) as doomed:
        path = f"/sessions/{api.start(dataset_id, label=label, budget=1_000_000)}"
        eventually(lambda: api.read(path)["evaluations"])
        with Worker(**settings):
            killed = time.perf_counter()
            doomed.kill()
            time.sleep(0.05)  # A commit that was already sent may still land.
            stuck_at = api.read(path)["evaluations"]
            eventually(lambda: api.read(path)["evaluations"] > stuck_at, pause=0.05)
            seconds = time.perf_counter() - killed
    ok(api.delete(path), 204)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--budget", type=int, default=10_000, help="of each of eight searches")
    given = parser.parse_args()
    with ExitStack() as stack:
        settings = stack.enter_context(shared_servers())
        _, api = serve(stack, **settings)
        tables = [upload(api, given.data_dir, name) for name in TABLES]
        rounds = [
            [throughput(api, settings, tables, count, given.budget) for count in (1, 2)]
            for _ in range(given.repeats)
        ]
        waits = [seconds_to_recover(api, settings, tables) for _ in range(given.repeats)]
    print("| Evaluations | One worker | Two | Ratio |\n|---|--:|--:|--:|")
    medians = np.median(rounds, axis=0).T
    for name, (one, two) in zip(("a second", "a second of CPU"), medians, strict=True):
        print(f"| {name} | {one:,.0f} | {two:,.0f} | {two / one:.2f}× |")
    print("\nSeconds until a killed worker's search moves:", *(f"{s:.1f}" for s in waits))


if __name__ == "__main__":
    main()
