"""Gathering a session's experience, and starting another session from it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from clustune.engine.answers import RuleFeedback
from clustune.engine.base.options import Condition
from clustune.engine.encoding.conditions import condition_node
from clustune.engine.problem import Problem
from clustune.engine.reuse.experience import Experience, Outline
from clustune.engine.reuse.inheritance import Inheritance, PastResult, common_answers
from clustune.engine.reuse.privacy import trimmed
from clustune.engine.reuse.renaming import new_name, renamed
from clustune.engine.reuse.reused import prepare_reuse
from clustune.errors import ConflictError, InvalidInputError
from clustune.ops.results import answers, clusterings
from clustune.ops.results.names import Names, Naming
from clustune.ops.reuse import reused
from clustune.ops.runtime.lookup import find_session, lock_session, required
from clustune.ops.runtime.service import Service
from clustune.schemas.reuse import Reused, SourceKind
from clustune.store import clusterings as stored_clusterings
from clustune.store import datasets, origins, reuse, sessions
from clustune.store.database import Connection, Row

# Every clustering that is taken over is laid on all the new rows. These bound that, in all.
_MOST_CENTRE_NUMBERS = 50_000_000
_MOST_ASSIGNMENTS = 200_000_000
_MOST_TERMS = 100_000_000_000


@dataclass(frozen=True)
class Snapshot:
    """A session as one of its slices left it."""

    session: Row
    checkpoint: bytes | None


@dataclass(frozen=True)
class Source:
    """A session or an import, with its columns under their names in the new table."""

    id: str
    kind: SourceKind
    name: str | None
    label: str | None
    experience: Experience
    same_rows: bool = False
    origins: frozenset[str] = frozenset()
    options: dict[str, Any] = field(default_factory=dict)
    names: dict[int, Naming] = field(default_factory=dict)
    """Of its result's clusters."""
    matters: tuple[str, ...] = ()
    min_share: float = 0
    rules: tuple[list[Condition], ...] = ()
    """These three are the orders that were in force."""

    @property
    def k(self) -> int:
        return max(len(self.experience.states[0].ids), 2)


@dataclass(frozen=True)
class ExperienceCopy:
    """What a new session takes over."""

    experience: bytes
    summaries: list[Reused]
    origins: set[str]
    """The datasets whose values it may hold, and whose deletion must scrub it."""
    named: list[tuple[dict[str, Any], dict[int, Naming]]]
    """Past results, ready to be stored, with their clusters' names."""


def snapshot(db: Connection, session_id: str) -> Snapshot:
    """Takes a transaction, in which it locks the session."""
    lock_session(db, session_id)
    session = find_session(db, session_id)
    if session.best_id is None:
        remedy = "Resume it" if session.status in ("paused", "failed") else "Wait for its first"
        raise ConflictError(
            f"Session {session_id!r} is {session.status} and has no clustering yet, so it has "
            f"learned nothing. {remedy}, then try again."
        )
    return Snapshot(session, sessions.checkpoint(db, session.problem_id))


def collect(service: Service, taken: Snapshot, with_answers: bool = True) -> Experience:
    session = taken.session
    run = reused.fresh_run(service, session.problem_id)
    if taken.checkpoint is not None:
        with service.database.read() as db:
            entries = sessions.entries(db, session.problem_id, until=session.slices)
        run.catch_up(taken.checkpoint, entries)
    log = answers.standing(service, session.id, session.problem_id) if with_answers else []
    return run.experience(clusterings.load(service, session.best_id), log)


def copy_for_refresh(service: Service, taken: Snapshot) -> bytes:
    """The session's own experience, beside what it has of its sources."""
    own = collect(service, taken, with_answers=False)
    before = reused.inherited(service, taken.session.problem_id) or Inheritance.of(own, [])
    return Inheritance.of(own, before.results, before.rules).model_dump_json().encode()


def read(
    service: Service, source_ids: Sequence[str], dataset: Row, names: Mapping[str, str]
) -> list[Source]:
    """For a session on that version of a dataset. `names` are today's for some old columns."""
    found = [_source(service, source_id, dataset) for source_id in source_ids]
    for old in names:
        if not any(old in source.experience.space.inputs for source in found):
            raise InvalidInputError(
                f"`renamed` names {old!r}, which no source clustered by. Its keys are the old "
                "names, and its values the new."
            )
    return [
        replace(
            source,
            experience=renamed(source.experience, names),
            matters=tuple(new_name(name, names) for name in source.matters),
            rules=tuple(
                [c.model_copy(update={"column": new_name(c.column, names)}) for c in rule]
                for rule in source.rules
            ),
        )
        for source in found
    ]


