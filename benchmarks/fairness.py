"""How long a rater waits beside two very large sessions, and how soon those stop when told to.

    python -m benchmarks.fairness [--ratings 40]

The tables are synthetic, and the rater is simulated: it gives random stars. The large sessions have
200,000 rows of 20 columns, k = 500 and p = 2.5. One is rated, and the other learns a label. The
server is one process at default settings. The waits are wall-clock time, and need idle cores.
"""

import argparse
import io
import time
from contextlib import ExitStack

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.deployments import serve
from tests.calls import Api, customers, ok

ROWS, COLUMNS = 200_000, 20
LARGE = {"k": 500, "metric": "minkowski", "p": 2.5}
THINKING_SECONDS = 0.25
AFTERMATH_SECONDS = 5


def upload_large(api: Api) -> str:
    numbers = np.random.default_rng(0).normal(size=(COLUMNS, ROWS))
    columns = {f"x{at}": column for at, column in enumerate(numbers)}
    label = np.where(numbers[0] * numbers[1] > 0, "even", "odd")
    pq.write_table(pa.table(columns | {"label": label}), file := io.BytesIO())
    return ok(api.post("/datasets", files={"file": ("large.parquet", file.getvalue())}), 201)["id"]


def waits(api: Api, dataset_id: str, ratings: int, large_rated: str | None = None) -> list[float]:
    """From each rating to the next proposal. The large session is rated too, to keep it busy."""
    session_id, rng, seconds = api.start_rating(dataset_id), np.random.default_rng(0), []
    proposal = api.proposal(session_id)
    for stars in rng.integers(1, 6, ratings).tolist():
        if large_rated and (ready := api.read(f"/sessions/{large_rated}")["proposal_id"]):
            ok(api.say(large_rated, clustering_id=ready, rating=stars), 201)
        time.sleep(THINKING_SECONDS)
        started = time.perf_counter()
        ok(api.say(session_id, clustering_id=proposal["id"], rating=stars), 201)
        proposal = api.proposal(session_id)
        seconds.append(time.perf_counter() - started)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--ratings", type=int, default=40)
    ratings = parser.parse_args().ratings
    with ExitStack() as stack:
        server, api = serve(stack)
        small, large = api.upload(customers(1_000)), upload_large(api)
        alone = waits(api, small, ratings)
        features = [f"x{at}" for at in range(COLUMNS)]
        rated = api.start(large, columns=features, **LARGE)
        labelled = api.start(large, label="label", **LARGE)
        beside = waits(api, small, ratings, rated)

        process = psutil.Process(server.process.pid)
        ok(api.post(f"/sessions/{rated}/pause"))
        ok(api.delete(f"/sessions/{labelled}"), 204)
        before = sum(process.cpu_times()[:2])
        time.sleep(AFTERMATH_SECONDS)
        spent = sum(process.cpu_times()[:2]) - before
    print("| Seconds to the next proposal | p50 | p95 | Longest |\n|---|--:|--:|--:|")
    for name, seconds in (("Alone", alone), ("Beside two large sessions", beside)):
        print(f"| {name} |", *(f"{q:.2f} |" for q in np.percentile(seconds, (50, 95, 100))))
    print(f"\nCPU seconds after one was paused and the other deleted: {spent:.2f}")


if __name__ == "__main__":
    main()
