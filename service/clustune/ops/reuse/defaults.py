"""What a new session leaves unsaid is as its sources had it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from clustune.engine.reuse.renaming import new_name
from clustune.errors import InvalidInputError
from clustune.ops.reuse.sources import Source
from clustune.schemas.sessions import NewSession

_TOGETHER = (("metric", "p"), ("clusterer", "threshold", "neighbours"))
"""If one of these is given, none of them is taken from the source."""


def with_defaults(
    wanted: NewSession, sources: Sequence[Source], columns: Collection[str]
) -> NewSession:
    """`columns` are those that the new session clusters by. The options are the first source's,
    but what binds a result comes along only if every source had it."""
    if lacking := [name for name in wanted.renamed.values() if name not in columns]:
        raise InvalidInputError(
            f"`renamed` gives the name {lacking[0]!r}, which this session does not cluster by. "
            "Its keys are the old names, and its values the new."
        )
    each = [_fitting(source.options, wanted.renamed, columns) for source in sources]
    if wanted.label is None:
        for options, source in zip(each, sources, strict=True):
            options |= {"matters": source.matters, "min_share": source.min_share}
    first = each[0]
    earlier = first | {
        "k": sources[0].k if wanted.label else max(source.k for source in sources),
        "matters": [
            name
            for name in first["matters"]
            if name in columns and all(name in other["matters"] for other in each)
        ],
        "min_share": min(other.get("min_share", 0) for other in each),
        "shapes": {
            name: shape
            for name, shape in first["shapes"].items()
            if all(other["shapes"].get(name) == shape for other in each)
        },
    }
    given = {
        name: value
        for name, value in wanted
        if name in wanted.model_fields_set and value is not None
    }
    for names in _TOGETHER:
        if not given.keys().isdisjoint(names):
            earlier = {name: value for name, value in earlier.items() if name not in names}
    if earlier["min_share"] * given.get("k", earlier["k"]) > 1:
        del earlier["min_share"]
    return NewSession.model_validate(earlier | given)


def _fitting(
    options: dict[str, Any], renamed: Mapping[str, str], columns: Collection[str]
) -> dict[str, Any]:
    """Under today's names, without the parts that name other columns."""

    def named(representation: dict[str, Any]) -> list[str]:
        return (
            [representation["column"]]
            if "column" in representation
            else representation["columns"] or []
        )

    shapes = {new_name(name, renamed): s for name, s in options.get("shapes", {}).items()}
    return options | {
        "representations": [
            each for each in options.get("representations", ()) if {*named(each)} <= {*columns}
        ],
        "shapes": {name: shape for name, shape in shapes.items() if name in columns},
        "matters": [new_name(name, renamed) for name in options.get("matters", ())],
    }
