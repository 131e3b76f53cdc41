"""The command that fetches a table, or a sample of one, from where it is stored."""

from typing import Annotated

from typer import Argument, Option, Typer

from clustune.cli import views
from clustune.cli.options import AsJson, Name, Server, gathering
from clustune.cli.terminal import report
from clustune.errors import InvalidInputError
lazy from clustune import warehouse

commands = Typer()


@commands.command()
@gathering
def pull(
    client: Server,
    source: Annotated[
        str,
        Argument(help="A database's URL, or a Parquet file or folder.", envvar="CLUSTUNE_SOURCE"),
    ],
    query: Annotated[str | None, Option(help="The SELECT to run on a database.")] = None,
    sample: Annotated[int | None, Option(min=1, help="Keep this many rows, at random.")] = None,
    seed: Annotated[int, Option(min=0, help="The same seed draws the same rows.")] = 0,
    name: Name = None,
    as_json: AsJson = False,
) -> None:
    """Store a query's rows, or a sample of a table of any size."""
    if query is not None:
        rows = warehouse.read_query(source, query, sample, seed)
    elif "://" in source or sample is None:
        raise InvalidInputError("Give a database a --query, and Parquet a --sample.")
    else:
        rows = warehouse.sample(source, sample, seed)
    report(client.upload(rows, name), as_json, views.dataset)
