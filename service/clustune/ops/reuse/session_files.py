"""Exporting a session as a file, and keeping imported ones as sources for reuse."""

from clustune.engine.reuse.experience import outlines
from clustune.engine.reuse.privacy import blurred, trimmed
from clustune.errors import ConflictError
from clustune.ops.datasets import problems
from clustune.ops.reuse import originals, session_format, sources
from clustune.ops.reuse.session_format import FORMAT, KIND, MOST_BYTES, MOST_NUMBERS, SessionFile
from clustune.ops.runtime.lookup import missing, required
from clustune.ops.runtime.service import Once, Service, Transaction
from clustune.schemas.common import Page
from clustune.schemas.reuse import ImportedSession
from clustune.store import reuse as stored
from clustune.store.database import Row, new_id


def export(service: Service, session_id: str) -> bytes:
    with service.database.write() as db:
        taken = sources.snapshot(db, session_id)
    session = taken.session
    problem = problems.load(service, session.problem_id)
    width, features = problem.points.centre_width, problem.points.feature_count
    experience = trimmed(
        sources.collect(service, taken),
        lambda outline: (len(outline.centres) * (width + 20) + 2 * features) / MOST_NUMBERS,
    )
    content = SessionFile.model_construct(
        kind=KIND,
        format=FORMAT,
        name=session.name,
        label=session.setup["label"],
        evaluations=session.evaluations + session.past_evaluations,
        experience=blurred(experience, problem),
        sealed=originals.sealed(service, session),
    ).model_dump_json()
    if len(encoded := content.encode()) > MOST_BYTES:
        raise ConflictError(
            f"This session's centres and levels take more than the {MOST_BYTES:,} bytes that a "
            "session file may have. Export one with fewer clusters or columns."
        )
    return encoded


def add(
    service: Service, content: bytes, caller: str | None = None, once: Once | None = None
) -> ImportedSession:
    file = session_format.read(content)
    experience, import_id = file.experience, new_id()
    shown = [each for answer in experience.answers for each in outlines(answer).values()]
    largest = max(len(outline.centres) for outline in (*experience.states, *shown))
    service.check_limit("The file's number of clusters", largest, "max_k")
    service.check_limit("The file's number of columns", len(experience.space.inputs), "max_columns")
    result = experience.states[0]
    summary = file.model_dump(include={"name", "label", "evaluations", "sealed"}) | {
        "k": len(result.centres),
        "columns": list(experience.space.inputs),
        "weights": experience.space.shown_weights(result.weights),
        "answers": len(experience.answers),
    }
    data = experience.model_dump_json().encode()

    def effect(transaction: Transaction) -> ImportedSession:
        db = transaction.db
        if known := stored.same_import(db, summary, data):
            return _wire(known)
        stored.add_import(db, id=import_id, created_by=caller, summary=summary, experience=data)
        return _wire(required(stored.find_import(db, import_id), "import", import_id))

    return service.write_once(once, ImportedSession, effect)


def get(service: Service, import_id: str) -> ImportedSession:
    with service.database.read() as db:
        return _wire(required(stored.find_import(db, import_id), "import", import_id))


def page(service: Service, offset: int, limit: int) -> Page[ImportedSession]:
    with service.database.read() as db:
        found, total = stored.import_page(db, offset, limit)
    return Page(items=[_wire(row) for row in found], total=total, offset=offset, limit=limit)


def delete(service: Service, import_id: str) -> None:
    with service.database.write() as db:
        if not stored.delete_import(db, import_id):
            raise missing("import", import_id)


def _wire(row: Row) -> ImportedSession:
    return ImportedSession(**row._asdict(), **row.summary)
