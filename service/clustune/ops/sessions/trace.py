"""What a session's search has been through, read from its journal and its checkpoint."""

from clustune.engine.search import journal
from clustune.ops.datasets import problems
from clustune.ops.runtime.lookup import session_standing
from clustune.ops.runtime.service import Service
from clustune.schemas.common import Page
from clustune.schemas.search import History, HistoryPoint, OpenList, OpenState, QValue, VisitedState
from clustune.store import sessions

_Q_VALUE_BYTES = 200


def history(service: Service, session_id: str) -> History:
    with service.database.read() as db:
        points = sessions.improvements(db, session_standing(db, session_id).problem_id)
    return History(points=[HistoryPoint(evaluation=at, reward=reward) for at, reward in points])


def visited_states(
    service: Service, session_id: str, offset: int, limit: int
) -> Page[VisitedState]:
    with service.database.read() as db:
        session = session_standing(db, session_id)
        stop = min(offset + limit, session.evaluations)
        entries = sessions.entries_between(db, session.problem_id, offset, stop)
    space = problems.recipe(service, session.problem_id).definition.space
    states = [
        VisitedState(
            evaluation=visit.evaluation,
            key=visit.key,
            parent=visit.parent or None,
            action=journal.action_name(visit.action, space.shown_names),
            reward=visit.reward,
            weights=space.shown_weights(visit.weights),
        )
        for entry in entries
        for visit in journal.visited_states(entry)
        if offset < visit.evaluation <= stop
    ]
    return Page(items=states, total=session.evaluations, offset=offset, limit=limit)


def q_values(service: Service, session_id: str, offset: int, limit: int) -> Page[QValue]:
    with service.database.read() as db:
        session = session_standing(db, session_id)

    def read() -> list[journal.QValue]:
        with service.database.read() as db:
            entries = sessions.entries(db, session.problem_id)
        return journal.q_values(entries)

    key = ("q-values", session.problem_id, session.slices)
    values = service.results.get(key, read, lambda values: _Q_VALUE_BYTES * len(values))
    names = problems.recipe(service, session.problem_id).definition.space.shown_names
    shown = [
        QValue(state=state, action=journal.action_name(action, names), value=value, visits=visits)
        for state, action, value, visits in values[offset : offset + limit]
    ]
    return Page(items=shown, total=len(values), offset=offset, limit=limit)


def open_list(service: Service, session_id: str) -> OpenList:
    with service.database.read() as db:
        problem_id = session_standing(db, session_id).problem_id
        checkpoint = sessions.checkpoint(db, problem_id)
    space = problems.recipe(service, problem_id).definition.space
    states = [] if checkpoint is None else journal.open_list(checkpoint)
    return OpenList(
        states=[
            OpenState(key=key, reward=reward, weights=space.shown_weights(weights))
            for key, reward, weights in states
        ]
    )
