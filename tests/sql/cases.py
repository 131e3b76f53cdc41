"""Synthetic tables, and clusterings of them that use every part of a model."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pyarrow as pa

from clustune.engine.base.nodes import BELOW, Node, relabelled
from clustune.engine.base.options import Options
from clustune.engine.encoding.conditions import level_node, over_node
from clustune.engine.encoding.shaping import step
from clustune.engine.kernels.kmeans import cluster_means, seed_centres
from clustune.engine.kernels.tree import clustering_of, nearest
from clustune.engine.predict.model import Model
from clustune.engine.problem import Problem
from clustune.frames import to_parquet
from clustune.schemas.tables import ReadOptions
from clustune.tables import read_columns, read_table

ODD_NAME = 'it\'s "odd"; -- `a`\\ %s :x end'
ODD_LEVELS = ["O'Brien", "back\\slash\\", "'); DROP TABLE t; --", "${java:os.name}", "é\n%_", '"']
SIZES = ["small", "medium", "large"]


def mixed(rows, seed=0, new=False):
    """With `new`, some rows have unseen levels, wild numbers, NaN or stray spaces."""
    rng = np.random.default_rng(seed)

    def pick(values, more=()):
        values = [*values, *(more if new else ())]
        return [values[at] for at in rng.integers(len(values), size=rows)]

    def holed(values):
        return [None if rng.random() < 0.06 else value for value in values]

    start, wild = datetime(2022, 1, 1), np.array(pick([1.0] * 30, [-900.0, 1e9, np.nan]))
    moments = [start + timedelta(seconds=int(s)) for s in rng.integers(4 * 86_400, size=2 * rows)]
    columns = {
        "id": np.arange(rows),
        "income": holed(rng.lognormal(8, 1, rows).round() * wild),
        "visits": holed(rng.poisson(3, rows).tolist()),
        "score": holed(pick([-999.0, *(np.arange(-20, 21) / 10)])),
        "price": [Decimal(int(cents)) / 100 for cents in rng.integers(10_000, size=rows)],
        "x": rng.normal(size=rows),
        "y": holed(rng.normal(size=rows)),
        "joined": holed(date(2020, 1, 1) + timedelta(int(d)) for d in rng.integers(900, size=rows)),
        "seen": holed(moments[:rows]),
        "paid": holed(moment.replace(tzinfo=UTC) for moment in moments[rows:]),
        "channel": holed(
            pick(["web", "shop", "phone", "café", ""], ["fax", " web\t", "cafe\u0301"])
        ),
        "member": holed(pick([True, False])),
        "agrees": pick(["Yes", "No"], ["YES"]),
        "zone": holed(pick([1.0, 2.5, 30.0], [4.0])),
        "size": holed(pick(SIZES, ["huge"])),
        "path": holed(pick(["a/b/c", "a / b/d", "a/e", "a", "ab/b", "f/g/h"], ["a/b/z", "q/b"])),
        ODD_NAME: pick(ODD_LEVELS, ["Linux"]),
    }
    return pa.table({name: pa.array(cells, from_pandas=False) for name, cells in columns.items()})


def wide(rows, seed=0):
    rng = np.random.default_rng(seed)
    numbers = {f"n{j}": rng.lognormal(size=rows) for j in range(170)}
    levels = {f"c{j}": rng.choice(list("abcdefgh"), rows) for j in range(30)}
    return pa.table({"id": np.arange(rows)} | numbers | levels)


class Rig:
    """A table as the product reads it, and nodes fitted to it."""

    def __init__(self, table, **options):
        kinds = {"zone": {"kind": "category"}} if "zone" in table.column_names else {}
        read = read_table(to_parquet(table), "", ReadOptions(missing=["-999"], columns=kinds))
        names = table.column_names[1:]
        self.rules = read.rules(names, {})
        self.problem = Problem.define(read.columns(names), None, Options(k=2, **options))
        self.space, self.rng = self.problem.space, np.random.default_rng(1)

    def centres(self, k, p, kind=None, names=None, shapes=None):
        points, space = self.problem.points, self.space
        weights = self.rng.uniform(0.5, 1, len(space.names)) * np.isin(
            space.names, names or space.names
        )
        shapes, weights = (
            shapes or self.problem.shaping.all_as(kind, weights > 0),
            weights / weights.sum(),
        )
        seeds = seed_centres(points.shaped(shapes), weights, k, float(p), self.rng)
        groups = np.unique(
            nearest(Node.of(weights, seeds, p, shapes), points), return_inverse=True
        )[1]
        means = cluster_means(points.shaped(shapes), groups.astype(np.int32), groups.max() + 1)
        return Node.of(weights, means, p, shapes)

    def step(self, name, threshold, under=False):
        return step(self.space, self.space.names.index(name), threshold, under)

    def condition(self):
        """On any column. A threshold is a value that some rows have."""
        feature, count = int(self.rng.integers(len(self.space.names))), len(self.space.numbers)
        if feature >= count:
            levels = len(self.space.categories[feature - count].levels)
            slots = self.rng.choice(levels, levels // 2, replace=False)
            return level_node(self.space, feature, sorted(slots.tolist()))
        column = next(c for c in self.problem.columns if c.name == self.space.names[feature])
        threshold = np.nanquantile(column.values, self.rng.uniform(0.3, 0.7), method="nearest")
        return over_node(self.space, feature, threshold, under=self.rng.random() < 0.5)

    def model(self, tree):
        found = clustering_of(tree, self.problem.points, 3 * np.arange(300, dtype=np.int32)[::-1])
        return Model.of(self.problem, found)

    def predicted(self, model, table):
        return model.predict(read_columns(self.rules, to_parquet(table))).clusters.tolist()


def plain(p, kind=None):
    return lambda rig: (rig.centres(6, p, kind),)


def conditions(rig):
    """255 nodes, seven deep."""
    return tuple(
        relabelled((rig.condition(),), [at % 7, (at + 3) % 7])[0]
        if at >= 127
        else _leading(rig.condition(), [-at - 1, -at - 2])
        for at in range(255)
    )


def ladder(rig):
    """Each node leads to the next two, so the ways through them are past counting."""
    rungs = [_leading(rig.condition(), [-1, -2]) for _ in range(60)]
    return (*rungs, rig.centres(3, 1), rig.centres(4, 2, "rank"))


def edited(rig):
    """A kept cluster, a merge, and splits by crossed steps and by two centres."""
    steps = (rig.step("visits", 3), rig.step("score", 0.1, under=True))
    crossed = rig.centres(3, 1, names=["visits", "score", "agrees"], shapes=steps)
    stepped = rig.centres(4, 2, names=["visits", "score", "x"], shapes=steps)
    tree = relabelled((rig.centres(5, 2, "log"),), [9, BELOW, BELOW, 9, BELOW], (stepped,))
    tree = relabelled(tree, [4, 4, BELOW, *range(3, 10)], (crossed,))
    return relabelled(
        tree, [BELOW, *range(1, 10)], relabelled((rig.centres(2, 1, "rank"),), [0, 7])
    )


def _leading(node, targets):
    return Node(node.weights, node.centres, node.p, node.shapes, np.int32(targets)[node.targets])


REPRESENTATIONS = [
    {"kind": "polar", "columns": ["x", "y"]},
    {"kind": "pca", "columns": ["income", "visits", "price", "joined"], "components": 3},
    {"kind": "ordered", "column": "size", "levels": SIZES},
    {"kind": "tree", "column": "path", "separator": "/"},
]

CASES = {
    "manhattan": (plain(1), {}),
    "euclidean by ratio": (plain(2, "log"), {}),
    "minkowski by rank": (plain(30, "rank"), {}),
    "representations": (plain(1, "rank"), {"representations": REPRESENTATIONS}),
    "conditions": (conditions, {}),
    "ladder": (ladder, {}),
    "edited": (edited, {}),
}