def _source(service: Service, source_id: str, dataset: Row) -> Source:
    with service.database.read() as db:
        imported = reuse.find_import(db, source_id)
        stored = reuse.imported_experience(db, source_id)
        if imported is not None and stored is not None:
            name, label = imported.summary["name"], imported.summary["label"]
            return Source(source_id, "import", name, label, Experience.model_validate_json(stored))
        required(sessions.standing(db, source_id), "session or import", source_id)
    with service.database.write() as db:
        taken = snapshot(db, source_id)
        session, version = taken.session, taken.session.setup["dataset_version"]
        behind = frozenset({session.dataset_id, *origins.of_session(db, source_id)})
        same_rows = session.dataset_id == dataset.id and datasets.share_rows(
            db, dataset.id, version, dataset.version
        )
        names = Names(service, db, source_id).of(session.best_id, version, session.best_slice)
    earlier = reused.load(service, session.problem_id)
    log = [
        *(earlier.answers if earlier else ()),
        *answers.standing(service, source_id, session.problem_id),
    ]
    now = reused.order_book(service, session.problem_id).fold(log)[-1]
    on_clusters = [log[at].said for (about, _), (at, _) in now.orders.items() if about == "cluster"]
    return Source(
        source_id,
        "session",
        session.name,
        session.setup["label"],
        collect(service, taken),
        same_rows,
        behind,
        session.setup["options"],
        names,
        now.matters,
        now.min_share,
        tuple(said.conditions for said in on_clusters if isinstance(said, RuleFeedback)),
    )


def copy_for(found: Sequence[Source], problem_id: str, problem: Problem) -> ExperienceCopy:
    results = [PastResult.of(each.id, each.experience, each.same_rows) for each in found]
    said = common_answers([source.experience for source in found])
    first = trimmed(
        found[0].experience.model_copy(update={"answers": said}),
        lambda outline: _price(outline, problem),
    )
    summaries, named = [], []
    for at, (source, result) in enumerate(zip(found, results, strict=True)):
        ready = prepare_reuse(result.experience if at else first, problem, source.same_rows)
        summaries.append(
            Reused(
                **asdict(ready.summary),
                source_id=source.id,
                source_kind=source.kind,
                source_name=source.name,
                source_label=source.label,
                same_rows=source.same_rows,
            )
        )
        for _, past in ready.results if source.names else ():
            # No search gives this reward, so no clustering of the session's gets the same id.
            prepared = clusterings.prepare(problem_id, problem, replace(past, reward=-1.0))
            named.append((prepared, {i: n for i, n in source.names.items() if i in past.ids}))
    copy = Inheritance.of(first, results, _common_rules(found, problem))
    behind = {origin for source in found for origin in source.origins}
    return ExperienceCopy(copy.model_dump_json().encode(), summaries, behind, named)


def _common_rules(found: Sequence[Source], problem: Problem) -> list[list[Condition]]:
    """Those of every source whose columns and levels this table has. A label needs none."""
    kept = []
    for rule in found[0].rules if problem.label is None else ():
        with suppress(InvalidInputError):
            for condition in rule:
                condition_node(problem.space, condition)
            if all(rule in source.rules for source in found):
                kept.append(rule)
    return kept


def _price(outline: Outline, problem: Problem) -> float:
    k, points = len(outline.centres), problem.points
    return max(
        k * points.centre_width / _MOST_CENTRE_NUMBERS,
        len(points) / _MOST_ASSIGNMENTS,
        k * len(points) * points.feature_count / _MOST_TERMS,
    )


def store_copy(db: Connection, session_id: str, problem_id: str, given: ExperienceCopy) -> None:
    same_rows = given.summaries[0].same_rows
    reuse.add_experience(
        db, problem_id=problem_id, same_rows=same_rows, experience=given.experience
    )
    origins.add(db, problem_id, given.origins)
    # Names follow rows, so they are given once, to the past results.
    place = {"session_id": session_id, "problem_id": problem_id, "evaluations": 0}
    for prepared, names in given.named:
        stored_clusterings.add(db, **prepared, **place, slice=stored_clusterings.UNLISTED)
        stored = required(stored_clusterings.find(db, prepared["id"]), "clustering", prepared["id"])
        for cluster, naming in names.items():
            stored_clusterings.name_cluster(db, stored, cluster, *naming)
