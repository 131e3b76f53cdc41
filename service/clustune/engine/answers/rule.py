from typing import Annotated, Literal

from pydantic import Field

from clustune.engine.answers.said import Checks, Id, Orders, Said
from clustune.engine.base.options import Condition


class RuleFeedback(Said):
    """The rows that meet all the conditions leave their clusters, and are kept as a new one."""

    clustering_fields = ("clustering_id",)
    is_order = True

    kind: Literal["rule"]
    clustering_id: Id
    conditions: Annotated[list[Condition], Field(min_length=1, max_length=10)]

    def check(self, has: Checks) -> None:
        for condition in self.conditions:
            has.column(condition.column)

    def order(self, orders: Orders) -> None:
        orders.set_apart(self.clustering_id, self.conditions)
