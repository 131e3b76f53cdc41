"""The rules that best imitate a clustering: the leaves of a greedy tree, then annealed."""

from itertools import pairwise

import numpy as np

from clustune.engine.base.arrays import Ints, Mask, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import Tree
from clustune.engine.base.options import Ordered
from clustune.engine.by_label.threshold_trees import Split, grow
from clustune.engine.encoding.shaping import Shaping
from clustune.engine.encoding.space import Space
from clustune.engine.encoding.thresholds import Cut, roundest
from clustune.engine.explain.drivers import influence
from clustune.engine.kernels.points import Points
from clustune.engine.measures.rewards import contingency
from clustune.engine.problem import Problem
from clustune.engine.rules.annealing import IDLE, annealed
from clustune.engine.rules.lists import Clause, RuleList, meets
from clustune.engine.rules.lookalikes import with_lookalikes

ROWS = 12_000
"""Real and synthetic together."""
FEWEST_ROWS = 2_000
MOST_CELLS = 4_000_000
MOST_COLUMNS = 16
CLAUSES = 4
"""In one rule, unless the tree needs more."""
THRESHOLDS = 120
"""On one column, and at most as many of its levels."""

# As shares of the rows, which a cut must put right to be worth having.
PRICE_OF_A_CLAUSE = 0.0004
PRICE_OF_A_DIGIT = 0.0003


