"""Commands that hand a clustering over: as a report, as rules, as SQL, and as a copy."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from clustune.cli import finding, views
from clustune.cli.options import (
    AsJson,
    ClusteringRef,
    DatasetRef,
    Name,
    Output,
    Server,
    gathering,
    given,
)
from clustune.cli.results import report_file
from clustune.cli.streams import file_out, table_in
from clustune.cli.terminal import Screen, aside, report
lazy from clustune.schemas.handover import Rules

commands = Typer()

Leaves = Annotated[int | None, Option(help="The most rules; by default two for each cluster.")]


@commands.command("report")
@gathering
def write_report(
    client: Server,
    clustering: ClusteringRef,
    output: Output = None,
    leaves: Leaves = None,
    as_json: AsJson = False,
) -> None:
    """Write a report on the clusters, as one HTML file."""
    found = finding.clustering(client, clustering)
    with file_out(output, False, as_json) as file:
        client.report(found, file, leaves)
    report_file(output, "html", as_json)


@commands.command()
@gathering
def rules(
    client: Server,
    clustering: ClusteringRef,
    leaves: Leaves = None,
    adopt: Annotated[bool, Option("--adopt", help="Make them the session's result.")] = False,
    as_json: AsJson = False,
) -> None:
    """Put the clusters as a few threshold rules."""
    found = client.rules(finding.clustering(client, clustering), leaves)
    if adopt:
        adopted = client.adopt_rules(found.clustering_id, leaves)
        aside().line(f"The rules are now the session's result, clustering {adopted.id}.")
    report(found, as_json, _show_rules)


def _show_rules(screen: Screen, found: Rules) -> None:
    rows = [
        (number, rule.name, rule.coverage, rule.precision, rule.text)
        for number, rule in enumerate(found.rules, 1)
    ]
    screen.table(["rule", "cluster", "coverage", "precision", "takes a row if"], rows)
    screen.line(
        f"A row goes to the first rule that it fits. {found.agreement:.1%} of "
        f"{found.held_out_rows:,} held-out rows go to their own cluster."
    )
    if found.without_rule:
        screen.line(f"No rule gives cluster {', '.join(map(str, found.without_rule))}.")


@commands.command()
@gathering
def sql(
    client: Server,
    clustering: ClusteringRef,
    dialect: Annotated[
        str, Option(help="sqlite, duckdb, postgres, spark, databricks, snowflake or bigquery.")
    ] = "duckdb",
    table: Annotated[
        str | None, Option(help="name or schema.name; by default the dataset's name.")
    ] = None,
    by_rules: Annotated[bool, Option("--rules", help="Assign by the rules.")] = False,
    leaves: Leaves = None,
    column: Annotated[str | None, Option(help="The new column; by default cluster.")] = None,
    output: Output = None,
    as_json: AsJson = False,
) -> None:
    """Write a SELECT that assigns a table's rows where they are stored."""
    wanted = given(dialect=dialect, table=table, leaves=leaves, column=column)
    wanted |= {"form": "rules"} if by_rules or leaves else {}
    query = client.sql(finding.clustering(client, clustering), **wanted)
    with file_out(output, True, as_json) as file:
        file.write(query.encode())
    report_file(output, "sql", as_json)


@commands.command()
@gathering
def copy(
    client: Server,
    file: Annotated[Path, Argument(help="From `clustune export --what session`.")],
    dataset: DatasetRef,
    name: Name = None,
    as_json: AsJson = False,
) -> None:
    """Make an exported session anew, on the rows that it was made on."""
    found = finding.dataset(client, dataset)
    imported = client.import_session(table_in(file))
    report(client.copy_import(imported, found, name), as_json, views.session)
