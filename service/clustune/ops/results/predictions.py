"""Applying a distance to other rows: assigning them, and ranking the table by one of them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from clustune.engine.base.clustering import Clustering
from clustune.engine.base.options import Options
from clustune.engine.log import check_row
from clustune.engine.predict.model import Prediction
from clustune.engine.predict.prediction import Predictor, rank_rows
from clustune.engine.problem import Problem
from clustune.ops.datasets import problems, storage
from clustune.ops.datasets.storage import Upload
from clustune.ops.results import clusterings
from clustune.ops.runtime.lookup import find_dataset
from clustune.ops.runtime.service import Service
from clustune.schemas.predictions import (
    Classifier,
    ClusteringRankingQuery,
    DatasetRankingQuery,
    RankedRow,
    Ranking,
    RankingQuery,
)
from clustune.store.database import Row
from clustune.tables import read_columns
from clustune.tables.write.assigned import prediction_fields


def predictor(service: Service, found: Row) -> Predictor:
    def build() -> Predictor:
        problem = problems.load(service, found.problem_id)
        return Predictor(problem, clusterings.load(service, found.id))

    # It keeps its problem alive, so it is charged for it.
    key = ("predictor", found.problem_id, found.id)
    return service.inputs.get(key, build, lambda built: problems.size(built.problem))


def predict(
    service: Service, clustering_id: str, upload: Upload, classifier: Classifier
) -> dict[str, Any]:
    """The fields of the API's `Prediction`, with arrays left as they are."""
    return prediction_fields(*assign(service, clustering_id, upload, classifier))


def assign(
    service: Service, clustering_id: str, upload: Upload, classifier: Classifier
) -> tuple[Prediction, dict[int, str]]:
    """With the clusters' names by id."""
    found = clusterings.find(service, clustering_id)
    built = predictor(service, found)
    needed = set(built.model.needed)
    rules = problems.recipe(service, found.problem_id).selection.rules
    rules = [rule for rule in rules if rule.name in needed]
    limits = storage.limits(service)
    columns = read_columns(rules, upload.source, upload.filename, upload.options, limits)
    storage.return_memory(cells := len(columns) * len(columns[0]))
    predicted = built.model.checked(columns, partial(built.predict, classifier=classifier))
    del columns
    storage.return_memory(cells)
    return predicted, {each.id: each.name for each in clusterings.entry(service, found).clusters}


def rank_by_clustering(
    service: Service, clustering_id: str, wanted: ClusteringRankingQuery
) -> Ranking:
    found = clusterings.find(service, clustering_id)
    learned = clusterings.load(service, found.id) if wanted.weights == "learned" else None
    recipe = problems.recipe(service, found.problem_id)
    return _rank(service, recipe, problems.load(service, recipe.id), learned, wanted)


def rank_by_dataset(service: Service, dataset_id: str, wanted: DatasetRankingQuery) -> Ranking:
    with service.database.read() as db:
        version_id = find_dataset(db, dataset_id).version_id
    # Only the scaling is wanted. One cluster fits any table, and no time goes into choosing a k.
    options = Options.model_construct(k=1)
    recipe, problem = problems.define(service, version_id, options, wanted.columns, None, {})
    return _rank(service, recipe, problem, None, wanted)


def _rank(
    service: Service,
    recipe: problems.Recipe,
    problem: Problem,
    learned: Clustering | None,
    wanted: RankingQuery,
) -> Ranking:
    if wanted.row is None:
        query = read_columns(recipe.selection.rules, [wanted.query or {}])
    else:
        check_row(wanted.row, len(problem.columns[0]))
        query = [column.take(np.array([wanted.row])) for column in problem.columns]
    ranked = rank_rows(problem, query, learned, wanted.limit, wanted.scaled, wanted.p)
    return Ranking(rows=with_values(service, recipe.version_id, ranked.rows, ranked.distances))


def with_values(
    service: Service, version_id: str, rows: Sequence[int], distances: Sequence[float]
) -> list[RankedRow]:
    values = storage.table(service, version_id).rows_at(rows)
    return [
        RankedRow.model_construct(row=row, distance=distance, values=cells)
        for row, distance, cells in zip(rows, distances, values, strict=True)
    ]