def imitate(problem: Problem, clustering: Clustering, count: int, rows: Rows) -> RuleList:
    """At most `count` rules, from `rows` alone."""
    rng, space = np.random.default_rng(problem.options.seed), plain_space(problem)
    wanted = int(np.clip(MOST_CELLS // len(problem.columns), FEWEST_ROWS, ROWS))
    rows = np.sort(rng.permutation(rows)[:wanted])
    telling = _telling_columns(problem, clustering)
    columns = with_lookalikes([each.take(rows) for each in problem.columns], telling, wanted, rng)
    clusters = problem.assign(clustering, problem.space.encode(columns))
    clusters[: len(rows)] = clustering.assignments[rows]

    points, allowed = space.encode(columns), np.isin(space.names, telling)
    shaping = Shaping(space, points, {})
    grown = grow(shaping, points, np.eye(clustering.k)[clusters], allowed, count, 1)
    own = _own_cuts(problem.space, clustering.tree, space)
    offered = {*own, *(split.cut for split in grown), *_round_cuts(shaping, points, allowed)}
    rules = []
    if cuts := sorted(cut for cut in offered if _can_be_said(space, cut)):
        met = np.array([meets(space, cut, points) for cut in cuts])
        digits = np.array([0 if cut in own else 0.25 + _digits(space, cut) for cut in cuts])
        prices = len(points) * (PRICE_OF_A_CLAUSE + PRICE_OF_A_DIGIT * digits)
        found = annealed(_numbered(_listed(grown), cuts, count), met, prices, clusters, rng)
        rules = [
            tuple(Clause(cuts[test // 2], test % 2 == 0) for test in sorted(set(tests) - {IDLE}))
            for tests in found.tolist()
        ]
    return _settled(space, [*filter(None, rules), ()], points, clusters)


def _listed(splits: list[Split], leaf: int = 0, after: int = 0) -> list[tuple[Clause, ...]]:
    """A tree's leaves as rules. A split's smaller side comes first, and the other side then needs
    no clause for it."""
    at = next((at for at in range(after, len(splits)) if splits[at].leaf == leaf), None)
    if at is None:
        return [()]
    sides = {
        is_met: _listed(splits, at + 1 if is_met else leaf, at + 1) for is_met in (True, False)
    }
    first = len(sides[True]) <= len(sides[False])
    return [(Clause(splits[at].cut, first), *rule) for rule in sides[first]] + sides[not first]


def _numbered(rules: list[tuple[Clause, ...]], cuts: list[Cut], count: int) -> Ints:
    place = {cut: at for at, cut in enumerate(cuts)}
    tests = np.full((count - 1, max(CLAUSES, *map(len, rules))), IDLE, np.int32)
    for at, rule in enumerate(rules[:-1]):
        tests[at, : len(rule)] = [
            2 * place[c] + (not met) if c in place else IDLE for c, met in rule
        ]
    return tests


def _settled(
    space: Space, rules: list[tuple[Clause, ...]], points: Points, clusters: Ints
) -> RuleList:
    """Each rule gets its rows' commonest cluster. One that changes nothing is dropped."""
    chosen = RuleList(space, rules, np.zeros(len(rules), np.int32)).first_fits(points)
    counts = contingency(chosen, len(rules), clusters, int(clusters.max()) + 1)
    found = RuleList(space, rules, counts.argmax(axis=1).astype(np.int32))
    given = found.clusters[chosen]
    for at in reversed(range(len(rules) - 1)):
        fewer = RuleList(
            space, found.rules[:at] + found.rules[at + 1 :], np.delete(found.clusters, at)
        )
        if np.array_equal(fewer.clusters[fewer.first_fits(points)], given):
            found = fewer
    return found


def plain_space(problem: Problem) -> Space:
    """The problem's own, unless that has features which are not single columns."""
    orders = [each for each in problem.options.representations if isinstance(each, Ordered)]
    is_plain = len(orders) == len(problem.options.representations)
    return problem.space if is_plain else Space.fit(problem.columns, orders)


def _telling_columns(problem: Problem, clustering: Clustering) -> list[str]:
    weights = problem.space.by_input(np.sum([node.weights for node in clustering.tree], axis=0))
    weighted = {name: w for name, w in zip(problem.space.inputs, weights, strict=True) if w}
    moved = influence(problem, clustering) if len(weighted) > MOST_COLUMNS else weighted
    return sorted(weighted, key=lambda name: (-moved[name], -weighted[name]))[:MOST_COLUMNS]


def _own_cuts(known: Space, tree: Tree, space: Space) -> set[Cut]:
    """The clustering's steps, which are offered as they are."""
    return {
        Cut(space.names.index(name), shape.threshold, shape.under)
        for node in tree
        for shape in node.shapes
        if shape.threshold is not None and node.weights[shape.feature]
        if (name := known.names[shape.feature]) in space.names
    }


def _round_cuts(shaping: Shaping, points: Points, allowed: Mask) -> list[Cut]:
    cuts, count = [], len(shaping.space.numbers)
    for feature in np.flatnonzero(allowed).tolist():
        if feature >= count:
            slots = np.argsort(-np.bincount(points.codes[:, feature - count]), kind="stable")
            cuts += [Cut(feature, slot) for slot in slots[:THRESHOLDS].tolist()]
            continue
        values = np.unique(points.numbers[:, feature])
        if len(values) > THRESHOLDS:
            shares = np.linspace(0, 1, THRESHOLDS)
            values = np.unique(np.quantile(points.numbers[:, feature], shares, method="nearest"))
        cuts += [roundest(shaping, feature, *ends) for ends in pairwise(values)]
    return cuts


def _can_be_said(space: Space, cut: Cut) -> bool:
    """The pool of a column's rare levels has no name."""
    category = cut.feature - len(space.numbers)
    return category < 0 or cut.value < len(space.categories[category].levels)


def _digits(space: Space, cut: Cut) -> float:
    """How far it is from round. A last 5 is half a digit, and a month is one."""
    if cut.feature >= len(space.numbers):
        return 0
    if space.numbers[cut.feature].is_date:
        moment = np.datetime64(int(cut.value), "s")
        return sum(bool(moment != moment.astype(f"M8[{unit}]")) for unit in "YMD")
    digits = f"{abs(cut.value):.11e}".partition("e")[0].replace(".", "").rstrip("0")[1:]
    return len(digits) - digits.endswith("5") / 2
