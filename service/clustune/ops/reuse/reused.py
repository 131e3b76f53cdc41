"""What a problem starts from: a copy of some experience and, after a refresh, older answers."""

from dataclasses import replace

from clustune.engine.orders.book import OrderBook
from clustune.engine.reuse.inheritance import Inheritance
from clustune.engine.reuse.reused import ReusedExperience, prepare_reuse
from clustune.engine.run import Run
from clustune.ops.datasets import problems
from clustune.ops.results import clusterings
from clustune.ops.runtime.service import Service
from clustune.store import reuse

_CLUSTERINGS_AN_ANSWER = 2


def fresh_run(service: Service, problem_id: str) -> Run:
    """A problem's search before its first slice."""
    problem = problems.load(service, problem_id)
    return Run(problem, load(service, problem_id), book=order_book(service, problem_id))


def order_book(service: Service, problem_id: str) -> OrderBook:
    def make() -> OrderBook:
        return OrderBook(problems.load(service, problem_id))

    # It keeps its problem alive, so it is charged for it.
    return service.inputs.get(
        ("orders", problem_id), make, lambda book: problems.size(book.problem)
    )


def load(service: Service, problem_id: str) -> ReusedExperience | None:
    def read() -> ReusedExperience | None:
        with service.database.read() as db:
            stored = reuse.experience(db, problem_id)
        if stored is None:
            return None
        problem = problems.load(service, problem_id)
        found = prepare_reuse(
            Inheritance.model_validate_json(stored.experience), problem, stored.same_rows
        )
        if stored.anchor_id is None:
            return found
        return replace(found, anchor=clusterings.load(service, stored.anchor_id), refresh=True)

    return service.inputs.get(("reused", problem_id), read, _size)


def inherited(service: Service, problem_id: str) -> Inheritance | None:
    with service.database.read() as db:
        stored = reuse.experience(db, problem_id)
    return None if stored is None else Inheritance.model_validate_json(stored.experience)


def _size(experience: ReusedExperience | None) -> int:
    if experience is None:
        return 0
    count = len(experience.states) + _CLUSTERINGS_AN_ANSWER * len(experience.answers)
    count += len(experience.results)
    return count * clusterings.size(experience.anchor)


def as_refreshed(service: Service, session_id: str, problem_id: str) -> bool:
    """Whether the answers that stand are those that stood at the session's refresh."""
    with service.database.read() as db:
        return reuse.standing_then(db, problem_id) == reuse.standing_now(db, session_id)
