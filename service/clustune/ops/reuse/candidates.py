"""The past sessions and imports that fit a dataset."""

from typing import Any

from clustune.ops.runtime.lookup import find_dataset
from clustune.ops.runtime.service import Service
from clustune.schemas.common import Page
from clustune.schemas.reuse import Candidate
from clustune.store import reuse, sessions
from clustune.store.database import Row

_NEWEST = 1_000
"""Of this dataset's sessions, of all sessions and of imports, only so many are considered."""
_OTHER_DATASET = 0.9
_OTHER_REWARD = 0.5
_AMPLE_EVALUATIONS = 300
_AMPLE_ANSWERS = 10


def page(
    service: Service, dataset_id: str, label: str | None, offset: int, limit: int
) -> Page[Candidate]:
    """Best first, for a session with that label or, with none, for a rated one."""
    with service.database.read() as db:
        dataset = find_dataset(db, dataset_id)
        found = {
            session.id: session
            for of_dataset in (dataset_id, None)
            for session in sessions.page(db, of_dataset, None, 0, _NEWEST)[0]
        }
        imports, _ = reuse.import_page(db, 0, _NEWEST)
    names = {column["name"] for column in dataset.description["columns"]} - {label}
    sources = [_of_session(session) for session in found.values() if session.best_id]
    sources += [row._asdict() | row.summary | {"kind": "import"} for row in imports]
    fitting = [
        _judged(source, dataset_id, names, label)
        for source in sources
        if not names.isdisjoint(source["columns"])
        and (source["label"] or source["answers"] or source.get("searched_id"))
    ]
    fitting.sort(key=lambda each: (each.fit, each.created_at), reverse=True)
    return Page(items=fitting[offset:][:limit], total=len(fitting), offset=offset, limit=limit)


def _of_session(session: Row) -> dict[str, Any]:
    reused = (session.setup.get("reused") or {}).get("answers", 0)
    return {
        **session._asdict(),
        **session.setup,
        "kind": "session",
        "k": max(len(session.best_summary["ids"]), 2),
        "weights": session.best_summary["weights"],
        "evaluations": session.evaluations + session.past_evaluations,
        "answers": session.answers + reused,
    }


def _judged(
    source: dict[str, Any], dataset_id: str, names: set[str], label: str | None
) -> Candidate:
    columns, weights, answers = source["columns"], source["weights"], source["answers"]
    shared = [name for name in columns if name in names]
    if len(shared) == len(columns):
        covered, reasons = 1.0, [f"This table has all {len(columns):,} of its columns."]
    else:
        # A representation's weights go by other names than the columns'.
        by_column = weights.keys() == set(columns)
        covered = sum(weights[name] for name in shared) if by_column else len(shared) / len(columns)
        carrying = f", which carry {covered:.0%} of its weight" if by_column else ""
        reasons = [f"This table has {len(shared):,} of its {len(columns):,} columns{carrying}."]
    fit = min(covered, 1.0)
    if source.get("dataset_id") == dataset_id:
        reasons.append(f"It ran on version {source['dataset_version']} of this dataset.")
    else:
        fit *= _OTHER_DATASET
    learned = answers / _AMPLE_ANSWERS
    if source["label"] is not None:
        learned = max(learned, source["evaluations"] / _AMPLE_EVALUATIONS)
        reasons.append(f"It learned the label {source['label']!r}.")
    if answers:
        reasons.append(f"It has {answers:,} {'answer' if answers == 1 else 'answers'}.")
    if source.get("searched_id"):
        reasons.append("Its pinned result is the one to build on.")
    if source["label"] != label:
        fit *= _OTHER_REWARD
        wanted = "feedback alone" if label is None else f"the label {label!r}"
        reasons.append(f"Its weights may not suit a session led by {wanted}.")
    fit *= 0.7 + 0.3 * min(learned, 1)
    judged = {"fit": round(fit, 3), "shared_columns": shared, "reasons": reasons}
    return Candidate.model_validate({"dataset_id": None} | source | judged)
