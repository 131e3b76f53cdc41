"""Simulated analysts. Each sees a proposal beside its hidden grouping, and answers."""

import numpy as np

from benchmarks.ratings import saying
from clustune.engine.base.columns import NumberColumn

NOISE = 0.5


def _table(first, second):
    width = second.max() + 1
    cells = np.bincount(first * width + second, minlength=(first.max() + 1) * width)
    return cells.reshape(-1, width).astype(float)


def ari(first, second):
    table = _table(first, second)
    both, own, other, every = (
        (counts * (counts - 1)).sum()
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    return (both - own * other / every) / ((own + other) / 2 - own * other / every)


def nmi(first, second):
    shares = _table(first, second) / len(first)
    joint, own, other = (
        -(part[part > 0] * np.log(part[part > 0])).sum()
        for part in (shares, shares.sum(axis=1), shares.sum(axis=0))
    )
    return 2 * (own + other - joint) / (own + other)


class Analyst:
    """Gives stars by the adjusted Rand index."""

    proposals, gives_k = "single", True

    def __init__(self, case, names, rng):
        self.case, self.names, self.rng = case, names, rng
        self.told = set()

    def felt(self, assignments):
        return 1 + 4 * ari(assignments, self.case.hidden) / self.case.top + self.noise()

    def noise(self):
        return self.rng.normal(0, NOISE)

    def stars(self, assignments):
        return int(np.clip(round(self.felt(assignments)), 1, 5))

    def answer(self, proposals):
        return [saying.stars(proposals[0], self.stars(proposals[0].assignments))]


class ByMutualInformation(Analyst):
    def felt(self, assignments):
        return 1 + 4 * nmi(assignments, self.case.hidden) / self.case.top + self.noise()


class TwoToFour(Analyst):
    """Squeezes the scale, with the same noise."""

    def stars(self, assignments):
        felt = 2 + 2 * ari(assignments, self.case.hidden) / self.case.top + self.noise()
        return int(np.clip(round(felt), 2, 4))


class Careless(Analyst):
    def stars(self, assignments):
        at_random = self.rng.random() < 0.2
        return int(self.rng.integers(1, 6)) if at_random else super().stars(assignments)


class TwoScales(TwoToFour):
    """Two analysts in turn: one uses every star, and the other only 2 to 4."""

    turn = 0

    def answer(self, proposals):
        self.turn += 1
        kind = (TwoToFour, Analyst)[self.turn % 2]
        rating = kind.stars(self, proposals[0].assignments)
        return [saying.stars(proposals[0], rating, analyst=kind.__name__)]


class WithoutK(Analyst):
    gives_k = False


class Comparing(Analyst):
    """Says which of two feels better, or that they are within half a star."""

    proposals = "pairs"

    def answer(self, proposals):
        if len(proposals) < 2:
            return super().answer(proposals)
        lead = self.felt(proposals[0].assignments) - self.felt(proposals[1].assignments)
        return [saying.prefer(*proposals[:: 1 if lead > 0 else -1], tie=bool(abs(lead) < 0.5))]


class OnClusters(Analyst):
    """Stars, and the truest of: keep a cluster, split one, merge two."""

    def answer(self, proposals):
        return [*super().answer(proposals), self.remark(proposals[0])]

    def remark(self, shown):
        table, ids = _table(shown.assignments, self.case.hidden), shown.ids.tolist()
        sizes = table.sum(axis=1, keepdims=True)
        overlap = (table / (sizes + table.sum(axis=0) - table)).max(axis=1)
        together = (table / sizes) @ (table / sizes).T
        mixed, apart = 1 - together.diagonal(), np.triu(together, 1)
        if overlap.max() >= max(apart.max(), 2 * mixed.max()) or overlap.min() > 0.7:
            return saying.on_cluster(shown, "keep", ids[overlap.argmax()])
        if apart.max() > 2 * mixed.max():
            first, second = np.unravel_index(apart.argmax(), apart.shape)
            return saying.on_cluster(shown, "merge", ids[first], ids[second])
        return saying.on_cluster(shown, "split", ids[mixed.argmax()])


class OnColumns(Analyst):
    """Stars, and a column not yet named: the proposal's heaviest if it is beside the point, or else
    the one that says most about the hidden grouping, while any says half as much as the best."""

    def answer(self, proposals):
        return [*super().answer(proposals), *filter(None, [self.remark(proposals[0])])]

    def remark(self, shown):
        says = {column.name: _says(column, self.case.hidden) for column in self.case.columns}
        heaviest, most = self.names[shown.weights.argmax()], max(says.values())
        if says[heaviest] < 0.15 * most and heaviest not in self.told:
            self.told.add(heaviest)
            return saying.on_column(heaviest, "ignore")
        if left := [name for name in says if name not in self.told and says[name] > most / 2]:
            self.told.add(name := max(left, key=says.get))
            return saying.on_column(name, "matters")
        return None


class OnEither(OnColumns):
    """Stars, and one remark: about a column every other time, while there is one to make."""

    turn = 0

    def remark(self, shown):
        self.turn += 1
        return (self.turn % 2 and super().remark(shown)) or OnClusters.remark(self, shown)


class OnRows(Analyst):
    """Stars, and a random pair of rows that the proposal has wrong."""

    def answer(self, proposals):
        shown, hidden = proposals[0].assignments, self.case.hidden
        first, second = self.rng.integers(len(hidden), size=(2, 200))
        together = hidden[first] == hidden[second]
        wrong = np.flatnonzero(together != (shown[first] == shown[second]))[:1]
        pairs = [
            saying.on_rows(int(first[at]), int(second[at]), bool(together[at])) for at in wrong
        ]
        return [*super().answer(proposals), *pairs]


def _says(column, hidden):
    """The information about the hidden grouping, with numbers cut into fifths."""
    if isinstance(column, NumberColumn):
        cuts = np.nanquantile(column.values, [0.2, 0.4, 0.6, 0.8])
        return nmi(np.searchsorted(cuts, column.values), hidden)
    return nmi(column.codes + 1, hidden)


ANALYSTS = {
    "stars": Analyst,
    "nmi": ByMutualInformation,
    "two_to_four": TwoToFour,
    "careless": Careless,
    "two_scales": TwoScales,
    "no_k": WithoutK,
    "pairs": Comparing,
    "clusters": OnClusters,
    "columns": OnColumns,
    "remarks": OnEither,
    "rows": OnRows,
}
