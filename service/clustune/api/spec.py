"""The OpenAPI document, completed with what FastAPI cannot see from the routes."""

from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel

from clustune.api.access import ID_FIELDS
from clustune.api.problems import documented
from clustune.schemas.common import ProblemDetails

_REF = "#/components/schemas/{model}"
_UNSEEN: dict[str, type[BaseModel]] = {ProblemDetails.__name__: ProblemDetails}


def reference(model: type[BaseModel]) -> dict[str, str]:
    """For a body that a route parses itself."""
    _UNSEEN[model.__name__] = model
    return {"$ref": _REF.format(model=model.__name__)}


class Documented(FastAPI):
    def openapi(self) -> dict[str, Any]:
        if self.openapi_schema is None:
            _complete(super().openapi())
        return super().openapi()


def _complete(spec: dict[str, Any]) -> None:
    schemas = spec["components"]["schemas"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    for name, model in _UNSEEN.items():
        schema = model.model_json_schema(ref_template=_REF)
        for part, definition in (schema.pop("$defs", {}) | {name: schema}).items():
            schemas.setdefault(part, definition)
    spec["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}

    for path, operations in spec["paths"].items():
        for operation in operations.values():
            responses = operation["responses"]
            implied = [422] if "422" in responses else []
            named = {parameter["name"] for parameter in operation.get("parameters", ())}
            implied += [404] if "{" in path or not named.isdisjoint(ID_FIELDS) else []
            implied += [409] if "Idempotency-Key" in named else []
            implied += [400, 413, 422] if "requestBody" in operation else []
            responses |= {str(status): each for status, each in documented(*implied).items()}
            operation["responses"] = dict(sorted(responses.items()))
            if "401" in responses:
                # The empty choice is a server that has no tokens.
                operation["security"] = [{"token": []}, {}]
