"""What a problem starts from: a copy of some experience and, after a refresh, older answers."""

from dataclasses import replace

from clustune.engine.clustering import Clustering
from clustune.engine.experience import Experience
from clustune.engine.inheritance import Inheritance, inherit
from clustune.engine.run import Run
from clustune.engine.transfer import Transfer
from clustune.ops import clusterings, problems
from clustune.ops.service import Service
from clustune.store import reuse

_CLUSTERINGS_AN_ANSWER = 2


def fresh_run(service: Service, problem_id: str) -> Run:
    """A problem's search before its first slice."""
    problem = problems.load(service, problem_id)

    def read() -> Inheritance | None:
        with service.database.read() as db:
            stored = reuse.inheritance(db, problem_id)
        if stored is None:
            return None
        found = inherit(
            Experience.model_validate_json(stored.experience), problem, stored.same_rows
        )
        if stored.anchor_id is None:
            return found
        return replace(found, anchor=clusterings.load(service, stored.anchor_id), refresh=True)

    return Run(problem, service.inputs.get(("inheritance", problem_id), read, _size))


def _size(inheritance: Inheritance | None) -> int:
    if inheritance is None:
        return 0
    count = len(inheritance.states) + _CLUSTERINGS_AN_ANSWER * len(inheritance.answers)
    return count * _bytes(inheritance.anchor)


def _bytes(clustering: Clustering) -> int:
    return clustering.assignments.nbytes + clustering.centres.nbytes


def as_refreshed(service: Service, session_id: str, problem_id: str) -> bool:
    """Whether the answers that stand are those that stood at the session's refresh."""
    with service.database.read() as db:
        return reuse.standing_then(db, problem_id) == reuse.standing_now(db, session_id)


class OutOfReachError(Exception):
    """A clustering rests on columns that the problem lacks."""


def clustering_on(service: Service, problem_id: str, clustering_id: str) -> Clustering:
    """A session's clustering on the rows of one of its problems, whichever it was made on."""
    owner = service.results.get(
        ("owner", clustering_id), lambda: clusterings.find(service, clustering_id).problem_id, len
    )
    if owner == problem_id:
        return clusterings.load(service, clustering_id)

    def move() -> Clustering:
        space = problems.recipe(service, owner).definition.space
        transfer = Transfer(space, problems.load(service, problem_id))
        old = clusterings.load(service, clustering_id)
        if not transfer.recognises(old.weights):
            raise OutOfReachError
        return transfer.clustering(old)

    return service.inputs.get(("moved", problem_id, clustering_id), move, _bytes)
