"""Prints the spec: `python -m clustune.api > openapi/openapi.json`."""

import json

from clustune.api.application import routes

print(json.dumps(routes().openapi(), indent=2))
