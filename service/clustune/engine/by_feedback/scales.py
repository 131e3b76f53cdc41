"""How an analyst turns similarity to the wanted grouping into an answer.

A clustering feels like `offset + slope × similarity + noise` stars. That is rounded to a rating, or
compared with how another one feels, and now and then the answer is a slip that says nothing.
Nobody's scale is known, so every answer is weighed under a grid of scales at once.
"""

from itertools import product

import numpy as np
from scipy.special import ndtr

from clustune.engine.base.arrays import Floats, Floats32, Rows

STEPS = 40
"""Similarity is rounded to this many steps, so that likelihoods can be looked up."""
WORSE, TIE, BETTER = range(3)

# Each value comes with its prior probability.
_OFFSETS = {1.0: 0.7, 1.5: 0.12, 2.0: 0.12, 3.0: 0.06}
_REACHES = {0.5: 0.05, 0.8: 0.1, 1.05: 0.5, 1.3: 0.25, 1.6: 0.1}
"""The slope, as a share of the way from the offset to five stars."""
_NOISES = {0.55: 0.5, 0.85: 0.5}
_SLIPS = {0.02: 0.8, 0.2: 0.2}
_CONCAVITY = 0.9
_TIE_WIDTH = 0.4
_TIES_DECLARED = 0.6

_GRID = np.array(list(product(*(d.items() for d in (_OFFSETS, _REACHES, _NOISES, _SLIPS)))))
_offset, _reach, _noise, _slip = _GRID[:, :, 0].T
_slope = _reach * (5 - _offset)
LOG_PRIOR: Floats32 = np.log(_GRID[:, :, 1]).sum(axis=1).astype(np.float32)


def _between(cuts: list[float], felt: Floats, noise: Floats) -> Floats:
    edges = np.array([-np.inf, *cuts, np.inf])[:, None, None]
    below: Floats = ndtr((edges - felt) / noise)
    return np.diff(below, axis=0)


def _with_slips(chances: Floats) -> Floats32:
    return np.asarray(chances * (1 - _slip) + _slip / len(chances), np.float32)


def _preference_chances() -> Floats32:
    lead = _slope * np.linspace(-1, 1, 2 * STEPS + 1)[:, None]
    worse, close, better = _between([-_TIE_WIDTH, _TIE_WIDTH], lead, _noise * np.sqrt(2))
    guess = close * (1 - _TIES_DECLARED) / 2
    return _with_slips(np.array([worse + guess, close * _TIES_DECLARED, better + guess]))


_felt = _offset + _slope * np.linspace(0, 1, STEPS + 1)[:, None]
STARS = _with_slips(_between([1.5, 2.5, 3.5, 4.5], _felt, _noise))
"""[rating − 1, step of similarity, scale]: the answer's probability."""
PREFERENCES = _preference_chances()
"""[how the first compares with the second, `lead` of the first, scale]"""
LOG_STARS, LOG_PREFERENCES = np.log(STARS), np.log(PREFERENCES)


def on_any_scale(table: Floats32) -> Floats:
    """Logs [row, scale] with the scale integrated out."""
    logs: Floats = np.log(np.exp(table + LOG_PRIOR).sum(axis=1, dtype=np.float64))
    return logs


def steps(similarity: Floats32) -> Rows:
    return np.asarray(similarity.clip(0, 1) ** _CONCAVITY * STEPS + 0.5, np.intp)


def lead(first: Rows, second: Rows) -> Rows:
    return first - second + STEPS
