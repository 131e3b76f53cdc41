"""The algorithms whose weights a search tunes."""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

from clustune.engine.arrays import Floats, Floats32
from clustune.engine.kmeans import Fit, kmeans
from clustune.engine.options import Options
from clustune.engine.points import Points

Clusterer: TypeAlias = Callable[[Points, Floats, Floats32], Fit]
"""Clusters the points under the weights. The start centres also say how many clusters to aim at."""


def clusterer_for(options: Options) -> Clusterer:
    return partial(kmeans, p=options.p)
