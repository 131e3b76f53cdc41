"""A table and a session's options, checked once and made ready for the search."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel

from clustune.engine.base.arrays import Ints, Rows
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.columns import CategoryColumn, Column
from clustune.engine.base.options import MOST_CLUSTERS, Options
from clustune.engine.clusterers import GRAPH_CLUSTERERS, check_clusterer, clusterer_for
from clustune.engine.clusterers.graphs import separate_groups
from clustune.engine.encoding.features import CategoryFeature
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

KSource = Literal["given", "classes", "silhouette", "graph"]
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
        self, definition: Definition, columns: Sequence[Column], label: CategoryColumn | None
    ) -> None:
        self.definition = definition
        self.columns = columns
        self.label = label
        self.options, self.space, self.k = definition.options, definition.space, definition.k

    @classmethod
    def define(
        cls,
        columns: Sequence[Column],
        label: CategoryColumn | None,
        options: Options,
        twin: Problem | None = None,
    ) -> Self:
        """`twin` is a problem on these very columns, whose points are shared if they fit."""
        columns = [column for column in columns if label is None or column.name != label.name]
        if not columns:
            raise InvalidInputError(
                "No column is left to cluster by. Choose at least one besides the label."
            )
        classes = () if label is None else _classes(label)
        if lacking := [name for name in options.matters if name not in {c.name for c in columns}]:
            raise InvalidInputError(
                f"`matters` names {lacking[0]!r}, which the session does not cluster by. Correct "
                "the name, or add it to `columns`."
            )
        if (options.k or 0) > MOST_CLUSTERS:
            raise InvalidInputError(f"k can be at most {MOST_CLUSTERS:,}. Lower it.")
        check_clusterer(options, len(columns[0]), len(columns))
        space = Space.fit(columns, options.representations)
        points = twin.points if twin and twin.space == space else space.encode(columns)
        k = options.k or len(classes) or 2
        if (distinct := points.distinct_rows(k)) < k:
            raise InvalidInputError(
                f"The chosen columns hold only {distinct} distinct rows, too few for {k} clusters. "
                "Lower k or use more columns."
            )
        k_source: KSource = "given" if options.k else "classes"
        notes = [
            f"{feature.name!r} has too many levels: all but the commonest "
            f"{len(feature.levels) - (None in feature.levels):,} count as one."
            for feature in space.categories
            if feature.pooled
        ]
        if not options.k and not classes:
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
            "classes": () if label is None else _classes(label, is_whole=False),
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
        return not finds_own and self.definition.k_source in ("given", "classes")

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
        """Each row's position in `definition.classes`, or -1 if it has no label."""
        if self.label is None:
            return None
        classes = self.definition.classes
        slots = CategoryFeature(name=self.label.name, levels=classes).slots(self.label)
        slots[slots == len(classes)] = -1
        return slots

    @property
    def default_budget(self) -> int:
        return RATED_BUDGET if self.label is None else LABELLED_BUDGET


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


def _classes(label: CategoryColumn, is_whole: bool = True) -> tuple[str, ...]:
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
