"""Makes an imported session anew, on the rows that it was made on."""

import numpy as np
from pydantic import ValidationError

from clustune.engine.base.clustering import Clustering
from clustune.engine.kernels.tree import walk
from clustune.engine.problem import Problem
from clustune.engine.reuse.experience import Experience, Outline
from clustune.errors import ConflictError, InvalidInputError
from clustune.ops.datasets import problems, storage
from clustune.ops.results import answers, clusterings
from clustune.ops.reuse import seals
from clustune.ops.reuse.originals import Original
from clustune.ops.runtime.lookup import (
    find_clustering,
    find_dataset,
    find_session,
    lock_session,
    required,
)
from clustune.ops.runtime.service import Once, Service, Transaction
from clustune.ops.sessions import sessions
from clustune.ops.slices import leases
from clustune.schemas.handover import NewCopy
from clustune.schemas.sessions import NewSession, Session
from clustune.store import clusterings as stored_clusterings
from clustune.store import feedback, reuse
from clustune.store import sessions as stored_sessions

_OTHERWISE = "To build on it instead, start a session with it as `reuse`."


def create(
    service: Service, import_id: str, wanted: NewCopy, caller: str | None, once: Once | None
) -> Session:
    if earlier := service.replay(once, Session):
        return earlier
    original, setup = _opened(service, import_id, wanted)
    session_id = sessions.create(service, setup, caller).id
    try:
        return _filled(service, session_id, original, once)
    except Exception:
        sessions.delete(service, session_id)
        raise


def _opened(service: Service, import_id: str, wanted: NewCopy) -> tuple[Original, NewSession]:
    with service.database.read() as db:
        summary = required(reuse.find_import(db, import_id), "import", import_id).summary
        stored = required(reuse.imported_experience(db, import_id), "import", import_id)
        dataset = find_dataset(db, wanted.dataset_id, wanted.dataset_version)
    if not summary.get("sealed"):
        raise ConflictError(
            f"That file has no `sealed` part, which a copy is made from. {_OTHERWISE}"
        )
    kinds = Experience.model_validate_json(stored).space.inputs
    columns = storage.table(service, dataset.version_id).load([*kinds]).columns([*kinds], kinds)
    if (content := seals.unseal(summary["sealed"], columns)) is None:
        raise ConflictError(
            "A copy needs the very rows that the session was made on, in their order, and this "
            f"dataset has others. {_OTHERWISE}"
        )
    try:
        original = Original.model_validate_json(content)
        return original, NewSession(
            **dict(original.options),
            dataset_id=dataset.id,
            dataset_version=dataset.version,
            name=wanted.name or summary["name"],
            label=summary["label"],
            columns=[*kinds],
            kinds=original.kinds,
            k=original.k,
        )
    except ValidationError:
        raise InvalidInputError("The file's exact copy is damaged. Export it again.") from None


def _filled(service: Service, session_id: str, original: Original, once: Once | None) -> Session:
    problem_id = sessions.standing(service, session_id).problem_id
    problem = problems.load(service, problem_id)
    try:
        original.check_fit(problem.space)
    except ValidationError:
        raise ConflictError(f"This server encodes the rows otherwise. {_OTHERWISE}") from None
    made = {
        old_id: clusterings.prepare(
            problem_id, problem, _laid_on(problem, outline, original.members.get(old_id))
        )
        for old_id, outline in original.clusterings.items()
    }
    result_id = made[original.result_id]["id"]

    def effect(transaction: Transaction) -> Session:
        db = transaction.db
        lock_session(db, session_id)
        place = {"session_id": session_id, "problem_id": problem_id, "slice": 0, "evaluations": 0}
        for new in made.values():
            stored_clusterings.add(db, **new, **place)
        result, session = find_clustering(db, result_id), find_session(db, session_id)
        for cluster, naming in original.names.items():
            stored_clusterings.name_cluster(db, result, cluster, naming.name, naming.note)
        for entry in original.log:
            said = entry.said.model_dump(mode="json", exclude={"analyst"})
            said |= {field: made[said[field]]["id"] for field in entry.said.clustering_fields}
            said |= {answers.EDITED: made[entry.edited_id]["id"]} if entry.edited_id else {}
            feedback.add(db, session_id, said, None)
        pinned = {"best_id": result_id, "searched_id": session.best_id or result_id}
        stored_sessions.change(
            db, session_id, setup=session.setup | {"k": original.k_now}, **pinned
        )
        if original.log:
            stored_sessions.count_answer(db, session_id, len(original.log))
            leases.wake(transaction, session_id, urgent=True)
        return sessions.describe(service, db, session_id)

    return service.write_once(once, Session, effect)


def _laid_on(problem: Problem, outline: Outline, members: list[int] | None) -> Clustering:
    tree, ids = outline.tree(problem.options.search_p), np.array(outline.ids, np.int32)
    leaves = walk(tree, problem.points) if members is None else np.array(members, np.int32)
    if len(leaves) != len(problem.points) or not np.array_equal(np.unique(leaves), range(len(ids))):
        raise ConflictError(f"The copy's clusters do not fit the rows here. {_OTHERWISE}")
    weights, centres = np.array(outline.weights), np.array(outline.centres, np.float32)
    p, nodes = outline.p or tree[0].p, tree if outline.nodes else ()
    return Clustering(weights, centres, leaves, ids, outline.reward, p, outline.shapes, nodes)
