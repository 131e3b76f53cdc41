from typing import Any, Literal, Self

from pydantic import model_validator

from clustune.engine.answers.said import Checks, Hypotheses, Index, Said


class RowsFeedback(Said):
    """Two rows, counted from 0, belong together or apart."""

    name_in_files = "RowPair"
    is_about_rows = True

    kind: Literal["rows"]
    first: Index
    second: Index
    together: bool

    @model_validator(mode="after")
    def _two_rows(self) -> Self:
        if self.first == self.second:
            raise ValueError("`first` and `second` are the same row; name two")
        return self

    def check(self, has: Checks) -> None:
        has.row(max(self.first, self.second))

    def likelihood(self, hypotheses: Hypotheses) -> Any:
        return hypotheses.agreeing(hypotheses.pairing(self.first, self.second) == self.together)
