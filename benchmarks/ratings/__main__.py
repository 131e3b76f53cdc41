"""The ARI of the best clustering with a hidden grouping, after 5, 10 and 20 answers.

    python -m benchmarks.ratings DATA_DIR [--seeds 10] [--rows stars optuna] [--families plain]

Each row is a simulated analyst who answers the engine's `Run`, or else one of: `equal_weights`,
scikit-learn's k-means; `optuna`, answered by the `stars` analyst; and `ceiling`, which knows the
true centres. A cell is the mean over a family's tasks and the seeds. A second table sets what the
`stars` sessions said of themselves against their true scores. Nothing is timed.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.ratings import sessions
from benchmarks.ratings.analysts import ANALYSTS
from benchmarks.ratings.tasks import FAMILIES
from clustune.engine.base.threads import set_threads
from clustune.engine.warmup import warm_up

MARKS = (5, 10, 20)
ROWS = {
    "equal_weights": sessions.equal_weights_session,
    "optuna": sessions.optuna_session,
    "ceiling": sessions.ceiling_session,
} | {name: partial(sessions.clustune_session, kind) for name, kind in ANALYSTS.items()}


def prepare():
    threadpool_limits(1)
    set_threads(1)
    warm_up()


def play(folder, row, family, answers, job):
    task, seed = job
    case = FAMILIES[family][task](folder, np.random.default_rng([seed, *task.encode()]))
    return ROWS[row](case, seed, answers)


def print_row(*cells, heading=False):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if heading:
        print_row(*["---"] * len(cells))


def scores(played):
    means = [np.mean([turns[n].score for turns in played]) for n in MARKS if n < len(played[0])]
    return "" if np.isnan(means[0]) else " / ".join(f"{mean:.3f}" for mean in means)


def report_outlook(played):
    """Set what each turn's outlook said against the score then, and its gain by the end."""
    pairs = [(turn, turns[-1]) for turns in played for turn in turns[1:11]]
    said = np.array([turn.outlook.settled for turn, _ in pairs])
    more = np.array([turn.outlook.more_answers_help for turn, _ in pairs])
    score, gain = np.array([(turn.score, last.score - turn.score) for turn, last in pairs]).T
    print()
    headings = "Turns", "ARI", "Later gain", "Share that gain over 0.05"
    print_row("Outlook after 1 to 10 answers", *headings, heading=True)
    bands = {
        f"settled {low} to {high}": (said >= low) & (said < high + (high == 1))
        for low, high in ((0, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1))
    }
    for name, where in (bands | {"more answers help": more, "they do not": ~more}).items():
        if where.any():
            means = (f"{values[where].mean():.3f}" for values in (score, gain, gain > 0.05))
            print_row(name, where.sum(), *means)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--answers", type=int, default=20, choices=MARKS)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--by-task", action="store_true", help="add a table of each task's scores")
    parser.add_argument("--processes", type=int, default=1)
    options = parser.parse_args()
    by_task = {}
    marks = " / ".join(str(mark) for mark in MARKS if mark <= options.answers)
    print_row(f"ARI after {marks} answers", *options.families, heading=True)
    with ProcessPoolExecutor(options.processes, initializer=prepare) as pool:
        for row in options.rows:
            cells = []
            for family in options.families:
                jobs = list(product(FAMILIES[family], range(options.seeds)))
                one = partial(play, options.folder, row, family, options.answers)
                played = list(pool.map(one, jobs))
                cells.append(scores(played))
                for (task, _), turns in zip(jobs, played, strict=True):
                    by_task.setdefault(task, {}).setdefault(row, []).append(turns)
            print_row(row, *cells)
    if options.by_task:
        print()
        print_row("Task", *options.rows, heading=True)
        for task, rows in by_task.items():
            print_row(task, *map(scores, rows.values()))
    if "stars" in options.rows:
        report_outlook([turns for rows in by_task.values() for turns in rows["stars"]])


if __name__ == "__main__":
    main()
