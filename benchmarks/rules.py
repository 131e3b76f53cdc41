"""The held-out rows that rules misplace, beside a decision tree with as many leaves.

    python -m benchmarks.rules INTENTS.json [--seeds 5]

Each wish of `benchmarks.intents` is learned by label. Both imitate that result from three quarters
of the rows. Rules are an ordered list, so the conditions that each needs are counted too: for the
tree, those on the ways to all its leaves.
"""

import argparse
from collections import defaultdict

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from benchmarks import real
from benchmarks.intents.wishes import wishes
from clustune.engine.base.columns import CategoryColumn
from clustune.engine.base.options import Options
from clustune.engine.problem import Problem
from clustune.engine.rules.summary import held_out, summarise
from clustune.engine.run import Run

BUDGET = 300


def trial(wish, seed):
    label = CategoryColumn(" wish", wish.hidden.astype(np.int32), tuple(map(str, range(wish.k))))
    problem = Problem.define(real.columns(wish.table), label, Options(k=wish.k, seed=seed))
    best, (held, given) = Run(problem).advance(BUDGET).best, held_out(problem)
    matrix = pd.get_dummies(real.frame(wish.table)[list(problem.space.inputs)]).to_numpy(float)
    for times in (1, 2, 4):
        made = summarise(problem, best, times * best.k)
        tree = DecisionTreeClassifier(max_leaf_nodes=times * best.k, random_state=seed)
        tree.fit(matrix[given], best.assignments[given])
        depths = tree.tree_.compute_node_depths()[tree.tree_.children_left < 0] - 1
        misplaced = 1 - made.agreement, 1 - tree.score(matrix[held], best.assignments[held])
        yield times, (*misplaced, sum(map(len, made.listed.rules)), depths.sum())


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("intents")
    parser.add_argument("--seeds", type=int, default=5)
    options, figures = parser.parse_args(), defaultdict(list)
    for wish in wishes(options.intents):
        for seed in range(options.seeds):
            for times, outcome in trial(wish, seed):
                figures[times].append(outcome)
    print("| Leaves | Rules misplace | The tree | Ratio | Conditions | The tree's |")
    print("|---" * 6 + "|")
    for times, outcomes in figures.items():
        ours, peer, conditions, peers = np.mean(outcomes, axis=0)
        shares = f"{ours:.1%} | {peer:.1%} | {ours / peer:.2f}"
        print(f"| {times}k | {shares} | {conditions:.0f} | {peers:.0f} |")


if __name__ == "__main__":
    main()
