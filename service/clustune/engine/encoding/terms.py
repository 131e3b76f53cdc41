"""The terms in a cell: a text's words, or a set's options."""

import re
import unicodedata
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
lazy from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from clustune.engine.base.columns import CategoryColumn

type Counts = Any
"""A sparse matrix, [row, term]."""

MOST_TERMS = 2_000
_WORD = re.compile(r"\w+")


def terms_in(cell: str, separator: str | None) -> list[str]:
    cell = unicodedata.normalize("NFC", cell)
    if separator is None:
        words = _WORD.findall(cell.lower())
        return [word for word in words if len(word) > 1 and word not in ENGLISH_STOP_WORDS]
    is_list = cell.startswith("[") and cell.endswith("]")  # As JSON and Python spell one.
    parts = (cell[1:-1] if is_list else cell).split(separator)
    options = (part.strip().strip("\"'" if is_list else "") for part in parts)
    return list(dict.fromkeys(filter(None, options)))


def commonest_terms(column: CategoryColumn, separator: str | None) -> tuple[str, ...]:
    """Those that most rows have, in the order of the alphabet."""
    rows: dict[str, int] = {}
    codes, repeats = np.unique(column.codes[~column.blank], return_counts=True)
    for code, count in zip(codes.tolist(), repeats.tolist(), strict=True):
        for term in set(terms_in(column.levels[code], separator)):
            rows[term] = rows.get(term, 0) + count
    return tuple(sorted(sorted(rows, key=lambda term: (-rows[term], term))[:MOST_TERMS]))


def count_terms(column: CategoryColumn, separator: str | None, terms: Sequence[str]) -> Counts:
    """Without terms it has one column, of zeros."""
    codes, of_row = np.unique(column.codes, return_inverse=True)
    cells = [column.levels[code] if code >= 0 else "" for code in codes.tolist()]
    split = partial(terms_in, separator=separator)
    counter = CountVectorizer(analyzer=split, vocabulary=terms or [""], dtype=np.float64)
    return counter.transform(cells)[of_row]
