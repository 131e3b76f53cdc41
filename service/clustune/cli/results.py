"""Commands that put a clustering to use."""

from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from clustune.cli import finding, outcome_views
from clustune.cli.options import (
    AsJson,
    ClusteringRef,
    Format,
    Output,
    Reading,
    Server,
    Table,
    gathering,
    given,
)
from clustune.cli.streams import STANDARD, check_apart, file_out, table_in
from clustune.cli.terminal import aside, print_json, report
from clustune.errors import InvalidInputError
lazy from clustune.files import format_of
lazy from clustune.model import Model

commands = Typer()


@commands.command()
@gathering
def show(client: Server, clustering: ClusteringRef, as_json: AsJson = False) -> None:
    """Explain a clustering: what drives it, and its clusters."""
    report(
        client.clustering(finding.clustering(client, clustering)), as_json, outcome_views.clustering
    )


@commands.command()
@gathering
def name(
    client: Server,
    clustering: ClusteringRef,
    cluster: Annotated[int, Argument(help="The cluster's id.")],
    text: Annotated[str, Argument(help="Its new name.")],
    note: Annotated[str | None, Option(help="A remark to keep with it.")] = None,
    as_json: AsJson = False,
) -> None:
    """Name a cluster."""
    found = finding.clustering(client, clustering)
    report(
        client.name_cluster(found, cluster, **given(name=text, note=note)),
        as_json,
        lambda screen, named: screen.line(f"Cluster {named.id} is now {named.name}."),
    )


class Exportable(StrEnum):
    rows = "rows"
    profiles = "profiles"
    model = "model"
    session = "session"


@commands.command()
@gathering
def export(
    client: Server,
    clustering: ClusteringRef,
    what: Annotated[Exportable, Option(help="A model and a session are JSON.")] = Exportable.rows,
    output: Output = None,
    file_format: Format = None,
    as_json: AsJson = False,
) -> None:
    """Write the clustered rows, profiles, model or session."""
    chosen = format_of(output, file_format) if what in ("rows", "profiles") else None
    find = finding.result if what == "session" else finding.clustering
    found = find(client, clustering)
    with file_out(output, chosen in (None, "csv"), as_json) as file:
        match what:
            case "rows":
                client.export(found, file, chosen)
            case "profiles":
                client.export_profiles(found, file, chosen)
            case "model":
                client.export_model(found, file)
            case "session":
                client.export_session(found, file)
    report_file(output, chosen or "json", as_json)


def report_file(output: Path | None, file_format: str, as_json: bool) -> None:
    if output not in (None, STANDARD):
        written = {"path": str(output), "format": file_format}
        report(written, as_json, lambda screen, _: screen.line(f"Wrote {output}."))


@commands.command()
@gathering
def predict(
    client: Server,
    reading: Reading,
    clustering: Annotated[
        str, Argument(help="A session, a clustering, or a model's .json, which needs no server.")
    ],
    file: Table,
    output: Output = None,
    file_format: Format = None,
    nearest_row: Annotated[
        bool, Option("--1nn", help="Take labels from the nearest row, not the nearest centroid.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Assign new rows, and write them with their clusters."""
    model = Path(clustering) if clustering.lower().endswith(".json") else None
    if model and nearest_row:
        raise InvalidInputError("A model holds no rows, so --1nn needs a session on a server.")
    check_apart(file, model, output)
    chosen, data = format_of(output, file_format), table_in(file)
    assign: Callable[..., Any]
    write: Callable[..., list[str]]
    if model:
        loaded = Model.load(model)
        assign, write = loaded.predict, loaded.export_predictions
    else:
        found = finding.clustering(client, clustering)
        reading["classifier"] = "1nn" if nearest_row else "ncc"
        assign, write = partial(client.predict, found), partial(client.export_predictions, found)
    if as_json and output is None:
        aside().lines((predicted := assign(data, **reading)).notes, "Note: ")
        return print_json(predicted)
    with file_out(output, chosen == "csv", as_json) as out:
        notes = write(data, out, chosen, **reading)
    aside().lines(notes, "Note: ")
    return report_file(output, chosen, as_json)
