"""From a dataset's version and a choice of columns to the engine's `Problem`, and back from the
database. A stored problem never changes, so every process may cache it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from clustune.engine.base.columns import CategoryColumn, Column, VectorColumn
from clustune.engine.base.options import LabelKind, Options
from clustune.engine.problem import Definition, Problem
from clustune.errors import NotFoundError
from clustune.ops.datasets import storage
from clustune.ops.runtime.cache import Size
from clustune.ops.runtime.service import Service
from clustune.schemas.evaluations import NewEvaluation
from clustune.schemas.sessions import NewSession, ProblemOptions
from clustune.schemas.tables import ColumnRule, Kind, TableInfo
from clustune.store import sessions
from clustune.store.database import Connection, new_id
from clustune.tables import Table, label_leak_notes

_MOST_CELLS_IN_MEMORY = 4_000_000
_BYTES_PER_CELL = 8
"""A float32 in each of the kernels' two layouts; as much again in the user's units."""
_BYTES_PER_ROW = 8
_BYTES_PER_COLUMN = 2_000
_BYTES_PER_LEVEL = 200
_BYTES_PER_LOADING = 32


class Selection(BaseModel):
    """Which of a table's columns a problem takes, and how they are read."""

    columns: list[str]
    label: str | None
    label_kind: LabelKind = "classes"
    kinds: dict[str, Kind]
    rules: list[ColumnRule] = []

    @property
    def needed(self) -> list[str]:
        return self.columns if self.label is None else [*self.columns, self.label]

    def key(self, version_id: str) -> Hashable:
        return (
            version_id,
            tuple(self.columns),
            self.label,
            self.label_kind,
            frozenset(self.kinds.items()),
        )

    def take(self, table: Table) -> tuple[list[Column], Column | None]:
        label = None if self.label is None else table.label(self.label, self.label_kind)
        is_large = table.row_count * len(self.columns) > _MOST_CELLS_IN_MEMORY
        return table.columns(self.columns, self.kinds, spill=is_large), label


@dataclass(frozen=True)
class Recipe:
    """A stored problem without its rows."""

    id: str
    version_id: str
    selection: Selection
    definition: Definition


def engine_options(wanted: ProblemOptions) -> Options:
    shared = wanted.model_dump(include=set(Options.model_fields))
    return Options.model_validate(shared | {"p": wanted.exponent})


def usual_columns(info: TableInfo, label: str | None, kinds: dict[str, Kind]) -> list[str]:
    """Those that a problem takes unless it names its own."""
    return [
        column.name
        for column in info.columns
        if column.name != label
        and (kinds[column.name] != "text" if column.name in kinds else column.used)
    ]


def check_kinds(service: Service, version_id: str, wanted: NewSession | NewEvaluation) -> None:
    """Stop if a kind that is asked for would lose values, unless the request accepts that."""
    taken = wanted.kinds.keys() if wanted.columns is None else wanted.columns
    kinds = {name: kind for name, kind in wanted.kinds.items() if name in taken}
    if kinds and not wanted.accept_loss:
        storage.table(service, version_id).load(list(kinds)).check_kinds(kinds)


def define(
    service: Service,
    version_id: str,
    options: Options,
    columns: Sequence[str] | None,
    label: str | None,
    kinds: dict[str, Kind],
    label_kind: LabelKind | None = None,
) -> tuple[Recipe, Problem]:
    """Check a new problem. Nothing is stored."""
    stored = storage.table(service, version_id)
    if columns is None:
        columns = usual_columns(stored.info, label, kinds)
    features = [name for name in dict.fromkeys(columns) if name != label]
    if label is None or kinds.get(label) == "category":
        label_kind = label_kind or "classes"
    elif label_kind is None:
        read = stored.load([label]).label(label, None)
        label_kind = "classes" if isinstance(read, CategoryColumn) else "number"
    selection = Selection(columns=features, label=label, label_kind=label_kind, kinds=kinds)
    # The rule for a column that is read as another kind comes only of reading it.
    if not kinds and (twin := service.twins.get(selection.key(version_id))):
        rules = {column.name: column.rule for column in stored.info.columns}
        selection.rules = [rules[name] for name in features]
        problem = Problem.define(twin.columns, twin.label, options, twin)
    else:
        table = stored.load(selection.needed)
        selection.rules = table.rules(features, kinds)
        taken = selection.take(table)
        del table  # A second copy of the rows, which must go before encoding makes a third.
        storage.return_memory(stored.cell_count)
        problem = Problem.define(*taken, options)
    storage.return_memory(stored.cell_count)
    return Recipe(new_id(), version_id, selection, problem.definition), problem


def add(service: Service, db: Connection, session_id: str, made: Recipe, problem: Problem) -> None:
    sessions.add_problem(
        db,
        id=made.id,
        session_id=session_id,
        version_id=made.version_id,
        selection=made.selection.model_dump(mode="json"),
        definition=made.definition.model_dump(mode="json"),
    )
    service.inputs.put(("problem", made.id), problem, size(problem))
    service.twins[made.selection.key(made.version_id)] = problem


def recipe(service: Service, problem_id: str) -> Recipe:
    def read() -> Recipe:
        with service.database.read() as db:
            found = sessions.find_problem(db, problem_id)
        if found is None:
            raise NotFoundError("The session has been deleted. Start another.")
        selection = Selection.model_validate(found.selection)
        definition = Definition.model_validate(found.definition)
        return Recipe(problem_id, found.version_id, selection, definition)

    return service.inputs.get(("recipe", problem_id), read, lambda r: _own_size(r.definition))


def load(service: Service, problem_id: str) -> Problem:
    key = ("problem", problem_id)
    return service.inputs.get(key, lambda: build(service, recipe(service, problem_id)), size)


def build(service: Service, found: Recipe) -> Problem:
    key = found.selection.key(found.version_id)
    if twin := service.twins.get(key):
        problem = Problem(found.definition, twin.columns, twin.label)
        if twin.space == problem.space:
            problem.points = twin.points
    else:
        stored = storage.table(service, found.version_id)
        problem = Problem(
            found.definition, *found.selection.take(stored.load(found.selection.needed))
        )
        storage.return_memory(stored.cell_count)
    service.twins[key] = problem
    return problem


def notes(problem: Problem) -> list[str]:
    leaks = []
    if problem.label is not None and problem.labels is not None:
        leaks = label_leak_notes(
            problem.columns, CategoryColumn(problem.label.name, problem.labels, ())
        )
    return [*problem.definition.notes, *leaks]


def size(problem: Problem, more: int = 0) -> Size:
    """Roughly the bytes that it holds once it has been searched. Twins share the most of them."""
    rows = len(problem.columns[0])
    own = more + _own_size(problem.definition) + _BYTES_PER_ROW * rows
    cells = rows * max(len(problem.columns), len(problem.space.names))
    vectors = sum(c.directions.nbytes for c in problem.columns if isinstance(c, VectorColumn))
    copies = 1 if cells > _MOST_CELLS_IN_MEMORY else 2
    return Size(own, id(problem.points), vectors + copies * _BYTES_PER_CELL * cells)


def _own_size(definition: Definition) -> int:
    space = definition.space
    axes = [axis for each in space.derivations for axis in getattr(each, "axes", ())]
    own = _BYTES_PER_COLUMN * len(space.names) + _BYTES_PER_LEVEL * int(space.offsets[-1])
    return own + _BYTES_PER_LOADING * sum(map(len, axes))
