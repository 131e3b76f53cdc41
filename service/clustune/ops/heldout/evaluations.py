"""Starting, reading, pausing, resuming and deleting evaluations."""

from clustune.engine.base.findings import SegmentCounts
from clustune.engine.base.options import Options, Plan
from clustune.engine.heldout import evaluation as engine
from clustune.engine.heldout import segment_counts as counting
from clustune.ops.datasets import problems
from clustune.ops.heldout import trials
from clustune.ops.runtime.lookup import find_dataset, missing, required
from clustune.ops.runtime.service import Once, Service, Transaction
from clustune.ops.slices import leases
from clustune.schemas.common import Page
from clustune.schemas.evaluations import Evaluation, NewEvaluation, SegmentCountsQuery
from clustune.schemas.sessions import ProblemOptions
from clustune.store import datasets, evaluations, jobs
from clustune.store.database import Connection, Row


def create(
    service: Service, wanted: NewEvaluation, caller: str | None = None, once: Once | None = None
) -> Evaluation:
    if earlier := service.replay(once, Evaluation):
        return earlier
    plan = Plan.model_validate(wanted.model_dump(include=set(Plan.model_fields)))
    strategies = list(dict.fromkeys(plan.strategies))
    service.check_limit(
        "`budget` × `folds` × `repeats` × the number of `strategies`",
        plan.budget * plan.folds * plan.repeats * len(strategies),
        "max_budget",
    )
    service.check_limit("`k`", wanted.k, "max_k")
    service.check_limit("`beam_width`", wanted.beam_width, "max_beam_width")
    with service.database.read() as db:
        dataset = find_dataset(db, wanted.dataset_id, wanted.dataset_version)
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
    service.check_limit("The number of clusters", problem.k, "max_k")
    job = engine.Evaluation(problem, plan)
    task = {
        "version_id": recipe.version_id,
        "selection": recipe.selection.model_dump(mode="json"),
        "definition": recipe.definition.model_dump(mode="json"),
        "plan": plan.model_dump(mode="json"),
    }
    setup = wanted.model_dump(include={"name", "label", "folds", "repeats", "budget"}) | {
        "dataset_version": dataset.version,
        "k": problem.k,
        "columns": recipe.selection.columns,
        "options": wanted.model_dump(mode="json", include=set(ProblemOptions.model_fields)),
        "strategies": strategies,
        "total": job.total,
    }

    def effect(transaction: Transaction) -> Evaluation:
        db = transaction.db
        if not datasets.hold(db, dataset.id):
            raise missing("dataset", dataset.id)
        leases.add(transaction, recipe.id, trials.EVALUATION, dataset.id, urgent=False)
        evaluations.add(
            db,
            id=recipe.id,
            created_by=caller,
            setup=setup,
            task=task,
            outcome=trials.outcome_of(job),
        )
        return _describe(db, recipe.id)

    return service.write_once(once, Evaluation, effect)


def segment_counts(service: Service, dataset_id: str, wanted: SegmentCountsQuery) -> SegmentCounts:
    with service.database.read() as db:
        version_id = find_dataset(db, dataset_id, wanted.dataset_version).version_id

    def work_out() -> SegmentCounts:
        asked = wanted.columns, wanted.label, wanted.kinds, wanted.label_kind
        _, problem = problems.define(service, version_id, Options(k=2), *asked)
        return counting.segment_counts(problem, service.settings.max_k)

    key = "segment counts", version_id, wanted.model_dump_json()
    return service.results.get(key, work_out, lambda _: 0)


def get(service: Service, evaluation_id: str) -> Evaluation:
    with service.database.read() as db:
        return _describe(db, evaluation_id)


def page(service: Service, dataset_id: str | None, offset: int, limit: int) -> Page[Evaluation]:
    with service.database.read() as db:
        found, total = evaluations.page(db, dataset_id, offset, limit)
    return Page(items=[_wire(row) for row in found], total=total, offset=offset, limit=limit)


def pause(service: Service, evaluation_id: str, once: Once | None = None) -> Evaluation:
    def effect(transaction: Transaction) -> Evaluation:
        leases.pause(transaction, _lock(transaction.db, evaluation_id))
        return _describe(transaction.db, evaluation_id)

    return service.write_once(once, Evaluation, effect)


def resume(service: Service, evaluation_id: str, once: Once | None = None) -> Evaluation:
    def effect(transaction: Transaction) -> Evaluation:
        if _lock(transaction.db, evaluation_id).status in ("paused", "failed"):
            leases.wake(transaction, evaluation_id, urgent=False)
        return _describe(transaction.db, evaluation_id)

    return service.write_once(once, Evaluation, effect)


def delete(service: Service, evaluation_id: str) -> None:
    with service.database.write() as db:
        jobs.delete(db, _lock(db, evaluation_id).id)
    service.forget({evaluation_id})


def _lock(db: Connection, evaluation_id: str) -> Row:
    job = jobs.lock(db, evaluation_id)
    own = job if job and job.kind == trials.EVALUATION else None
    return required(own, "evaluation", evaluation_id)


def _describe(db: Connection, evaluation_id: str) -> Evaluation:
    return _wire(required(evaluations.find(db, evaluation_id), "evaluation", evaluation_id))


def _wire(row: Row) -> Evaluation:
    return Evaluation(**row._asdict(), **row.setup, report=row.outcome)
