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

from benchmarks.ratings.reporting import print_row, report_outlook
from benchmarks.ratings.sessions import ROWS, play, prepare
from benchmarks.ratings.tasks import FAMILIES

MARKS = (5, 10, 20)


def scores(played):
    means = [np.mean([turns[n].score for turns in played]) for n in MARKS if n < len(played[0])]
    return "" if np.isnan(means[0]) else " / ".join(f"{mean:.3f}" for mean in means)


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
