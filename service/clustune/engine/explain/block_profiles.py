"""The profiles of vectors, texts and sets. On a large table they come of a sample."""

import numpy as np

from clustune.engine.base.arrays import Floats, Ints
from clustune.engine.base.columns import TermsColumn, VectorColumn
from clustune.engine.base.findings import Cell, LevelShare
from clustune.engine.encoding.terms import commonest_terms, count_terms

SHOWN_TERMS = 5
NAMED_WORDS = 3
LEAST_GAIN = 0.02
"""By how much more of a group's rows than of all a term must be used to stand out."""


def _averaging(assignments: Ints, sizes: Ints) -> Floats:
    """[cluster and then all rows, sampled row]: each row's share in the group's mean."""
    own = np.equal.outer(np.arange(len(sizes)), assignments)
    shares = own / own.sum(axis=1, keepdims=True).clip(1)
    return np.vstack([shares, sizes / sizes.sum() @ shares])


def vector_cells(column: VectorColumn, assignments: Ints, sizes: Ints) -> tuple[list[Cell], float]:
    """A group's figures tell how alike its vectors are: their cosines with their mean."""
    averaging, filled = _averaging(assignments, sizes), ~column.blank
    present = averaging @ filled
    means = averaging.astype(np.float32) @ column.directions / present.clip(1e-12)[:, None]
    variance = max(1 - float(means[-1] @ means[-1]), 1e-6)
    away = np.square(means - means[-1]).sum(axis=1) / variance * (present > 0)
    lengths = np.linalg.norm(means, axis=1, keepdims=True).clip(1e-12)
    cosines = ((means / lengths).astype(np.float32) @ column.directions.T).clip(-1, 1)
    cells = []
    for at, shares in enumerate(averaging):
        blank = round(1 - float(present[at]), 9) + 0.0
        if not len(own := cosines[at, filled & (shares > 0)]):
            cells.append(Cell(text="blank", effect=0, missing_share=blank))
            continue
        lower, median, upper = np.quantile(own, [0.25, 0.5, 0.75]).tolist()
        cells.append(
            Cell(
                text=f"{median:.2f} alike",
                effect=float(np.sqrt(away[at])),
                missing_share=blank,
                mean=float(own.mean()),
                lower_quartile=lower,
                median=median,
                upper_quartile=upper,
            )
        )
    return cells, float((sizes * present[:-1]) @ away[:-1] / max(sizes @ present[:-1], 1e-12))


def term_cells(column: TermsColumn, assignments: Ints, sizes: Ints) -> tuple[list[Cell], float]:
    """A group's levels are the terms that it uses more than all rows do, then its commonest."""
    averaging, terms = _averaging(assignments, sizes), commonest_terms(column, column.separator)
    shares = (averaging @ count_terms(column, column.separator, terms).sign()).round(9)
    overall, blanks = shares[-1], (averaging @ column.blank).round(9)
    gains, variances = shares - overall, overall * (1 - overall)
    cells = []
    for own, gain, blank in zip(shares, gains, blanks.tolist(), strict=True):
        order = np.lexsort((-own, -np.where(gain >= LEAST_GAIN, gain, 0)))
        if not (shown := [at for at in order[:SHOWN_TERMS].tolist() if own[at]]):
            cells.append(Cell(text="none", effect=0, missing_share=blank))
            continue
        lead, words = shown[0], ", ".join(terms[at] for at in shown[:NAMED_WORDS])
        cells.append(
            Cell(
                text=f"{terms[lead]} ({own[lead]:.0%})" if column.separator else words,
                effect=float(gain[lead] / np.sqrt(max(variances[lead], 1e-12))),
                missing_share=blank,
                levels=[
                    LevelShare(level=terms[at], share=own[at], overall_share=overall[at])
                    for at in shown
                ],
                index=100 * own[lead] / overall[lead],
            )
        )
    between = sizes @ np.square(gains[:-1]).sum(axis=1) / sizes.sum()
    return cells, float(between / max(variances.sum(), 1e-12))
