"""Commands on a server's datasets."""

from enum import StrEnum
from typing import Annotated

from typer import Argument, Option, Typer

from clustune.cli import finding, views
from clustune.cli.options import (
    AcceptLoss,
    AsJson,
    DatasetRef,
    Name,
    Reading,
    Server,
    Table,
    gathering,
    given,
    pairs,
)
from clustune.cli.streams import table_in
from clustune.cli.terminal import report
from clustune.errors import InvalidInputError

commands = Typer()


@commands.command()
@gathering
def upload(
    client: Server,
    reading: Reading,
    file: Table,
    name: Name = None,
    append: Annotated[
        str | None, Option(help="Add the rows to this dataset.", metavar="DATASET")
    ] = None,
    replace: Annotated[
        str | None, Option(help="Make them this dataset's next version.", metavar="DATASET")
    ] = None,
    kinds: Annotated[
        list[str] | None,
        Option("--kind", help="A column's kind, as in zip=category.", metavar="NAME=KIND"),
    ] = None,
    accept_loss: AcceptLoss = False,
    as_json: AsJson = False,
) -> None:
    """Store a table on the server."""
    if len(given(name=name, append=append, replace=replace)) > 1:
        raise InvalidInputError("Give only one of --name, --append and --replace.")
    reading |= given(columns={column: {"kind": kind} for column, kind in pairs(kinds).items()})
    reading |= given(accept_loss=accept_loss or None)
    if (earlier := append if replace is None else replace) is None:
        dataset = client.upload(table_in(file), name, **reading)
    else:
        revise = client.append if replace is None else client.replace
        dataset = revise(finding.dataset(client, earlier), table_in(file), **reading)
    report(dataset, as_json, views.dataset)


@commands.command()
@gathering
def datasets(
    client: Server,
    dataset: Annotated[str | None, Argument(help="Show this one's columns.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the datasets, or one's columns."""
    if dataset is None:
        report(client.datasets(), as_json, views.datasets)
    else:
        report(client.dataset(finding.dataset(client, dataset)), as_json, views.dataset)


@commands.command()
@gathering
def versions(
    client: Server,
    dataset: DatasetRef,
    restore: Annotated[
        int | None, Option(metavar="N", help="First make a new version with this one's rows.")
    ] = None,
    delete: Annotated[
        list[int] | None, Option(metavar="N", help="First delete this version. Repeatable.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List a dataset's versions."""
    found = finding.dataset(client, dataset)
    if restore is not None:
        client.restore_version(found, restore)
    for version in delete or ():
        client.delete_version(found, version)
    report(client.versions(found), as_json, views.versions)


class Deletable(StrEnum):
    dataset = "dataset"
    session = "session"
    imported = "import"


@commands.command()
@gathering
def delete(
    client: Server,
    kind: Deletable,
    which: Annotated[str, Argument(help="Its id or name.")],
    force: Annotated[bool, Option("--force", help="Delete a dataset's sessions too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Delete a dataset, a session with its feedback, or an import."""
    if kind == "dataset":
        client.delete_dataset(found := finding.dataset(client, which).id, force)
    elif kind == "import":
        client.delete_import(found := finding.imported(client, which).id)
    else:
        client.delete_session(found := finding.session(client, which).id)
    report({"deleted": found}, as_json, lambda screen, _: screen.line(f"Deleted {kind} {found}."))
