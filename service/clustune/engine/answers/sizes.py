from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from clustune.engine.answers.said import Orders, Said
from clustune.engine.base.options import MOST_CLUSTERS, MinShare


class SizesFeedback(Said):
    """From now on there are `k` clusters, or none holds less than `min_share` of the rows."""

    is_order = True

    kind: Literal["sizes"]
    k: Annotated[int, Field(ge=2, le=MOST_CLUSTERS, strict=True)] | None = None
    min_share: MinShare | None = None

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.k is None and self.min_share is None:
            raise ValueError("give `k`, `min_share` or both")
        return self

    def order(self, orders: Orders) -> None:
        orders.resize(self.k, self.min_share)
