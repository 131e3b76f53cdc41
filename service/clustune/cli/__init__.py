"""The command line. Commands import what they need when they run, so that `--help` is instant."""

import shlex
import sys
from collections.abc import Sequence

import typer

from clustune.cli import (
    admin,
    datasets,
    handover,
    insights,
    judging,
    offline,
    orders,
    process,
    results,
    sessions,
    sharing,
    warehouse,
)
from clustune.cli.terminal import plain
from clustune.errors import AmbiguousInputError, ClustuneError

app = typer.Typer(
    help="Adaptive clustering: learns the weights of a distance from labels or a few ratings.\n\n"
    "New here? Try `clustune demo`, or `clustune fit table.csv --label COLUMN -o clusters.csv`.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for module in (
    offline,
    datasets,
    sessions,
    orders,
    results,
    handover,
    insights,
    judging,
    sharing,
    warehouse,
    admin,
):
    app.add_typer(module.commands)
app.add_typer(admin.token_commands, name="token")


def run(arguments: Sequence[str]) -> int:
    """Returns the exit status."""
    try:
        return app(arguments or ["--help"], prog_name="clustune", standalone_mode=False) or 0
    except typer.TyperException as error:
        message, status = f"{error.format_message()} See --help.", error.exit_code
    except AmbiguousInputError as error:
        flag = f"--{error.option.replace('_', '-')}"
        values = [choice for choice in error.choices[:6] if choice != "true"]  # Else a switch.
        choices = " or ".join(f"{flag} {shlex.quote(value)}" for value in values)
        message, status = f"{error} Here: {choices or flag}", 1
    except (ClustuneError, OSError) as error:
        message, status = str(error), 1
    print(f"Error: {plain(message)}", file=sys.stderr)
    return status


def main() -> None:
    process.prepare()
    status = run(sys.argv[1:])
    process.settle()
    sys.exit(status)
