"""What an analyst can say: one record for each kind, in a file of its own.

A record is the request's body, the stored entry and the engine's input. It needs pydantic alone,
so that the client can use it. To add a kind, write its file and list it in `NewFeedback`.
"""

from typing import Annotated, Any

from pydantic import Discriminator, Tag, TypeAdapter

from clustune.engine.answers.cluster import ClusterFeedback
from clustune.engine.answers.column import ColumnFeedback
from clustune.engine.answers.preference import PreferenceFeedback
from clustune.engine.answers.rating import RatingFeedback
from clustune.engine.answers.rows import RowsFeedback
from clustune.engine.answers.rule import RuleFeedback
from clustune.engine.answers.said import Said
from clustune.engine.answers.sizes import SizesFeedback
from clustune.engine.answers.skip import SkipFeedback

__all__ = [
    "BY_NAME_IN_FILES",
    "RECORDS",
    "ClusterFeedback",
    "ColumnFeedback",
    "NewFeedback",
    "PreferenceFeedback",
    "RatingFeedback",
    "RowsFeedback",
    "RuleFeedback",
    "Said",
    "SizesFeedback",
    "SkipFeedback",
]


def _kind(said: Any) -> Any:
    kind = said.get("kind", "rating") if isinstance(said, dict) else getattr(said, "kind", None)
    return kind if isinstance(kind, str) else None


NewFeedback = Annotated[
    Annotated[RatingFeedback, Tag("rating")]
    | Annotated[PreferenceFeedback, Tag("preference")]
    | Annotated[ClusterFeedback, Tag("cluster")]
    | Annotated[ColumnFeedback, Tag("column")]
    | Annotated[RowsFeedback, Tag("rows")]
    | Annotated[RuleFeedback, Tag("rule")]
    | Annotated[SizesFeedback, Tag("sizes")]
    | Annotated[SkipFeedback, Tag("skip")],
    Discriminator(
        _kind,
        custom_error_type="feedback_kind",
        custom_error_message="Send an object whose `kind` is rating (the default), preference, "
        "cluster, column, rows, rule, sizes or skip",
    ),
]

RECORDS: TypeAdapter[NewFeedback] = TypeAdapter(NewFeedback)
BY_NAME_IN_FILES = {
    kind.name_in_files: kind for kind in Said.__subclasses__() if kind.name_in_files
}
