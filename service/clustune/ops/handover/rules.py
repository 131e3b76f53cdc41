"""A clustering's rules, and making them the session's result."""

from dataclasses import replace

from clustune.engine.base.clustering import Clustering
from clustune.engine.measures.rewards import label_reward
from clustune.engine.problem import Problem
from clustune.engine.rules.summary import Summary, as_clustering, beyond_rules, summarise
from clustune.ops.datasets import problems
from clustune.ops.results import clusterings
from clustune.ops.runtime.lookup import find_clustering, find_session, lock_session
from clustune.ops.runtime.service import Service
from clustune.ops.sessions import orders
from clustune.schemas.clusterings import ClusteringEntry
from clustune.schemas.handover import NamedRule, Rules
from clustune.store import clusterings as stored
from clustune.store.database import Row

_BYTES_PER_RULE = 4_000


def summary(service: Service, found: Row, leaves: int | None) -> Summary:
    def make() -> Summary:
        problem = problems.load(service, found.problem_id)
        return summarise(problem, clusterings.load(service, found.id), leaves)

    key = ("rules", found.problem_id, found.id, leaves)
    return service.results.get(key, make, lambda made: _BYTES_PER_RULE * len(made.rules))


def are_possible(service: Service, found: Row) -> bool:
    problem = problems.load(service, found.problem_id)
    return not beyond_rules(problem, clusterings.load(service, found.id))


def get(service: Service, clustering_id: str, leaves: int | None) -> Rules:
    found = clusterings.find(service, clustering_id)
    made = summary(service, found, leaves)
    names = {each.id: each.name for each in clusterings.entry(service, found).clusters}
    return Rules(
        clustering_id=found.id,
        rules=[NamedRule(**dict(rule), name=names[rule.cluster]) for rule in made.rules],
        agreement=made.agreement,
        held_out_rows=made.held_out_rows,
        is_exact=made.is_exact,
        without_rule=sorted(names.keys() - {rule.cluster for rule in made.rules}),
    )


def adopt(service: Service, clustering_id: str, leaves: int | None) -> ClusteringEntry:
    """An id comes from the content, so adopting twice stores one clustering."""
    found = clusterings.find(service, clustering_id)
    problem, made = problems.load(service, found.problem_id), summary(service, found, leaves)
    adopted = clusterings.load(service, found.id)
    if not made.is_exact:
        adopted = as_clustering(problem, adopted, made.listed)
        adopted = replace(adopted, reward=_reward(problem, adopted, found))
    new = clusterings.prepare(found.problem_id, problem, adopted)
    with service.database.write() as db:
        lock_session(db, found.session_id)
        session = find_session(db, found.session_id)
        place = {"slice": session.slices, "evaluations": session.evaluations}
        stored.add(db, **new, **place, session_id=session.id, problem_id=found.problem_id)
        orders.pin(db, session.id, new["id"])
        added = find_clustering(db, new["id"])
    return clusterings.entry(service, added)


def _reward(problem: Problem, adopted: Clustering, imitated: Row) -> float:
    """Answers judge a grouping and not its wording, so without a label it is the imitated one's."""
    if problem.labels is None:
        return float(imitated.summary["reward"])
    return label_reward(problem.wanted)(adopted.assignments, adopted.k)
