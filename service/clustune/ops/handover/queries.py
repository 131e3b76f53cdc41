"""A clustering, or its rules, as SQL."""

from itertools import count

from clustune.ops.datasets import problems, storage
from clustune.ops.handover import rules
from clustune.ops.results import clusterings, exports, predictions
from clustune.ops.runtime.service import Service
from clustune.schemas.handover import DialectName, SqlForm
lazy from clustune.sql.assignment import assignment_sql
lazy from clustune.sql.rules import rules_sql


def select(
    service: Service,
    clustering_id: str,
    dialect: DialectName,
    table: str | None,
    form: SqlForm,
    leaves: int | None,
    column: str | None,
) -> str:
    found = clusterings.find(service, clustering_id)
    reading = problems.recipe(service, found.problem_id).selection.rules
    if column is None:
        taken = {
            each.name.lower() for each in storage.table(service, found.version_id).info.columns
        }
        names = ("cluster" if number == 1 else f"cluster_{number}" for number in count(1))
        column = next(name for name in names if name not in taken)
    if table is None:
        table = '"{}"'.format(exports.table_name(service, found.dataset_id).replace('"', '""'))
    if form == "rules":
        made = rules.summary(service, found, leaves)
        return rules_sql(made.rules, made.listed.space, reading, dialect, table, column)
    model = predictions.predictor(service, found).model
    return assignment_sql(model, reading, dialect, table, column)
