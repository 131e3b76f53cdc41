"""Segments as bands along one direction: a node whose centres lie on a line.

The direction is that of a ridge regression on shaped columns, so the node's weights and shapes say
all that there is to it.
"""

from typing import NamedTuple

import numpy as np

from clustune.engine.base.arrays import Floats, Mask
from clustune.engine.base.breathing import breathe
from clustune.engine.base.nodes import Node
from clustune.engine.base.options import CurveKind
from clustune.engine.base.shapes import Shape
from clustune.engine.encoding.shaping import Shaping
from clustune.engine.kernels.points import Points

SCALES: tuple[CurveKind | None, ...] = (None, "log", "rank")
MOST_TERMS = 200
FEWEST_IN_A_LEVEL = 5
RIDGES = np.geomspace(1e-4, 1, 13)
"""For each row. The one with the least generalised cross-validation error is taken."""
LEAST_EVIDENCE = 1.0
"""A column stays if it lowers the squared error by this many residual variances for each term."""
SHAPING_PASSES = 2
LLOYD_STEPS = 30


class Terms(NamedTuple):
    """One way for one feature to enter the score."""

    feature: int
    shape: Shape | None
    slots: list[int]
    """Of a category, the levels that have a term."""
    values: Floats
    """[term, row]"""


class Line(NamedTuple):
    terms: list[Terms]
    slopes: list[Floats]

    def scores(self, rows: Mask | slice = slice(None)) -> Floats:
        pairs = zip(self.terms, self.slopes, strict=True)
        return np.sum([slopes @ terms.values[:, rows] for terms, slopes in pairs], axis=0)


