"""Wishes, and the groupings that they stand for. All were written by a model."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.mixture import GaussianMixture

from benchmarks import real

OTHER_SHAPES = [
    {
        "table": "ISLR/Credit",
        "nested": [
            ["Student", "is", "Yes"],
            [["Age", "over", 50], [["Limit", "over", 4000], [], []], []],
            [],
        ],
    },
    {
        "table": "ISLR/Carseats",
        "nested": [
            ["Price", "over", 120],
            [["Age", "over", 55], [], []],
            [["ShelveLoc", "is", "Good"], [], []],
        ],
    },
    {
        "table": "AER/CPS1988",
        "rules": [["wage", "over", 400], ["wage", "over", 800], ["experience", "over", 15]],
    },
    {
        "table": "modeldata/wa_churn",
        "rules": [["tenure", "over", 12], ["contract", "is", "Month-to-month"]],
    },
    {
        "table": "ISLR/Hitters",
        "k": 3,
        "theme": ["CAtBat", "HmRun", "Salary"],
        "scale": "log",
        "says": [2, 1, 1],
    },
    {
        "table": "modeldata/wa_churn",
        "k": 4,
        "theme": ["tenure", "monthly_charges", "contract"],
        "scale": "plain",
    },
    {
        "table": "AER/CASchools",
        "k": 3,
        "theme": ["income", "english", "expenditure"],
        "scale": "log",
        "by": "mixture",
    },
    {
        "table": "modeldata/concrete",
        "k": 4,
        "theme": ["cement", "water", "age"],
        "scale": "rank",
        "by": "ward",
    },
]
"""Nested rules, bands, uneven weights, a category in a theme, a normal mixture, Ward's clusters."""


class Wish(NamedTuple):
    family: str
    table: str
    named: list[str]
    hidden: np.ndarray

    @property
    def k(self):
        return int(self.hidden.max()) + 1


def wishes(path):
    """Those in a JSON file, as themes and rules, and then the other shapes."""
    listed = json.loads(Path(path).read_text())
    families = ["themes" if "theme" in each else "rules" for each in listed]
    pairs = zip([*families, *["others"] * len(OTHER_SHAPES)], [*listed, *OTHER_SHAPES], strict=True)
    return [described_wish(family, described) for family, described in pairs]


def described_wish(family, described):
    frame = real.frame(described["table"])
    if "theme" in described:
        named, groups = described["theme"], _theme(frame, described)
    elif "rules" in described:
        named = [rule[0] for rule in described["rules"]]
        groups = sum(_meets(frame, *rule) * 2**at for at, rule in enumerate(described["rules"]))
    else:
        named, groups = _nested(frame, described["nested"])
    hidden = np.unique(groups, return_inverse=True)[1]
    return Wish(family, described["table"], list(dict.fromkeys(named)), hidden)


def _meets(frame, column, relation, value):
    return np.asarray(frame[column] > value if relation == "over" else frame[column] == value, int)


def _nested(frame, node):
    """A node is empty, or a condition with the nodes for the rows that fail it and that meet it."""
    if not node:
        return [], np.zeros(len(frame), int)
    (failing_columns, failing), (columns, meeting) = (_nested(frame, each) for each in node[1:])
    met = _meets(frame, *node[0])
    return [node[0][0], *failing_columns, *columns], 2 * np.where(met, meeting, failing) + met


def standardised(frame, names, scale="plain"):
    """One block for each column, of total variance 1."""
    blocks = []
    for name in names:
        values = frame[name]
        if not pd.api.types.is_numeric_dtype(values) or values.dtype == bool:
            block = pd.get_dummies(values).to_numpy(float)
        else:
            values = values.fillna(values.median())
            if scale == "rank":
                values = values.rank()
            elif scale == "log" and values.min() >= 0 and values.skew() > 1:
                values = np.log1p(values / values[values > 0].quantile(0.1))
            block = values.to_numpy(float)[:, None]
        blocks.append((block - block.mean(axis=0)) / (np.sqrt(block.var(axis=0).sum()) or 1))
    return blocks


def _theme(frame, described):
    blocks, k = standardised(frame, described["theme"], described["scale"]), described["k"]
    says = described.get("says", [1] * len(blocks))
    clusterers = {
        "kmeans": KMeans(k, n_init=20, random_state=0),
        "mixture": GaussianMixture(k, n_init=5, random_state=0),
        "ward": AgglomerativeClustering(k),
    }
    matrix = np.hstack([say * block for say, block in zip(says, blocks, strict=True)])
    return clusterers[described.get("by", "kmeans")].fit_predict(matrix)
