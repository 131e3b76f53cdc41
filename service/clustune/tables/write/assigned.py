"""Rows with their clusters beside them, the same from a server and from a downloaded model."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from clustune.engine.base.arrays import Floats32, Ints, Mask
from clustune.engine.base.columns import CategoryColumn
from clustune.schemas.tables import ExportFormat
from clustune.tables.base.cells import RawTable
from clustune.tables.storage.chunks import split
from clustune.tables.write.export import as_given, export_rows

if TYPE_CHECKING:
    from clustune.engine.predict.model import Prediction

_BATCH_ROWS = 20_000


def prediction_fields(predicted: Prediction, names: Mapping[int, str]) -> dict[str, Any]:
    """The fields of the API's `Prediction`, with arrays left as they are."""
    labels = {} if predicted.labels is None else {"labels": predicted.labels.tolist()}
    return {
        "clusters": predicted.clusters,
        "distances": predicted.distances,
        **labels,
        "far": predicted.far,
        "unseen": {name: np.flatnonzero(mask) for name, mask in predicted.unseen.items()},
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


def export_assigned(
    sent: RawTable, predicted: Prediction, names: Mapping[int, str], file_format: ExportFormat
) -> Iterator[bytes]:
    """New rows as they came, with what was predicted for each."""
    unseen = np.zeros(sent.row_count, bool)
    for mask in predicted.unseen.values():
        unseen |= mask
    extra = cluster_columns(predicted.clusters, names, predicted.distances)
    extra |= {"far": _flags("far", predicted.far), "unseen": _flags("unseen", unseen)}
    if predicted.labels is not None:
        extra["label"] = predicted.labels
    batches = split([as_given(column) for column in sent.columns], _BATCH_ROWS)
    return export_rows(batches, extra, file_format, sent.row_count)


def _flags(name: str, mask: Mask) -> CategoryColumn:
    return CategoryColumn(name, mask.astype(np.int32), ("false", "true"))
