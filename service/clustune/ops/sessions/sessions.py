"""Starting, reading, pausing, resuming and deleting sessions."""

from dataclasses import replace
from typing import Any

from clustune.engine.orders.book import OrderBook
from clustune.engine.problem import Problem
from clustune.engine.reuse.inheritance import with_open_k
from clustune.errors import ConflictError, InvalidInputError
from clustune.ops.datasets import problems, storage
from clustune.ops.results import clusterings
from clustune.ops.results.names import Names
from clustune.ops.reuse import sources
from clustune.ops.reuse.defaults import with_defaults
from clustune.ops.runtime.lookup import (
    find_dataset,
    find_session,
    lock_session,
    missing,
    session_standing,
)
from clustune.ops.runtime.service import Once, Service, Transaction
from clustune.ops.sessions import orders, search
from clustune.ops.slices import leases
from clustune.schemas.common import Page, Status
from clustune.schemas.sessions import NewSession, SearchOptions, Session, SessionChange
from clustune.store import clusterings as stored_clusterings
from clustune.store import datasets, evaluations, jobs, sessions
from clustune.store.database import Connection, Row, new_id


def create(
    service: Service, wanted: NewSession, caller: str | None = None, once: Once | None = None
) -> Session:
    if earlier := service.replay(once, Session):
        return earlier
    with service.database.read() as db:
        dataset = find_dataset(db, wanted.dataset_id, wanted.dataset_version)
    earlier_ones = sources.read(service, wanted.source_ids, dataset, wanted.renamed)
    k_is_open = not (wanted.k or wanted.label) and len({each.k for each in earlier_ones}) > 1
    if earlier_ones:
        info = storage.table(service, dataset.version_id).info
        columns = wanted.columns or problems.usual_columns(info, wanted.label, wanted.kinds)
        wanted = with_defaults(
            wanted, earlier_ones, [name for name in columns if name != wanted.label]
        )
    service.check_limit("`k`", wanted.k, "max_k")
    service.check_limit("`beam_width`", wanted.beam_width, "max_beam_width")
    service.check_limit("`budget`", wanted.budget, "max_budget")
    options = problems.engine_options(wanted)
    problems.check_kinds(service, dataset.version_id, wanted)
    recipe, problem = problems.define(
        service,
        dataset.version_id,
        options,
        wanted.columns,
        wanted.label,
        wanted.kinds,
        wanted.label_kind,
    )
    if k_is_open:
        problem = with_open_k(problem)
        recipe = replace(recipe, definition=problem.definition)
    service.check_limit("The number of clusters", problem.k, "max_k")
    try:
        OrderBook(problem).set_up()
    except ConflictError as error:
        raise InvalidInputError(str(error)) from None
    setup = _setup(dataset, wanted, recipe, problem)
    if k_is_open:
        setup["k_source"] = "sources"
    copied = sources.copy_for(earlier_ones, recipe.id, problem) if earlier_ones else None
    setup["sources"] = [each.model_dump() for each in copied.summaries] if copied else []
    setup["reused"] = next(iter(setup["sources"]), None)
    session_id = new_id()

    def effect(transaction: Transaction) -> Session:
        db = transaction.db
        if not datasets.hold(db, dataset.id):
            raise missing("dataset", dataset.id)
        leases.add(transaction, session_id, search.KIND, dataset.id, urgent=wanted.label is None)
        sessions.add(
            db,
            id=session_id,
            problem_id=recipe.id,
            name=wanted.name,
            created_by=caller,
            budget=wanted.budget or min(problem.default_budget, service.settings.max_budget),
            setup=setup,
        )
        problems.add(service, db, session_id, recipe, problem)
        if copied:
            sources.store_copy(db, session_id, recipe.id, copied)
        return describe(service, db, session_id)

    return service.write_once(once, Session, effect)


