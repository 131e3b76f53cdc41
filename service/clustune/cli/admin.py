"""Commands that run or prepare a server. They read CLUSTUNE_* settings, not a server's address."""

from typing import Annotated

import typer

from clustune.cli import process
lazy from clustune.settings import Settings
lazy from clustune.store.database import Database

commands = typer.Typer()
token_commands = typer.Typer(help="Make, list and revoke bearer tokens.", no_args_is_help=True)

TokenName = Annotated[str, typer.Argument(help="Recorded with the feedback that the token gives.")]


def _settings(**given: object) -> Settings:
    from clustune import logs
    from clustune.settings import Settings

    settings = Settings.load(**given)
    logs.configure(settings)
    return settings


def _database() -> Database:
    from clustune.ops.runtime.startup import open_database

    return open_database(_settings())


@commands.command()
def serve(
    host: Annotated[
        str | None, typer.Option(help="Address to listen on; 127.0.0.1 unless set.")
    ] = None,
    port: Annotated[int | None, typer.Option(help="Port to listen on; 8000 unless set.")] = None,
) -> None:
    """Serve the API and the page. Without Redis, searches run here too."""
    settings = _settings(host=host, port=port)
    from clustune import app

    process.settle()
    app.serve(settings)


@commands.command()
def worker() -> None:
    """Run searches from the Redis queue."""
    settings = _settings()
    from clustune import app

    process.settle()
    app.work(settings)


@commands.command()
def migrate() -> None:
    """Bring the database to this version's schema."""
    from clustune.ops.runtime.startup import migrate_database

    changed = migrate_database(_settings())
    typer.echo("The database has been migrated." if changed else "The database is up to date.")


@token_commands.command("create")
def create_token(name: TokenName) -> None:
    """Print a new token. From the first one on, every data route needs a token."""
    from clustune.ops.runtime import tokens

    typer.echo(tokens.create(_database(), name))
    typer.echo("Keep this token now: it cannot be shown again.", err=True)


@token_commands.command("list")
def list_tokens() -> None:
    """List the tokens' names."""
    from clustune.ops.runtime import tokens

    for token in tokens.every(_database()):
        state = "revoked" if token.revoked else "live"
        typer.echo(f"{token.name}\t{state}\t{token.created_at:%Y-%m-%d %H:%M} UTC")


@token_commands.command("revoke")
def revoke_token(name: TokenName) -> None:
    """Refuse a token from now on."""
    from clustune.ops.runtime import tokens

    tokens.revoke(_database(), name)
    typer.echo(f"Revoked {name}.")
