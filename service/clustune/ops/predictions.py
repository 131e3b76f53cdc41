"""Applying a distance to other rows: assigning them, and ranking the table by one of them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from clustune.engine.arrays import Floats
from clustune.engine.options import Options
from clustune.engine.prediction import Predictor, rank_rows
from clustune.engine.problem import Problem
from clustune.ops import clusterings, problems, versions
from clustune.ops.lookup import check_row, find_dataset
from clustune.ops.service import Service
from clustune.ops.versions import Upload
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
    """The fields of a `Prediction`, with arrays left as they are."""
    found = clusterings.find(service, clustering_id)
    rules = problems.recipe(service, found.problem_id).selection.rules
    limits = versions.limits(service)
    columns = read_columns(rules, upload.source, upload.filename, upload.options, limits)
    predicted = predictor(service, found).predict(columns, classifier)
    labels = {} if predicted.labels is None else {"labels": predicted.labels.tolist()}
    return {
        "clusters": predicted.clusters,
        "distances": predicted.distances,
        **labels,
        "far": predicted.far,
        "unseen": {name: np.flatnonzero(mask) for name, mask in predicted.unseen.items()},
        "names": {str(each.id): each.name for each in clusterings.entry(service, found).clusters},
    }


def rank_by_clustering(
    service: Service, clustering_id: str, wanted: ClusteringRankingQuery
) -> Ranking:
    found = clusterings.find(service, clustering_id)
    weights = clusterings.load(service, found.id).weights if wanted.weights == "learned" else None
    recipe = problems.recipe(service, found.problem_id)
    return _rank(service, recipe, problems.load(service, recipe.id), weights, wanted)


def rank_by_dataset(service: Service, dataset_id: str, wanted: DatasetRankingQuery) -> Ranking:
    with service.database.read() as db:
        version_id = find_dataset(db, dataset_id).version_id
    # Only the scaling is wanted, and with a k given no time goes into choosing one.
    recipe, problem = problems.define(service, version_id, Options(k=2), wanted.columns, None, {})
    return _rank(service, recipe, problem, None, wanted)


def _rank(
    service: Service,
    recipe: problems.Recipe,
    problem: Problem,
    weights: Floats | None,
    wanted: RankingQuery,
) -> Ranking:
    if wanted.row is None:
        query = read_columns(recipe.selection.rules, [wanted.query or {}])
    else:
        check_row(wanted.row, len(problem.columns[0]))
        query = [column.take(np.array([wanted.row])) for column in problem.columns]
    ranked = rank_rows(problem, query, weights, wanted.limit, wanted.scaled, wanted.p)
    return Ranking(rows=with_values(service, recipe.version_id, ranked.rows, ranked.distances))


def with_values(
    service: Service, version_id: str, rows: Sequence[int], distances: Sequence[float]
) -> list[RankedRow]:
    values = versions.table(service, version_id).rows_at(rows)
    return [
        RankedRow.model_construct(row=row, distance=distance, values=cells)
        for row, distance, cells in zip(rows, distances, values, strict=True)
    ]
