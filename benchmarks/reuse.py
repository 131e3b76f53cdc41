"""Evaluations that experience saves a labelled search.

    python -m benchmarks.reuse DATA_DIR [--seeds 5]

A table's rows are split in two, and the first half is searched with 2,000 evaluations. On the
second half, each kind of run gets 1,000, and we count those it needs to reach 98% of the cold
run's final gain. A run that never gets there counts as 1,000. The result is read at about 60
points, since direct fits and past results are no steps of the search.
"""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks import uci
from clustune.engine.base.options import Options
from clustune.engine.by_label.session import DIRECT_AFTER
from clustune.engine.problem import Problem
from clustune.engine.reuse.reused import prepare_reuse
from clustune.engine.run import Run

TABLES = ("segment", "spambase", "pendigits", "letter", "vehicle", "credit.g")
BUDGET = 1_000
RUNS = ("cold", "reuse", "no start states", "misleading")
STOPS = np.unique([*np.geomspace(1, BUDGET, 80).round().astype(int), DIRECT_AFTER]).tolist()


def half(columns, label, rows, seed):
    return Problem.define([c.take(rows) for c in columns], label.take(rows), Options(seed=seed))


def experience_of(problem):
    run = Run(problem)
    return run.experience(run.advance(2 * BUDGET).best)


def shuffled_names(columns, rng):
    names = rng.permutation([column.name for column in columns])
    return [replace(column, name=str(name)) for column, name in zip(columns, names, strict=True)]


def gains(run):
    return [(stop, run.advance(stop).best.reward) for stop in STOPS]


def trial(columns, label, seed):
    """The evaluations needed and the final gain of each kind of run."""
    rng = np.random.default_rng(seed)
    first, second = np.array_split(rng.permutation(len(label)), 2)
    problem = half(columns, label, second, seed)
    full = prepare_reuse(experience_of(half(columns, label, first, seed)), problem, same_rows=False)
    wrong = experience_of(half(shuffled_names(columns, rng), label, first, seed))
    experiences = (
        None,
        full,
        replace(full, states=[], q_advantages=[], rivals=[]),
        prepare_reuse(wrong, problem, same_rows=False),
    )
    curves = [gains(Run(problem, each)) for each in experiences]
    goal = 0.98 * curves[0][-1][1]
    needed = [next((at for at, gain in curve if gain >= goal), BUDGET) for curve in curves]
    return needed, [curve[-1][1] for curve in curves]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    print(f"Median evaluations (mean final gain)\n\n| Table | {' | '.join(RUNS)} |")
    print("|---" * (len(RUNS) + 1) + "|")
    savings = []
    for name in TABLES:
        columns, label = uci.load(arguments.data, name)
        trials = np.array([trial(columns, label, seed) for seed in range(arguments.seeds)])
        needed, gains = np.median(trials[:, 0], axis=0), trials[:, 1].mean(axis=0)
        cells = (f"{count:.0f} ({gain:.3f})" for count, gain in zip(needed, gains, strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        if needed[0] >= 50:
            savings.append(needed[0] / needed)
    cells = (f"{saving:.1f}×" for saving in np.median(savings, axis=0))
    print(f"| Saving on the median table where cold needs 50 or more | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
