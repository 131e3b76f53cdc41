"""Commands that take a closer look at a clustering."""

from functools import partial
from typing import Annotated

from typer import Argument, Typer

from clustune.cli import finding, insight_views
from clustune.cli.options import AsJson, ClusteringRef, Server, gathering
from clustune.cli.terminal import report

commands = Typer()


@commands.command()
@gathering
def profile(client: Server, clustering: ClusteringRef, as_json: AsJson = False) -> None:
    """Profile the clusters in every column, used or not."""
    found = client.clustering(finding.clustering(client, clustering))
    report(client.profiles(found), as_json, partial(insight_views.profiles, found))


@commands.command()
@gathering
def why(
    client: Server,
    clustering: ClusteringRef,
    row: Annotated[int, Argument(min=0, help="Counted from 0.")],
    as_json: AsJson = False,
) -> None:
    """Say why a row is in its cluster, and which is next."""
    found = finding.clustering(client, clustering)
    report(client.explain_row(found, row), as_json, insight_views.row)


@commands.command()
@gathering
def stability(client: Server, clustering: ClusteringRef, as_json: AsJson = False) -> None:
    """Say how well each cluster comes back on resampled rows."""
    found = finding.clustering(client, clustering)
    report(client.stability(found), as_json, insight_views.stability)
