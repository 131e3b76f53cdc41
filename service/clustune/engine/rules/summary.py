"""A clustering's rules, with how well each does on rows that it was not made from."""

from dataclasses import dataclass

import numpy as np

from clustune.engine.base.arrays import Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.nodes import MOST_NODES
from clustune.engine.base.rules import Rule
from clustune.engine.kernels.tree import clustering_of
from clustune.engine.problem import Problem
from clustune.engine.rules.imitation import imitate, plain_space
from clustune.engine.rules.lists import RuleList
from clustune.engine.rules.reading import own_rules
from clustune.engine.rules.wording import conditions
from clustune.errors import ConflictError

RULES_A_CLUSTER = 2
MOST_BY_DEFAULT = 64
HELD_OUT = 0.25
MOST_HELD_OUT = 20_000


@dataclass(frozen=True, eq=False)
class Summary:
    listed: RuleList
    rules: list[Rule]
    agreement: float
    held_out_rows: int
    is_exact: bool


def summarise(problem: Problem, clustering: Clustering, most: int | None) -> Summary:
    """By default two rules a cluster, or the clustering's own if it is made of conditions."""
    if beyond := beyond_rules(problem, clustering):
        raise ConflictError(
            f"This clustering goes by the {problem.space.inputs[beyond[0]]} column {beyond[0]!r}, "
            "which no rule can test. Tell the session to ignore it, or assign rows with `predict`."
        )
    held, given = held_out(problem)
    listed = None
    if not problem.by_members and plain_space(problem) is problem.space:
        listed = own_rules(problem.space, clustering.tree, most or MOST_BY_DEFAULT)
    is_exact, count = (
        listed is not None,
        most or min(RULES_A_CLUSTER * clustering.k, MOST_BY_DEFAULT),
    )
    listed = listed or imitate(problem, clustering, count, given)
    chosen = listed.first_fits(listed.space.encode([each.take(held) for each in problem.columns]))
    is_right = listed.clusters[chosen] == clustering.assignments[held]
    taken, right = (np.bincount(chosen, w, len(listed.rules)) for w in (None, is_right))
    rules = []
    for at, clauses in enumerate(listed.rules):
        found = conditions(listed.space, clauses, problem.columns)
        rules.append(
            Rule(
                cluster=clustering.ids[listed.clusters[at]],
                text=" and ".join(each.text for each in found) or "any other row",
                conditions=found,
                rows=taken[at],
                coverage=taken[at] / len(held),
                precision=right[at] / taken[at] if taken[at] else None,
            )
        )
    return Summary(listed, rules, float(is_right.mean()), len(held), is_exact)


def beyond_rules(problem: Problem, clustering: Clustering) -> list[str]:
    """The vector, text and set columns that have weight. A place's two columns can be tested."""
    weights = np.sum([node.weights for node in clustering.tree], axis=0)
    return [name for name in problem.space.weighted_blocks(weights) if name in problem.space.inputs]


def held_out(problem: Problem) -> tuple[Rows, Rows]:
    """The rows that rules are scored on, and those that they are made from."""
    order = np.random.default_rng(problem.options.seed).permutation(len(problem.points))
    count = int(np.clip(HELD_OUT * len(order), 1, MOST_HELD_OUT))
    return order[:count], order[count:]


def as_clustering(problem: Problem, imitated: Clustering, listed: RuleList) -> Clustering:
    """Its clusters keep their ids."""
    used = {listed.space.names[clause.cut.feature] for rule in listed.rules for clause in rule}
    if problem.by_members:
        raise ConflictError(
            "A graph clusterer's session assigns a row by its nearest row, so it cannot adopt "
            "rules. Hand them over as SQL, with `form=rules`."
        )
    if derived := sorted(used.difference(problem.space.names)):
        raise ConflictError(
            f"The rules test {derived[0]!r}, which this session knows only through a "
            "representation. Hand them over as SQL, with `form=rules`."
        )
    if len(set(listed.clusters.tolist())) < 2:
        raise ConflictError("These rules put every row in one cluster. Ask for more `leaves`.")
    if sum(map(len, listed.rules)) > MOST_NODES:
        raise ConflictError(
            f"A clustering has at most {MOST_NODES} conditions. Ask for fewer `leaves`."
        )
    return clustering_of(listed.tree(problem.space), problem.points, imitated.ids)
