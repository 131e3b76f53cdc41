from typing import Any, Literal, Self

from pydantic import model_validator

from clustune.engine.answers.said import Hypotheses, Id, Said


class PreferenceFeedback(Said):
    """One clustering is better than another or, with `tie`, as good."""

    clustering_fields = ("better", "worse")
    name_in_files = "Preference"
    is_about_rows = True

    kind: Literal["preference"]
    better: Id
    worse: Id
    tie: bool = False

    @model_validator(mode="after")
    def _two_clusterings(self) -> Self:
        if self.better == self.worse:
            raise ValueError("`better` and `worse` are the same clustering; name two")
        return self

    def likelihood(self, hypotheses: Hypotheses) -> Any:
        return hypotheses.given_preference(self.better, self.worse, self.tie)
