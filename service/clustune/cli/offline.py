"""The two commands that work with no server running."""

import os
import sys
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated
lazy import socket
lazy import time
lazy import webbrowser
lazy from urllib.parse import urlsplit

from typer import Option, Typer

from clustune.cli import admin, outcome_views, process
from clustune.cli.options import (
    AsJson,
    Format,
    Output,
    Problem,
    Reading,
    Steering,
    Table,
    connect,
    gathering,
)
from clustune.cli.rating import Sitting
from clustune.cli.streams import STANDARD, check_apart, file_out, table_in
from clustune.cli.terminal import aside, report
from clustune.errors import InvalidInputError
lazy from clustune.cli.rating import Backend
lazy from clustune.client import NoServerError
lazy from clustune.files import format_of
lazy from clustune.local import Local, temporary
lazy from clustune.schemas.sessions import Session
lazy from clustune.settings import Settings
lazy from clustune.tables import export_records
lazy from clustune.tables.demo import demo_rows

commands = Typer()

_DEMO_CLUSTERS = 3


@commands.command()
def demo(
    output: Annotated[
        Path | None, Option("-o", "--output", help="Only write the table to this file.")
    ] = None,
    serve: Annotated[
        bool | None,
        Option(help="If no server runs, start one and open its page. The default in a terminal."),
    ] = None,
    url: Annotated[str | None, Option(help="The server; else CLUSTUNE_URL.")] = None,
    as_json: AsJson = False,
) -> None:
    """Load a synthetic table of customers, and a session to rate."""
    if output is not None:
        return _write_demo(output, as_json)
    client = connect(url)
    try:
        client.server()
    except NoServerError:
        if url or os.environ.get("CLUSTUNE_URL"):
            raise
    else:
        return _announce(_start_demo(client), client.url, as_json)

    with closing(Local(Settings.load())) as local:
        session = _start_demo(local)
    if serve is None:
        serve = sys.stdin.isatty() and sys.stdout.isatty() and not as_json
    if not serve:
        return _announce(session, client.url, as_json, "Start the server with `clustune serve`.")
    _announce(session, client.url, as_json, "Starting a server. Ctrl-C stops it; answers are kept.")
    _open_when_served(_page(client.url, session))
    os.environ.setdefault("CLUSTUNE_LOG_LEVEL", "warning")
    return admin.serve()


def _write_demo(output: Path, as_json: bool) -> None:
    if output.is_file():
        raise InvalidInputError(f"{output} exists, and may be real data. Choose another name.")
    chosen = format_of(output)
    with file_out(output, chosen == "csv", as_json) as file:
        file.writelines(export_records(demo_rows(), chosen))
    report({"path": str(output)}, as_json, lambda *_: aside().line(f"Wrote {output}."))


def _start_demo(backend: Backend) -> Session:
    return backend.start(backend.demo().id, k=_DEMO_CLUSTERS, name="Demo")


def _page(url: str, session: Session) -> str:
    return f"{url}/#/sessions/{session.id}"


def _announce(session: Session, url: str, as_json: bool, *first: str) -> None:
    lines = [
        f"Loaded {session.row_count:,} synthetic customers, who can be grouped by life stage, "
        "spending, channel or loyalty.",
        "Think of one, and give each proposal 1 to 5 stars for how near it comes.",
        "",
        *first,
        f"Rate in the browser:   {_page(url, session)}",
        f"or in a terminal:      clustune rate {session.id}",
    ]
    made = {"dataset_id": session.dataset_id, "session_id": session.id, "url": _page(url, session)}
    report(made, as_json, lambda screen, _: screen.lines(lines))


def _open_when_served(page: str) -> None:
    def open_page() -> None:
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", urlsplit(page).port)) == 0:
                    break
            time.sleep(0.1)
        webbrowser.open(page)

    # Without a desktop, a text browser would take over this terminal.
    if sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}:
        threading.Thread(target=open_page, daemon=True).start()


@commands.command()
@gathering
def fit(
    steering: Steering,
    problem: Problem,
    reading: Reading,
    file: Table,
    output: Output = None,
    file_format: Format = None,
    model: Annotated[Path | None, Option(help="Write the model, for `predict`, here.")] = None,
    as_json: AsJson = False,
) -> None:
    """Cluster a file with no server, by a label or by ratings."""
    check_apart(file, output, model)
    if output == model == STANDARD:
        raise InvalidInputError("Only one of -o and --model can be standard output.")
    if (is_rated := "label" not in steering) and file == STANDARD:
        raise InvalidInputError("Ratings come from standard input. Name the file, or a --label.")
    if is_rated and not (output or model):
        raise InvalidInputError(
            "Your ratings would be lost. Add -o clusters.csv, or learn from a column with --label."
        )
    chosen = format_of(output, file_format)
    with ExitStack() as stack:
        # Opened first, so that a bad path costs nobody a search or their answers.
        rows_file = output and stack.enter_context(file_out(output, chosen == "csv", as_json))
        model_file = model and stack.enter_context(file_out(model, True, as_json))

        local = stack.enter_context(temporary())
        dataset = local.upload(table_in(file), **reading)
        if output:
            local.check_exportable(dataset, chosen)
        session = local.start(dataset.id, **steering, **problem)
        aside().lines([*dataset.notes, *session.notes], "Note: ")
        process.settle()
        if is_rated:
            Sitting(local, session.id).run()
        session = local.wait(session.id)
        assert session.best is not None
        if session.pinned:
            aside().line("Note: this is the result that you pinned.")
        elif is_rated and not session.answers:
            aside().line("Note: no answer was given, so this is only a first guess.")
        if rows_file:
            local.export(session.best.id, rows_file, chosen)
        if model_file:
            local.export_model(session.best.id, model_file)
        best = None if STANDARD in (output, model) else local.clustering(session.best.id)
    if best is not None:
        report(best, as_json, outcome_views.clustering)
        aside().lines(f"Wrote {path}." for path in (output, model) if path)
