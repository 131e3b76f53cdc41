"""What a second worker adds, and how soon a killed worker's session moves again.

    python -m benchmarks.workers DATA_DIR [--repeats 3]

It needs two idle cores, which the workers share with Postgres, Redis and the API.
"""

import argparse
import statistics
import time
from contextlib import ExitStack
from pathlib import Path

from benchmarks.deployments import serve, shared_servers, upload
from tests.calls import Api, ok
from tests.servers import Worker, eventually

TABLES = ("vowel", "vehicle", "credit.g", "segment")
SEEDS = 2
ONE_THREAD = {"threads": 1, "concurrency": 1}

Tables = list[tuple[str, str]]


def evaluations_a_second(api: Api, tables: Tables, budget: int) -> float:
    started = time.perf_counter()
    searches = [
        api.start(dataset_id, label=label, budget=budget, seed=seed)
        for dataset_id, label in tables
        for seed in range(SEEDS)
    ]
    evaluations = sum(api.wait(search)["evaluations"] for search in searches)
    return evaluations / (time.perf_counter() - started)


def throughput(api: Api, settings: dict, tables: Tables, workers: int, budget: int) -> float:
    with ExitStack() as stack:
        for _ in range(workers):
            stack.enter_context(Worker(**settings, **ONE_THREAD))
        evaluations_a_second(api, tables, budget // 5)  # Each worker loads its kernels.
        return evaluations_a_second(api, tables, budget)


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
        ratios = []
        for _ in range(given.repeats):
            one, two = (throughput(api, settings, tables, count, given.budget) for count in (1, 2))
            ratios.append(two / one)
            print(f"evaluations a second: one worker {one:,.0f}, two {two:,.0f}", flush=True)
        print(f"two workers against one: {statistics.median(ratios):.2f}× (median)", flush=True)
        waits = [seconds_to_recover(api, settings, tables) for _ in range(given.repeats)]
        print("seconds until a killed worker's search moves:", *(f"{s:.1f}" for s in waits))


if __name__ == "__main__":
    main()
