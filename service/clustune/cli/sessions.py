"""Commands that start and steer a server's sessions."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from clustune.cli import finding, views
from clustune.cli.options import (
    AsJson,
    DatasetRef,
    Name,
    Problem,
    Server,
    SessionRef,
    Steering,
    gathering,
    pairs,
)
from clustune.cli.rating import Sitting
from clustune.cli.streams import table_in
from clustune.cli.terminal import Screen, aside, report
from clustune.errors import ConflictError
lazy from clustune.client import Client
lazy from clustune.client.connection import Ref
lazy from clustune.schemas.sessions import Session

commands = Typer()

Wait = Annotated[bool, Option("--wait", help="Follow it, as `watch` does.")]


def _report(client: Client, session: Session, as_json: bool, wait: bool = True) -> None:
    """The session and, after waiting for it, its best clustering."""

    def show(screen: Screen, shown: Session) -> None:
        views.session(screen, shown)
        if wait and shown.best and (shown.label or shown.answers):
            held = None if shown.pinned else client.orders(shown)
            views.clustering(screen, client.clustering(shown.best), held)
        elif shown.status in ("queued", "running", "awaiting_feedback"):
            aside().line(f"Next: clustune {'watch' if shown.label else 'rate'} {shown.id}")

    report(client.wait(session) if wait else session, as_json, show)


@commands.command()
@gathering
def start(
    client: Server,
    steering: Steering,
    problem: Problem,
    dataset: DatasetRef,
    name: Name = None,
    reuse: Annotated[
        list[str] | None,
        Option(help="Start from what this session learned. Repeatable.", metavar="SESSION"),
    ] = None,
    renamed: Annotated[
        list[str] | None,
        Option(help="A reused column has another name here. Repeatable.", metavar="OLD=NEW"),
    ] = None,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Start a session: a search for a clustering of a dataset."""
    earlier: list[Ref] = [finding.experience(client, each) for each in reuse or ()]
    names = pairs(renamed, "renamed", "spend=spend_eur")
    found = finding.dataset(client, dataset)
    started = client.start(found, earlier, names, name=name, **steering, **problem)
    _report(client, started, as_json, wait)


@commands.command()
@gathering
def watch(client: Server, session: SessionRef, as_json: AsJson = False) -> None:
    """Follow a session until it stops. Ctrl-C leaves it running."""
    _report(client, finding.session(client, session), as_json)


@commands.command()
@gathering
def rate(client: Server, session: SessionRef, as_json: AsJson = False) -> None:
    """Rate a session's proposals in the terminal."""
    found = client.wait(finding.session(client, session))
    if found.status == "paused":
        raise ConflictError(f"The session is paused. Run `clustune resume {found.id}` first.")
    if found.proposal_id is None:
        aside().line(f"The session is {found.status} and has nothing to rate.")
    Sitting(client, found.id).run()
    _report(client, found, as_json)


@commands.command()
@gathering
def pause(client: Server, session: SessionRef, as_json: AsJson = False) -> None:
    """Stop a session until it is resumed."""
    _report(client, client.pause(finding.session(client, session)), as_json, wait=False)


@commands.command()
@gathering
def resume(
    client: Server,
    session: SessionRef,
    budget: Annotated[int | None, Option(help="That many more evaluations.")] = None,
    wait: Wait = False,
    as_json: AsJson = False,
) -> None:
    """Go on with a session from where it stopped."""
    resumed = client.resume(finding.session(client, session), budget)
    if resumed.status == "finished" and not budget:
        aside().line("It has spent its budget. Give it more with --budget.")
    _report(client, resumed, as_json, wait)


@commands.command()
@gathering
def sessions(
    client: Server,
    dataset: Annotated[str | None, Argument(help="Only this dataset's.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the sessions."""
    found = None if dataset is None else finding.dataset(client, dataset)
    report(client.sessions(found), as_json, views.sessions)


@commands.command()
@gathering
def refresh(
    client: Server,
    session: SessionRef,
    k: Annotated[int | None, Option("-k", "--k", help="The number of clusters.")] = None,
    version: Annotated[int | None, Option(help="The dataset's; by default its latest.")] = None,
    as_json: AsJson = False,
) -> None:
    """Move a session to its dataset's latest rows."""
    report(client.refresh(finding.session(client, session), version, k), as_json, views.refresh)


@commands.command()
@gathering
def reusable(
    client: Server,
    dataset: DatasetRef,
    label: Annotated[str | None, Option(help="The new session's label.", metavar="NAME")] = None,
    as_json: AsJson = False,
) -> None:
    """List the sessions that `start --reuse` could build on."""
    report(client.reusable(finding.dataset(client, dataset), label), as_json, views.candidates)


@commands.command("import")
@gathering
def import_session(
    client: Server,
    file: Annotated[Path, Argument(help="From `clustune export --what session`.")],
    as_json: AsJson = False,
) -> None:
    """Store another server's session, for `start --reuse`."""
    report(
        client.import_session(table_in(file)),
        as_json,
        lambda screen, made: screen.line(f"Imported. Start a session with --reuse {made.id}"),
    )


@commands.command()
@gathering
def imports(client: Server, as_json: AsJson = False) -> None:
    """List the imported sessions."""
    report(client.imports(), as_json, views.imports)
