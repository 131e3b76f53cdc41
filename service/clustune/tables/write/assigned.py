"""Rows with their clusters beside them, the same from a server and from a downloaded model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from clustune.engine.base.arrays import Floats32, Ints, Mask
from clustune.engine.base.columns import CategoryColumn
from clustune.errors import InvalidInputError
from clustune.schemas.tables import ColumnRule, ExportFormat, ReadOptions
from clustune.tables.base.cells import RawColumn, RawTable
from clustune.tables.base.limits import Limits
from clustune.tables.read.formats import Source, read_cells
from clustune.tables.storage.chunks import split
from clustune.tables.typing.column import TypedColumn
from clustune.tables.typing.kinds import type_columns
from clustune.tables.write.export import as_given, export_rows
lazy from clustune.engine.predict.model import Prediction

_BATCH_ROWS = 20_000


def prediction_fields(predicted: Prediction, names: Mapping[int, str]) -> dict[str, Any]:
    """The fields of the API's `Prediction`, with arrays left as they are."""
    labels = {} if predicted.labels is None else {"labels": predicted.labels.tolist()}
    expected: dict[str, Any] = {} if predicted.values is None else {"values": predicted.values}
    if predicted.probabilities:
        expected["probabilities"] = {str(at): own for at, own in predicted.probabilities.items()}
    return {
        **expected,
        "clusters": predicted.clusters,
        "distances": predicted.distances,
        **labels,
        "far": predicted.far,
        "unseen": {name: np.flatnonzero(mask) for name, mask in predicted.unseen.items()},
        "blank": {name: np.flatnonzero(mask) for name, mask in predicted.blank.items()},
        "notes": predicted.notes,
        "names": {str(cluster): name for cluster, name in names.items()},
    }


def cluster_columns(
    clusters: Ints, names: Mapping[int, str], distances: Floats32
) -> dict[str, Any]:
    # Two clusters may have one name, and a column's levels must differ.
    levels = tuple(dict.fromkeys(names.values()))
    codes = np.zeros(max(names) + 1, np.int32)
    codes[list(names)] = [levels.index(name) for name in names.values()]
    named = CategoryColumn("cluster_name", codes[clusters], levels)
    return {"cluster": clusters, "cluster_name": named, "distance": distances}


def read_sent(
    rules: Sequence[ColumnRule], source: Source, name: str, options: ReadOptions, limits: Limits
) -> RawTable:
    """All columns of new rows. A category that is written in digits keeps them as they are."""
    verbatim = {rule.name for rule in rules if rule.kind != "number"}
    return read_cells(source, name, options, limits, verbatim)


def export_assigned(
    sent: RawTable,
    rules: Sequence[ColumnRule],
    options: ReadOptions,
    predicted: Prediction,
    names: Mapping[int, str],
    file_format: ExportFormat,
) -> Iterator[bytes]:
    """New rows as they came, with what was predicted for each."""
    rows, known = sent.row_count, {rule.name: rule for rule in rules}
    extra = cluster_columns(predicted.clusters, names, predicted.distances)
    extra["far"] = _flags("far", [predicted.far], rows)
    extra["unseen"] = _flags("unseen", predicted.unseen.values(), rows)
    if predicted.labels is not None:
        extra["label"] = predicted.labels
    extra["blank"] = _flags("blank", predicted.blank.values(), rows)
    extra |= _expected(predicted)
    columns = [
        as_given(column) if file_format == "csv" else _typed(column, sent, known, options)
        for column in sent.columns
    ]
    return export_rows(split(columns, _BATCH_ROWS), extra, file_format, rows)


def _typed(
    column: RawColumn, sent: RawTable, known: Mapping[str, ColumnRule], options: ReadOptions
) -> TypedColumn:
    """Numbers and dates as such, for a file that has types. A column that can be read in two ways
    stays as it was written: it placed no row, so it must not stop the download."""
    with suppress(InvalidInputError):
        (typed,) = type_columns(replace(sent, columns=[column], notes=[]), options, known)
        if typed.rule.kind in ("number", "date"):
            return typed
    return as_given(column)


def _expected(predicted: Prediction) -> dict[str, Any]:
    """The expected number, or for two classes the chance of each."""
    if predicted.values is not None:
        return {"expected": predicted.values}
    chances = predicted.probabilities or {}
    if len(classes := next(iter(chances.values()), {})) != 2:
        return {}
    by_id = np.zeros((2, max(chances) + 1))
    by_id[:, list(chances)] = [[own[name] for own in chances.values()] for name in classes]
    return {
        f"probability of {name}": own[predicted.clusters]
        for name, own in zip(classes, by_id, strict=True)
    }


def _flags(name: str, masks: Iterable[Mask], rows: int) -> CategoryColumn:
    flagged = np.zeros(rows, bool)
    for mask in masks:
        flagged |= mask
    return CategoryColumn(name, flagged.astype(np.int32), ("false", "true"))
