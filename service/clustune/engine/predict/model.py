"""A clustering as plain data that assigns new rows: what the server uses and users download."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat, model_validator

from clustune.engine.base.arrays import Floats, Floats32, Ints, Mask
from clustune.engine.base.clustering import Clustering
from clustune.engine.base.columns import Column
from clustune.engine.base.nodes import Node, SavedNode, Tree, nodes_fit, shapes_fit
from clustune.engine.base.sampling import stratified_sample
from clustune.engine.base.shapes import Shape
from clustune.engine.encoding.features import MARGIN
from clustune.engine.encoding.space import Space
from clustune.engine.kernels.assignment import assign
from clustune.engine.kernels.distance import distances, own_distances
from clustune.engine.kernels.neighbours import nearest_rows
from clustune.engine.kernels.points import Points
from clustune.engine.kernels.tree import walk
from clustune.engine.predict.checks import Usual, check_rows
from clustune.engine.predict.classifiers import majority_classes, representatives
from clustune.engine.predict.expectations import expectations
from clustune.engine.problem import Problem

FORMAT = 2
RADIUS_ROWS = 20_000
RADIUS_QUANTILE = 0.99
RADIUS_SLACK = 1.25
DISTANCES_AT_ONCE = 8_000_000
FAINT_WEIGHT = 0.1
"""Of an equal weight. Below it, a wild value does not make a row far."""

Weight = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True, eq=False)
class Prediction:
    """One entry a row in each array."""

    clusters: Ints
    """Ids."""
    distances: Floats32
    """To the centre of the row's cluster."""
    labels: NDArray[np.object_] | None
    """Class names, if the clustering has a label."""
    far: Mask
    """Outside every cluster's radius, or with a number far outside its column's usual range."""
    unseen: dict[str, Mask]
    """For each column that has any, the rows whose level the training rows did not have."""
    blank: dict[str, Mask] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    """This and `blank` are filled by `Model.checked`."""
    values: Floats | None = None
    """Expected of a label that is a number."""
    probabilities: dict[int, dict[str, float]] | None = None
    """By cluster id, and not by row."""


class Centres(BaseModel, frozen=True):
    weights: tuple[Weight, ...]
    """One for each of `space.names`."""
    centres: tuple[tuple[FiniteFloat, ...], ...] = Field(min_length=1)
    """Scaled numbers, then each category's share of rows in each of its slots."""
    classes: tuple[str, ...] = ()
    """Each centre's class, if there is a label."""

    @cached_property
    def arrays(self) -> tuple[Floats, Floats32]:
        return np.array(self.weights), np.array(self.centres, np.float32)

    @cached_property
    def class_array(self) -> NDArray[np.object_]:
        return np.array(self.classes, object)

    def fits(self, space: Space) -> bool:
        return (
            len(self.weights) == len(space.names)
            and {len(centre) for centre in self.centres} == {space.offsets[-1]}
            and len(self.classes) in (0, len(self.centres))
        )


class Members(BaseModel, frozen=True):
    """A graph clusterer's training rows, scaled and shaped. A new row goes with the nearest."""

    numbers: tuple[tuple[FiniteFloat, ...], ...]
    codes: tuple[tuple[int, ...], ...]
    assignments: tuple[int, ...] = Field(min_length=1)

    def fits(self, space: Space, k: int) -> bool:
        slots = np.diff(space.offsets).tolist()
        return (
            len(self.numbers) == len(self.codes) == len(self.assignments)
            and {len(row) for row in self.numbers} == {len(space.numbers)}
            and {len(row) for row in self.codes} == {len(slots)}
            and bool(np.all((np.array(self.codes) >= 0) & (np.array(self.codes) < slots)))
            and 0 <= min(self.assignments) <= max(self.assignments) < k
        )


