from typing import Annotated, Any, Literal

from pydantic import Field

from clustune.engine.answers.said import Hypotheses, Id, Said


class RatingFeedback(Said):
    """Stars for a clustering, proposed or not."""

    clustering_fields = ("clustering_id",)
    name_in_files = "Stars"
    is_about_rows = True

    kind: Literal["rating"] = "rating"
    clustering_id: Id
    rating: Annotated[int, Field(ge=1, le=5, strict=True)]

    def likelihood(self, hypotheses: Hypotheses) -> Any:
        return hypotheses.given_stars(self.clustering_id, self.rating)