def _setup(
    dataset: Row, wanted: NewSession, recipe: problems.Recipe, problem: Problem
) -> dict[str, Any]:
    definition, shown = recipe.definition, set(SearchOptions.model_fields)
    settled = definition.options.model_dump(mode="json", include=shown)
    return {
        "dataset_version": dataset.version,
        "row_count": dataset.row_count,
        "k": definition.k,
        "k_source": definition.k_source,
        "label": wanted.label,
        "label_kind": wanted.label and recipe.selection.label_kind,
        "columns": recipe.selection.columns,
        "kinds": recipe.selection.kinds,
        "options": settled | {"metric": wanted.metric},
        "notes": problems.notes(problem),
    }


def get(service: Service, session_id: str) -> Session:
    with service.database.read() as db:
        return describe(service, db, session_id)


def standing(service: Service, session_id: str) -> Row:
    """The status and the ids of the best and the proposed clusterings."""
    with service.database.read() as db:
        return session_standing(db, session_id)


def page(
    service: Service, dataset_id: str | None, status: Status | None, offset: int, limit: int
) -> Page[Session]:
    with service.database.read() as db:
        found, total = sessions.page(db, dataset_id, status, offset, limit)
        return Page(items=_described(service, db, found), total=total, offset=offset, limit=limit)


def describe(service: Service, db: Connection, session_id: str) -> Session:
    return _described(service, db, [find_session(db, session_id)])[0]


def _described(service: Service, db: Connection, found: list[Row]) -> list[Session]:
    given = stored_clusterings.names(db, [session.id for session in found if session.best_id])
    return [
        Session(
            **session._asdict(),
            **{"label_kind": session.setup["label"] and "classes"}
            | {"sources": [first] if (first := session.setup.get("reused")) else []}
            | session.setup,
            following=session.best_id and session.best_summary.get("following"),
            pinned=session.searched_id is not None,
            best=session.best_id
            and clusterings.summarise(
                session.best_id,
                session.best_summary,
                Names(service, db, session.id, given).of(
                    session.best_id, session.setup["dataset_version"], session.best_slice
                ),
            ),
        )
        for session in found
    ]


def change(service: Service, session_id: str, wanted: SessionChange) -> Session:
    with service.database.write() as db:
        lock_session(db, session_id)
        sessions.change(db, session_id, name=wanted.name)
        return describe(service, db, session_id)


def pin(service: Service, session_id: str, clustering_id: str | None) -> Session:
    with service.database.write() as db:
        if clustering_id is None:
            orders.unpin(db, session_id)
        else:
            orders.pin(db, session_id, clustering_id)
        return describe(service, db, session_id)


def pause(service: Service, session_id: str, once: Once | None = None) -> Session:
    def effect(transaction: Transaction) -> Session:
        leases.pause(transaction, lock_session(transaction.db, session_id))
        return describe(service, transaction.db, session_id)

    return service.write_once(once, Session, effect)


def resume(service: Service, session_id: str, more: int, once: Once | None = None) -> Session:
    def effect(transaction: Transaction) -> Session:
        db = transaction.db
        job = lock_session(db, session_id)
        session = find_session(db, session_id)
        if more:
            service.check_limit("The whole budget", session.budget + more, "max_budget")
            budget = session.budget + more
            sessions.change(db, session_id, budget=budget, proposal_id=None, rival_id=None)
        if session.proposal_id is not None and not more:
            transaction.change_job(session_id, status="awaiting_feedback")
        elif more or job.status in ("paused", "failed"):
            leases.wake(transaction, session_id, urgent=session.setup["label"] is None)
        return describe(service, db, session_id)

    return service.write_once(once, Session, effect)


def delete(service: Service, session_id: str) -> None:
    with service.database.write() as db:
        lock_session(db, session_id)
        problem_ids = sessions.problem_ids(db, [session_id])
        evaluations.delete_verdicts(db, session_id)
        jobs.delete(db, session_id)
    service.forget({session_id, *problem_ids})
