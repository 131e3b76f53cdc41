"""The orders in force in a session, and the result that it is pinned to."""

from collections.abc import Sequence

from clustune.engine.log import Answer
from clustune.engine.orders.constraints import Constraints
from clustune.errors import ConflictError, InvalidInputError
from clustune.ops.results import answers
from clustune.ops.reuse import reused
from clustune.ops.runtime.lookup import find_session, lock_session
from clustune.ops.runtime.service import Service
from clustune.schemas.feedback import Order, Orders
from clustune.store import clusterings, feedback, sessions
from clustune.store.database import Connection, Row


class Folded:
    """Some entries of a session's log, folded as its search folds them."""

    def __init__(self, service: Service, problem_id: str, entries: Sequence[Row]) -> None:
        experience, own = (
            reused.load(service, problem_id),
            answers.by_entry(service, problem_id, entries),
        )
        earlier = experience.answers if experience else []
        self.book = reused.order_book(service, problem_id)
        self.log: list[Answer] = [*earlier, *own.values()]
        self.entry_ids = dict(enumerate(own, len(earlier)))
        """By place in the log."""
        self.now = self.book.fold(self.log)[-1]

    def listed(self, constraints: Constraints) -> list[Order]:
        locks = constraints.locks.each
        return [
            Order(
                about=about,
                text=words,
                feedback_id=self.entry_ids.get(place),
                column=name if about in ("matters", "ignore") else None,
                clusters=[lock.id for lock in locks if place in {c.order for c in lock.causes}]
                * (about == "cluster"),
            )
            for (about, name), (place, words) in constraints.orders.items()
        ]


def get(service: Service, session_id: str) -> Orders:
    with service.database.read() as db:
        session, entries = find_session(db, session_id), feedback.standing(db, session_id)
    folded = Folded(service, session.problem_id, entries)
    locks = folded.now.locks.each
    return Orders(
        orders=folded.listed(folded.now),
        kept=[lock.id for lock in locks if lock.is_exact],
        apart=[lock.id for lock in locks if not lock.is_exact],
        unmet=list(folded.now.unmet.values()),
        pinned_id=session.searched_id and session.best_id,
    )


def own_clustering(db: Connection, session_id: str, clustering_id: str) -> Row:
    found = clusterings.find(db, clustering_id)
    if found is None or found.session_id != session_id:
        cause = "does not exist" if found is None else "belongs to another session"
        raise InvalidInputError(
            f"Clustering {clustering_id!r} {cause}. Use an id from this session's proposal, "
            "best or clusterings."
        )
    return found


def pin(db: Connection, session_id: str, clustering_id: str) -> None:
    """The search goes on, and keeps its own best in `searched_id` meanwhile."""
    lock_session(db, session_id)
    session, found = find_session(db, session_id), own_clustering(db, session_id, clustering_id)
    if found.problem_id != session.problem_id:
        raise ConflictError(
            f"That clustering is of version {found.dataset_version} of the table, and the session "
            f"has moved on to version {session.setup['dataset_version']}. Pin one made since."
        )
    searched_id = session.searched_id or session.best_id
    sessions.change(db, session_id, best_id=clustering_id, searched_id=searched_id)


def unpin(db: Connection, session_id: str) -> None:
    lock_session(db, session_id)
    if searched_id := find_session(db, session_id).searched_id:
        sessions.change(db, session_id, best_id=searched_id, searched_id=None)
