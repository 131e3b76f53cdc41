"""A table and a session's options, checked once and made ready for the search."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel

from clustune.engine.arrays import Ints
from clustune.engine.columns import CategoryColumn, Column
from clustune.engine.features import CategoryFeature
from clustune.engine.options import Options
from clustune.engine.points import Points
from clustune.engine.space import Space
from clustune.engine.validity import best_k_by_silhouette
from clustune.errors import InvalidInputError

LABELLED_BUDGET = 1_000
RATED_BUDGET = 20_000


class Definition(BaseModel, frozen=True):
    """Everything that was decided about a problem. It is stored with the session."""

    options: Options
    space: Space
    k: int
    k_source: Literal["given", "classes", "silhouette"]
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
        cls, columns: Sequence[Column], label: CategoryColumn | None, options: Options
    ) -> Self:
        columns = [column for column in columns if label is None or column.name != label.name]
        if not columns:
            raise InvalidInputError(
                "No column is left to cluster by. Choose at least one besides the label."
            )
        classes = () if label is None else _classes(label)
        space = Space.fit(columns, options.representations)
        points = space.encode(columns)
        k = options.k or len(classes) or 2
        if (distinct := points.distinct_rows(k)) < k:
            raise InvalidInputError(
                f"The chosen columns hold only {distinct} distinct rows, too few for {k} clusters. "
                "Lower k or use more columns."
            )
        definition = Definition(
            options=options,
            space=space,
            k=k,
            k_source="given" if options.k else "classes",
            classes=classes,
        )
        if not options.k and not classes:
            k = best_k_by_silhouette(points, options.p, np.random.default_rng(options.seed))
            note = f"No k was given: {k} has the best silhouette. Answers may favour another."
            chosen = {"k": k, "k_source": "silhouette", "notes": (note,)}
            definition = definition.model_copy(update=chosen)
        problem = cls(definition, columns, label)
        problem.points = points
        return problem

    @cached_property
    def points(self) -> Points:
        return self.space.encode(self.columns)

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


def _classes(label: CategoryColumn) -> tuple[str, ...]:
    classes = tuple(level for level in CategoryFeature.fit(label).levels if level is not None)
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no values"
        raise InvalidInputError(
            f"The label {label.name!r} has {found}. Choose a column with two or more classes."
        )
    return classes
