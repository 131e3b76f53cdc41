from collections.abc import Hashable
from typing import Any, Literal

from clustune.engine.answers.said import Checks, ColumnName, Hypotheses, Orders, Said

DOUBT_OF_LEFT_OUT = 0.9
"""Under 1, since a column may be left out on principle, however well it tells the groups apart."""


class ColumnFeedback(Said):
    """A column matters, or must be left out, or is released from either."""

    name_in_files = "ColumnRemark"
    is_order = True

    kind: Literal["column"]
    column: ColumnName
    remark: Literal["matters", "ignore", "release"]

    @property
    def subject(self) -> Hashable:
        return self.kind, self.column

    @property
    def is_evidence(self) -> bool:
        return self.remark != "release"

    def check(self, has: Checks) -> None:
        has.column(self.column)

    def likelihood(self, hypotheses: Hypotheses) -> Any:
        reliance = hypotheses.reliance(self.column)
        matters = self.remark == "matters"
        return hypotheses.agreeing(reliance**2 if matters else 1 - DOUBT_OF_LEFT_OUT * reliance)

    def order(self, orders: Orders) -> None:
        effects = {
            "matters": orders.use,
            "ignore": orders.leave_out,
            "release": orders.release_column,
        }
        effects[self.remark](self.column)
