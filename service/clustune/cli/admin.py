"""Commands that run or prepare a server. They read CLUSTUNE_* settings, not a server's address."""

from collections.abc import Callable
from typing import Annotated

import typer

from clustune.cli import process
lazy from clustune import app, logs
lazy from clustune.ops.runtime import tokens
lazy from clustune.ops.runtime.startup import migrate_database, open_database
lazy from clustune.settings import Settings
lazy from clustune.store.database import Database

commands = typer.Typer()
token_commands = typer.Typer(help="Make, list and revoke bearer tokens.", no_args_is_help=True)

TokenName = Annotated[str, typer.Argument(help="The member who owns what it makes and says.")]


def _settings(**given: object) -> Settings:
    settings = Settings.load(**given)
    logs.configure(settings)
    return settings


def _database() -> Database:
    return open_database(_settings())


def _run(settings: Settings, main: Callable[[Settings], None]) -> None:
    """Naming `main` has loaded the server, which must come before settling."""
    process.settle()
    main(settings)


@commands.command()
def serve(
    host: Annotated[
        str | None, typer.Option(help="Address to listen on; 127.0.0.1 unless set.")
    ] = None,
    port: Annotated[int | None, typer.Option(help="Port to listen on; 8000 unless set.")] = None,
) -> None:
    """Serve the API and the page. Without Redis, searches run here too."""
    _run(_settings(host=host, port=port), app.serve)


@commands.command()
def worker() -> None:
    """Run searches from the Redis queue."""
    _run(_settings(), app.work)


@commands.command()
def migrate() -> None:
    """Bring the database to this version's schema."""
    changed = migrate_database(_settings())
    typer.echo("The database has been migrated." if changed else "The database is up to date.")


@token_commands.command("create")
def create_token(
    name: TokenName,
    admin: Annotated[
        bool, typer.Option("--admin", help="May see, change and delete everything.")
    ] = False,
) -> None:
    """Print a member's new token. From the first one on, every data route needs a token."""
    database = _database()
    is_known = any(token.name == name for token in tokens.every(database))
    secret = tokens.create(database, name, admin)
    if is_known:
        typer.echo(f"It takes over what {name} owned, and what was shared with {name}.", err=True)
    if not admin and tokens.any_unowned(database):
        typer.echo(
            "What was stored without a token, or by version 0.1, belongs to the administrators. "
            f"{name} will not see it until one shares it. For an administrator's token, run "
            "`clustune token create OTHER_NAME --admin`.",
            err=True,
        )
    typer.echo("Keep this token now: it cannot be shown again.", err=True)
    typer.echo(secret)


@token_commands.command("list")
def list_tokens() -> None:
    """List the tokens' names."""
    for token in tokens.every(_database()):
        state = "revoked" if token.revoked else "live"
        role = "administrator" if token.is_admin else "member"
        typer.echo(f"{token.name}\t{state}\t{token.created_at:%Y-%m-%d %H:%M} UTC\t{role}")


@token_commands.command("revoke")
def revoke_token(name: TokenName) -> None:
    """Refuse a token from now on."""
    tokens.revoke(_database(), name)
    typer.echo(f"Revoked {name}.")
