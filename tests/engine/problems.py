"""Small tables and finished clusterings for tests."""

import numpy as np

from clustune.engine.base.clustering import Clustering
from clustune.engine.base.columns import CategoryColumn, NumberColumn
from clustune.engine.base.options import Options
from clustune.engine.clusterers import clusterer_for
from clustune.engine.kernels.kmeans import cluster_means, seed_centres
from clustune.engine.problem import Problem


def number(name, values, is_date=False):
    return NumberColumn(name, np.array(values, float), is_date)


def category(name, values):
    levels = tuple(dict.fromkeys(str(value) for value in values if value is not None))
    code_of = {level: code for code, level in enumerate(levels)}
    codes = [-1 if value is None else code_of[str(value)] for value in values]
    return CategoryColumn(name, np.array(codes, np.int32), levels)


def numbers(matrix):
    return [number(f"x{j}", column) for j, column in enumerate(np.transpose(matrix))]


def define(columns, label=None, **options):
    return Problem.define(columns, label, Options(**options))


def equal_weights(problem):
    return np.full(len(problem.space.names), 1 / len(problem.space.names))


def cluster(problem, weights=None):
    """One run of the problem's clusterer."""
    weights = equal_weights(problem) if weights is None else np.array(weights, float)
    rng = np.random.default_rng(0)
    start = seed_centres(problem.points, weights, problem.k, problem.options.search_p, rng)
    fit = clusterer_for(problem.options)(problem.points, weights, start)
    ids = np.arange(len(fit.centres), dtype=np.int32)
    return Clustering(weights, fit.centres, fit.assignments, ids, 0.0, problem.options.search_p)


def partition(problem, groups, weights=None, ids=None):
    """The clustering that has these groups."""
    groups = np.array(groups, np.int32)
    k = groups.max() + 1
    weights = equal_weights(problem) if weights is None else np.array(weights, float)
    ids = np.array(range(k) if ids is None else ids, np.int32)
    return Clustering(
        weights,
        cluster_means(problem.points, groups, k),
        groups,
        ids,
        0.0,
        problem.options.search_p,
    )


def customers(rows=600, seed=0):
    """Three kinds of synthetic customer, with blanks, a date and a column of noise."""
    rng = np.random.default_rng(seed)
    kind = np.arange(rows) % 3
    spend = np.array([900, 200, 220])[kind] + rng.normal(0, 40, rows)
    spend[rng.random(rows) < 0.02] = np.nan
    channel = np.where(rng.random(rows) < 0.9, np.array(["online", "shop", "phone"])[kind], None)
    days = np.array([18_000, 18_050, 19_500])[kind] + rng.integers(200, size=rows)
    return [
        number("spend", spend),
        number("visits", rng.poisson(np.array([2, 30, 15])[kind])),
        category("channel", channel),
        number("joined", days * 86_400, is_date=True),
        number("noise", rng.random(rows)),
    ], kind


def rings(rows=400, seed=0):
    rng = np.random.default_rng(seed)
    ring = (np.arange(rows) % 3 > 0).astype(int)
    angle = np.linspace(0, 2 * np.pi, rows, endpoint=False)
    radius = 1 + 2 * ring + rng.normal(0, 0.05, rows)
    return [number("x", 10 + radius * np.cos(angle)), number("y", radius * np.sin(angle))], ring


def take(columns, rows):
    return [column.take(np.array(rows)) for column in columns]


def buried(rows=200, seed=0):
    """A label that one column tells, beside eight columns that share a grouping of their own."""
    rng = np.random.default_rng(seed)
    wanted = np.arange(rows) % 2
    matrix = rng.random((rows, 9)) + rng.integers(2, size=(rows, 1)) / 2
    matrix[:, 0] = 4 * wanted + rng.normal(size=rows)
    return numbers(matrix), category("y", wanted)


def business(rows, seed=0):
    """Skewed amounts and counts with no clusters of their own: the columns, and their values."""
    rng = np.random.default_rng(seed)
    values = {
        "income": rng.lognormal(8.3, 0.8, rows).round(-1),
        "balance": rng.lognormal(7, 1.3, rows),
        "calls": rng.poisson(2.2, rows),
        "age": rng.integers(18, 80, rows),
        "rate": rng.random(rows),
        "plan": rng.integers(3, size=rows),
    }
    return [
        (category if name == "plan" else number)(name, own) for name, own in values.items()
    ], values
