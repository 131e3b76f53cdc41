"""How well eight segments tell an outcome on held-out rows.

    python -m benchmarks.outcomes [--others]

Three folds by row number. Each segment predicts the mean outcome of its training rows, and the
score is the AUC for two classes and R² for a number. The peers are scikit-learn's: a tree of eight
leaves, eight bands of a ridge regression's score, and gradient boosting, which gives no segments.
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.tree import DecisionTreeRegressor

from benchmarks import real
from benchmarks.intents.wishes import standardised
from benchmarks.ratings.reporting import print_row
from clustune.engine.base.options import Options
from clustune.engine.problem import Problem
from clustune.engine.run import Run

K, FOLDS = 8, 3
TABLES = {
    "AUC": {
        "modeldata/mlc_churn": "churn",
        "modeldata/attrition": "Attrition",
        "modeldata/credit_data": "Status",
    },
    "R²": {
        "mosaicData/SaratogaHouses": "price",
        "ISLR/College": "Grad.Rate",
        "AER/NMES1988": "visits",
    },
}
OTHERS = {
    "AUC": {
        "modeldata/wa_churn": "churn",
        "ISLR/Caravan": "Purchase",
        "modeldata/lending_club": "Class",
        "AER/HMDA": "deny",
    },
    "R²": {
        "ISLR/Credit": "Balance",
        "modeldata/concrete": "compressive_strength",
        "ISLR/Carseats": "Sales",
        "modeldata/ames": "Sale_Price",
    },
}
"""Tables on which no constant was chosen."""


def by_segment(segments, values, given):
    means = pd.Series(values[given]).groupby(segments[given]).mean()
    return pd.Series(segments).map(means).fillna(values[given].mean()).to_numpy()


def predictions(name, label, values, given):
    rows, columns = np.flatnonzero(given), real.columns(name, [label])
    outcome = real.table(name).label(label, None).take(rows)
    problem = Problem.define([column.take(rows) for column in columns], outcome, Options(k=K))
    best = Run(problem).advance(problem.default_budget).best
    matrix = np.hstack(standardised(real.frame(name), [column.name for column in columns]))
    known = matrix[given], values[given]
    score = RidgeCV(np.geomspace(0.1, 1e4, 11)).fit(*known).predict(matrix)
    bands = np.quantile(score[given], np.arange(1, K) / K).searchsorted(score)
    tree = DecisionTreeRegressor(max_leaf_nodes=K, min_samples_leaf=20, random_state=0)
    boosting = HistGradientBoostingRegressor(early_stopping=True, random_state=0)
    return (
        by_segment(problem.assign(best, problem.space.encode(columns)), values, given),
        tree.fit(*known).predict(matrix),
        by_segment(bands, values, given),
        boosting.fit(*known).predict(matrix),
    )


def scores(name, label, measure):
    column = real.frame(name)[label]
    values = np.asarray(column if measure == "R²" else column == column.iloc[0], float)
    score = r2_score if measure == "R²" else roc_auc_score
    folds = [np.arange(len(values)) % FOLDS != fold for fold in range(FOLDS)]
    each = [
        [score(values[~given], own[~given]) for own in predictions(name, label, values, given)]
        for given in folds
    ]
    return np.mean(each, axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--others", action="store_true", help="use eight other tables")
    for measure, tables in (OTHERS if parser.parse_args().others else TABLES).items():
        print()
        print_row(measure, "Clustune", "Tree", "Ridge bands", "Boosting", heading=True)
        rows = []
        for name, label in tables.items():
            rows.append(scores(name, label, measure))
            print_row(f"{name} `{label}`", *(f"{each:.3f}" for each in rows[-1]))
        ours, tree, _, boosting = means = np.mean(rows, axis=0)
        print_row("**Mean**", *(f"{each:.3f}" for each in means))
        print(f"\n{(ours - tree) / (boosting - tree):.0%} of the way from the tree to boosting.")


if __name__ == "__main__":
    main()
