"""A table and a session's options, checked once and made ready for the search."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel

from clustune.engine.base.arrays import Floats, Ints, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.columns import CategoryColumn, Column, NumberColumn
from clustune.engine.base.options import MOST_CLUSTERS, Options
from clustune.engine.clusterers import GRAPH_CLUSTERERS, check_clusterer, clusterer_for
from clustune.engine.clusterers.graphs import separate_groups
from clustune.engine.encoding.features import CategoryFeature, NumberFeature
from clustune.engine.encoding.shaping import Shaping
from clustune.engine.encoding.space import Space
from clustune.engine.kernels.neighbours import nearest_rows
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.tree import walk
from clustune.engine.measures.validity import LARGEST_CHOSEN_K, best_k_by_silhouette
from clustune.errors import InvalidInputError

LABELLED_BUDGET = 1_000
RATED_BUDGET = 20_000
FEW_CLASSES = 10
K_FOR_A_NUMBER = 5
MOST_BANDS = 16
MOST_CENTRE_CELLS = 2_000_000
"""Clusters × the places of a centre. A search holds dozens of sets of centres."""

KSource = Literal["given", "classes", "silhouette", "graph", "number"]
_REASONS = {
    "silhouette": "has the best silhouette",
    "graph": "is the number of groups that no near neighbours link",
}


class Definition(BaseModel, frozen=True):
    """Everything that was decided about a problem. It is stored with the session."""

    options: Options
    space: Space
    k: int
    k_source: KSource
    classes: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


class Problem:
    def __init__(
        self, definition: Definition, columns: Sequence[Column], label: Column | None
    ) -> None:
        self.definition = definition
        self.columns = columns
        self.label = label
        self.options, self.space, self.k = definition.options, definition.space, definition.k

    @classmethod
    def define(
        cls,
        columns: Sequence[Column],
        label: Column | None,
        options: Options,
        twin: Problem | None = None,
    ) -> Self:
        """`twin` is a problem on these very columns, whose points are shared if they fit."""
        columns = [column for column in columns if label is None or column.name != label.name]
        if not columns:
            raise InvalidInputError(
                "No column is left to cluster by. Choose at least one besides the label."
            )
        classes = _classes(label)
        if lacking := [name for name in options.matters if name not in {c.name for c in columns}]:
            raise InvalidInputError(
                f"`matters` names {lacking[0]!r}, which the session does not cluster by. Correct "
                "the name, or add it to `columns`."
            )
        if (options.k or 0) > MOST_CLUSTERS:
            raise InvalidInputError(f"k can be at most {MOST_CLUSTERS:,}. Lower it.")
        check_clusterer(options, len(columns[0]), len(columns))
        space = Space.fit(columns, options.representations)
        if space.blocks:  # Under 1, a gap would depend on a block's axes.
            options = options.model_copy(update={"default_p": 2.0})
        points = twin.points if twin and twin.space == space else space.encode(columns)
        k = (
            options.k
            or len(classes)
            or (2 if label is None else max(points.distinct_rows(K_FOR_A_NUMBER), 2))
        )
        k = k if options.k or classes else min(k, K_FOR_A_NUMBER)
        check_centres(points, k)
        if (distinct := points.distinct_rows(k)) < k:
            raise InvalidInputError(
                f"The chosen columns hold only {distinct} distinct rows, too few for {k} clusters. "
                "Lower k or use more columns."
            )
        k_source: KSource = "given" if options.k else "classes" if classes else "number"
        notes = [
            f"{feature.name!r} has too many levels: all but the commonest "
            f"{len(feature.levels) - (None in feature.levels):,} count as one."
            for feature in space.categories
            if feature.pooled
        ]
        if not options.k and (len(classes) == 2 or k_source == "number"):
            notes.append(
                f"No k was given, so there are {k} clusters. More segments often tell more of the "
                "label: the dataset's segment counts compare them on held-out rows."
            )
        if not options.k and label is None:
            k, k_source = _natural_k(points, options)
            notes.append(
                f"No k was given, so the search starts at {k}, which {_REASONS[k_source]} under "
                "equal weights. Answers can lead to another number of clusters."
            )
        if options.clusterer == "split_merge" or options.threshold or options.neighbours:
            notes.append(_own_k_note(points, options, k))
        definition = Definition(
            options=options,
            space=space,
            k=k,
            k_source=k_source,
            classes=classes,
            notes=tuple(notes),
        )
        problem = cls(definition, columns, label)
        problem.points = points
        problem.shaping.check()
        return problem

    def on_rows(self, rows: Rows, options: Options) -> Problem:
        """The same problem as if the table had only these rows: the space is fitted to them."""
        columns = [column.take(rows) for column in self.columns]
        label = None if self.label is None else self.label.take(rows)
        refitted = {
            "options": options,
            "space": Space.fit(columns, options.representations),
            "k": min(self.k, len(rows)),
            "classes": _classes(label, is_whole=False),
        }
        return Problem(self.definition.model_copy(update=refitted), columns, label)

    @cached_property
    def points(self) -> Points:
        return self.space.encode(self.columns)

    @cached_property
    def shaping(self) -> Shaping:
        return Shaping(self.space, self.points, self.options.shapes)

    @property
    def k_is_fixed(self) -> bool:
        """Otherwise the clusterer finds its own, or the answers choose."""
        options = self.options
        finds_own = options.clusterer == "split_merge" or options.threshold or options.neighbours
        return not finds_own and self.definition.k_source in ("given", "classes", "number")

    @property
    def by_members(self) -> bool:
        """Whether a new row goes with its nearest row, as it does for a graph clusterer."""
        return self.options.clusterer in GRAPH_CLUSTERERS

    def assign(self, clustering: Clustering, points: Points) -> Ints:
        """The position of each row's cluster, for any rows in this problem's space."""
        if not self.by_members:
            return walk(clustering.tree, points)
        members, queries = self.points.shaped(clustering.shapes), points.shaped(clustering.shapes)
        return clustering.assignments[
            nearest_rows(members, clustering.weights, queries, clustering.p)
        ]

    @cached_property
    def labels(self) -> Ints | None:
        """Each row's position in `definition.classes`, or -1 if it has no label. A number is cut
        into k bands of equal size, which is enough to start and guide a search."""
        if self.label is None:
            return None
        if isinstance(self.label, NumberColumn):
            values, count = self.label.values, min(self.k, MOST_BANDS)
            known = ~np.isnan(values)
            cuts = np.quantile(values[known], np.arange(1, count) / count, method="lower")
            # A cut at the greatest value would leave the top band empty, so that one moves down.
            cuts = np.unique(np.minimum(cuts, np.nextafter(values[known].max(), -np.inf)))
            bands = np.full(len(values), -1, np.int32)
            bands[known] = np.unique(cuts.searchsorted(values[known]), return_inverse=True)[1]
            return bands
        assert isinstance(self.label, CategoryColumn)
        classes = self.definition.classes
        slots = CategoryFeature(name=self.label.name, levels=classes).slots(self.label)
        slots[slots == len(classes)] = -1
        return slots

    @cached_property
    def wanted(self) -> Ints | Floats:
        """What a reward is of: the classes or, scaled so that a few extreme ones count for little,
        the number's values."""
        assert self.labels is not None
        if not isinstance(self.label, NumberColumn):
            return self.labels
        scaled = NumberFeature.fit(self.label).scale(self.label.values).astype(np.float64)
        return np.where(self.labels >= 0, scaled, np.nan)

    @cached_property
    def case(self) -> int:
        """The rarer of two classes."""
        assert self.labels is not None
        return int(np.bincount(self.labels + 1, minlength=3)[:0:-1].argmin() ^ 1)

    def with_k(self, k: int) -> Problem:
        problem = Problem(
            self.definition.model_copy(update={"k": k, "k_source": "given"}),
            self.columns,
            self.label,
        )
        problem.points, problem.shaping = self.points, self.shaping
        return problem

    @property
    def default_budget(self) -> int:
        return RATED_BUDGET if self.label is None else LABELLED_BUDGET


