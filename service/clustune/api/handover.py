"""Handing a clustering over: a report, rules, SQL, and a copy of its session."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse, PlainTextResponse

from clustune.api.params import Caller, OnlyOnce, TheService
from clustune.api.problems import documented
from clustune.api.responses import named
from clustune.errors import InvalidInputError
from clustune.ops.handover import copies, queries, reports, rules
from clustune.ops.results import exports
from clustune.schemas.clusterings import ClusteringEntry
from clustune.schemas.handover import MOST_RULES, Adoption, DialectName, NewCopy, Rules, SqlForm
from clustune.schemas.sessions import Session

router = APIRouter(tags=["results"])

Leaves = Annotated[
    int | None,
    Query(ge=2, le=MOST_RULES, description="The most rules. By default two for each cluster."),
]


def _name(description: str) -> object:
    return Query(min_length=1, max_length=1_000, description=description)


@router.get("/clusterings/{clustering_id}/report", response_class=HTMLResponse)
def get_report(service: TheService, clustering_id: str, leaves: Leaves = None) -> Response:
    """One HTML file that runs no script and loads nothing."""
    stem = exports.stem(service, clustering_id, "report")
    return HTMLResponse(reports.report(service, clustering_id, leaves), 200, named(stem, "html"))


@router.get("/clusterings/{clustering_id}/rules")
def get_rules(service: TheService, clustering_id: str, leaves: Leaves = None) -> Rules:
    """Threshold rules that imitate the clustering, each scored on held-out rows."""
    return rules.get(service, clustering_id, leaves)


@router.post("/clusterings/{clustering_id}/rules", status_code=201, responses=documented(409))
def adopt_rules(service: TheService, clustering_id: str, wanted: Adoption) -> ClusteringEntry:
    """Store the rules as a clustering of the session, and pin that as its result."""
    return rules.adopt(service, clustering_id, wanted.leaves)


@router.get("/clusterings/{clustering_id}/sql", response_class=PlainTextResponse)
def get_sql(
    service: TheService,
    clustering_id: str,
    dialect: DialectName = "duckdb",
    table: Annotated[str | None, _name("name or schema.name. By default the dataset's.")] = None,
    form: SqlForm = "exact",
    leaves: Leaves = None,
    column: Annotated[str | None, _name("The new column. By default `cluster`.")] = None,
) -> Response:
    """One SELECT of all of a table's columns and each row's cluster."""
    if leaves and form != "rules":
        raise InvalidInputError("`leaves` counts rules. Add `form=rules`, or leave it out.")
    query = queries.select(service, clustering_id, dialect, table, form, leaves, column)
    stem = exports.stem(service, clustering_id, f"rules-{dialect}" if form == "rules" else dialect)
    return PlainTextResponse(query, 200, named(stem, "sql"))


@router.post("/imports/{import_id}/copy", status_code=201, responses=documented(409))
def copy_import(
    service: TheService, import_id: str, wanted: NewCopy, caller: Caller, once: OnlyOnce
) -> Session:
    """The imported session with its result, names and answers, on the rows that it was made on."""
    return copies.create(service, import_id, wanted, caller, once)
