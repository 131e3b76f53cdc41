"""A synthetic customer table in which several groupings are equally real."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_ROWS = 1200
_MISSING_SHARE = 0.02


def demo_rows(seed: int = 0) -> list[dict[str, Any]]:
    """Customers who differ independently in life stage, spending, channel and loyalty."""
    random = np.random.default_rng(seed)
    stage, spending, channel, loyalty = random.integers(3, size=(4, _ROWS))

    def near(group: NDArray[Any], means: list[float], spread: float) -> NDArray[Any]:
        return np.asarray(random.normal(np.take(means, group), spread)).clip(0)

    def around(group: NDArray[Any], medians: list[float], spread: float) -> NDArray[Any]:
        return np.asarray(np.take(medians, group) * random.lognormal(0, spread, _ROWS))

    def mostly(group: NDArray[Any], levels: list[str], share: float) -> NDArray[Any]:
        other = random.integers(len(levels), size=_ROWS)
        return np.take(levels, np.where(random.random(_ROWS) < share, group, other))

    def whole(values: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(np.rint(values), np.int64)

    columns = {
        "customer_id": np.array([f"C{10_001 + row}" for row in range(_ROWS)]),
        # Life stage: starting out, with a family, retired.
        "age": whole(near(stage, [26, 43, 68], 4.5)).clip(18),
        "household_size": whole(near(stage, [1.2, 4.1, 1.9], 0.5)).clip(1),
        "home_area_m2": whole(around(stage, [48, 130, 88], 0.15)),
        "occupation": mostly(stage, ["student or trainee", "employed", "retired"], 0.85),
        # Spending: bargain hunters, regulars, premium buyers.
        "annual_spend_eur": around(spending, [620, 1900, 4300], 0.17).round(2),
        "average_basket_eur": around(spending, [24, 52, 115], 0.16).round(2),
        "discount_share_pct": near(spending, [58, 24, 7], 6).round(1),
        "preferred_range": mostly(spending, ["budget", "standard", "premium"], 0.8),
        # Channel: in the store, on the web, in the app.
        "store_visits_per_month": near(channel, [7.5, 1.2, 2.6], 0.9).round(1),
        "web_sessions_per_month": near(channel, [1.5, 14, 4], 1.8).round(1),
        "app_minutes_per_week": whole(near(channel, [3, 9, 55], 6)),
        "delivery": mostly(channel, ["carry home", "home delivery", "parcel locker"], 0.8),
        # Loyalty: new, loyal, slipping away.
        "months_as_customer": whole(near(loyalty, [7, 66, 40], 6)).clip(1),
        "days_since_last_order": whole(around(loyalty, [24, 9, 140], 0.25)),
        "emails_opened_pct": near(loyalty, [42, 68, 9], 8).round(1),
        "support_tickets": whole(near(loyalty, [1.2, 0.4, 4.5], 0.8)),
        # Unrelated to any of them.
        "region": random.choice(["north", "east", "south", "west"], _ROWS),
        "distance_to_store_km": random.gamma(2.5, 2.4, _ROWS).round(1),
    }
    cells = {name: values.tolist() for name, values in columns.items()}
    for name in ("home_area_m2", "emails_opened_pct"):
        for row in np.flatnonzero(random.random(_ROWS) < _MISSING_SHARE):
            cells[name][row] = None
    return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
