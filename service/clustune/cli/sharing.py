"""The command that shares."""

from collections.abc import Callable
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from clustune.cli import finding
from clustune.cli.options import AsJson, Server, gathering
from clustune.cli.terminal import Screen, report
lazy from clustune.client.connection import Identified
lazy from clustune.schemas.sharing import Sharing

commands = Typer()

_FINDERS: dict[str, Callable[..., Identified]] = {
    "dataset": finding.dataset,
    "session": finding.session,
    "import": finding.imported,
}


@commands.command()
@gathering
def share(
    kind: Annotated[Literal["dataset", "session", "evaluation", "import"], Argument()],
    which: Annotated[str, Argument(help="Its id or name.")],
    client: Server,
    member: Annotated[
        str | None, Option("--with", metavar="NAME", help="A member: the name of a token.")
    ] = None,
    everyone: Annotated[bool, Option("--everyone", help="Share with every member.")] = False,
    access: Annotated[
        Literal["none", "view", "rate", "edit"] | None,
        Option(help="view unless given; none takes a share back."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Share something of yours or, with no option, show whom it is shared with."""
    its_id = _FINDERS[kind](client, which).id if kind in _FINDERS else which
    if member is None and not everyone and access is None:
        sharing = client.shares(kind, its_id)
    else:
        sharing = client.share(kind, its_id, member, access or "view", everyone=everyone)
    report(sharing, as_json, _show)


def _show(screen: Screen, sharing: Sharing) -> None:
    screen.line(f"Owner: {sharing.owner or 'the administrators'}. Your access: {sharing.access}.")
    for each in sharing.shares:
        through = f", through {each.through}" if each.through else ""
        screen.line(f"Shared with {each.member or 'everyone'} to {each.access}{through}.")
