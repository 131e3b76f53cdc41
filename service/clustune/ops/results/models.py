"""A clustering as a file that assigns new rows with no server."""

import orjson

from clustune.ops.datasets import problems
from clustune.ops.results import clusterings, predictions
from clustune.ops.runtime.service import Service


def model_file(service: Service, clustering_id: str) -> bytes:
    found = clusterings.find(service, clustering_id)
    names = {each.id: each.name for each in clusterings.entry(service, found).clusters}
    model = predictions.predictor(service, found).model.model_copy(update={"names": names})
    rules = problems.recipe(service, found.problem_id).selection.rules
    content = model.model_dump(mode="json") | {"rules": [rule.model_dump() for rule in rules]}
    return orjson.dumps(content)