def ways_in(shaping: Shaping, points: Points, values: Floats, allowed: Mask) -> list[list[Terms]]:
    """For each feature that is worth trying, its ways to enter the score."""
    count, ways, centred = points.offsets[0], [], values - values.mean()
    for feature in np.flatnonzero(allowed).tolist():
        breathe()
        if feature < count:
            column = points.numbers[:, feature]
            shapes = dict.fromkeys(shaping.shape(feature, scale) for scale in SCALES)
            own = [
                Terms(feature, s, [], (s(column) if s else column)[None].astype(np.float64))
                for s in shapes
            ]
        else:
            codes = points.codes[:, feature - count]
            sizes = np.bincount(codes)
            slots = np.argsort(-sizes, kind="stable")[
                : min(MOST_TERMS // 4, int(np.sum(sizes >= FEWEST_IN_A_LEVEL)))
            ]
            own = [
                Terms(feature, None, slots.tolist(), (codes == slots[:, None]).astype(np.float64))
            ]
        if own[0].values.size and own[0].values.std(axis=1).max() > 1e-9:
            ways.append(own)
    ways.sort(key=lambda own: -max(_told(each.values, centred) for each in own))
    within = np.cumsum([len(own[0].values) for own in ways]) <= MOST_TERMS
    return [own for own, fits in zip(ways, within, strict=True) if fits]


def fit_line(ways: list[list[Terms]], values: Floats, rows: Mask) -> Line:
    """On some of the rows."""
    wanted = values[rows] - values[rows].mean()
    terms = [own[0] for own in ways]
    for _ in range(SHAPING_PASSES):
        slopes, left, _ = _ridge(terms, wanted, rows)
        for at, own in enumerate(ways):
            if len(own) > 1:
                partial = left + slopes[at] @ _centred(terms[at].values[:, rows])
                terms[at] = max(own, key=lambda each: _told(each.values[:, rows], partial))
                chosen = _centred(terms[at].values[:, rows])[0]
                left = partial - chosen * (chosen @ partial) / (chosen @ chosen + 1e-12)
    evidence = _ridge(terms, wanted, rows)[2]
    terms = [
        each
        for each, own in zip(terms, evidence, strict=True)
        if own >= min(LEAST_EVIDENCE, max(evidence))
    ]
    return Line(terms, _ridge(terms, wanted, rows)[0])


def band_middles(scores: Floats, k: int) -> Floats:
    """k-means on a line, from equal bands."""
    ordered = np.sort(scores)
    totals, middles = np.append(0, ordered.cumsum()), np.quantile(ordered, (np.arange(k) + 0.5) / k)
    for _ in range(LLOYD_STEPS):
        ends = np.array([0, *ordered.searchsorted((middles[1:] + middles[:-1]) / 2), len(ordered)])
        sizes = np.diff(ends)
        middles = np.where(sizes > 0, np.diff(totals[ends]) / sizes.clip(1), middles)
    return middles


def band_node(line: Line, middles: Floats, points: Points) -> Node:
    """Under the Euclidean distance, a row's nearest centre is the middle nearest to its score."""
    weights, direction = np.zeros(points.feature_count), np.zeros(points.centre_width)
    shapes = tuple(sorted(filter(None, (t.shape for t in line.terms)), key=lambda s: s.feature))
    origin, count = np.zeros(points.centre_width), points.offsets[0]
    origin[:count], reach = points.shaped(shapes).numbers.mean(axis=0), 0.0
    for at in range(points.codes.shape[1]):
        start, stop = points.offsets[at : at + 2]
        origin[start:stop] = np.bincount(points.codes[:, at], minlength=stop - start) / len(points)
    for terms, slopes in zip(line.terms, line.slopes, strict=True):
        say = float((slopes @ terms.values).std()) + 1e-12
        if terms.feature < count:
            weights[terms.feature] = say / terms.values.var()
            direction[terms.feature] = slopes[0] / weights[terms.feature]
            reach += slopes[0] * direction[terms.feature]
            continue
        start, stop = points.offsets[terms.feature - count :][:2]
        effects = np.zeros(stop - start - 1)
        effects[terms.slots] = slopes
        effects -= effects.mean()
        weights[terms.feature] = max(
            say * 4, 2 * np.square(effects).sum() / (say + np.abs(effects).max())
        )
        direction[start : stop - 1] = 2 * effects / weights[terms.feature]
        reach += float(effects @ direction[start : stop - 1])
    along = (middles - line.scores().mean()) / max(reach, 1e-12)
    centres = (origin + along[:, None] * direction).astype(np.float32)
    return Node.of(weights / weights.sum(), centres, 2.0, shapes)


def _centred(values: Floats) -> Floats:
    return values - values.mean(axis=1, keepdims=True)


def _told(terms: Floats, centred: Floats) -> float:
    """About how much of the squared error the terms would take alone."""
    own = _centred(terms)
    return float((np.square(own @ centred) / (np.square(own).sum(axis=1) + 1e-12)).sum())


def _ridge(
    terms: list[Terms], wanted: Floats, rows: Mask
) -> tuple[list[Floats], Floats, list[float]]:
    """Each feature's slopes, the residuals, and each feature's evidence for a term."""
    breathe()
    blocks = [_centred(each.values[:, rows]) for each in terms]
    spreads = np.concatenate([np.full(len(b), np.sqrt(b.var(axis=1).max()) + 1e-9) for b in blocks])
    design = np.concatenate(blocks) / spreads[:, None]
    powers, axes = np.linalg.eigh(design @ design.T)
    along, count = axes.T @ (design @ wanted), len(wanted)
    shrunk = 1 / (powers + count * RIDGES[:, None])
    errors = wanted @ wanted - (along**2 * shrunk * (2 - powers * shrunk)).sum(axis=1)
    freedom = (count - 1 - (powers * shrunk).sum(axis=1)).clip(1)
    best = int((errors / freedom**2).argmin())
    slopes = axes @ (along * shrunk[best])
    noise = (
        np.square(axes) @ (powers * shrunk[best] ** 2) * max(errors[best], 1e-12) / freedom[best]
    )
    cuts = np.cumsum([len(block) for block in blocks])[:-1]
    evidence = [float(each.mean()) for each in np.split(slopes**2 / (noise + 1e-30), cuts)]
    return np.split(slopes / spreads, cuts), wanted - slopes @ design, evidence