class Model(Centres, frozen=True):
    format: Literal[1, 2] = 2
    space: Space
    p: FiniteFloat = Field(ge=1)
    shapes: tuple[Shape, ...] = ()
    nodes: tuple[SavedNode, ...] = ()
    """If there are any, they assign the rows, and the centres only measure distances."""
    ids: tuple[int, ...]
    """The id of each centre's cluster."""
    names: dict[int, str] = {}
    """What users call the clusters, by id."""
    radii: tuple[FiniteFloat, ...]
    classifier: Centres | None = None
    """The representatives that give a row its label."""
    probabilities: tuple[dict[str, Weight], ...] = ()
    """For a label of classes, each cluster's chance of each."""
    values: tuple[FiniteFloat, ...] = ()
    """For a label that is a number, each cluster's expected one."""
    members: Members | None = None
    usual: dict[str, Usual] = {}
    """How the training rows were spread in each of `needed`."""

    @classmethod
    def of(cls, problem: Problem, clustering: Clustering, classify: bool = True) -> Self:
        """Unless `classify`, the model gives no labels and is quicker to make."""
        points, labels, p = problem.points.shaped(clustering.shapes), problem.labels, clustering.p
        extras: dict[str, Any] = {}
        if labels is not None and not problem.definition.classes:
            extras["values"] = expectations(problem, clustering)[:, 0].tolist()
        elif labels is not None:
            chances = expectations(problem, clustering).round(6).tolist()
            extras["probabilities"] = [
                dict(zip(problem.definition.classes, own, strict=True)) for own in chances
            ]
        if labels is not None and classify and problem.definition.classes:
            names = np.array(problem.definition.classes, object)
            weights, centres, classes = representatives(points, labels, clustering, p)
            extras["classes"] = names[majority_classes(clustering, labels)].tolist()
            extras["classifier"] = Centres(
                weights=weights.tolist(), centres=centres.tolist(), classes=names[classes].tolist()
            )
        if problem.by_members:
            extras["members"] = Members(
                numbers=points.numbers.tolist(),
                codes=points.codes.tolist(),
                assignments=clustering.assignments.tolist(),
            )
        return cls(
            space=problem.space,
            p=p,
            shapes=clustering.shapes,
            nodes=tuple(map(SavedNode.of, clustering.nodes)),
            weights=clustering.weights.tolist(),
            centres=clustering.centres.tolist(),
            ids=clustering.ids.tolist(),
            radii=cluster_radii(points, clustering, p).tolist(),
            **extras,
        )

    @model_validator(mode="before")
    @classmethod
    def _is_readable(cls, data: Any) -> Any:
        found = data.get("format") if isinstance(data, dict) else None
        if isinstance(found, int) and found > FORMAT:
            raise ValueError(
                f"This model has format {found}, and this Clustune reads up to format {FORMAT}. "
                "Upgrade Clustune."
            )
        return data

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        """The kernels check no bounds, so a damaged file must not reach them."""
        space, k, classifier = self.space, len(self.centres), self.classifier
        if not (
            self.fits(space)
            and shapes_fit(self.shapes, space.offsets)
            and nodes_fit(self.nodes, space.offsets, k)
            and {len(self.values), len(self.probabilities)} <= {0, k}
            and len(self.ids) == len(self.radii) == k
            and (classifier is None or (classifier.fits(space) and classifier.classes))
            and (self.members is None or self.members.fits(space, k))
        ):
            raise ValueError("The model's parts differ in size. Download it again.")
        return self

    @cached_property
    def needed(self) -> list[str]:
        """The columns that new rows must have: those with any weight."""
        weights = self.arrays[0] + sum(node.weights for node in self.tree)
        return self.space.inputs_behind(weights > 0)

    def checked(
        self, columns: Sequence[Column], predict: Callable[[Sequence[Column]], Prediction]
    ) -> Prediction:
        """`predict` for a user's rows, which need only `needed` and may be unlike the table's."""
        needed = set(self.needed)
        blank, notes = check_rows([each for each in columns if each.name in needed], self.usual)
        predicted = predict(self.space.completed(columns, self.space.inputs.keys() - needed))
        return replace(predicted, blank=blank, notes=notes)

    def predict(self, columns: Sequence[Column]) -> Prediction:
        """Columns are matched by name. Labels come from the nearest-centroid classifier."""
        return self.predict_encoded(columns, self.space.encode(columns))

    def predict_encoded(self, columns: Sequence[Column], points: Points) -> Prediction:
        weights, centres = self.arrays
        positions = self.assign(points)
        shaped = points.shaped(self.shapes)
        away = own_distances(shaped, weights, centres, positions, self.p)
        labels = None
        if self.classifier is not None:
            labels = self.classifier.class_array[assign(shaped, *self.classifier.arrays, self.p)]
        ids = np.array(self.ids, np.int32)[positions]
        far = self._far(points, positions, away)
        return Prediction(
            ids,
            away,
            labels,
            far,
            self.space.unseen(columns, points),
            values=np.array(self.values)[positions] if self.values else None,
            probabilities=dict(zip(self.ids, self.probabilities, strict=True))
            if self.probabilities
            else None,
        )

    def assign(self, points: Points) -> Ints:
        """The position of each row's cluster."""
        if self.members is None:
            return walk(self.tree, points)
        members, assignments = self._member_arrays
        return assignments[
            nearest_rows(members, self.arrays[0], points.shaped(self.shapes), self.p)
        ]

    @cached_property
    def tree(self) -> Tree:
        nodes = tuple(node.node() for node in self.nodes)
        return nodes or (Node.of(*self.arrays, self.p, self.shapes),)

    @cached_property
    def _member_arrays(self) -> tuple[Points, Ints]:
        assert self.members is not None
        numbers = np.array(self.members.numbers, np.float32)
        points = Points(numbers, np.array(self.members.codes, np.int32), self.space.offsets)
        return points, np.array(self.members.assignments, np.int32)

    def _far(self, points: Points, positions: Ints, away: Floats32) -> Mask:
        (weights, centres), radii = self.arrays, np.array(self.radii)
        far: Mask = away > radii[positions]
        suspects, batch = np.flatnonzero(far), DISTANCES_AT_ONCE // max(len(radii), len(weights))
        for start in range(0, len(suspects), batch):
            rows = suspects[start : start + batch]
            to_all = distances(points.take(rows).shaped(self.shapes), weights, centres, self.p)
            far[rows] = (to_all > radii[:, None]).all(axis=0)
        # Scaling tames outliers, so one wild value among many columns hardly shows in a distance.
        counts = weights[: points.offsets[0]] * len(weights) >= FAINT_WEIGHT
        wild = (points.numbers < -MARGIN) | (points.numbers > 1 + MARGIN)
        return far | (wild & counts).any(axis=1)


def cluster_radii(points: Points, clustering: Clustering, p: float) -> Floats:
    """A little beyond nearly all of a cluster's rows; a tiny cluster borrows from the others."""
    rows = stratified_sample(clustering.assignments, RADIUS_ROWS, np.random.default_rng(0), 500)
    assignments = clustering.assignments[rows]
    away = own_distances(points.take(rows), clustering.weights, clustering.centres, assignments, p)
    own = [np.quantile(away[assignments == at], RADIUS_QUANTILE) for at in range(clustering.k)]
    return RADIUS_SLACK * np.maximum(own, np.median(away), dtype=np.float64) + 1e-6
