"""A busy server: 200 open sessions, 50 of them searching, and 20 clients that poll and rate.

    python -m benchmarks.load DATA_DIR [--minutes 10] [--database sqlite|postgres]

The clients are simulated. Each reads four times a second, and rates a proposal at random every
five seconds. A search that ends, and a session that has had 20 ratings, is deleted and replaced.
SQLite is one process at default settings; Postgres has Redis, the API and one worker.
"""

import argparse
import random
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks.deployments import serve, shared_servers, upload
from tests.calls import Api, ok
from tests.servers import Worker

SEARCHING, RATED, CLIENTS = 50, 150, 20
SEARCHED_TABLES = ("vowel", "vehicle", "credit.g", "diabetes", "sonar")
RATED_TABLES = ("credit.a", "heart.c", "glass")
POLL_SECONDS = 0.25
POLLS_PER_RATING = 20
RATINGS_PER_SESSION = 20
READS = ("session", "best", "history", "list", "proposal")
STRETCHES = 10


class Load:
    def __init__(self, api: Api, folder: Path, budget: int) -> None:
        self.api, self.budget = api, budget
        self.searched = [upload(api, folder, name) for name in SEARCHED_TABLES]
        self.unlabelled = [upload(api, folder, name)[0] for name in RATED_TABLES]
        self.rated = [self.new_rated(slot) for slot in range(RATED)]
        for session_id in self.rated:
            api.wait(session_id, "awaiting_feedback")
        self.searches = [self.new_search(slot) for slot in range(SEARCHING)]
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.evaluations_of_ended = 0
        self.over = threading.Event()

    def new_rated(self, slot: int) -> str:
        return self.api.start(self.unlabelled[slot % len(self.unlabelled)], k=3, seed=slot)

    def new_search(self, slot: int) -> str:
        dataset_id, label = self.searched[slot % len(self.searched)]
        # Budgets differ, so that the searches do not all end at once.
        budget = self.budget // 2 + self.budget * slot // SEARCHING
        return self.api.start(dataset_id, label=label, budget=budget, seed=slot)

    def call(self, api: Api, kind: str, path: str, body: object = None) -> dict | None:
        started = time.perf_counter()
        try:
            answer = api.request("GET" if body is None else "POST", path, json=body)
        except httpx.TransportError as error:
            self.errors.append(f"{kind}: {type(error).__name__}")
            return None
        self.seconds[kind].append(time.perf_counter() - started)
        if not answer.is_success:
            self.errors.append(f"{kind}: {answer.status_code}")
        return answer.json() if answer.is_success and answer.content else None

    def client(self, number: int) -> None:
        """Looks after its own share of the sessions, so that none reads what another deletes."""
        rng = random.Random(number)
        searches, rated = range(number, SEARCHING, CLIENTS), range(number, RATED, CLIENTS)
        polls = number
        with Api(self.api.base_url) as api:
            while not self.over.wait(rng.uniform(0, 2 * POLL_SECONDS)):
                self.poll(api, rng.choice(READS), rng.choice(searches), rng.choice(rated))
                if (polls := polls + 1) % POLLS_PER_RATING == 0:
                    self.rate(api, rng.choice(rated), rng.randint(1, 5))

    def poll(self, api: Api, kind: str, search: int, rated: int) -> None:
        path = {
            "session": f"/sessions/{self.searches[search]}",
            "history": f"/sessions/{self.searches[search]}/history",
            "best": f"/sessions/{self.rated[rated]}/best",
            "proposal": f"/sessions/{self.rated[rated]}/proposal",
            "list": "/sessions?limit=20",
        }[kind]
        seen = self.call(api, kind, path)
        if kind == "session" and seen and seen["status"] not in ("queued", "running"):
            if seen["status"] != "finished":
                self.errors.append(f"search: {seen['error']}")
            self.evaluations_of_ended += seen["evaluations"]
            self.searches[search] = self.new_search(search)
            ok(api.delete(path), 204)

    def rate(self, api: Api, slot: int, rating: int) -> None:
        path = f"/sessions/{self.rated[slot]}"
        if proposal := self.call(api, "proposal", f"{path}/proposal"):
            said = {"clustering_id": proposal["id"], "rating": rating}
            self.call(api, "rating", f"{path}/feedback", said)
        session = self.call(api, "next proposal", f"{path}?wait=60")
        if session and session["status"] not in ("awaiting_feedback", "finished"):
            self.errors.append(f"rated session: {session['error'] or session['status']}")
        elif session and (session["answers"] >= RATINGS_PER_SESSION or not proposal):
            self.rated[slot] = self.new_rated(slot)
            api.wait(self.rated[slot], "awaiting_feedback")
            ok(api.delete(path), 204)

    def evaluations(self) -> int:
        running = (self.api.read(f"/sessions/{search}") for search in self.searches)
        return self.evaluations_of_ended + sum(session["evaluations"] for session in running)


def run(database: str, folder: Path, minutes: float, budget: int) -> bool:
    """Prints the figures, and returns whether there was no error."""
    with ExitStack() as stack:
        settings = stack.enter_context(shared_servers()) if database == "postgres" else {}
        server, api = serve(stack, **settings)
        servers = [server, stack.enter_context(Worker(**settings))] if settings else [server]
        processes = [psutil.Process(each.process.pid) for each in servers]
        load = Load(api, folder, budget)
        started, before, megabytes = time.monotonic(), load.evaluations(), []
        with ThreadPoolExecutor(CLIENTS) as pool:
            clients = [pool.submit(load.client, number) for number in range(CLIENTS)]
            try:
                for _ in range(STRETCHES):
                    time.sleep(60 * minutes / STRETCHES)
                    megabytes.append(sum(p.memory_info().rss for p in processes) / 1e6)
            finally:
                load.over.set()
        load.errors += [repr(client.exception()) for client in clients if client.exception()]
        rate = (load.evaluations() - before) / (time.monotonic() - started)

    print(f"\n{database}, {minutes:g} minutes: {rate:,.0f} evaluations a second")
    print(f"errors: {dict(Counter(load.errors)) or 0}\n")
    print("| | Calls | p50, ms | p95, ms | p99, ms |\n|---|--:|--:|--:|--:|")
    load.seconds["all reads"] = [seconds for kind in READS for seconds in load.seconds[kind]]
    for kind in (*READS, "all reads", "rating", "next proposal"):
        if seconds := load.seconds[kind]:
            quantiles = " | ".join(f"{1000 * q:.1f}" for q in np.percentile(seconds, (50, 95, 99)))
            print(f"| {kind} | {len(seconds):,} | {quantiles} |")
    print("\nresident MB after each tenth:", " ".join(f"{each:.0f}" for each in megabytes))
    return not load.errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--minutes", type=float, default=10, help="on each database")
    parser.add_argument("--database", choices=("sqlite", "postgres"), help="by default both")
    parser.add_argument("--budget", type=int, default=10_000, help="of the average search")
    given = parser.parse_args()
    databases = [given.database] if given.database else ["sqlite", "postgres"]
    clean = [run(each, given.data_dir, given.minutes, given.budget) for each in databases]
    raise SystemExit(not all(clean))


if __name__ == "__main__":
    main()
