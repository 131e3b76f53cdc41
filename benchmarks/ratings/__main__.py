"""The ARI of the best clustering with a hidden grouping, after 5, 10 and 20 answers.

    python -m benchmarks.ratings DATA_DIR [--seeds 10] [--analysts stars optuna] [--families plain]

Every analyst is simulated. `optuna` is the peer, answered by the `stars` analyst.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.ratings.analysts import ANALYSTS
from benchmarks.ratings.sessions import clustune_session, optuna_session
from benchmarks.ratings.tasks import FAMILIES
from clustune.engine.threads import set_threads
from clustune.engine.warmup import warm_up

MARKS = (5, 10, 20)


def prepare():
    threadpool_limits(1)
    set_threads(1)
    warm_up()


def play(folder, analyst, family, answers, job):
    task, seed = job
    case = FAMILIES[family][task](folder, np.random.default_rng([seed, *task.encode()]))
    if analyst == "optuna":
        return optuna_session(case, seed, answers)
    return clustune_session(case, ANALYSTS[analyst], seed, answers)


def scores(sessions):
    marks = [mark for mark in MARKS if mark < len(sessions[0])]
    return " / ".join(f"{np.mean([s[mark].score for s in sessions]):.3f}" for mark in marks)


def report_outlook(sessions):
    """Set what each turn's outlook said against the score then, and its gain by the end."""
    turns = [(turn, session[-1]) for session in sessions for turn in session[1:11]]
    said = np.array([turn.outlook.settled for turn, _ in turns])
    more = np.array([turn.outlook.more_answers_help for turn, _ in turns])
    score, gain = np.array([(turn.score, last.score - turn.score) for turn, last in turns]).T
    print("\nOutlook after 1 to 10 answers | Turns | ARI | Later gain | Share that gain over 0.05")
    bands = {
        f"settled {low} to {high}": (said >= low) & (said < high + (high == 1))
        for low, high in ((0, 0.4), (0.4, 0.6), (0.6, 0.8), (0.8, 1))
    }
    for name, where in (bands | {"more answers help": more, "they do not": ~more}).items():
        if where.any():
            means = (f"{values[where].mean():.3f}" for values in (score, gain, gain > 0.05))
            print(name, where.sum(), *means, sep=" | ")


def report_waits(sessions):
    first = [session[0].seconds for session in sessions]
    later = [turn.seconds for session in sessions for turn in session[1:]]
    for name, seconds in (("First proposal", first), ("Each answer", later)):
        median, p95 = np.percentile(seconds, [50, 95])
        print(f"{name}: {median:.3f} s of CPU at the median, {p95:.3f} s at p95")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--answers", type=int, default=20, choices=MARKS)
    everyone = [*ANALYSTS, "optuna"]
    parser.add_argument("--analysts", nargs="+", choices=everyone, default=everyone)
    parser.add_argument("--families", nargs="+", choices=FAMILIES, default=list(FAMILIES))
    parser.add_argument("--by-task", action="store_true")
    parser.add_argument("--processes", type=int, default=1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    with_stars = []
    print("Analyst", *options.families, sep=" | ")
    with ProcessPoolExecutor(options.processes, initializer=prepare) as pool:
        for analyst in options.analysts:
            cells, details = [], []
            for family in options.families:
                one = partial(play, options.folder, analyst, family, options.answers)
                sessions = list(pool.map(one, product(FAMILIES[family], seeds)))
                cells.append(scores(sessions))
                for at, task in enumerate(FAMILIES[family]):
                    details.append(f"  {task}: {scores(sessions[at * len(seeds) :][: len(seeds)])}")
                with_stars += sessions if analyst == "stars" else []
            print(analyst, *cells, sep=" | ", flush=True)
            if options.by_task:
                print(*details, sep="\n")
    if with_stars:
        report_outlook(with_stars)
        report_waits(with_stars)


if __name__ == "__main__":
    main()
