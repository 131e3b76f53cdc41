"""Cells that are lists of numbers, all of one length."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from clustune.engine.base.arrays import Floats32
from clustune.errors import InvalidInputError
from clustune.tables.base.cells import Cells, quoted, sample, share_matching, spell

MOST_DIMENSIONS = 4_096
DOUBLES = pa.list_(pa.float64())
_NUMBER = r"(?i:[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|null|-?inf(inity)?)"
_LIST = rf"^\[\s*({_NUMBER}((\s*,\s*|\s+){_NUMBER})*)?\s*\]$"
_CELLS_AT_ONCE = 2_000_000


def are_vectors(cells: Cells) -> bool:
    """Of lists, or of tidy text."""
    if not pa.types.is_list(cells.type):
        if not all(share_matching(part, _LIST) == 1 for part in (sample(cells, 2), cells)):
            return False
        cells = _parts(cells)
    lengths = pc.unique(pc.list_value_length(cells)).drop_null().to_pylist()
    return len(filled := set(lengths) - {0}) == 1 and 2 <= filled.pop() <= MOST_DIMENSIONS


def read_vectors(name: str, cells: Cells, dimensions: int | None) -> tuple[Cells, int | None]:
    """The lists and their length. An empty one is missing."""
    if not pa.types.is_list(cells.type):
        text = spell(cells)
        if (row := pc.index(pc.match_substring_regex(text, _LIST), False).as_py()) >= 0:
            raise InvalidInputError(
                f"Column {quoted(name)} holds vectors, such as [0.1, 0.7], but row {row + 1:,} has "
                f"{quoted(text[row])}. Correct that cell, or choose another kind."
            )
        cells = _parts(pc.replace_substring(pc.ascii_lower(text), "null", "nan")).cast(DOUBLES)
    elif not pa.types.is_floating(cells.type.value_type):
        cells = cells.cast(DOUBLES, safe=False)
    lengths = pc.list_value_length(cells).fill_null(0).to_numpy()
    if len(filled := np.flatnonzero(lengths)) < len(cells) - cells.null_count:
        cells = pc.if_else(pa.array(lengths > 0), cells, None)
    dimensions = dimensions or (int(lengths[filled[0]]) if len(filled) else None)
    if len(other := filled[lengths[filled] != dimensions]):
        raise InvalidInputError(
            f"The vectors of {quoted(name)} have {dimensions:,} numbers, but that of row "
            f"{other[0] + 1:,} has {lengths[other[0]]:,}. Give them all one length."
        )
    if (dimensions or 0) > MOST_DIMENSIONS:
        raise InvalidInputError(
            f"The vectors of {quoted(name)} have {dimensions:,} numbers, and the limit is "
            f"{MOST_DIMENSIONS:,}. Shorten them."
        )
    return cells, dimensions


def _parts(text: Cells) -> Cells:
    bare = pc.utf8_trim_whitespace(pc.replace_substring(pc.utf8_trim(text, "[]"), ",", " "))
    return pc.ascii_split_whitespace(pc.if_else(pc.equal(bare, ""), None, bare))


def directions(cells: Cells, dimensions: int) -> Floats32:
    """Each vector at length 1. Zeros for one that is missing, all zeros, or not all finite."""
    found, step = np.zeros((len(cells), dimensions), np.float32), _CELLS_AT_ONCE // dimensions
    for start in range(0, len(cells), step):
        part = cells.slice(start, step)
        vectors = pc.list_flatten(part).to_numpy().astype(np.float64).reshape(-1, dimensions)
        with np.errstate(divide="ignore", invalid="ignore"):
            vectors /= np.abs(vectors).max(axis=1, keepdims=True)  # No square can overflow now.
            vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors))[:, None]
        vectors[np.isnan(vectors[:, 0])] = 0
        found[start + np.flatnonzero(pc.is_valid(part).to_numpy())] = vectors
    return found


def count_distinct(cells: Cells) -> int:
    """Vectors are told apart by one random blend of their numbers."""
    blends = []
    for chunk in cells.drop_null().chunks:
        if len(chunk):
            vectors = np.nan_to_num(
                chunk.flatten().to_numpy(False).reshape(len(chunk), -1), posinf=0, neginf=0
            )
            blend = np.random.default_rng(0).random(vectors.shape[1])
            blends.append(np.einsum("ij,j->i", vectors, blend))
    return len(np.unique(np.concatenate([[], *blends])))