def check_centres(points: Points, k: int) -> None:
    if k > (most := MOST_CENTRE_CELLS // points.centre_width):
        raise InvalidInputError(
            f"A cluster's centre has a value for each number column and each category level, here "
            f"{points.centre_width:,}. All centres together may have {MOST_CENTRE_CELLS:,}, so k "
            f"can be at most {most:,}. Lower it, or leave out the categories with the most levels."
        )


def _natural_k(points: Points, options: Options) -> tuple[int, KSource]:
    if options.clusterer in GRAPH_CLUSTERERS:
        equal = np.full(points.feature_count, 1 / points.feature_count)
        if 2 <= (groups := separate_groups(points, equal, options.search_p)) <= LARGEST_CHOSEN_K:
            return groups, "graph"
    rng = np.random.default_rng(options.seed)
    return best_k_by_silhouette(points, options.search_p, rng), "silhouette"


def _own_k_note(points: Points, options: Options, k: int) -> str:
    note = f"The {options.clusterer} clusterer finds its own number of clusters."
    if options.clusterer not in GRAPH_CLUSTERERS:
        return note
    equal = np.full(points.feature_count, 1 / points.feature_count)
    fit = clusterer_for(options)(points, equal, points.as_centres(np.arange(k)))
    if len(fit.centres) > 1:
        return f"{note} Under equal weights it finds {len(fit.centres)}."
    setting = "threshold" if options.threshold else "neighbours"
    return f"{note} Under equal weights it joins all rows: lower `{setting}`, or leave it out."


def _classes(label: Column | None, is_whole: bool = True) -> tuple[str, ...]:
    if isinstance(label, NumberColumn):
        values = label.values[~np.isnan(label.values)]
        if not len(values) or (is_whole and values.min() == values.max()):
            raise InvalidInputError(
                f"The label {label.name!r} has fewer than two different values. Choose another."
            )
    if not isinstance(label, CategoryColumn):
        return ()
    classes = tuple(level for level in CategoryFeature.fit(label).levels if level is not None)
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no values"
        raise InvalidInputError(
            f"The label {label.name!r} has {found}. Choose a column with two or more classes."
        )
    known = np.count_nonzero(label.codes >= 0)
    if len(classes) > max(FEW_CLASSES, known / 2) and is_whole:
        raise InvalidInputError(
            f"The label {label.name!r} has {len(classes):,} different values in {known:,} rows, so "
            "it names single rows and not groups. Choose a column whose values repeat."
        )
    if len(classes) > MOST_CLUSTERS:
        raise InvalidInputError(
            f"The label {label.name!r} has {len(classes):,} classes, and the limit is "
            f"{MOST_CLUSTERS:,}. Choose a column that names groups of rows."
        )
    return classes
