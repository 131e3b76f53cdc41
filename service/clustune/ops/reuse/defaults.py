"""What a new session leaves unsaid is as its source had it."""

from collections.abc import Collection
from typing import Any

from clustune.ops.runtime.lookup import required
from clustune.ops.runtime.service import Service
from clustune.schemas.sessions import NewSession
from clustune.store import reuse, sessions

_TOGETHER = (("metric", "p"), ("clusterer", "threshold", "neighbours"))
"""If one of these is given, none of them is taken from the source."""


def with_defaults(service: Service, wanted: NewSession, columns: Collection[str]) -> NewSession:
    """`columns` are those that the new session clusters by."""
    assert wanted.reuse is not None
    with service.database.read() as db:
        if imported := reuse.find_import(db, wanted.reuse):
            earlier: dict[str, Any] = {"k": max(imported.summary["k"], 2)}
        else:
            source = required(sessions.find(db, wanted.reuse), "session or import", wanted.reuse)
            k = len(source.best_summary["ids"]) if source.best_id else source.setup["k"]
            earlier = _fitting(source.setup["options"], columns) | {"k": max(k, 2)}
    given = {
        name: value
        for name, value in wanted
        if name in wanted.model_fields_set and value is not None
    }
    for names in _TOGETHER:
        if not given.keys().isdisjoint(names):
            earlier = {name: value for name, value in earlier.items() if name not in names}
    return NewSession.model_validate(earlier | given)


def _fitting(options: dict[str, Any], columns: Collection[str]) -> dict[str, Any]:
    """Without the parts that name other columns."""

    def named(representation: dict[str, Any]) -> list[str]:
        return (
            [representation["column"]]
            if "column" in representation
            else representation["columns"] or []
        )

    return options | {
        "representations": [r for r in options["representations"] if {*named(r)} <= {*columns}],
        "shapes": {name: s for name, s in options.get("shapes", {}).items() if name in columns},
        "matters": [name for name in options.get("matters", ()) if name in columns],
    }
