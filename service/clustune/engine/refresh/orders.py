"""A session's orders on the next version of its table."""

from collections.abc import Sequence

from clustune.engine.answers import SizesFeedback
from clustune.engine.log import Answer
from clustune.engine.orders.book import OrderBook
from clustune.engine.orders.constraints import Constraints
from clustune.engine.problem import Problem


def under_orders(
    problem: Problem, orders: Sequence[Answer], k: int | None
) -> tuple[Constraints, SizesFeedback | None]:
    """With the order that must join the log, if earlier ones would set another `k`."""
    book = OrderBook(problem)
    constraints = book.fold(orders)[-1]
    if k is None:
        return constraints, None
    order = SizesFeedback(kind="sizes", k=k)
    after = book.after(constraints, Answer(order), len(orders))
    return after, order if ("k", "") in constraints.orders else None
