"""Cells that list options, as "tick all that apply" gives them."""

from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from clustune.engine.encoding.terms import terms_in
from clustune.tables.base.cells import Cells, share_matching

_SEPARATORS = (";", "|", ",")
_SAMPLED_ROWS = 5_000
_MOST_OPTIONS = 200
_FEWEST_WITH_SEVERAL = 0.1
_DIGITS_AROUND_COMMA = r"\d,\d{2,}"


def likeliest_separator(text: Cells) -> str:
    """A comma may be part of an option, so it comes last."""
    start = _spread(text)
    shown = (each for each in _SEPARATORS if pc.any(pc.match_substring(start, each)).as_py())
    return next(shown, _SEPARATORS[0])


def are_sets(text: Cells) -> bool:
    """Few options, which meet in more ways than there are options and in differing numbers.
    Names such as `Portland, OR` and paths do neither."""
    start, separator = _spread(text), likeliest_separator(text)
    if (pc.mean(pc.match_substring(start, separator)).as_py() or 0) < _FEWEST_WITH_SEVERAL:
        return False
    if separator == "," and share_matching(start, _DIGITS_AROUND_COMMA):
        return False
    cells = {frozenset(terms_in(cell, separator)) for cell in pc.unique(start).to_pylist()}
    options = Counter(option for cell in cells for option in cell)
    are_shared = sum(count > 1 for count in options.values()) > len(options) / 2
    is_varied = len(set(map(len, cells))) > 1
    return are_shared and is_varied and len(options) <= min(len(cells) - 1, _MOST_OPTIONS)


def _spread(text: Cells) -> Cells:
    filled = text.drop_null()
    step = len(filled) // _SAMPLED_ROWS + 1
    return filled.take(pa.array(range(0, len(filled), step), pa.int64()))
