"""Options that several commands share, each set written once as a function's parameters."""

import functools
import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, get_args

from typer import Argument, Option

from clustune.cli import wishes
from clustune.errors import InvalidInputError
lazy from clustune.client import Client

type _Client = Client
"""Reading a command's annotations would load the client itself, and slow `--help` down."""


@dataclass(frozen=True)
class _Gathered:
    by: Callable[..., object]


def gathering(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options of each function that its parameters are gathered by."""
    shown, gatherers = [], {}
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(mark := (get_args(parameter.annotation) or [None])[-1], _Gathered):
            options = inspect.signature(mark.by).parameters
            gatherers[name] = mark.by, options
        else:
            shown.append(parameter)
    shown += [option for _, options in gatherers.values() for option in options.values()]

    @functools.wraps(command)
    def gathered(**given: object) -> None:
        for name, (gather, options) in gatherers.items():
            given[name] = gather(**{option: given.pop(option) for option in options})
        command(**given)

    gathered.__signature__ = inspect.Signature(  # type: ignore[attr-defined]
        [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in shown]
    )
    gathered.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
    return gathered


def _text(description: str, *flags: str, shown: str = "TEXT") -> Any:
    return Option(*flags, help=description, metavar=shown, show_default=False)


AcceptLoss = Annotated[
    bool, Option("--accept-loss", help="Go on although a --kind leaves cells without a value.")
]
LabelKind = Annotated[str | None, _text("Read the label as classes or as a number.", shown="KIND")]
MinShare = Annotated[
    str | None, _text("The least share of the rows in a cluster, such as 5%.", shown="SHARE")
]


def given(**options: object) -> dict[str, Any]:
    """What was left out is left to the server."""
    return {name: value for name, value in options.items() if value not in (None, [], {})}


def connect(
    url: Annotated[
        str | None, _text("The server; else CLUSTUNE_URL, else port 8000 here.", shown="ADDRESS")
    ] = None,
) -> _Client:
    return Client(url)


def _reading(
    input_format: Annotated[str | None, _text("csv, arff, json, xlsx or parquet.")] = None,
    encoding: Annotated[str | None, _text("Of text that is not UTF-8, such as cp1252.")] = None,
    delimiter: Annotated[str | None, _text("One character, or `tab`.")] = None,
    decimal: Annotated[str | None, _text("The decimal mark: `.` or `,`.")] = None,
    date_order: Annotated[str | None, _text("day_first, month_first or year_first.")] = None,
    sheet: Annotated[str | None, _text("A workbook's sheet.")] = None,
    header_row: Annotated[int | None, Option(help="The row with the names; 0 if none.")] = None,
    footer_rows: Annotated[int | None, Option(help="Rows of remarks at the end.")] = None,
    totals_row: Annotated[str | None, _text("drop or keep.")] = None,
    units_row: Annotated[str | None, _text("drop or keep.")] = None,
    missing: Annotated[list[str] | None, _text("A spelling of no value. Repeatable.")] = None,
) -> dict[str, Any]:
    options = given(**locals())
    return options | given(format=options.pop("input_format", None))


def _problem(
    k: Annotated[int | None, Option("-k", "--k", help="The number of clusters.")] = None,
    columns: Annotated[
        list[str] | None, _text("Cluster by these only. Repeatable.", "--column", shown="NAME")
    ] = None,
    kinds: Annotated[
        list[str] | None,
        _text(
            "Read a column as number, category or date. Repeatable.", "--kind", shown="NAME=KIND"
        ),
    ] = None,
    label_kind: LabelKind = None,
    accept_loss: AcceptLoss = False,
    shapes: Annotated[
        list[str] | None,
        _text(
            "Fix how a number counts: straight, log, rank, or over:2 for a threshold. Repeatable.",
            "--shape",
            shown="NAME=SHAPE",
        ),
    ] = None,
    budget: Annotated[int | None, Option(help="Evaluations: runs of the clusterer.")] = None,
    metric: Annotated[
        str | None, _text("learned (the default), manhattan, euclidean or minkowski.")
    ] = None,
    p: Annotated[float | None, Option("-p", "--p", help="The exponent of minkowski.")] = None,
    clusterer: Annotated[
        str | None,
        _text(
            "kmeans (the default), split_merge, nearest_neighbour, mutual_neighbour or knn_graph."
        ),
    ] = None,
    threshold: Annotated[float | None, Option(help="For a clusterer that takes one.")] = None,
    neighbours: Annotated[int | None, Option(help="For a clusterer that takes a number.")] = None,
    representations: Annotated[
        list[str] | None,
        _text('Such as {"kind": "pca"}. Repeatable.', "--representation", shown="JSON"),
    ] = None,
    beam_width: Annotated[int | None, Option(help="The length of the open list.")] = None,
    seed: Annotated[int | None, Option(help="The same seed gives the same result.")] = None,
) -> dict[str, Any]:
    options = given(**locals())
    specs = [_parsed(text) for text in representations or ()]
    fixed = pairs(shapes, "shape", "income=log")
    shaped = {name: wishes.shape(text) for name, text in fixed.items()}
    return options | given(kinds=pairs(kinds), shapes=shaped, representations=specs)


def pairs(texts: list[str] | None, of: str = "kind", like: str = "zip=category") -> dict[str, str]:
    if lacking := [text for text in texts or () if "=" not in text]:
        raise InvalidInputError(f"--{of} {lacking[0]!r} has no {of}. Write it as {like}.")
    return dict(text.rsplit("=", 1) for text in texts or ())


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError as error:
        raise InvalidInputError(f"--representation {text!r} is not JSON: {error}.") from None


def _steering(
    label: Annotated[
        str | None, _text("Learn from this column; without one, from ratings.", shown="NAME")
    ] = None,
    matters: Annotated[
        list[str] | None, _text("A column that the grouping is about. Repeatable.", shown="NAME")
    ] = None,
    min_share: MinShare = None,
    strategy: Annotated[
        str | None, _text("adaptive (the default), paper, hill_climbing or density.")
    ] = None,
    pairs: Annotated[bool, Option("--pairs", help="Compare two clusterings at a time.")] = False,
    label_share: Annotated[
        float | None, Option(help="The label's share of the reward, beside feedback.")
    ] = None,
) -> dict[str, Any]:
    return given(
        label=label,
        matters=matters,
        min_share=min_share and wishes.share(min_share),
        strategy=strategy,
        label_share=label_share,
        proposals="pairs" if pairs else None,
    )


Server = Annotated[_Client, _Gathered(connect)]
Reading = Annotated[dict[str, Any], _Gathered(_reading)]
Problem = Annotated[dict[str, Any], _Gathered(_problem)]
Steering = Annotated[dict[str, Any], _Gathered(_steering)]

AsJson = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Table = Annotated[Path, Argument(help="CSV, TSV, a workbook, Parquet, JSON or ARFF; - for stdin.")]
DatasetRef = Annotated[str, Argument(help="A dataset's id or name.")]
SessionRef = Annotated[str, Argument(help="A session's id or name.")]
ClusteringRef = Annotated[
    str, Argument(help="A session's id or name, for its best clustering, or a clustering's id.")
]
Output = Annotated[Path | None, _text("The file to write.", "-o", "--output", shown="PATH")]
Format = Annotated[
    str | None, _text("csv, xlsx or parquet; by default the output's ending.", "--format")
]
Name = Annotated[str | None, _text("A name, which other commands take in place of the id.")]
