from typing import Literal

from clustune.engine.answers.said import Id, Said


class SkipFeedback(Said):
    """No opinion on this clustering: show another."""

    clustering_fields = ("clustering_id",)

    kind: Literal["skip"]
    clustering_id: Id
