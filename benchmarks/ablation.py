"""What the Q-values and the sweeping each add to the adaptive strategy.

    python -m benchmarks.ablation DATA_DIR [--seeds 30]

All runs have the same starts, actions and beam, with k the number of classes. "Random actions"
draws every kind of action with equal odds and follows no column's advantage. Errors are those of
the mean over the seeds.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np

from benchmarks import uci
from benchmarks.search import MARKS, at_marks
from clustune.engine.base.options import Options
from clustune.engine.base.threads import set_threads
from clustune.engine.problem import Problem
from clustune.engine.run import Run
from clustune.engine.search.actions import KINDS
from clustune.engine.search.strategies.adaptive import Adaptive

VARIANTS = ("Random actions", "Q-values without sweeping", "Q-values with sweeping")


class RandomActions(Adaptive):
    def action_odds(self, search):
        return np.ones((len(search.open_list), KINDS)), np.zeros(search.task.points.feature_count)


def gains(table, variant, seed):
    run = Run(Problem.define(*table, Options(seed=seed)))
    if variant == VARIANTS[0]:
        run.search.strategy = RandomActions()
    if variant != VARIANTS[2]:
        run.search.sweeps_per_evaluation = 0
    return at_marks(run.advance(MARKS[-1]).improvements)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--seeds", type=int, default=30)
    arguments = parser.parse_args()
    tables = [uci.load(arguments.data, name) for name in uci.PAPER_TABLES]
    jobs = product(tables, VARIANTS, range(arguments.seeds))
    with ProcessPoolExecutor(initializer=set_threads, initargs=(1,)) as pool:
        runs = np.array(list(pool.map(gains, *zip(*jobs, strict=True), chunksize=10)))
    by_seed = runs.reshape(len(tables), len(VARIANTS), arguments.seeds, len(MARKS)).mean(axis=0)
    print(f"| Mean gain after | {' | '.join(f'{mark:,}' for mark in MARKS)} |")
    print("|---" * (len(MARKS) + 1) + "|")
    for variant, seeds in zip(VARIANTS, by_seed, strict=True):
        errors = seeds.std(axis=0, ddof=1) / len(seeds) ** 0.5
        cells = map("{:.4f} ± {:.4f}".format, seeds.mean(axis=0), errors, strict=False)
        print(f"| {variant} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
