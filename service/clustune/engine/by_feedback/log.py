"""The answer log as the model reads it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from clustune.engine.base.answers import Answer, ColumnRemark
from clustune.engine.base.arrays import Mask, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.encoding.space import Space


@dataclass(frozen=True)
class SampledAnswer:
    """An answer whose clusterings are cut down to the sample's rows."""

    answer: Answer
    digest: int

    @classmethod
    def of(cls, answer: Answer, rows: Rows) -> SampledAnswer:
        digest, cut = hashlib.blake2b(type(answer).__name__.encode(), digest_size=7), {}
        for name, value in vars(answer).items():
            if isinstance(value, Clustering):
                cut[name] = replace(value, assignments=value.assignments[rows])
                digest.update(value.ids[cut[name].assignments].astype(np.int32).tobytes())
            else:
                digest.update(f"{name}={value};".encode(errors="replace"))
        return cls(replace(answer, **cut), int.from_bytes(digest.digest()))  # type: ignore[arg-type]


def clusterings_in(answer: Answer) -> list[Clustering]:
    return [value for value in vars(answer).values() if isinstance(value, Clustering)]


def features_of(column: str, space: Space) -> Mask:
    """The features made from a column, which may itself be a derived one."""
    pairs = zip(space.names, space.sources, strict=True)
    return np.array([column == name or column in sources for name, sources in pairs])


def standing(log: Sequence[SampledAnswer]) -> list[SampledAnswer]:
    """The log without column remarks that a later one about the same column has replaced."""
    last = {h.answer.column: h for h in log if isinstance(h.answer, ColumnRemark)}
    return [h for h in log if not isinstance(h.answer, ColumnRemark) or last[h.answer.column] is h]


def allowed_features(log: Sequence[SampledAnswer], space: Space) -> tuple[Mask, list[str]]:
    """The features that may have weight, and the columns kept because nothing else was left."""
    allowed, kept = np.ones(len(space.names), bool), []
    for sampled in standing(log):
        if isinstance(sampled.answer, ColumnRemark) and sampled.answer.remark == "ignore":
            left = allowed & ~features_of(sampled.answer.column, space)
            if left.any():
                allowed = left
            else:
                kept.append(sampled.answer.column)
    return allowed, kept
