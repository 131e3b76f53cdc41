"""Tables with a hidden grouping, in families."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from scipy.spatial.distance import cdist, pdist

from benchmarks import uci
from benchmarks.ratings.analysts import ari
from clustune.engine.base.columns import CategoryColumn, NumberColumn

load = cache(uci.load)


@dataclass(frozen=True)
class Case:
    columns: list
    hidden: np.ndarray
    top: float
    """The ARI that earns five stars."""
    ceiling: float = np.nan
    """Where the true centres are known: the ARI of sending each row to the nearest."""

    @property
    def k(self):
        return len(np.unique(self.hidden))


def planted(wanted, _folder, rng):
    columns, groupings, ceilings = [], [], []
    for block, apart in enumerate((5.5, 5.1, 4.7, 4.3)):
        centres = rng.standard_normal((3, 4))
        centres *= apart / pdist(centres).mean()
        groupings.append(rng.integers(3, size=900))
        values = centres[groupings[-1]] + rng.standard_normal((900, 4))
        ceilings.append(ari(cdist(values, centres).argmin(axis=1), groupings[-1]))
        columns += [NumberColumn(f"block{block}.{j}", values[:, j]) for j in range(4)]
    columns += [NumberColumn(f"noise{j}", rng.standard_normal(900)) for j in range(8)]
    return Case(columns, groupings[wanted], 0.9, ceilings[wanted])


def mixed(k, _folder, rng):
    """Three groupings of uneven sizes, each in skewed numbers and noisy categories."""
    columns, rows = [], 2000
    for block in range(3):
        groups = rng.choice(k, rows, p=rng.dirichlet(np.full(k, 4.0)))
        for j in range(3):
            values = 1.8 * rng.standard_normal(k)[groups] + rng.standard_normal(rows)
            columns.append(NumberColumn(f"amount{block}.{j}", np.exp(values / 3)))
            usual = rng.integers(4, size=k)[groups]
            codes = np.where(rng.random(rows) < 0.7, usual, rng.integers(4, size=rows))
            columns.append(CategoryColumn(f"kind{block}.{j}", codes.astype(np.int32), (*"abcd",)))
    columns += [NumberColumn(f"noise{j}", rng.random(rows)) for j in range(30)]
    return Case(columns, groups, 0.9)


def stacked(names, top, folder, rng):
    """The first table's rows, beside randomly drawn rows of the others."""
    own, label = load(folder, names[0])
    rows = np.sort(rng.permutation(len(label))[:1200])
    columns = [column.take(rows) for column in own]
    for name in names[1:]:
        others, other_label = load(folder, name)
        drawn = rng.integers(len(other_label), size=len(rows))
        columns += [replace(c.take(drawn), name=f"{name}.{c.name}") for c in others]
    return Case(columns, np.unique(label.codes[rows], return_inverse=True)[1], top)


def real(tops):
    return {names: partial(stacked, names.split("+"), top) for names, top in tops.items()}


FAMILIES = {
    "planted": {f"grouping {wanted + 1}": partial(planted, wanted) for wanted in (1, 2, 3)},
    "stacked": real(
        {
            "iris+vote+diabetes": 0.9,
            "wine+heart.statlog+breast.w": 0.9,
            "breast.w+vote+vehicle": 0.85,
            "vote+breast.w+heart.c": 0.8,
        }
    ),
    "many": real(
        {
            "segment+heart.c+credit.a": 0.7,
            "pendigits+credit.g+breast.cancer": 0.6,
            "zoo+credit.a+diabetes": 0.9,
        }
    ),
    "plain": real(
        {
            "iris": 0.9,
            "heart.statlog": 0.5,
            "ionosphere": 0.5,
            "credit.a": 0.5,
            "diabetes": 0.25,
            "vote": 0.8,
            "zoo": 0.95,
            "glass": 0.4,
        }
    ),
    # The method's constants were not chosen on these.
    "held_out": {f"mixed, {k} groups": partial(mixed, k) for k in (2, 5)}
    | real(
        {
            "heart.h": 0.5,
            "spambase": 0.6,
            "vehicle": 0.3,
            "autos": 0.3,
            "wine+sonar+zoo": 0.9,
            "heart.c+glass+ionosphere": 0.5,
        }
    ),
}
