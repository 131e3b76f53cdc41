"""Moving a session to a later version of its dataset, with all that it has learned."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from clustune.engine.answers import SizesFeedback
from clustune.engine.base.clustering import Clustering
from clustune.engine.orders.enforcer import obeying
from clustune.engine.problem import Problem
from clustune.engine.refresh.changes import Changes, changes
from clustune.engine.refresh.follow import follow, rescored, successor
from clustune.engine.refresh.orders import under_orders
from clustune.engine.refresh.version_pair import VersionPair
from clustune.engine.reuse.transfer import Transfer
from clustune.errors import ConflictError, InvalidInputError
from clustune.ops.datasets import problems, storage
from clustune.ops.refresh import reports
from clustune.ops.results import answers, clusterings
from clustune.ops.results.names import Names
from clustune.ops.reuse import sources
from clustune.ops.runtime.lookup import find_dataset, find_session, lock_session, session_standing
from clustune.ops.runtime.service import Once, Service, Transaction
from clustune.ops.slices import leases
from clustune.schemas.common import Page
from clustune.schemas.refreshes import NewRefresh, Refresh
from clustune.store import clusterings as stored_clusterings
from clustune.store import datasets, feedback, jobs, sessions
from clustune.store import reuse as stored
from clustune.store.database import Row, new_id
from clustune.tables.base.cells import listed


@dataclass(frozen=True)
class _Move:
    """A refresh that is worked out, and not yet stored."""

    session: Row
    dataset: Row
    recipe: problems.Recipe
    problem: Problem
    same_rows: bool
    experience: bytes
    after: Clustering
    changes: Changes
    notes: list[str]
    k: int
    order: SizesFeedback | None
    """To be logged, since earlier orders would set another k than the one asked for."""


def refresh(
    service: Service,
    session_id: str,
    wanted: NewRefresh,
    caller: str | None = None,
    once: Once | None = None,
) -> Refresh:
    if earlier := service.replay(once, Refresh):
        return earlier
    service.check_limit("`k`", wanted.k, "max_k")
    with _held(service, session_id, wanted.dataset_version) as (taken, dataset):
        move = _worked_out(service, taken, dataset, wanted.k)
        prepared = clusterings.prepare(move.recipe.id, move.problem, move.after)
        prepared["summary"]["following"] = taken.session.best_summary.get("following")
        return service.write_once(
            once, Refresh, lambda transaction: _store(service, transaction, move, prepared, caller)
        )


def page(service: Service, session_id: str, offset: int, limit: int) -> Page[Refresh]:
    with service.database.read() as db:
        session_standing(db, session_id)
        found, total = stored.refresh_page(db, session_id, offset, limit)
        names = Names(service, db, session_id)
        items = [reports.of(row, names) for row in found]
    return Page(items=items, total=total, offset=offset, limit=limit)


@contextmanager
def _held(
    service: Service, session_id: str, version: int | None
) -> Iterator[tuple[sources.Snapshot, Row]]:
    """Take the session's lease, so that no slice is saved after the snapshot. One that is under
    way is refused, and done again if the refresh fails."""
    with service.database.write() as db:
        taken = sources.snapshot(db, session_id)
        dataset = find_dataset(db, taken.session.dataset_id, version)
        if dataset.version <= (current := taken.session.setup["dataset_version"]):
            raise ConflictError(
                f"This session is already on version {current} of its dataset. Append rows or "
                "upload a replacement, or start a session with `reuse` on an earlier version."
            )
        token = jobs.seize(db, session_id, service.settings.lease_seconds)
    with leases.kept(service, session_id, token):
        yield taken, dataset


def _worked_out(service: Service, taken: sources.Snapshot, dataset: Row, k: int | None) -> _Move:
    session = taken.session
    old, before = (
        problems.load(service, session.problem_id),
        clusterings.load(service, session.best_id),
    )
    recipe, problem = _defined(service, problems.recipe(service, session.problem_id), dataset, k)
    with service.database.read() as db:
        version = session.setup["dataset_version"]
        same_rows = datasets.share_rows(db, dataset.id, version, dataset.version)
        earlier = stored_clusterings.refreshes_of(db, session.id)
    used = [cluster["id"] for each in earlier for cluster in each.report["clusters"]]
    problem = successor(old, problem, same_rows)
    if not Transfer(old.space, problem).places:
        raise _nothing_shared(dataset, list(old.space.inputs))
    both = VersionPair(old, before, problem, same_rows)
    after = follow(both, k, first_id=max(used, default=0) + 1)
    orders = Transfer(old.space, problem).orders(
        answers.standing(service, session.id, session.problem_id)
    )

    asked_k, k_source = k, "given" if k else old.definition.k_source
    k = k or (old.k if after.k == before.k else max(after.k, 2))
    service.check_limit("The number of clusters", k, "max_k")
    definition = problem.definition.model_copy(
        update={"k": k, "k_source": k_source, "options": old.options}
    )
    settled = Problem(definition, problem.columns, problem.label)
    settled.points = problem.points
    constraints, order = under_orders(settled, orders, asked_k)
    if session.searched_id is None or asked_k:
        after = rescored(settled, obeying(settled, constraints, after))
    return _Move(
        session,
        dataset,
        replace(recipe, definition=definition),
        settled,
        same_rows,
        sources.copy_for_refresh(service, taken),
        after,
        changes(both, after),
        _column_notes(old, settled, both.rescaled)
        + [f"An order is no longer in force: {reason}" for reason in constraints.unmet.values()]
        + ["It follows the result that was pinned."] * (session.searched_id is not None),
        constraints.k or k,
        order,
    )


def _defined(
    service: Service, old: problems.Recipe, dataset: Row, k: int | None
) -> tuple[problems.Recipe, Problem]:
    """A session that took the dataset's usual columns takes the new version's."""
    was, now = (storage.table(service, each).info for each in (old.version_id, dataset.version_id))
    present, label = {column.name: column for column in now.columns}, old.selection.label
    if label is not None and label not in present:
        raise InvalidInputError(
            f"Version {dataset.version} lacks the label {label!r}. Add that column, blank where "
            "it is unknown, or assign the rows with POST /clusterings/{id}/predict."
        )
    kinds = {name: kind for name, kind in old.selection.kinds.items() if name in present}
    columns = [
        name
        for name in old.selection.columns
        if name in present
        if kinds.get(name, present[name].kind) != "text"
        or old.definition.space.inputs[name] == "text"
    ]
    if not columns:
        raise _nothing_shared(dataset, old.selection.columns)
    if old.selection.columns == problems.usual_columns(was, label, old.selection.kinds):
        columns = problems.usual_columns(now, label, kinds)
    # Shapes and named columns come back with the old options, as far as they still apply.
    unchecked = {"k": k or old.definition.k, "shapes": {}, "matters": ()}
    options = old.definition.options.model_copy(update=unchecked)
    return problems.define(
        service, dataset.version_id, options, columns, label, kinds, old.selection.label_kind
    )


def _nothing_shared(dataset: Row, columns: list[str]) -> InvalidInputError:
    return InvalidInputError(
        f"Version {dataset.version} has no column in common with this session, which uses "
        f"{listed(columns)}. Columns are matched by name and kind. Rename them, or start a new "
        "session."
    )


def _column_notes(old: Problem, new: Problem, rescaled: dict[str, float]) -> list[str]:
    was, now = old.space.inputs, new.space.inputs
    notes = []
    if gone := [name for name, kind in was.items() if now.get(name) != kind]:
        notes.append(f"No longer used, or now of another kind: {listed(gone)}.")
    if added := [name for name, kind in now.items() if was.get(name) != kind]:
        notes.append(f"Without weight until the search goes on: {listed(added)}.")
    return notes + [
        f"The values of {name!r} are {factor:g} times what they were, which counts as another unit."
        for name, factor in rescaled.items()
    ]


def _store(
    service: Service,
    transaction: Transaction,
    move: _Move,
    prepared: dict[str, Any],
    caller: str | None,
) -> Refresh:
    db, session_id, problem_id = transaction.db, move.session.id, move.recipe.id
    job = lock_session(db, session_id)
    session = find_session(db, session_id)
    if session.slices != move.session.slices:
        raise ConflictError("Someone changed this session meanwhile. Send the refresh again.")
    number = session.slices + 1
    problems.add(service, db, session_id, move.recipe, move.problem)
    stored_clusterings.add(
        db, **prepared, session_id=session_id, problem_id=problem_id, slice=number, evaluations=0
    )
    if move.order:
        feedback.add(db, session_id, move.order.model_dump(exclude={"analyst"}), caller)
        sessions.count_answer(db, session_id, +1)
    stored.add_experience(
        db,
        problem_id=problem_id,
        same_rows=move.same_rows,
        anchor_id=prepared["id"],
        pairs_from=stored.pairs_from(db, session.problem_id)
        if move.same_rows
        else feedback.page(db, session_id, 0, 1)[1],
        standing=stored.standing_now(db, session_id),
        experience=move.experience,
    )
    labelled = move.problem.label is not None
    sessions.change(
        db,
        session_id,
        problem_id=problem_id,
        slices=number,
        evaluations=0,
        past_evaluations=session.past_evaluations + session.evaluations,
        budget=max(session.budget - session.evaluations, 1) if labelled else session.budget,
        best_id=prepared["id"],
        searched_id=session.searched_id and prepared["id"],
        proposal_id=None,
        rival_id=None,
        setup=_setup(session, move),
    )
    transaction.change_job(
        session_id,
        status="paused" if job.status == "paused" else "queued",
        urgent=True,
        error=None,
        lease_until=None,
    )
    report = move.changes.model_dump(mode="json") | {
        "from_version": session.setup["dataset_version"],
        "before_id": session.best_id,
        "after_id": prepared["id"],
        "same_rows": move.same_rows,
        "notes": move.notes,
    }
    entry = {"session_id": session_id, "to_version": move.dataset.version, "created_by": caller}
    added = stored.add_refresh(db, id=new_id(), **entry, report=report)
    return reports.of(added, Names(service, db, session_id))


def _setup(session: Row, move: _Move) -> dict[str, Any]:
    is_given = move.problem.definition.k_source == "given"
    return {
        **session.setup,
        "dataset_version": move.dataset.version,
        "row_count": move.dataset.row_count,
        "k": move.k,
        "k_source": "given" if is_given else session.setup["k_source"],
        "columns": move.recipe.selection.columns,
        "kinds": move.recipe.selection.kinds,
        "notes": problems.notes(move.problem),
    }
