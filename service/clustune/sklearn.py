"""The labelled search as a scikit-learn estimator."""

from dataclasses import replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self, get_args

import numpy as np
from numpy.typing import NDArray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import check_array, check_consistent_length, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from clustune.engine.base.clustering import Clustering
from clustune.engine.base.columns import CategoryColumn, Column, NumberColumn, reads_as_classes
from clustune.engine.base.options import ClustererName, LabelKind, Options, StrategyName
from clustune.engine.kernels.distance import distances
from clustune.engine.kernels.points import Points
from clustune.engine.predict.model import Model
from clustune.engine.problem import Problem
from clustune.engine.run import Run
from clustune.frames import is_missing, to_parquet
from clustune.schemas.tables import ColumnRule
from clustune.tables import read_columns, read_table

_COUNT = Interval(Integral, 1, None, closed="left")


class AdaptiveClustering(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    ClusterMixin,  # type: ignore[misc]
    BaseEstimator,  # type: ignore[misc]
):
    """Clusters under column weights that are learned from `y`.

    Columns need no scaling and may have missing values. A data frame may hold categories, dates
    and text; its identifiers and free text get no weight.

    Parameters
    ----------
    n_clusters : int, optional
        By default the number of classes or, without `y`, chosen by silhouette.
    budget : int
        Evaluations: runs of the clusterer.
    strategy, clusterer, beam_width
        As for a session.
    p : float, optional
        The Minkowski exponent: 1 is Manhattan and 2 Euclidean. By default it is learned.
    label_kind : {"classes", "number"}, optional
        By default `y` is a number if it is numeric, unless it holds at most 12 whole numbers.
    random_state : int, RandomState or None
        An integer is the session's `seed`.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each row's cluster, from 0.
    weights_ : ndarray of shape (n_features_in_,)
        Non-negative, and summing to 1.
    n_clusters_ : int
    outcome_classes_ : ndarray of str
    reward_ : float
        With `y`, the information gain or the share of variance explained, on the labelled rows.
    """

    _parameter_constraints: ClassVar[dict[str, list[object]]] = {
        "n_clusters": [_COUNT, None],
        "budget": [_COUNT],
        "strategy": [StrOptions(set(get_args(StrategyName)))],
        "clusterer": [StrOptions(set(get_args(ClustererName)))],
        "beam_width": [_COUNT, None],
        "p": [Interval(Real, 1, None, closed="left"), None],
        "label_kind": [StrOptions(set(get_args(LabelKind))), None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        budget: int = 1_000,
        strategy: StrategyName = "adaptive",
        clusterer: ClustererName = "kmeans",
        beam_width: int | None = None,
        p: float | None = None,
        label_kind: LabelKind | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.budget = budget
        self.strategy = strategy
        self.clusterer = clusterer
        self.beam_width = beam_width
        self.p = p
        self.label_kind = label_kind
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """NaN or None in `y` marks a row without a label, and so does -1 beside two or more
        classes. With no label at all, the result is a rated session's guess before any answer."""
        self._validate_params()
        self._rules: list[ColumnRule] | None = None
        if _is_mixed_frame(X):
            table = read_table(self._as_parquet(X, reset=True))
            kept = [each.name for each in table.info.columns if each.used or each.kind == "number"]
            columns, self._rules = table.columns(kept), table.rules(kept)
        else:
            columns = self._numbers(X, reset=True)
        check_consistent_length(X, y)
        problem = Problem.define(columns, _label(y, self._names, self.label_kind), self._options())
        best = self._search(problem)
        self._model = Model.of(problem, best, classify=False)
        weights = problem.space.shown_weights(best.weights)
        self.weights_ = np.array([weights.get(name, 0.0) for name in self._names])
        self.labels_, self.reward_ = best.assignments, best.reward
        self.outcome_classes_ = np.array(problem.definition.classes, object)
        self.n_clusters_ = self._n_features_out = best.k
        return self

    def fit_predict(self, X: Any, y: Any = None) -> NDArray[np.int32]:
        """The inherited method would drop `y`."""
        return self.fit(X, y).labels_

    def predict(self, X: Any) -> NDArray[np.int32]:
        points = self._encode(X)
        return self._model.assign(points)

    def predict_outcome(self, X: Any) -> NDArray[np.float64]:
        """What each row's cluster says of `y`: the expected number, or the chance of each class in
        `outcome_classes_`."""
        positions, model = self.predict(X), self._model
        if not (model.values or model.probabilities):
            raise ValueError("This estimator was fitted without y.")
        table = np.array(model.values or [list(own.values()) for own in model.probabilities])
        expected: NDArray[np.float64] = table[positions]
        return expected

    def transform(self, X: Any) -> NDArray[np.float64]:
        """The learned distance from each row to each cluster's centre."""
        points = self._encode(X)
        return distances(
            points.shaped(self._model.shapes), *self._model.arrays, self._model.p
        ).T.astype(np.float64)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _options(self) -> Options:
        seed: Any = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        return Options(
            k=None if self.n_clusters is None else max(int(self.n_clusters), 2),
            strategy=self.strategy,
            clusterer=self.clusterer,
            beam_width=self.beam_width,
            p=self.p,
            seed=int(seed),
        )

    def _search(self, problem: Problem) -> Clustering:
        run, best = Run(problem), None
        while True:
            progress = run.advance(int(self.budget))
            best = progress.best or best
            if progress.status != "running":
                assert best is not None
                return _as_one(best) if self.n_clusters == 1 else best

    def _encode(self, X: Any) -> Points:
        check_is_fitted(self)
        if self._rules is None:
            return self._model.space.encode(self._numbers(X, reset=False))
        return self._model.space.encode(read_columns(self._rules, self._as_parquet(X, reset=False)))

    @property
    def _names(self) -> list[str]:
        """The frame's own, unless reading would tidy them and so lose their places."""
        named = getattr(self, "feature_names_in_", ())
        are_plain = len(named) and all(name == " ".join(name.split()) != "" for name in named)
        return list(named) if are_plain else [f"x{at}" for at in range(self.n_features_in_)]

    def _numbers(self, X: Any, reset: bool) -> list[Column]:
        X = validate_data(
            self,
            X,
            reset=reset,
            dtype=np.float64,
            order="F",
            ensure_all_finite="allow-nan",
            ensure_min_samples=2 if reset else 1,
        )
        return [NumberColumn(name, X[:, at]) for at, name in enumerate(self._names)]

    def _as_parquet(self, X: Any, reset: bool) -> Any:
        validate_data(self, X, reset=reset, skip_check_array=True)
        if not hasattr(X, "columns"):
            raise ValueError("This estimator was fitted on a data frame with categories. Pass one.")
        return to_parquet(X, self._names)


def _is_mixed_frame(X: Any) -> bool:
    if not (hasattr(X, "columns") and hasattr(X, "dtypes")):
        return False
    return not all(
        dtype.is_numeric() if hasattr(dtype, "is_numeric") else dtype.kind in "iuf"
        for dtype in X.dtypes
    )


def _label(y: Any, taken: list[str], kind: LabelKind | None) -> Column | None:
    if y is None:
        return None
    values = column_or_1d(np.asarray(y, None if hasattr(y, "dtype") else object), warn=True)
    name = "y " if "y" in taken else "y"  # No column's name ends in a space.
    if kind != "classes" and all(isinstance(v, Real) or is_missing(v) for v in values[:1_000]):
        numbers = np.array(
            [np.nan if is_missing(v) else v for v in values] if values.dtype == object else values,
            np.float64,
        )
        if kind == "number" or not reads_as_classes(numbers[numbers != -1]):
            return NumberColumn(
                name, check_array(numbers, ensure_2d=False, ensure_all_finite="allow-nan")
            )
    elif kind == "number":
        raise ValueError("label_kind is 'number', and y holds other things than numbers.")
    if values.dtype == object:
        values = np.array(["nan" if is_missing(v) else str(v) for v in values])
    levels, codes = np.unique(values, return_inverse=True)
    names = np.array([str(level) for level in levels])
    is_class = ~np.isin(names, ["nan", "-1", "-1.0"])
    if is_class.sum() == 1:  # As in -1 and 1, where both are classes.
        is_class = names != "nan"
    if not is_class.any():
        return None
    classes = np.where(is_class, np.cumsum(is_class) - 1, -1).astype(np.int32)
    return CategoryColumn(name, classes[codes], tuple(names[is_class].tolist()))


def _as_one(clustering: Clustering) -> Clustering:
    """The engine has no use for a single cluster, but scikit-learn's conventions allow it."""
    centre = np.average(clustering.centres, axis=0, weights=clustering.sizes).astype(np.float32)
    together = np.zeros_like(clustering.assignments)
    return replace(
        clustering,
        centres=centre[None],
        assignments=together,
        ids=together[:1],
        reward=0.0,
        nodes=(),
    )
