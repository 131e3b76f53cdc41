"""Commands that give a session orders, list them, and pin its result."""

from typing import Annotated

from typer import Argument, Option, Typer

from clustune.cli import finding, views, wishes
from clustune.cli.options import (
    AsJson,
    ClusteringRef,
    MinShare,
    Server,
    SessionRef,
    gathering,
)
from clustune.cli.terminal import Screen, report
from clustune.errors import ConflictError, InvalidInputError
lazy from clustune.client import Client
lazy from clustune.schemas.feedback import Feedback

commands = Typer()

Cluster = Annotated[int, Argument(help="A cluster's id.")]
Column = Annotated[str, Argument(help="A column's name.")]


def _report(client: Client, given: Feedback, as_json: bool, is_edit: bool = False) -> None:
    """What the order ended, what came of it, and all that is now in force."""

    def show(screen: Screen, _: Feedback) -> None:
        views.replaced(screen, given)
        session, orders = client.wait(given.session_id), client.orders(given.session_id)
        if is_edit and (edited := client.proposal(session)):
            views.clustering(screen, edited, orders)
            if client.assignments(edited) != client.assignments(session):
                screen.line(f"To make just this the result: clustune pin {edited.id}")
        elif not session.pinned:
            views.clustering(screen, client.clustering(session), orders)
        screen.line()
        views.orders(screen, orders)

    report(given, as_json, show)


@commands.command()
@gathering
def keep(
    client: Server, clustering: ClusteringRef, cluster: Cluster, as_json: AsJson = False
) -> None:
    """Hold a cluster to exactly its rows."""
    _report(client, client.keep(finding.clustering(client, clustering), cluster), as_json)


@commands.command()
@gathering
def merge(
    client: Server,
    clustering: ClusteringRef,
    cluster: Cluster,
    other: Cluster,
    as_json: AsJson = False,
) -> None:
    """Make two clusters one, and move no other row."""
    given = client.merge(finding.clustering(client, clustering), cluster, other)
    _report(client, given, as_json, is_edit=True)


@commands.command()
@gathering
def split(
    client: Server,
    clustering: ClusteringRef,
    cluster: Cluster,
    by: Annotated[
        list[str] | None, Option(help="By this column. Repeatable.", metavar="NAME")
    ] = None,
    at: Annotated[str | None, Option(help="At this value of the one --by column.")] = None,
    into: Annotated[int | None, Option(help="The number of parts; by default 2.")] = None,
    as_json: AsJson = False,
) -> None:
    """Split a cluster, and move no other row."""
    found, value = finding.clustering(client, clustering), at and wishes.threshold(at)
    _report(client, client.split(found, cluster, by, into=into, at=value), as_json, is_edit=True)


@commands.command("set-apart")
@gathering
def set_apart(
    client: Server,
    clustering: ClusteringRef,
    rule: Annotated[str, Argument(help="Such as 'tenure under 3 and region is north or south'.")],
    as_json: AsJson = False,
) -> None:
    """Make the rows that meet a rule a cluster."""
    found = client.clustering(finding.clustering(client, clustering))
    conditions = wishes.conditions(rule, client.session(found.session_id).columns)
    _report(client, client.set_apart(found, *conditions), as_json, is_edit=True)


@commands.command()
@gathering
def matters(client: Server, session: SessionRef, column: Column, as_json: AsJson = False) -> None:
    """Make a column move rows."""
    _report(client, client.matters(finding.session(client, session), column), as_json)


@commands.command()
@gathering
def ignore(client: Server, session: SessionRef, column: Column, as_json: AsJson = False) -> None:
    """Leave a column out."""
    _report(client, client.ignore(finding.session(client, session), column), as_json)


@commands.command()
@gathering
def release(
    client: Server,
    clustering: ClusteringRef,
    cluster: Annotated[int | None, Argument(help="A cluster's id.")] = None,
    column: Annotated[str | None, Option(help="Release this column.", metavar="NAME")] = None,
    as_json: AsJson = False,
) -> None:
    """End the orders on a cluster, or on a column."""
    if cluster is not None and column is None:
        given = client.release(finding.clustering(client, clustering), cluster)
    elif column is not None and cluster is None:
        given = client.release_column(finding.session(client, clustering), column)
    else:
        raise InvalidInputError("Give either a cluster's id or --column NAME.")
    _report(client, given, as_json)


@commands.command()
@gathering
def resize(
    client: Server,
    session: SessionRef,
    k: Annotated[int | None, Option("-k", "--k", help="The number of clusters.")] = None,
    min_share: MinShare = None,
    as_json: AsJson = False,
) -> None:
    """Change k or the smallest cluster, and keep the answers."""
    share = None if min_share is None else wishes.share(min_share)
    _report(client, client.resize(finding.session(client, session), k, share), as_json)


@commands.command()
@gathering
def undo(client: Server, session: SessionRef, as_json: AsJson = False) -> None:
    """Take back your last answer or order."""
    log, caller = client.feedback(finding.session(client, session)), client.server().caller
    own = [entry for entry in log if entry.undone_at is None and entry.analyst == caller]
    if not own:
        raise ConflictError("You have given no answer to undo. The page's History has others'.")
    _report(client, client.undo(own[-1]), as_json)


@commands.command()
@gathering
def orders(client: Server, session: SessionRef, as_json: AsJson = False) -> None:
    """List the orders in force."""
    report(client.orders(finding.session(client, session)), as_json, views.orders)


@commands.command()
@gathering
def clusterings(client: Server, session: SessionRef, as_json: AsJson = False) -> None:
    """List a session's clusterings, for `show` and `pin`."""
    report(client.clusterings(finding.session(client, session)), as_json, views.clusterings)


@commands.command()
@gathering
def pin(client: Server, clustering: ClusteringRef, as_json: AsJson = False) -> None:
    """Make a clustering its session's result."""
    report(client.pin(finding.clustering(client, clustering)), as_json, views.session)


@commands.command()
@gathering
def unpin(client: Server, session: SessionRef, as_json: AsJson = False) -> None:
    """Let the search's own best be the result again."""
    report(client.unpin(finding.session(client, session)), as_json, views.session)
