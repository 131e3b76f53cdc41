"""The hypotheses that a session begins with: as many different natural groupings as it can find."""

import numpy as np

from clustune.engine.arrays import Rows
from clustune.engine.ratings.mixtures import FORMS
from clustune.engine.ratings.pool import Hypothesis
from clustune.engine.ratings.workshop import Workshop

COLUMN_GROUPS = 8
SINGLE_COLUMNS = 48
SUBSETS = 24
SUBSET_MIXTURES = 4
SPARSE = 32
MIXTURE_WORTH = 3.0
THRESHOLDS = (0.2, 0.35, 0.5, 0.65, 0.8)


def begin(shop: Workshop, share: float = 1) -> None:
    """Make that share of the usual number of starts."""
    sample, width = shop.sample, len(shop.allowed)
    shop.cluster(np.ones(width), sample.k)
    groups = sample.dependence.column_groups(max(sample.scaled(2 * COLUMN_GROUPS * share), 3))
    groups = groups[:COLUMN_GROUPS]
    if all(len(columns) < width for columns, _ in groups):
        groups.append((np.arange(width), 0.3))
    restarts = len(sample.ks) + 1 if sample.k_is_open else 2 if sample.k <= 3 else 5
    for columns, worth in groups:
        for turn in range(sample.scaled(restarts * worth * share)):
            k = sample.ks[(sample.ks.index(sample.k) + turn) % len(sample.ks)]
            _from_column_group(shop, columns, k, worth)
    ties = np.where(shop.allowed & sample.dependence.varies, sample.dependence.ties(), -1)
    strongest = np.argsort(-ties, kind="stable")[: sample.scaled(SINGLE_COLUMNS * share, 4)]
    for column in strongest[ties[strongest] >= 0]:
        from_column(shop, int(column), 1.0)
    for columns, worth in groups:
        for turn in range(sample.scaled(SUBSETS * worth * share, 0)):
            weights = np.zeros(width)
            weights[columns] = shop.rng.dirichlet(np.full(len(columns), 0.7))
            found = shop.cluster(weights / np.sqrt(sample.spreads), shop.any_k(), worth)
            if turn < SUBSET_MIXTURES * worth * sample.effort:
                shop.mix(found, columns, FORMS[2 + turn % 2], MIXTURE_WORTH * worth)
    for _ in range(sample.scaled(SPARSE * share, 4)):
        at_random(shop, 1.0)


def at_random(shop: Workshop, worth: float) -> None:
    width = len(shop.allowed)
    shop.cluster(
        shop.rng.dirichlet(np.full(width, min(3 / width, 0.5))) + 1e-9, shop.any_k(), worth
    )


def from_column(shop: Workshop, column: int, worth: float) -> None:
    """The column alone, with the columns that depend on it, and grown into those it explains."""
    sample = shop.sample
    alone, near = np.arange(len(shop.allowed)) == column, sample.dependence.association(column)
    # A little weight elsewhere lets a column with few values still fill k clusters.
    others = 0.02 * (near + 1e-3) / (near + 1e-3).sum()
    found = shop.cluster(alone + others, shop.any_k(), 2 * worth)
    found = shop.cluster((alone + near**2) / sample.spreads, found, worth)
    shop.cluster(sample.explaining(found.groups), found, worth)
    if sample.by_centres and 2 in sample.ks and column < sample.points.numbers.shape[1]:
        values = sample.points.numbers[:, column]
        for cut in np.unique(np.quantile(values, THRESHOLDS)):
            shop.offer(Hypothesis((values > cut).astype(np.int32), alone * 1.0, worth / 3))


def _from_column_group(shop: Workshop, columns: Rows, k: int, worth: float) -> None:
    sample = shop.sample
    inside = np.isin(np.arange(len(shop.allowed)), columns).astype(np.float64)
    fits = [shop.cluster(weights, k, worth) for weights in (inside, inside / sample.spreads)]
    explained = sample.dependence.explained(sample.partitions([fit.groups for fit in fits]).groups)
    better = fits[int(explained[:, columns].sum(axis=1).argmax())]
    has_numbers = columns[0] < sample.points.numbers.shape[1]
    for form in FORMS if has_numbers else FORMS[:1]:
        shop.mix(better, columns, form, MIXTURE_WORTH * worth)
    for sharpness in (1, 3):
        found = better
        for _ in range(2):
            found = shop.cluster(
                sample.explaining(found.groups, sharpness) * inside, found, worth / 2
            )
