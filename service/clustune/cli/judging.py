"""Commands that score searches on rows that they never saw."""

from typing import Annotated

from typer import Option, Typer

from clustune.cli import finding, outcome_views, views
from clustune.cli.options import (
    AsJson,
    DatasetRef,
    LabelKind,
    Problem,
    Server,
    SessionRef,
    gathering,
    given,
    pairs,
)
from clustune.cli.terminal import report

commands = Typer()


@commands.command()
@gathering
def verdict(client: Server, session: SessionRef, as_json: AsJson = False) -> None:
    """Say whether a labelled session's result holds on unseen rows."""
    report(client.verdict(finding.session(client, session)), as_json, outcome_views.verdict)


@commands.command("segment-counts")
@gathering
def segment_counts(
    client: Server,
    dataset: DatasetRef,
    label: Annotated[str, Option(help="A column of classes or numbers.", metavar="NAME")],
    label_kind: LabelKind = None,
    columns: Annotated[
        list[str] | None, Option("--column", help="Use these only. Repeatable.", metavar="NAME")
    ] = None,
    kinds: Annotated[
        list[str] | None, Option("--kind", help="As for `start`.", metavar="NAME=KIND")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Score each k on held-out rows, and recommend one."""
    options = given(label_kind=label_kind, columns=columns, kinds=pairs(kinds))
    counts = client.segment_counts(finding.dataset(client, dataset), label, **options)
    report(counts, as_json, outcome_views.counts)


@commands.command()
@gathering
def evaluate(
    client: Server,
    problem: Problem,
    dataset: DatasetRef,
    label: Annotated[str, Option(help="A column of classes or numbers.", metavar="NAME")],
    strategies: Annotated[
        list[str] | None, Option("--strategy", help="By default adaptive. Repeatable.")
    ] = None,
    folds: Annotated[int | None, Option(help="10 unless set.")] = None,
    repeats: Annotated[int | None, Option(help="1 unless set.")] = None,
    as_json: AsJson = False,
) -> None:
    """Cross-validate strategies against equal weights."""
    plan = given(strategies=strategies, folds=folds, repeats=repeats)
    started = client.evaluate(finding.dataset(client, dataset), label, **plan, **problem)
    try:
        report(client.wait_for_evaluation(started), as_json, views.evaluation)
    except KeyboardInterrupt:
        # No command comes back to an evaluation, so it would only keep the workers busy.
        client.delete_evaluation(started)
        raise
