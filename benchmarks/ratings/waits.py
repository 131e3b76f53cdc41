"""How long an analyst waits for a proposal, through HTTP.

    python -m benchmarks.ratings.waits [--shapes 1k 100k] [--sessions 5] [--database postgres]

On synthetic tables, with k = 8, against a real server whose kernels are compiled. The first
proposal is timed from sending POST /sessions, and each later one from sending the feedback, until
the whole proposal has been read, with its explanation and view. A session gets 20 answers: stars
by agreement with the table's classes, and one in four of another kind. Times are wall-clock.
"""

import argparse
import tempfile
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks import synthetic
from benchmarks.deployments import serve, shared_servers
from benchmarks.ratings.__main__ import print_row
from benchmarks.ratings.analysts import Analyst
from benchmarks.ratings.tasks import Case
from tests.calls import ok
from tests.servers import Worker

ANSWERS = 20


def feedback(api, analyst, shown, turn):
    about = {"clustering_id": shown["id"]}
    heaviest, second = sorted(shown["weights"], key=shown["weights"].get, reverse=True)[:2]
    other_kinds = {
        3: {"kind": "cluster", "cluster": shown["clusters"][0]["id"], "remark": "split"} | about,
        7: {"kind": "column", "column": heaviest, "remark": "matters"},
        11: {"kind": "rows", "first": 0, "second": 1, "together": False},
        15: {"kind": "column", "column": second, "remark": "ignore"},
        19: {"kind": "skip"} | about,
    }
    stars = analyst.stars(np.array(api.assignments(shown["id"])))
    return other_kinds.get(turn, {"rating": stars} | about)


def waits(api, dataset, case, seed):
    """The seconds until each of one session's proposals."""
    analyst = Analyst(case, (), np.random.default_rng(seed))
    started = perf_counter()
    session = api.start(dataset, k=case.k, columns=case.columns, seed=seed)
    for turn in range(ANSWERS + 1):
        shown = api.proposal(session)
        yield perf_counter() - started
        if turn < ANSWERS:
            said = feedback(api, analyst, shown, turn)
            started = perf_counter()
            ok(api.say(session, **said), 201)


def measure(api, folder, shape, sessions):
    with synthetic.file(folder, shape, "parquet").open("rb") as file:
        dataset = ok(api.post("/datasets", files={"file": file}), 201)["id"]
    table = synthetic.table(shape)
    classes = np.unique(table[synthetic.LABEL].to_numpy(), return_inverse=True)[1]
    case = Case([name for name in table.column_names if name != synthetic.LABEL], classes, 0.9)
    seconds = np.array([list(waits(api, dataset, case, seed)) for seed in range(sessions)])
    first, later = seconds[:, 0], seconds[:, 1:]
    return np.median(first), first.max(), *np.percentile(later, [50, 95]), later.max()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    usual = ["1k", "100k", "wide", "levels"]
    parser.add_argument("--shapes", nargs="+", choices=synthetic.SHAPES, default=usual)
    parser.add_argument("--sessions", type=int, default=5)
    parser.add_argument("--database", choices=("sqlite", "postgres"), default="sqlite")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = stack.enter_context(shared_servers()) if options.database == "postgres" else {}
        if settings:
            stack.enter_context(Worker(**settings))
        _, api = serve(stack, **settings)
        headings = "First proposal: median", "longest", "Next proposal: median", "p95", "longest"
        print_row("Seconds on rows × columns", *headings, heading=True)
        for name in options.shapes:
            shape = synthetic.SHAPES[name]
            size = f"{name}: {shape.rows:,} × {shape.numbers + shape.categories:,}"
            print_row(size, *(f"{s:.3f}" for s in measure(api, folder, shape, options.sessions)))


if __name__ == "__main__":
    main()
