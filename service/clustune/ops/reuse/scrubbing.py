"""Takes a deleted dataset's values out of the copies of experience that were made from it."""

from contextlib import suppress

from clustune.engine.answers import RowsFeedback
from clustune.engine.reuse.experience import Experience, Outline
from clustune.engine.reuse.inheritance import Inheritance, PastResult
from clustune.engine.reuse.privacy import blurred
from clustune.errors import ConflictError, NotFoundError
from clustune.ops.reuse import reused
from clustune.ops.runtime.service import Service
from clustune.store import jobs, origins, sessions


def scrub_copies(service: Service) -> bool:
    """Returns whether there were any."""
    with service.database.read() as db:
        session_ids = origins.outliving(db)
    for session_id in session_ids:
        with suppress(NotFoundError):  # It was deleted meanwhile, and its copies with it.
            _scrub(service, session_id)
    return bool(session_ids)


def _scrub(service: Service, session_id: str) -> None:
    with service.database.read() as db:
        problem_ids = set(sessions.problem_ids(db, [session_id]))
    copies = {problem_id: _on_own_rows(service, problem_id) for problem_id in problem_ids}
    with service.database.write() as db:
        jobs.lock(db, session_id)
        for problem_id, experience in copies.items():
            origins.replace_copy(db, problem_id, experience)
        # A refresh that came between has made one more copy, which is left for the next time.
        if set(sessions.problem_ids(db, [session_id])) == problem_ids:
            origins.forget(db, session_id)
    service.forget(problem_ids)


def _on_own_rows(service: Service, problem_id: str) -> bytes | None:
    """The same weights and answers, with the ranges, levels and centres of the problem's table."""
    run = reused.fresh_run(service, problem_id)
    before = reused.inherited(service, problem_id)
    if run.reused is None or before is None:
        return None
    whole = run.experience(run.reused.anchor)
    try:
        scrubbed = blurred(whole, run.problem)
    except ConflictError:  # No cluster has enough rows to be given a centre of its own.
        return None
    # Pairs are only ever about the problem's own rows.
    pairs = [answer for answer in whole.answers if answer.kind == RowsFeedback.name_in_files]
    answers = [*scrubbed.answers, *pairs]
    results = []
    for source_id, result in run.reused.results:
        alone = Experience(space=whole.space, p=whole.p, states=[Outline.of(result)])
        with suppress(ConflictError):
            results.append(PastResult.of(source_id, blurred(alone, run.problem)))
    # Rules were taken over only where their levels are this table's.
    kept = Inheritance.of(scrubbed.model_copy(update={"answers": answers}), results, before.rules)
    return kept.model_dump_json().encode()
