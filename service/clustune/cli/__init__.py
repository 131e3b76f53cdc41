"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import sys

import typer

from clustune.cli import admin
from clustune.errors import ClustuneError

app = typer.Typer(
    help="Adaptive clustering: learns the weights of a distance from labels or a few ratings.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.add_typer(admin.commands)
app.add_typer(admin.token_commands, name="token")


def main() -> None:
    try:
        app(prog_name="clustune")
    except ClustuneError as error:
        sys.exit(f"Error: {error}")
